//! Reports built by hand, for what no small sample has: millions of rows, endless trees, slow work and failures.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

use heapgrok::error::{Error, Result, Warning};
use heapgrok::report::{Branches, Facts, Report, Section, Table, Value, View};
use heapgrok::tui::Source;

pub const HOSTILE: &str = "=<img src=x onerror=alert(1)>\x1b[2J\x07\n|`*\",\u{202e}</script>";

/// Its views are all `View::inspect(name)`.
#[derive(Clone, Default)]
pub struct Fixture {
    pub tabs: Vec<&'static str>,
    /// Reports wait while a test holds this for writing.
    pub gate: Arc<RwLock<()>>,
    pub cells_computed: Arc<AtomicUsize>,
    pub isolate: usize,
}

impl Fixture {
    pub fn with_tabs(tabs: &[&'static str]) -> Self {
        Self { tabs: tabs.to_vec(), ..Self::default() }
    }

    pub fn named(&self, name: &str) -> Result<Report> {
        let report = Report::new(name);
        Ok(match name {
            "summary" => summary(self.isolate),
            "fruit" => report.with_main(fruit()),
            "millions" => report.with_main(numbers(10_000_000, self.cells_computed.clone())),
            "thousands" => report.with_main(numbers(50_000, self.cells_computed.clone())),
            "slow" => report.with_main(slow_after_a_thousand(self.gate.clone())),
            "threads" => report.with_main(threads()),
            "halves" => report.with_main(halves("n", 1024)),
            "chain" => report.with_main(chain(0)),
            "endless" => report.with_main(endless(0)),
            "hostile" => hostile(),
            "nothing" => report,
            "panic" => panic!("on purpose"),
            _ if name.starts_with('@') => report.with(Facts::new("").fact("id", "Object", name)),
            _ => return Err(Error::input(format!("there is no {name}"), "try another")),
        })
    }
}

impl Source for Fixture {
    fn tabs(&self) -> Vec<View> {
        self.tabs.iter().map(|&name| View::inspect(name)).collect()
    }

    fn first_look(&self) -> Report {
        Report::new("summary").with(Facts::new("").fact("kind", "Kind", "a first look"))
    }

    fn report(&self, view: &View) -> Result<Report> {
        let _open = self.gate.read().unwrap();
        self.named(view.reference().unwrap())
    }

    fn locate(&self, text: &str) -> Result<View> {
        Ok(View::inspect(text))
    }

    fn isolate_count(&self) -> usize {
        2
    }

