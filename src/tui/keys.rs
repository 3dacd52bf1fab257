//! The one table of keys, which drives the dispatch, the help and the footer.

use crossterm::event::KeyCode::{self, BackTab, Backspace, Char, Down, End, Enter, Esc, Home, Left};
use crossterm::event::KeyCode::{PageDown, PageUp, Right, Tab, Up};
use crossterm::event::{KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Up,
    Down,
    PageUp,
    PageDown,
    HalfPageUp,
    HalfPageDown,
    First,
    Last,
    PreviousSection,
    NextSection,
    Close,
    Open,
    Toggle,
    Follow,
    Back,
    NextTab,
    PreviousTab,
    Tab(usize),
    GoTo,
    Search,
    NextMatch,
    PreviousMatch,
    Filter,
    Sort,
    Flame,
    MergeMore,
    MergeLess,
    Mark,
    Isolate,
    Details,
    Warnings,
    Copy,
    Export,
    Help,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Plain(KeyCode),
    Control(char),
}

use Key::{Control, Plain};

pub struct Binding {
    /// The keys as the help names them. The footer uses the first word.
    pub label: &'static str,
    pub help: &'static str,
    /// The footer's word for the first command, where it has one.
    pub hint: Option<&'static str>,
    keys: &'static [(Key, Command)],
}

const fn bind(label: &'static str, help: &'static str, keys: &'static [(Key, Command)]) -> Binding {
    Binding { label, help, hint: None, keys }
}

const fn letter(letter: char) -> Key {
    Plain(Char(letter))
}

impl Binding {
    const fn hinted(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn command(&self) -> Command {
        self.keys[0].1
    }
}

#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Binding])] = { use Command as C; &[
    ("Move", &[
        bind("↑ ↓  k j", "a row", &[(Plain(Up), C::Up), (letter('k'), C::Up), (Plain(Down), C::Down), (letter('j'), C::Down)]),
        bind("PgUp PgDn", "a screen", &[(Plain(PageUp), C::PageUp), (Plain(PageDown), C::PageDown)]),
        bind("^U ^D", "half a screen", &[(Control('u'), C::HalfPageUp), (Control('d'), C::HalfPageDown)]),
        bind("g G", "first, last row", &[(letter('g'), C::First), (Plain(Home), C::First), (letter('G'), C::Last), (Plain(End), C::Last)]),
        bind("[ ]", "previous, next section", &[(letter('['), C::PreviousSection), (letter(']'), C::NextSection)]),
    ]),
    ("Explore", &[
        bind("Enter", "follow the row; zoom", &[(Plain(Enter), C::Follow)]).hinted("open"),
        bind("Esc Bksp", "back to the row you left", &[(Plain(Esc), C::Back), (Plain(Backspace), C::Back)]).hinted("back"),
        bind("→ ←  l h", "unfold, fold", &[(Plain(Right), C::Open), (letter('l'), C::Open), (Plain(Left), C::Close), (letter('h'), C::Close)]).hinted("unfold"),
        bind("Space", "fold or unfold", &[(letter(' '), C::Toggle)]),
        bind("Tab 1…9", "switch views", &[(Plain(Tab), C::NextTab), (Plain(BackTab), C::PreviousTab)]),
        bind("m", "mark one end of a time range", &[(letter('m'), C::Mark)]).hinted("mark"),
        bind("I", "switch isolates", &[(letter('I'), C::Isolate)]).hinted("isolate"),
    ]),
    ("Arrange", &[
        bind("v", "flame graph or tree", &[(letter('v'), C::Flame)]).hinted("flame/tree"),
        bind("+ -", "merge recursion more, less", &[(letter('+'), C::MergeMore), (letter('='), C::MergeMore), (letter('-'), C::MergeLess)]).hinted("merge"),
        bind("/", "search by regex", &[(letter('/'), C::Search)]).hinted("search"),
        bind("n N", "next, previous match", &[(letter('n'), C::NextMatch), (letter('N'), C::PreviousMatch)]).hinted("next"),
        bind("f", "filter by regex", &[(letter('f'), C::Filter)]).hinted("filter"),
        bind("s", "sort; again to reverse", &[(letter('s'), C::Sort)]).hinted("sort"),
        bind(":", "go to an address or REF", &[(letter(':'), C::GoTo)]).hinted("go to"),
    ]),
    ("Keep", &[
        bind("i", "the whole of this row", &[(letter('i'), C::Details)]).hinted("details"),
        bind("y", "copy the row's REF", &[(letter('y'), C::Copy)]).hinted("copy"),
        bind("e", "export this view", &[(letter('e'), C::Export)]).hinted("export"),
        bind("w", "warnings", &[(letter('w'), C::Warnings)]),
        bind("?", "this help", &[(letter('?'), C::Help)]),
        bind("^Z", "suspend", &[(Control('z'), C::Suspend)]),
        bind("q ^C", "quit", &[(letter('q'), C::Quit), (Control('c'), C::Quit)]).hinted("quit"),
    ]),
]};

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub fn command(event: KeyEvent) -> Option<Command> {
    let key = match event.code {
        Char(letter) if event.modifiers.contains(KeyModifiers::CONTROL) => Control(letter),
        // As on the keyboard, 0 follows 9.
        Char('0') => return Some(Command::Tab(9)),
        Char(digit @ '1'..='9') => return Some(Command::Tab(digit as usize - '1' as usize)),
        code => Plain(code),
    };
    bindings().flat_map(|binding| binding.keys).find(|(bound, _)| *bound == key).map(|&(_, command)| command)
}
