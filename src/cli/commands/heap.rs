//! Commands on the pages of a dump's heap, and on the tables that describe them.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::PAGES_HELP;
use crate::cli::Invocation;
use crate::consts::{self, Label};
use crate::error::{Error, Result};
use crate::report::heap::{HeapView, extract};
use crate::report::{View, tables};
use crate::text;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// The heap's spaces, or the pages of one
    Spaces {
        #[arg(help = PAGES_HELP)]
        file: PathBuf,
        /// List the pages of this space
        #[arg(long, value_name = "NAME")]
        space: Option<String>,
    },
    /// Every object in a dump's pages, live or dead, by V8's instance type
    Types {
        #[arg(help = PAGES_HELP)]
        file: PathBuf,
    },
    /// The whole of a string, a script's or function's source, or a buffer's bytes, written out as they are
    Extract {
        #[arg(help = PAGES_HELP)]
        file: PathBuf,
        /// An address (0x3f2a0041) or a path (globalThis.app.logo)
        #[arg(value_name = "REF")]
        reference: String,
    },
    /// The environment variables that a dumped process started with, which no other command shows
    Environment {
        #[arg(help = PAGES_HELP)]
        file: PathBuf,
    },
    /// The tables that describe each build of V8
    #[command(subcommand)]
    Consts(Consts),
}

#[derive(Debug, clap::Subcommand)]
pub enum Consts {
    /// The bundled tables
    List,
    /// The rows of one table
    Show {
        /// A name from `consts list`, or a table file [default: the one given as --consts]
        table: Option<PathBuf>,
    },
    /// Make a table from a Node.js executable or libnode, which is read and never run, or infer one from a dump
    Generate {
        /// An executable for x64 Linux with its symbols, or a core or minidump with a heap
        #[arg(value_name = "EXE|DUMP")]
        file: PathBuf,
        /// For a dump: learn nothing from the bundled tables of this V8 version, to see how inference does without them
        #[arg(long, value_name = "X.Y")]
        withhold: Option<String>,
        #[command(flatten)]
        label: Label,
    },
    /// Make a table from V8's v8heapconst.py
    Import {
        /// The v8heapconst.py of the build that was dumped
        file: PathBuf,
        #[command(flatten)]
        label: Label,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Spaces { file, space } => (file, space.map_or(HeapView::Spaces, |space| HeapView::Pages { space })),
            Self::Types { file } => (file, HeapView::Types),
            Self::Environment { file } => (file, HeapView::Environment),
            Self::Extract { .. } if invocation.output.redact => {
                return Err(Error::usage("--redact would leave nothing to extract"));
            }
            Self::Extract { file, reference } => {
                let destination = invocation.destination(&[&file])?;
                return extract(&file, &invocation.open, &reference, |bytes| {
                    // A terminal would obey the escape sequences in it.
                    let is_terminal = invocation.output.output.is_none() && std::io::stdout().is_terminal();
                    destination.write(|out| match is_terminal {
                        true => String::from_utf8_lossy(bytes)
                            .lines()
                            .try_for_each(|line| writeln!(out, "{}", text::printable(line))),
                        false => out.write_all(bytes),
                    })
                });
            }
            Self::Consts(command) => return command.run(invocation),
        };
        invocation.show(&file, &View::Heap(view))
    }
}

impl Consts {
    fn run(self, invocation: &Invocation) -> Result<()> {
        let write = |source: &Path, make: &dyn Fn() -> Result<String>| {
            let destination = invocation.destination(&[source])?;
            let table = make()?;
            destination.write(|out| out.write_all(table.as_bytes()))
        };
        match self {
            Self::List => invocation.publish(&[], || Ok(tables::list())),
            Self::Show { table } => {
                let name = table.as_ref().or(invocation.open.consts.as_ref());
                let name = name.ok_or_else(|| Error::usage("name a table; `heapgrok consts list` shows them"))?;
                invocation.publish(&[name], || Ok(tables::show(find(name)?)))
            }
            Self::Generate { file, withhold, label } => {
                write(&file, &|| tables::generate(&file, &invocation.open, &label, withhold.as_deref()))
            }
            Self::Import { file, label } => write(&file, &|| consts::import(&file, &label)),
        }
    }
}

fn find(name: &Path) -> Result<&'static consts::Table> {
    match consts::bundled().iter().find(|table| Path::new(table.name) == name) {
        Some(table) => Ok(table),
        None if name.exists() => consts::load(name),
        None => {
            Err(Error::input(format!("no table or file is named {}", name.display()), "see `heapgrok consts list`"))
        }
    }
}
