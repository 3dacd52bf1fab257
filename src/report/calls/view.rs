//! What can be asked of a call tree.

use regex::Regex;

use crate::calltree::Function;
use crate::report::View;
use crate::stack::StackShape;

#[derive(Clone, Debug)]
pub enum CallView {
    Tree(Box<CallOptions>),
    /// When a timeline's live objects were allocated.
    Timeline(Span),
    /// How the native function at this address of a dump can cause a collection.
    Causes {
        address: u64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    TopDown,
    Flame,
    BottomUp,
    Flat,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CallOptions {
    #[arg(skip)]
    pub listing: Listing,
    /// Only the calls below the functions whose name or FILE:LINE matches
    #[arg(long, value_name = "REGEX")]
    pub focus: Option<Regex>,
    /// Only the calls below this function, for a link from the list of functions.
    #[arg(skip)]
    pub function: Option<Function>,
    /// Give the weight of the functions whose name or FILE:LINE matches to their callers
    #[arg(long, value_name = "REGEX")]
    pub exclude: Option<Regex>,
    #[command(flatten)]
    pub shape: StackShape,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Span {
    /// List the classes allocated from this many seconds after tracking began
    #[arg(long, value_name = "SECONDS")]
    pub from: Option<f64>,
    /// List the classes allocated up to this many seconds after tracking began
    #[arg(long, value_name = "SECONDS")]
    pub to: Option<f64>,
}

impl CallView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tree(options) => options.listing.name(),
            Self::Timeline(_) => "Timeline",
            Self::Causes { .. } => "GC causes",
        }
    }
}

impl Listing {
    pub fn name(self) -> &'static str {
        match self {
            Self::TopDown => "Calls",
            Self::Flame => "Flame",
            Self::BottomUp => "Callers",
            Self::Flat => "Functions",
        }
    }
}

impl From<CallOptions> for View {
    fn from(options: CallOptions) -> Self {
        Self::Calls(CallView::Tree(Box::new(options)))
    }
}

impl From<Listing> for View {
    fn from(listing: Listing) -> Self {
        CallOptions { listing, ..CallOptions::default() }.into()
    }
}
