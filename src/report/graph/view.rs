//! What can be asked of an object graph.

use std::ops::Range;

use crate::graph::{ClassId, Condition};
use crate::report::{View, parse_address, parse_size};

/// Far enough to get from the root to the entries of a Map that a global variable holds.
pub const DEFAULT_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub enum GraphView {
    Classes(ClassFilter),
    Objects(ObjectFilter),
    Inspect {
        reference: String,
    },
    Retainers {
        reference: String,
    },
    Dominators {
        /// The whole heap where there is none.
        reference: Option<String>,
        /// How many levels below the first an export holds.
        depth: usize,
    },
    Paths {
        reference: String,
    },
    Strings,
    Leaks {
        /// The size of the suspects above which the report counts as a failure.
        fail_above: Option<u64>,
    },
    Diff {
        /// The growth above which the report counts as a failure.
        fail_above: Option<u64>,
    },
}

impl GraphView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Classes(_) => "Classes",
            Self::Objects(_) => "Objects",
            Self::Inspect { .. } => "Inspect",
            Self::Retainers { .. } => "Retainers",
            Self::Dominators { .. } => "Dominators",
            Self::Paths { .. } => "Paths",
            Self::Strings => "Strings",
            Self::Leaks { .. } => "Leaks",
            Self::Diff { .. } => "Diff",
        }
    }

    /// Whether the question is about a dump's dead objects.
    pub fn is_about_garbage(&self) -> bool {
        match self {
            Self::Classes(filter) | Self::Objects(ObjectFilter { among: filter, .. }) => filter.garbage,
            _ => false,
        }
    }
}

impl From<GraphView> for View {
    fn from(view: GraphView) -> Self {
        Self::Graph(view)
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ClassFilter {
    /// The dead objects of a dump, which no GC had freed yet, in place of the live ones
    #[arg(long)]
    pub garbage: bool,
    /// Only a part of the heap
    #[arg(long, value_name = "PART")]
    pub only: Option<Part>,
    /// Only objects whose snapshot id is in this range, which is to say those allocated in a span of time.
    #[arg(skip)]
    pub ids: Option<Range<u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// DOM nodes that are in no document, and what only they hold
    DetachedDom,
    /// Objects that no root holds strongly
    Unreachable,
    /// Strings whose text is there more than once
    DuplicateStrings,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ObjectFilter {
    /// Only instances of this class
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    /// Which of the classes with that name, for a link from a row of the class table.
    #[arg(skip)]
    pub class_id: Option<ClassId>,
    /// Only objects with such a property: NAME, NAME=TEXT, NAME!=TEXT, NAME~REGEX, NAME<NUMBER or NAME>NUMBER, where
    /// NAME may be a /REGEX/; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    pub conditions: Vec<Condition>,
    /// Only objects of this type, as `heapgrok types` names it
    #[arg(long = "type", value_name = "NAME")]
    pub type_name: Option<String>,
    /// Only objects in this space of a dump
    #[arg(long, value_name = "NAME")]
    pub space: Option<String>,
    /// Only objects on the page of a dump that holds this address
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    pub page: Option<u64>,
    /// Only objects whose own size is at least this, such as 512, 64kB or 1MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub min_size: Option<u64>,
    #[command(flatten)]
    pub among: ClassFilter,
}
