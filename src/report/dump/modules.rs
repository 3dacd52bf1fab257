//! The executable and libraries.

use std::sync::Arc;

use crate::dump::Module;
use crate::report::{Report, Table, Tone, Value, View};
use crate::stack::Stacks;

struct Row {
    stacks: Arc<Stacks>,
    index: usize,
    symbols: Option<String>,
}

impl Row {
    fn module(&self) -> &Module {
        &self.stacks.dump().modules()[self.index]
    }
}

pub fn report(stacks: &Arc<Stacks>) -> Report {
    let modules = stacks.dump().modules().iter().enumerate();
    let row = |(index, module)| Row { stacks: stacks.clone(), index, symbols: stacks.symbols().files(module).source() };
    let mut rows: Vec<Row> = modules.map(row).collect();
    rows.sort_by_key(|row| !row.module().is_executable);
    let table = Table::of("modules", "Modules", rows)
        .column("name", "Name", |row| row.module().name().to_owned())
        .column("base", "Base", |row| Value::Address(row.module().base.0))
        .column("size", "Size", |row| Value::Bytes(row.module().size))
        .column("version", "Version", |row| row.module().version.clone())
        .column("build_id", "Build id", |row| row.module().build_id.clone())
        .for_people("Symbols", |row| row.symbols.is_some())
        .column("path", "Path", |row| row.module().path.clone())
        .for_scripts("debug_id", |row| row.module().debug_id.clone())
        .for_scripts("symbols", |row| row.symbols.clone())
        .for_scripts("executable", |row| row.module().is_executable)
        .tone(|row| if row.module().is_executable { Tone::Strong } else { Tone::Plain })
        .link(|row| View::memory(row.module().base.0))
        .top_rows(usize::MAX)
        .when_empty("The dump lists no modules.");
    Report::new("Modules").with_main(table)
}
