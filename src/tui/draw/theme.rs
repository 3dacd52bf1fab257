//! The styles. The colours are mid-tones that read on light and dark backgrounds alike.

use ratatui::style::{Color, Modifier, Style};

use crate::report::{Tone, Value};

const BLUE: Color = Color::Indexed(32);
const DEEP_BLUE: Color = Color::Indexed(24);
const TEAL: Color = Color::Indexed(37);
const GREEN: Color = Color::Indexed(64);
const AMBER: Color = Color::Indexed(172);
const RED: Color = Color::Indexed(167);
const GREY: Color = Color::Indexed(244);
const WHITE: Color = Color::Indexed(231);
const BLACK: Color = Color::Indexed(16);
const YELLOW: Color = Color::Indexed(221);
const FLAMES: [u8; 8] = [209, 215, 221, 216, 214, 222, 210, 179];
const ASHES: [u8; 3] = [249, 251, 247];

#[derive(Clone, Copy)]
pub struct Theme {
    pub monochrome: bool,
}

impl Theme {
    fn pick(self, colour: Style, plain: Modifier) -> Style {
        if self.monochrome { Style::new().add_modifier(plain) } else { colour }
    }

    pub fn accent(self) -> Style {
        self.pick(Style::new().fg(BLUE).bold(), Modifier::BOLD)
    }

    pub fn faint(self) -> Style {
        self.pick(Style::new().fg(GREY), Modifier::DIM)
    }

    pub fn bar(self) -> Style {
        self.pick(Style::new().fg(TEAL), Modifier::empty())
    }

    pub fn warning(self) -> Style {
        self.pick(Style::new().fg(AMBER), Modifier::BOLD)
    }

    pub fn alarm(self) -> Style {
        self.pick(Style::new().fg(RED).bold(), Modifier::BOLD)
    }

    pub fn selection(self) -> Style {
        self.pick(Style::new().fg(WHITE).bg(DEEP_BLUE), Modifier::REVERSED)
    }

    /// `style` on the cursor's line, where its colour would not read.
    pub fn selected(self, style: Style) -> Style {
        let selection = self.selection().add_modifier(style.add_modifier & Modifier::BOLD);
        // A white bar would look like a hole in the line on a light background.
        if style == self.bar() { selection.patch(style) } else { selection }
    }

    pub fn found(self) -> Style {
        self.pick(Style::new().fg(BLACK).bg(YELLOW), Modifier::UNDERLINED | Modifier::BOLD)
    }

    pub fn tone(self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Faint => self.faint(),
            Tone::Alarm => self.alarm(),
        }
    }

    pub fn value(self, value: &Value) -> Style {
        match value {
            Value::Address(_) | Value::Reference(_) => self.pick(Style::new().fg(BLUE), Modifier::empty()),
            Value::Private { .. } => self.pick(Style::new().fg(GREEN), Modifier::empty()),
            Value::Unknown => self.faint().italic(),
            _ => Style::new(),
        }
    }

    /// A name keeps its colour wherever it stands.
    pub fn flame(self, name: &str, tone: Tone) -> Style {
        let shades: &[u8] = if tone == Tone::Faint { &ASHES } else { &FLAMES };
        let shade = shades[name.bytes().map(usize::from).sum::<usize>() % shades.len()];
        self.pick(Style::new().fg(BLACK).bg(Color::Indexed(shade)), Modifier::UNDERLINED)
    }
}
