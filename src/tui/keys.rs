//! The one key table. Hints and help are made from it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Label(usize),
    Accept,
    Irrelevant,
    Skip,
    Undo,
    GoOn,
    Up,
    Down,
    Help,
    Suspend,
    Quit,
}

pub struct Binding {
    pub command: Command,
    keys: &'static str,
    pub hint: &'static str,
    pub help: &'static str,
}

const fn bind(command: Command, keys: &'static str, hint: &'static str, help: &'static str) -> Binding {
    Binding { command, keys, hint, help }
}

pub const BINDINGS: &[Binding] = &[
    bind(Command::Accept, "enter", "accept", "Accept the model's label"),
    bind(Command::Irrelevant, "x", "irrelevant", "Not about the entity: out of training and shares"),
    bind(Command::Skip, "s", "skip", "Skip; the post comes back last"),
    bind(Command::Undo, "u", "undo", "Take back your last decision"),
    bind(Command::GoOn, "c", "continue", "With no close calls left, go on"),
    bind(Command::Up, "up k", "up", "Scroll a long post up"),
    bind(Command::Down, "down j", "down", "Scroll a long post down"),
    bind(Command::Help, "?", "help", "This help"),
    bind(Command::Suspend, "ctrl-z", "suspend", "Back to the shell, until `fg`"),
    bind(Command::Quit, "q ctrl-c", "quit", "Quit; every decision is already on disk"),
];

impl Binding {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.keys.split(' ').map(|key| match key {
            "enter" => "⏎",
            "up" => "↑",
            "down" => "↓",
            _ => key,
        })
    }
}

pub fn binding(command: Command) -> Option<&'static Binding> {
    BINDINGS.iter().find(|binding| binding.command == command)
}

pub fn command(key: &KeyEvent) -> Option<Command> {
    let name = match key.code {
        KeyCode::Char(sign) => sign.to_string(),
        other => other.to_string().to_lowercase().replace("return", "enter"),
    };
    let held = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")];
    let name = String::from_iter(held.iter().filter(|held| key.modifiers.contains(held.0)).map(|held| held.1)) + &name;
    match name.parse::<usize>() {
        Ok(digit @ 1..) => Some(Command::Label(digit - 1)),
        _ => BINDINGS
            .iter()
            .find(|binding| binding.keys.split(' ').any(|key| key == name))
            .map(|binding| binding.command),
    }
}
