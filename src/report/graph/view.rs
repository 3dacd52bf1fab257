//! What can be asked of an object graph.

use crate::report::{parse_address, parse_size};

#[derive(Clone, Debug)]
pub enum GraphView {
    Classes(ClassFilter),
    Objects(ObjectFilter),
    Inspect { reference: String },
}

impl GraphView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Classes(_) => "Classes",
            Self::Objects(_) => "Objects",
            Self::Inspect { .. } => "Inspect",
        }
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ClassFilter {
    /// Count the dead objects of a dump, which no GC had freed yet, in place of the live ones
    #[arg(long)]
    pub garbage: bool,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ObjectFilter {
    /// Only instances of this class
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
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
}
