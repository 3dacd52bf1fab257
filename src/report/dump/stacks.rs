//! Threads and their frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ProcessView;
use super::frame::{self, ShownValue};
use crate::dump::{Thread, file_name};
use crate::report::{Report, Table, Tone, Value, View};
use crate::stack::{Frame, FrameKind, Merged, Site, StackShape, Stacks, Trust};
use crate::text;

/// Enough for any stack but a runaway recursion that the user chose not to merge.
const SHOWN_FRAMES: usize = 200;
const SHOWN_THREADS: usize = 100;
const LISTED_IDS: usize = 6;
const NAMED_IN_CYCLE: usize = 5;
const CALL_WIDTH: usize = 50;

struct ThreadRow {
    thread: Thread,
    crashed: bool,
    isolate: Option<usize>,
    frames: Table,
    /// The first thread with the same stack, which people see in place of this one.
    same_as: Option<u64>,
}

struct FrameRow {
    /// Its place in the whole stack.
    index: usize,
    frame: Frame,
    repeats: u64,
    /// The other functions in the cycle that was merged into it.
    through: Vec<String>,
}

pub fn report(stacks: &Arc<Stacks>, shape: &StackShape) -> Report {
    stacks.prepare();
    let dump = stacks.dump();
    let is_crashed = |thread: &Thread| dump.crashed_thread().is_some_and(|crashed| crashed.id == thread.id);
    let mut threads: Vec<_> = dump.threads().iter().map(|thread| (thread, stacks.of(thread).shaped(shape))).collect();
    let runs_js = |thread| stacks.of(thread).frames.iter().any(|frame| frame.site.kind == FrameKind::Js);
    threads.sort_by_cached_key(|&(thread, _)| (!is_crashed(thread), !thread.is_main, !runs_js(thread)));

    let key = |thread, shaped: &[Merged<usize>]| {
        let frames = shaped.iter().map(|merged| (&stacks.of(thread).frames[merged.frame], merged.repeats));
        let place = |frame: &Frame| {
            frame.site.module.is_none().then_some(frame.address).filter(|_| frame.site.function.is_none())
        };
        (
            is_crashed(thread),
            frames.map(|(frame, repeats)| (frame.site.clone(), place(frame), repeats)).collect::<Vec<_>>(),
        )
    };
    let mut alike: FxHashMap<_, Vec<&Thread>> = FxHashMap::default();
    threads.iter().for_each(|(thread, shaped)| alike.entry(key(thread, shaped)).or_default().push(thread));

    let rows = threads.iter().map(|(thread, shaped)| {
        let group = &alike[&key(thread, shaped)][..];
        let same_as = (!std::ptr::eq(group[0], *thread)).then_some(group[0].id);
        let title = title(if same_as.is_some() { std::slice::from_ref(thread) } else { group }, is_crashed(thread));
        let isolate = stacks.of(thread).isolate;
        let worker = isolate
            .filter(|&index| index > 0 && group.len() == 1)
            .map(|index| format!(", a worker with --isolate {index}"));
        let frames = frames_table(title + &worker.unwrap_or_default(), stacks, thread, shaped);
        ThreadRow { thread: (*thread).clone(), crashed: is_crashed(thread), isolate, frames, same_as }
    });
    let table = Table::of("threads", "Threads", rows.collect())
        .column("id", "Thread", |row| Value::Number(row.thread.id as i64))
        .column("name", "Name", |row| row.thread.name.clone())
        .column("crashed", "Crashed", |row| row.crashed)
        .for_scripts("main", |row| row.thread.is_main)
        .for_scripts("isolate", |row| row.isolate.map(|index| Value::Number(index as i64)))
        .for_scripts("same_as", |row| row.same_as.map(|id| Value::Number(id as i64)))
        .tone(|row| if row.crashed { Tone::Alarm } else { Tone::Plain })
        .children(|row| Some(row.frames.clone()))
        .only_for_scripts(|row| row.same_as.is_some())
        .top_rows(SHOWN_THREADS)
        .when_empty("The dump holds no threads.");
    Report::new(format!("Stacks of {}", text::plural(threads.len() as u64, "thread"))).with_main(table)
}

/// `Thread 812 "node" (main, crashed)`, or `4 threads: 813, 814, 815, 816`.
pub fn title(threads: &[&Thread], crashed: bool) -> String {
    let named = |thread: &&Thread| match &thread.name {
        Some(name) => format!("{} \"{name}\"", thread.id),
        None => thread.id.to_string(),
    };
    let [thread] = threads else {
        let ids: Vec<_> = threads.iter().take(LISTED_IDS).map(named).collect();
        let more = if threads.len() > LISTED_IDS { ", …" } else { "" };
        return format!("{} threads: {}{more}", threads.len(), ids.join(", "));
    };
    let roles = match (thread.is_main, crashed) {
        (true, true) => " (main, crashed)",
        (true, false) => " (main)",
        (false, true) => " (crashed)",
        (false, false) => "",
    };
    format!("Thread {}{roles}", named(thread))
}

