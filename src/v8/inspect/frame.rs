//! The heading, brackets and commas around an object's members.

use std::borrow::Cow;

pub struct Frame<'t> {
    heading: Cow<'t, str>,
    brackets: (char, char),
    /// Whether the heading says it all when there are no members, as a function's or a Date's does.
    pub stands_alone: bool,
    /// How many have been begun.
    pub members: usize,
}

impl<'t> Frame<'t> {
    pub fn braces(heading: impl Into<Cow<'t, str>>) -> Self {
        Self { heading: heading.into(), brackets: ('{', '}'), stands_alone: false, members: 0 }
    }

    pub fn list(heading: impl Into<Cow<'t, str>>) -> Self {
        Self { brackets: ('[', ']'), ..Self::braces(heading) }
    }

    pub fn alone(heading: impl Into<Cow<'t, str>>) -> Self {
        Self { stands_alone: true, ..Self::braces(heading) }
    }

    /// Writes what comes before the next member, and returns `out` for that.
    pub fn member<'o>(&mut self, out: &'o mut String) -> &'o mut String {
        if self.members == 0 {
            self.open(out)
        } else {
            out.push(',')
        }
        self.members += 1;
        out.push(' ');
        out
    }

    pub fn close(self, out: &mut String) {
        match self.members {
            0 if self.stands_alone => return out.push_str(&self.heading),
            0 => self.open(out),
            _ => out.push(' '),
        }
        out.push(self.brackets.1);
    }

    fn open(&self, out: &mut String) {
        if !self.heading.is_empty() {
            out.push_str(&self.heading);
            out.push(' ');
        }
        out.push(self.brackets.0);
    }
}
