//! A report on the screen, as rows or as a flame graph. What comes into sight is computed on a worker.

use std::sync::Arc;

use super::flame::Flame;
use super::job::{self, Job, Wanted};
use super::outline::Arrangement;
use super::reader::{Delivery, Reader};
use crate::error::Result;
use crate::report::{Report, Shape, Table};

pub struct Content {
    /// With what is only for scripts, which an export needs.
    pub report: Report,
    pub reader: Reader,
    /// Present where the main table can be shown as one.
    pub flame: Option<Flame>,
    pub shows_flame: bool,
    rows: Option<Job<Delivery>>,
}

impl Content {
    pub fn new(report: Report, arrangement: Arrangement, wanted: &Wanted) -> Self {
        let flame = report.main_table().and_then(Flame::of);
        let shows_flame = flame.is_some() && report.main_table().is_some_and(|table| table.shape == Shape::Flame);
        let reader = Reader::new(Arc::new(report.for_people()), arrangement, wanted);
        Self { report, reader, flame, shows_flame, rows: None }
    }

    pub fn shown_flame(&mut self) -> Option<&mut Flame> {
        self.flame.as_mut().filter(|_| self.shows_flame)
    }

    /// The table and row under the cursor.
    pub fn selection(&self) -> Option<(&Table, usize)> {
        match self.flame.as_ref().filter(|_| self.shows_flame) {
            Some(flame) => flame.selected().map(|tile| (&tile.node.table, tile.node.row)),
            None => self.reader.place().map(|place| (&self.reader.outline.level(place.level).table, place.row)),
        }
    }

    /// The rows that are on their way are dropped: their places mean other rows in the new reader.
    pub fn replace_reader(&mut self, reader: Reader) {
        job::discard((std::mem::replace(&mut self.reader, reader), self.rows.take()));
    }

    /// Whether something that belongs on the screen has yet to arrive.
    pub fn is_busy(&self) -> bool {
        match self.flame.as_ref().filter(|_| self.shows_flame) {
            Some(flame) => flame.lacks_rows(),
            None => self.reader.lacks_rows(),
        }
    }

    /// Takes in what has been computed, and orders what is missing.
    pub fn poll(&mut self) -> Result<()> {
        if let Some(flame) = self.shown_flame() {
            return flame.poll();
        }
        if let Some(delivery) = Job::finished(&mut self.rows) {
            self.reader.receive(delivery?);
        }
        if self.rows.is_none() && self.reader.lacks_rows() {
            let order = self.reader.order();
            self.rows = Some(Job::spawn(|_| Ok(order.fill())));
        }
        Ok(())
    }
}
