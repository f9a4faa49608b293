//! The pane's state, and where each event goes.

use anyhow::Result;
use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use ratatui::Frame;

use super::browser::Browser;
use super::config::Config;
use super::keys::{Command, Keys};
use super::prompt::Prompt;
use super::stats::Stats;
use super::theme::Theme;
use super::view;
use crate::label::Label;
use crate::review::session::Session;
use crate::store::{self, StoredPost};

pub enum Flow {
    Stay,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Review,
    Browse,
    Stats,
}

/// Something to read, over a tab.
pub enum Overlay {
    Help,
    Guidelines(String),
    Similar(Vec<(StoredPost, Label)>),
}

/// What the last key did.
pub enum Notice {
    /// A word for what happened, the post's text, and its label unless it was a skip.
    Step(&'static str, String, Option<Label>),
    Remark(String),
    Failure(String),
}

/// Work that may take seconds in a large project. It starts once the screen has said so.
pub struct Chore {
    pub doing: &'static str,
    work: Box<Work>,
}

type Work = dyn FnOnce(&mut App) -> Result<()>;

pub struct App {
    pub(super) session: Session,
    pub(super) keys: Keys,
    pub(super) theme: Theme,
    pub(super) tab: Tab,
    pub(super) browser: Browser,
    pub(super) stats: Stats,
    pub(super) overlay: Option<Overlay>,
    pub(super) prompt: Option<Prompt>,
    pub(super) notice: Option<Notice>,
    pub(super) chore: Option<Chore>,
    /// The first line shown of a long post or an overlay.
    pub(super) scroll: usize,
    /// How many rows a page had when it was last drawn.
    pub(super) page: usize,
}

impl App {
    pub fn new(session: Session, Config { keys, theme }: Config) -> Self {
        let (browser, stats) = Default::default();
        App {
            session,
            keys,
            theme,
            tab: Tab::Review,
            browser,
            stats,
            overlay: None,
            prompt: None,
            notice: None,
            chore: None,
            scroll: 0,
            page: 10,
        }
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        view::draw(self, frame);
    }

    /// Takes in what the background has finished, and says whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let refreshed = self.session.refresh()?;
        if let Some(warning) = self.session.warning.take() {
            self.remark(warning);
        }
        if self.tab == Tab::Browse {
            self.browser.find(&mut self.session)?;
        }
        Ok(refreshed)
    }

    /// Whether the background still owes something that would be shown.
    pub fn is_busy(&self) -> bool {
        let is_unsurveyed = self.session.glances().len() < self.session.counts().posts;
        self.session.is_retraining() || is_unsurveyed || self.tab == Tab::Browse && self.browser.posts.is_none()
    }

    /// Only a key press decides anything: a paste or a release never does.
    pub fn handle(&mut self, event: &Event) -> Flow {
        let command = match event {
            Event::Key(key) if key.kind == KeyEventKind::Press => self.keys.command(key),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(Command::Up),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(Command::Down),
            Event::Paste(_) if self.prompt.is_some() => None,
            _ => return Flow::Stay,
        };
        let is_typing = self.prompt.is_some() && event.as_key_event().is_some_and(|key| key.modifiers.is_empty());
        let outcome = match (command, self.prompt.take()) {
            (Some(Command::Suspend), prompt) if !is_typing => {
                self.prompt = prompt;
                return Flow::Suspend;
            }
            (_, Some(prompt)) => self.answer(prompt, event, command),
            (Some(command), _) if self.scrolls(command) => Ok(()),
            _ if self.overlay.take().is_some() => {
                self.scroll = 0;
                Ok(())
            }
            (Some(Command::Quit), _) => return Flow::Quit,
            (Some(command), _) => self.run(command),
            (None, _) => Ok(()),
        };
        outcome.unwrap_or_else(|error| self.fail(&error));
        Flow::Stay
    }

    pub(super) fn start(&mut self, doing: &'static str, work: impl FnOnce(&mut App) -> Result<()> + 'static) {
        self.chore = Some(Chore { doing, work: Box::new(work) });
    }

    /// Returns whether there was one.
    pub fn do_chore(&mut self) -> bool {
        self.chore.take().map(|chore| (chore.work)(self).unwrap_or_else(|error| self.fail(&error))).is_some()
    }

    pub(super) fn remark(&mut self, remark: impl Into<String>) {
        self.notice = Some(Notice::Remark(remark.into()));
    }

    fn fail(&mut self, error: &anyhow::Error) {
        let cause = store::explain(error).map_or_else(|| error.root_cause().to_string(), String::from);
        self.notice = Some(Notice::Failure(format!("Not stored: {cause}")));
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
            Tab::Browse if self.overlay.is_none() && self.browser.open.is_none() => self.browser.step(rows),
            _ => self.scroll = self.scroll.saturating_add_signed(rows),
        }
        true
    }
}