pub fn frames_table(title: String, stacks: &Arc<Stacks>, thread: &Thread, shaped: &[Merged<usize>]) -> Table {
    let (frames, id) = (&stacks.of(thread).frames, thread.id);
    let row = |merged: &Merged<usize>| FrameRow {
        index: merged.frame,
        frame: frames[merged.frame].clone(),
        repeats: merged.repeats,
        through: if merged.repeats > 1 { cycle(&frames[merged.frame..]) } else { Vec::new() },
    };
    let number = |number: Option<u32>| number.map(|number| Value::Number(number.into()));
    let [for_call, for_receiver, for_arguments] = [(); 3].map(|()| stacks.clone());
    Table::of("frames", title, shaped.iter().map(row).collect())
        .column("index", "#", |row| Value::Number(row.index as i64))
        .for_scripts("kind", |row| row.frame.site.kind.name())
        .for_people("Function", move |row| call(&for_call, &row.frame))
        .for_people("Repeats", |row| {
            (row.repeats > 1).then(|| Value::worded(row.repeats as i64, format!("×{}", text::count(row.repeats))))
        })
        .for_people("Where", place)
        .for_scripts("function", |row| row.frame.site.function.clone())
        .for_scripts("file", |row| row.frame.site.file.clone())
        .for_scripts("line", move |row| number(row.frame.site.line))
        .for_scripts("column", move |row| number(row.frame.site.column))
        .for_scripts("address", |row| Value::Address(row.frame.address.0))
        .for_scripts("module", |row| row.frame.site.module.clone())
        .for_scripts("module_offset", |row| row.frame.site.module_offset.map(Value::Address))
        .for_scripts("inlined", |row| row.frame.site.inlined)
        .for_scripts("trust", |row| row.frame.trust.name())
        .for_scripts("repeats", |row| Value::Count(row.repeats))
        .for_scripts("tier", |row| row.frame.site.tier)
        .for_scripts("function_start", |row| row.frame.site.is_function_start)
        .for_scripts("receiver", move |row| frame::values(&for_receiver, &row.frame).first().map(ShownValue::record))
        .for_scripts("arguments", move |row| {
            let values = frame::values(&for_arguments, &row.frame);
            values.split_first().map(|(_, arguments)| Value::List(arguments.iter().map(ShownValue::record).collect()))
        })
        .tone(|row| tone(&row.frame.site))
        .link(move |row| View::Process(ProcessView::Frame { thread: Some(id), frame: row.index }))
        .top_rows(SHOWN_FRAMES)
        .when_empty("[No stack]")
        .build()
}

/// The names between the first frame and its next appearance.
fn cycle(frames: &[Frame]) -> Vec<String> {
    let between = frames[1..].iter().take_while(|frame| !frame.is_at_site_of(&frames[0]));
    between.filter(|frame| frame.site.kind != FrameKind::Builtin).take(NAMED_IN_CYCLE).map(Frame::label).collect()
}

/// The program's own functions are shown with their arguments.
fn call(stacks: &Stacks, frame: &Frame) -> Value {
    let values = if frame.site.is_users() { frame::values(stacks, frame) } else { Vec::new() };
    let Some((_, arguments @ [_, ..])) = values.split_first() else { return frame.label().into() };
    let previews: Vec<_> = arguments.iter().map(|argument| argument.preview.as_deref().unwrap_or("?")).collect();
    let (label, previews) = (frame.label(), previews.join(", "));
    Value::partly_private(
        format!("{label}({})", text::clipped(&previews, CALL_WIDTH.saturating_sub(label.len()).max(1))),
        label,
    )
}

/// The source position or else the place in the module, with what the reader should know about the frame.
fn place(FrameRow { frame, through, .. }: &FrameRow) -> String {
    let site = &frame.site;
    let place = match (site.kind, site.in_source(), &site.module) {
        // The folders of native sources are those of whoever built them.
        (FrameKind::Native, Some(source), Some(module)) => Some(format!("{module} {}", file_name(&source))),
        (FrameKind::Native, ..) => site.in_module().filter(|_| site.function.is_some()),
        (FrameKind::Builtin, ..) => {
            Some(site.tier.map_or("builtin".to_owned(), |marker| format!("builtin, {marker} frame")))
        }
        (FrameKind::Js | FrameKind::Wasm, source, _) => source,
    };
    let remarks = [
        site.is_function_start.then(|| "start of the function".to_owned()),
        site.inlined.then(|| "inlined".to_owned()),
        (!through.is_empty()).then(|| format!("recursing through {}", through.join(", "))),
        (frame.trust == Trust::Scan).then(|| "guessed by scanning".to_owned()),
    ];
    place
        .into_iter()
        .chain(remarks.into_iter().flatten().map(|remark| format!("({remark})")))
        .collect::<Vec<_>>()
        .join(" ")
}

fn tone(site: &Arc<Site>) -> Tone {
    match site.kind {
        _ if site.is_users() => Tone::Strong,
        FrameKind::Builtin => Tone::Faint,
        _ => Tone::Plain,
    }
}
