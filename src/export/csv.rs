//! CSV: a report's main table, or `field,value` pairs for a report that has none.

use std::io::{self, Write};

use super::outline::{self, Entry};
use crate::report::{Report, Section, Table, Value};
use crate::text;

pub fn write(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let Some(table) = report.main_table() else { return write_fields(report, limit, out) };
    let below = (0..table.len().min(limit)).take_while(|_| table.export_depth > 0).find_map(|row| table.children(row));
    match below {
        Some(children) if table.is_continued_by(&children) => write_tree(table, limit, out),
        Some(children) => write_groups(table, &children, limit, out),
        None => {
            write_records(out, [keys(table).collect()])?;
            let count = table.len().min(limit);
            super::write_rows(out, count, |rows, bytes| write_records(bytes, rows.map(|row| cells(table, row))))
        }
    }
}

fn write_tree(table: &Table, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let header = std::iter::once("depth".to_owned()).chain(keys(table)).collect();
    let rows = outline::entries(table, Some(limit)).filter_map(|entry| match entry {
        Entry::Row { table, row, depth, .. } => Some([vec![depth.to_string()], cells(&table, row)].concat()),
        Entry::Omitted { .. } => None,
    });
    write_records(out, std::iter::once(header).chain(rows))
}

/// A line for each member of each group, which repeats the group's cells.
fn write_groups(table: &Table, example: &Table, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let header: Vec<String> = keys(table).chain(keys(example)).collect();
    write_records(out, [header.clone()])?;
    for row in 0..table.len().min(limit) {
        let group = cells(table, row);
        match table.children(row).filter(|members| !members.is_empty()) {
            Some(members) => {
                let lines =
                    (0..members.len().min(limit)).map(|member| [group.clone(), cells(&members, member)].concat());
                write_records(out, lines)?;
            }
            None => write_records(out, [[&group[..], &vec![String::new(); header.len() - group.len()]].concat()])?,
        }
    }
    Ok(())
}

fn write_fields(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = vec![vec!["field".to_owned(), "value".to_owned()]];
    for section in &report.sections {
        match section {
            Section::Headline { key, text } => lines.push(vec![(*key).to_owned(), field(text)]),
            Section::Listing { key, text, .. } => lines.push(vec![(*key).to_owned(), defused(text)]),
            Section::Facts(facts) => {
                let prefix = facts.key.map_or(String::new(), |key| format!("{key}."));
                let entries = facts.entries.iter().filter(|fact| fact.audience.includes_scripts());
                lines.extend(entries.map(|fact| vec![defused(&format!("{prefix}{}", fact.key)), field(&fact.value)]));
            }
            Section::Table(table) => {
                for row in 0..table.len().min(limit) {
                    let named = |(key, cell)| vec![format!("{}[{row}].{key}", table.key), cell];
                    lines.extend(keys(table).zip(cells(table, row)).map(named));
                }
            }
        }
    }
    write_records(out, lines)
}

fn write_records(out: &mut dyn Write, records: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    // The `csv` crate's own conversion hides the kind of the error, and a closed pipe must be recognised.
    let as_io = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    records.into_iter().try_for_each(|record| writer.write_record(record)).map_err(as_io)?;
    writer.flush()
}

fn keys(table: &Table) -> impl Iterator<Item = String> {
    table.columns_for_scripts().map(|(_, column)| column.key.to_owned())
}

fn cells(table: &Table, row: usize) -> Vec<String> {
    table.columns_for_scripts().map(|(column, _)| field(&table.cell(row, column))).collect()
}

fn field(value: &Value) -> String {
    match value {
        Value::Absent | Value::Unknown => String::new(),
        Value::Flag(flag) => flag.to_string(),
        Value::Address(_) | Value::Reference(_) => value.to_string(),
        Value::Text(text) | Value::Private { text, .. } => defused(text),
        _ => value.amount().map_or_else(|| defused(&value.to_string()), |amount| amount.to_string()),
    }
}

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
fn defused(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{}", if is_formula { "'" } else { "" }, text::printable(text))
}
