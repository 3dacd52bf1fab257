//! Weighted trees as treemaps and flame graphs. Only boxes that can be seen are written.

use std::collections::VecDeque;
use std::io::{self, Write};

use super::escaped;
use super::squarify::{Rectangle, squarify};
use crate::report::{Shape, Table, Tone};
use crate::text;

const MAX_BOXES: usize = 2000;
/// The treemap is laid out in these units, and scaled to the page.
const CANVAS: Rectangle = Rectangle { x: 0.0, y: 0.0, width: 1200.0, height: 600.0 };
const MIN_AREA: f64 = 1000.0;
const CAPTION_HEIGHT: f64 = 19.0;
const INSET: f64 = 3.0;
const MIN_INNER_SIDE: f64 = 24.0;
/// A narrower call is left out of the flame graph.
const MIN_FLAME_SHARE: f64 = 0.001;
const HUES: [u32; 8] = [205, 28, 150, 275, 50, 345, 180, 95];

struct Picture {
    label: usize,
    weight: usize,
}

pub fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let (Some(label), Some(weight)) = (table.label_column(), table.weight_column()) else { return Ok(()) };
    let (picture, whole) = (Picture { label, weight }, table.columns[weight].share_of.unwrap_or(0).max(1) as f64);
    match table.shape {
        Shape::Treemap => picture.treemap(table, whole, out),
        Shape::Calls | Shape::Flame => picture.flame(table, whole, out),
        Shape::Rows | Shape::Outline => Ok(()),
    }
}

impl Picture {
    fn weigh(&self, table: &Table, row: usize) -> f64 {
        table.cell(row, self.weight).amount().unwrap_or(0) as f64
    }

    fn write_box(&self, table: &Table, row: usize, attributes: &str, out: &mut dyn Write) -> io::Result<()> {
        let cells = table.columns_for_people().map(|(column, _)| table.cell(row, column).to_string());
        let tip = cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" · ");
        let (label, weight) = (escaped(&table.cell(row, self.label).to_string()), table.cell(row, self.weight));
        writeln!(out, "<div {attributes} title=\"{}\">{label} <i>{weight}</i></div>", escaped(&tip))
    }

    /// Breadth first, so that what is left out for lack of room is the deepest.
    fn treemap(&self, root: &Table, whole: f64, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<div class=\"treemap\">")?;
        let (mut pending, mut written) = (VecDeque::from([(root.clone(), whole, CANVAS, 0, 0)]), 0);
        while let Some((table, whole, room, depth, hue)) = pending.pop_front().filter(|_| written < MAX_BOXES) {
            let area = |row| room.area() * self.weigh(&table, row) / whole;
            let mut areas: Vec<f64> = (0..table.len()).map(area).take_while(|&area| area >= MIN_AREA).collect();
            let (large, rest) = (areas.len(), room.area() - areas.iter().sum::<f64>());
            areas.extend(Some(rest).filter(|&rest| rest >= MIN_AREA));
            for (row, placed) in squarify(&areas, room).into_iter().enumerate() {
                let hue = (hue + row) % HUES.len();
                let style = format!("style=\"{};--hue:{};--depth:{}\"", position(placed), HUES[hue], depth % 6);
                if row < large {
                    self.write_box(&table, row, &style, out)?;
                    let inner = inside(placed).and_then(|inner| Some((table.children(row)?, inner)));
                    pending.extend(
                        inner.map(|(children, inner)| (children, self.weigh(&table, row), inner, depth + 1, hue)),
                    );
                } else if table.len() > large {
                    let count = text::count((table.len() - large) as u64);
                    let example = escaped(&table.cell(large, self.label).to_string());
                    writeln!(out, "<div class=\"rest\" {style}>{count} smaller <i>such as {example}</i></div>")?;
                }
                written += 1;
            }
        }
        writeln!(out, "</div>")
    }

    fn flame(&self, root: &Table, whole: f64, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<div class=\"flame\">")?;
        let (mut pending, mut written) = (VecDeque::from([(root.clone(), 0.0, 0)]), 0);
        while let Some((table, mut left, depth)) = pending.pop_front().filter(|_| written < MAX_BOXES) {
            let shares = (0..table.len()).map(|row| self.weigh(&table, row) / whole);
            for (row, share) in shares.take_while(|&share| share >= MIN_FLAME_SHARE).enumerate() {
                let class = if table.tone(row) == Tone::Faint { "class=\"faint\" " } else { "" };
                let hue = 15 + table.cell(row, self.label).to_string().bytes().map(usize::from).sum::<usize>() % 35;
                let style = format!("{class}style=\"--left:{left:.5};--width:{share:.5};--depth:{depth};--hue:{hue}\"");
                self.write_box(&table, row, &style, out)?;
                pending.extend(table.children(row).map(|children| (children, left, depth + 1)));
                left += share;
                written += 1;
            }
        }
        writeln!(out, "</div><p class=\"note\">Click a call to zoom to it.</p>")
    }
}

fn inside(outer: Rectangle) -> Option<Rectangle> {
    let (width, height) = (outer.width - 2.0 * INSET, outer.height - CAPTION_HEIGHT - INSET);
    (width.min(height) >= MIN_INNER_SIDE).then_some(Rectangle {
        x: outer.x + INSET,
        y: outer.y + CAPTION_HEIGHT,
        width,
        height,
    })
}

fn position(Rectangle { x, y, width, height }: Rectangle) -> String {
    let (across, down) = (100.0 / CANVAS.width, 100.0 / CANVAS.height);
    format!("left:{:.2}%;top:{:.2}%;width:{:.2}%;height:{:.2}%", x * across, y * down, width * across, height * down)
}