    fn with_isolate(&self, isolate: usize) -> Result<Arc<dyn Source>> {
        Ok(Arc::new(Self { isolate, ..self.clone() }))
    }
}

fn summary(isolate: usize) -> Report {
    let sentence = "The heap ran out of memory after a long and eventful life, most of which it spent on sessions";
    let facts = Facts::new("Process")
        .fact("isolate", "Isolate", format!("number {isolate}"))
        .fact("fruit_count", "Fruit", Value::Count(3))
        .leading_to(View::inspect("fruit"))
        .fact("token", "Token", Value::private("hunter2"));
    Report::new("summary")
        .with(Section::Headline {
            key: "diagnosis",
            text: Value::partly_private(format!("{sentence}: hunter2."), sentence),
        })
        .with(facts)
        .with(Section::Listing { key: "source", title: "Source".into(), text: "const token =\n\t'hunter2';".into() })
        .with(fruit())
        .with_warnings(&[Warning::new("a", "the first warning"), Warning::new("b", "the second warning")])
}

fn fruit() -> Table {
    Table::of("fruit", "Fruit", vec![("pear", 5000, 1), ("apple", 3000, 2), ("quince", 2000, 3)])
        .column("name", "Name", |fruit| fruit.0)
        .column("size", "Size", |fruit| Value::Bytes(fruit.1))
        .share_of(10_000)
        .column("preview", "Preview", |fruit| Value::private(format!("hunter2-{}", fruit.2)))
        .link(|fruit| View::inspect(format!("@{}", fruit.2)))
        .build()
}

fn numbers(count: usize, computed: Arc<AtomicUsize>) -> Table {
    Table::lazy("numbers", "", count, |row| row)
        .column("ref", "Ref", |row| Value::reference(format!("@{row}")))
        .column("size", "Size", move |&row| {
            computed.fetch_add(1, Relaxed);
            Value::Count(row as u64 % 1000)
        })
        .link(|row| View::inspect(format!("@{row}")))
        .build()
}

/// A tree whose far rows wait at the gate, as does the one below its first, which is just too light to unfold by itself.
fn slow_after_a_thousand(gate: Arc<RwLock<()>>) -> Table {
    let name = move |&row: &usize| {
        let _open = (row >= 1000).then(|| gate.read().unwrap());
        format!("row-{row}")
    };
    Table::lazy("rows", "", 2000, |row| row)
        .column("total", "Total", |&row| Value::Count(if row % 5000 == 0 { 999 } else { 0 }))
        .share_of(10_000)
        .column("name", "Name", name)
        .branches(|&row| (row == 0).then(|| Branches::of(vec![5000])))
        .build()
}

fn threads() -> Table {
    let frames = |&(name, depth): &(&'static str, usize)| {
        let frames = Table::lazy("frames", format!("Thread {name}"), depth, |row| row);
        Some(frames.column("function", "Function", move |row| format!("{name}_call_{row}")).top_rows(5).build())
    };
    Table::of("threads", "", vec![("main", 100), ("idle", 0), ("worker", 2)])
        .column("name", "Name", |thread| thread.0)
        .children(frames)
        .build()
}

/// A node `n` of weight 1024 over `nl` with three quarters of that and `nr` with one, and so on.
fn halves(name: &str, weight: u64) -> Table {
    weighted(vec![(name.to_owned(), weight)])
}

fn weighted(rows: Vec<(String, u64)>) -> Table {
    let children = |(name, weight): &(String, u64)| {
        (name.len() < 6).then(|| weighted(vec![(format!("{name}l"), weight * 3 / 4), (format!("{name}r"), weight / 4)]))
    };
    Table::of("children", "", rows)
        .column("total", "Total", |node| Value::Count(node.1))
        .share_of(1024)
        .column("name", "Name", |node| node.0.clone())
        .children(children)
        .build()
}

pub const CHAIN_LENGTH: usize = 50_000;

fn chain(depth: usize) -> Table {
    Table::of("children", "", vec![depth])
        .column("name", "Name", |depth| format!("link-{depth}"))
        .children(|depth| (depth + 1 < CHAIN_LENGTH).then(|| chain(depth + 1)))
        .build()
}

fn endless(depth: usize) -> Table {
    Table::of("children", "", vec![depth])
        .column("name", "Name", |depth| format!("self-{depth}"))
        .children(|depth| Some(endless(depth + 1)))
        .export_depth(0)
        .build()
}

fn hostile() -> Report {
    let rows = |title| Table::of("rows", title, vec![HOSTILE, "日本語 ☕"]).column("name", "Name", |text| *text);
    Report::new(HOSTILE)
        .with(Section::Headline { key: "headline", text: HOSTILE.into() })
        .with(Facts::new(HOSTILE).fact(HOSTILE, HOSTILE, Value::List(vec![Value::private(HOSTILE)])))
        .with(Section::Listing { key: "listing", title: HOSTILE.into(), text: HOSTILE.into() })
        .with(Table::of("none", HOSTILE, Vec::<bool>::new()).column("flag", "Flag", |flag| *flag).when_empty(HOSTILE))
        .with(
            Table::of("groups", "", vec![true])
                .column("flag", "Flag", |flag| *flag)
                .children(move |_| Some(rows(HOSTILE).build())),
        )
        .with_main(rows(HOSTILE))
        .with_warnings(&[Warning::new("hostile", HOSTILE)])
}
