//! The one key table. Hints and help are made from it, so a key that is bound anew is shown rightly.

use anyhow::{Result, bail, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// The label whose key is this digit.
    Label(usize),
    Accept,
    Type,
    Hunt,
    Codebook,
    Question,
    Irrelevant,
    Skip,
    Undo,
    Redo,
    Note,
    Similar,
    Suspects,
    Guidelines,
    Audit,
    Encoder,
    GoOn,
    Search,
    List,
    FilterLabel,
    FilterSource,
    FilterEntity,
    FilterLanguage,
    FilterMargin,
    Sort,
    Bulk,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
    NextTab,
    PreviousTab,
    Back,
    Yes,
    Help,
    Suspend,
    Quit,
}

/// A command, its name in the settings file, its default keys, and what it does. The help shows them in
/// this order, so those that a small screen must show come first.
#[rustfmt::skip]
const TABLE: &[(Command, &str, &str, &str)] = &[
    (Command::Accept, "accept", "enter", "Accept the guess; open a row"),
    (Command::Skip, "skip", "s", "Skip; it comes back last"),
    (Command::Undo, "undo", "u", "Undo"),
    (Command::Redo, "redo", "r ctrl-r", "Redo"),
    (Command::Quit, "quit", "q ctrl-c", "Quit; all is saved"),
    (Command::NextTab, "next", "tab", "Review, Browse, Stats"),
    (Command::Back, "back", "esc", "Clear filters; exit audit/hunt"),
    (Command::Irrelevant, "irrelevant", "x", "Mark irrelevant"),
    (Command::Type, "type", "t", "Type a label's name"),
    (Command::Note, "note", "n", "Write a note on the post"),
    (Command::Similar, "similar", "d", "More posts like this"),
    (Command::Suspects, "suspects", "D", "Check the suspect labels"),
    (Command::Hunt, "find", "F", "Hunt the posts of one label"),
    (Command::Codebook, "labels", "L", "Add, rename or merge labels"),
    (Command::Audit, "audit", "A", "Audit a random sample"),
    (Command::Guidelines, "guidelines", "i", "The project's guidelines"),
    (Command::Question, "question", "Q", "The next question"),
    (Command::Encoder, "encoder", "E", "Get the encoder (a download)"),
    (Command::GoOn, "continue", "c", "With no post left, go on"),
    (Command::Suspend, "suspend", "ctrl-z", "To the shell, until `fg`"),
    (Command::Search, "search", "/", "Search all posts"),
    (Command::List, "list", "v", "Skipped, noted, suspects…"),
    (Command::FilterLabel, "label", "f", "Filter by label"),
    (Command::FilterSource, "source", "o", "Filter by source"),
    (Command::FilterEntity, "entity", "e", "Filter by entity"),
    (Command::FilterLanguage, "language", "a", "Filter by language"),
    (Command::FilterMargin, "margin", "m", "Filter by margin"),
    (Command::Sort, "sort", "S", "Sort by a label's score"),
    (Command::Bulk, "bulk", "b", "Label all that are listed"),
    (Command::Yes, "yes", "y", "Confirm"),
    (Command::Up, "up", "up k", "Up"),
    (Command::Down, "down", "down j", "Down"),
    (Command::Left, "left", "left h", "In Stats, lower the threshold"),
    (Command::Right, "right", "right l", "In Stats, raise the threshold"),
    (Command::PageUp, "page-up", "pageup ctrl-u", "A page up"),
    (Command::PageDown, "page-down", "pagedown ctrl-d", "A page down"),
    (Command::Top, "top", "home g", "To the top"),
    (Command::Bottom, "bottom", "end G", "To the bottom"),
    (Command::PreviousTab, "previous", "backtab", "The tab before"),
    (Command::Help, "help", "?", "This help"),
];

const NAMED_KEYS: &str =
    "enter tab backtab esc space backspace delete insert up down left right pageup pagedown home end";

/// The keys of each row of the table.
#[derive(Clone)]
pub struct Keys(Vec<Vec<String>>);

impl Default for Keys {
    fn default() -> Self {
        Keys(TABLE.iter().map(|row| row.2.split(' ').map(String::from).collect()).collect())
    }
}

impl Keys {
    pub fn command(&self, key: &KeyEvent) -> Option<Command> {
        let pressed = name(key);
        match pressed.parse::<usize>() {
            Ok(digit @ 1..) => Some(Command::Label(digit)),
            _ => self.0.iter().position(|keys| keys.contains(&pressed)).map(|row| TABLE[row].0),
        }
    }

    /// A command's first key as it is shown, and its name.
    pub fn hint(&self, command: Command) -> (String, &'static str) {
        let row = TABLE.iter().position(|row| row.0 == command).unwrap_or(0);
        (self.0[row].first().map_or(String::new(), |key| shown(key)), TABLE[row].1)
    }

    /// Each command's keys, and what it does.
    pub fn help(&self) -> impl Iterator<Item = (String, &'static str)> {
        self.0.iter().zip(TABLE).map(|(keys, row)| (Vec::from_iter(keys.iter().map(|key| shown(key))).join(" "), row.3))
    }

    pub fn bind(&mut self, command: &str, keys: Vec<String>) -> Result<()> {
        let Some(row) = TABLE.iter().position(|row| row.1 == command) else {
            bail!(
                "unknown command {command:?}; the commands are {}",
                Vec::from_iter(TABLE.iter().map(|row| row.1)).join(", ")
            );
        };
        ensure!(!keys.is_empty(), "{command} needs a key");
        for key in &keys {
            let bare = key.trim_start_matches("ctrl-").trim_start_matches("alt-");
            let is_function_key = bare.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
            let is_key = bare.chars().count() == 1 && bare != " "
                || is_function_key
                || NAMED_KEYS.split(' ').any(|name| name == bare);
            ensure!(
                is_key,
                "unknown key {key:?}; use one character, f1 to f12 or one of {NAMED_KEYS}, after any ctrl- or alt-"
            );
            ensure!(!matches!(key.parse::<u8>(), Ok(1..)), "the keys 1 to 9 are the labels', and never move");
        }
        self.0[row] = keys;
        Ok(())
    }

    /// Fails if one of a command's keys is another's too.
    pub fn check(&self, command: &str) -> Result<()> {
        let own = self.0.iter().zip(TABLE).filter(|(_, row)| row.1 == command).flat_map(|(keys, _)| keys);
        for key in own {
            if let Some((_, other)) =
                self.0.iter().zip(TABLE).find(|(keys, row)| row.1 != command && keys.contains(key))
            {
                bail!("the key {key:?} is taken by {0}; give {0} another", other.1);
            }
        }
        Ok(())
    }
}

fn name(key: &KeyEvent) -> String {
    let bare = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(sign) => sign.to_string(),
        KeyCode::F(number) => format!("f{number}"),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")];
    String::from_iter(held.iter().filter(|held| key.modifiers.contains(held.0)).map(|held| held.1)) + &bare
}

fn shown(key: &str) -> String {
    let signs = [
        ("enter", "⏎"),
        ("up", "↑"),
        ("down", "↓"),
        ("left", "←"),
        ("right", "→"),
        ("backtab", "⇧tab"),
        ("pageup", "pgup"),
        ("pagedown", "pgdn"),
    ];
    signs.iter().find(|sign| sign.0 == key).map_or_else(|| key.replace("ctrl-", "^"), |sign| sign.1.into())
}
