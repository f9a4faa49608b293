//! The pane's state, and what each command does to it.

use anyhow::Result;
use crossterm::event::{Event, KeyEventKind};
use ratatui::Frame;

use super::keys::{self, Command};
use super::theme::Theme;
use super::view;
use crate::label::Label;
use crate::review::session::Session;
use crate::store::Action;
use crate::text::display::count;

pub enum Flow {
    Stay,
    Suspend,
    Quit,
}

/// What the last key did.
pub enum Notice {
    /// A word for what happened, the post's text, and its label unless it was a skip.
    Step(&'static str, String, Option<Label>),
    Remark(String),
    Failure(String),
}

pub struct App {
    pub(super) session: Session,
    pub(super) theme: Theme,
    pub(super) notice: Option<Notice>,
    pub(super) shows_help: bool,
    /// The first line shown of a long post.
    pub(super) scroll: usize,
}

impl App {
    pub fn new(session: Session) -> Self {
        App { session, theme: Theme::default(), notice: None, shows_help: false, scroll: 0 }
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        view::draw(self, frame);
    }

    /// Takes in finished retraining, and says whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        self.session.refresh()
    }

    /// Only a key press does anything: a paste or a release decides nothing.
    pub fn handle(&mut self, event: &Event) -> Flow {
        let Event::Key(key) = event else { return Flow::Stay };
        if key.kind != KeyEventKind::Press {
            return Flow::Stay;
        }
        let closes_help = std::mem::take(&mut self.shows_help);
        match keys::command(key) {
            Some(Command::Suspend) => return Flow::Suspend,
            _ if closes_help => {}
            Some(Command::Quit) => return Flow::Quit,
            Some(command) => {
                if let Err(error) = self.run(command) {
                    self.notice = Some(Notice::Failure(format!("Not stored: {}", error.root_cause())));
                }
            }
            None => {}
        }
        Flow::Stay
    }

    fn run(&mut self, command: Command) -> Result<()> {
        let guess = self.session.card().map(|card| Label::of_class(card.prediction.class));
        match (command, guess) {
            (Command::Label(class), _) if class < self.session.labels().classes() => {
                self.decide(Some(Label::of_class(class)))?
            }
            (Command::Accept, Some(guess)) => self.decide(Some(guess))?,
            (Command::Irrelevant, _) => self.decide(Some(Label::Irrelevant))?,
            (Command::Skip, _) => self.decide(None)?,
            (Command::Undo, _) => self.undo()?,
            (Command::GoOn, None) => self.session.go_on()?,
            (Command::Up, _) => self.scroll = self.scroll.saturating_sub(1),
            (Command::Down, _) => self.scroll += 1,
            (Command::Help, _) => self.shows_help = true,
            _ => {}
        }
        Ok(())
    }

    fn decide(&mut self, label: Option<Label>) -> Result<()> {
        if let Some(text) = self.session.card().map(|card| card.stored.post.text.to_string()) {
            self.session.decide(label.map_or(Action::Skip, Action::Label))?;
            (self.notice, self.scroll) = (Some(Notice::Step("Last", text, label)), 0);
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        self.scroll = 0;
        self.notice = Some(match &self.session.undo()?[..] {
            [] => Notice::Remark("Nothing to undo".into()),
            [(stored, label)] => Notice::Step("Undone", stored.post.text.to_string(), *label),
            step => Notice::Remark(format!("Undone: {}", count(step.len(), "decision"))),
        });
        Ok(())
    }
}
