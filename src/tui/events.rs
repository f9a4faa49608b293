//! Where each event goes.

use std::time::Instant;

use crossterm::event::{Event, KeyEventKind, MouseEventKind};

use super::app::{App, Tab};
use super::keys::Command;
use super::prompt::Prompt;

pub enum Flow {
    Stay,
    Suspend,
    Quit,
}

impl App {
    /// Whether the event would add to the decision log, start an audit, or lead to either.
    pub fn would_decide(&self, event: &Event) -> bool {
        match (self.command_of(event), &self.prompt) {
            (Some(Command::Yes), Some(Prompt::ConfirmBulk { .. } | Prompt::Audit)) => true,
            (Some(Command::Undo), Some(Prompt::Codebook(_))) => true,
            (None, _) | (_, Some(_)) => false,
            _ if self.overlay.is_some() => false,
            (Some(Command::Accept), None) => self.tab == Tab::Review || self.browser.is_open(),
            // These open a prompt whose Enter decides, and a fast typist's Enter must count.
            (Some(Command::Type | Command::Codebook), None) => true,
            (Some(command), None) => {
                matches!(
                    command,
                    Command::Label(_) | Command::Irrelevant | Command::Skip | Command::Undo | Command::Redo
                )
            }
        }
    }

    /// Only a key press decides anything, and only what had been drawn when it `arrived`.
    pub fn handle(&mut self, event: &Event, arrived: Instant) -> Flow {
        let command = self.command_of(event);
        let is_pasted_answer = matches!(event, Event::Paste(_)) && self.prompt.is_some();
        if command.is_none() && !event.is_key_press() && !is_pasted_answer {
            return Flow::Stay;
        }
        self.has_ignored_key =
            self.would_decide(event) && (!self.shown.was_seen_at(arrived) || self.must_reviewing_wait());
        if self.has_ignored_key {
            return Flow::Stay;
        }
        let is_typing = self.prompt.is_some() && event.as_key_event().is_some_and(|key| key.modifiers.is_empty());
        let outcome = match (command, self.prompt.take()) {
            (Some(Command::Suspend), prompt) if !is_typing => {
                self.prompt = prompt;
                return Flow::Suspend;
            }
            (_, Some(prompt)) => self.answer(prompt, event, command, self.shown.card_at(arrived).cloned()),
            (Some(command), _) if self.scrolls(command) => Ok(()),
            _ if self.overlay.take().is_some() => {
                self.scroll = 0;
                Ok(())
            }
            (Some(Command::Quit), _) => return Flow::Quit,
            (Some(command), _) => self.run(command, self.shown.card_at(arrived).cloned()),
            (None, _) => Ok(()),
        };
        outcome.unwrap_or_else(|error| self.fail(&error));
        Flow::Stay
    }

    fn command_of(&self, event: &Event) -> Option<Command> {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Press => self.keys.command(key),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(Command::Up),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(Command::Down),
            _ => None,
        }
    }

    /// Moves through a list or a long text, if `command` is for that.
    fn scrolls(&mut self, command: Command) -> bool {
        let rows = match command {
            Command::Up => -1,
            Command::Down => 1,
            Command::PageUp => -(self.page as isize),
            Command::PageDown => self.page as isize,
            Command::Top => isize::MIN,
            Command::Bottom => isize::MAX,
            _ => return false,
        };
        match self.tab {
            Tab::Browse if self.overlay.is_none() && !self.browser.is_open() => self.browser.step(rows),
            _ => self.scroll = self.scroll.saturating_add_signed(rows),
        }
        true
    }
}
