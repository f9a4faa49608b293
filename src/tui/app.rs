//! The pane's state, and what each command does to it.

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
use crate::review::session::{Card, Mode, Session};
use crate::store::{Action, StoredPost, Verdict};
use crate::text::display::count;

const SIMILAR_POSTS: usize = 5;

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
            self.notice = Some(Notice::Remark(warning));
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
        if let Err(error) = outcome {
            let cause = crate::store::explain(&error).map_or_else(|| error.root_cause().to_string(), String::from);
            self.notice = Some(Notice::Failure(format!("Not stored: {cause}")));
        }
        Flow::Stay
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

    pub(super) fn label_of(&self, command: Command) -> Option<Label> {
        match command {
            Command::Label(class) if class < self.session.labels().classes() => Some(Label::of_class(class)),
            Command::Irrelevant => Some(Label::Irrelevant),
            _ => None,
        }
    }

    /// The post that the keys act on.
    fn card(&self) -> Result<Option<Card>> {
        match self.tab {
            Tab::Review => Ok(self.session.card().cloned()),
            Tab::Browse => {
                self.browser.open.clone().map_or_else(|| self.browser.card(&self.session), |card| Ok(Some(card)))
            }
            Tab::Stats => Ok(None),
        }
    }

    fn run(&mut self, command: Command) -> Result<()> {
        self.scroll = 0;
        let (card, tabs) = (self.card()?, [Tab::Review, Tab::Browse, Tab::Stats]);
        let is_blind = matches!(self.session.mode(), Mode::Blind(..)) && self.session.card().is_some();
        match (command, self.tab, card) {
            (Command::Undo, ..) => {
                self.session.undo().and_then(|step| self.report("Undone", "Nothing to undo", &step))?
            }
            (Command::Redo, ..) => {
                self.session.redo().and_then(|step| self.report("Redone", "Nothing to redo", &step))?
            }
            (Command::Help, ..) => self.overlay = Some(Overlay::Help),
            (Command::Guidelines, ..) => self.overlay = Some(Overlay::Guidelines(self.session.project().guidelines()?)),
            (
                Command::NextTab
                | Command::PreviousTab
                | Command::Search
                | Command::Similar
                | Command::Audit
                | Command::Accept,
                ..,
            ) if is_blind => {
                self.notice =
                    Some(Notice::Remark("These posts are labelled blind, so no guess or other label is shown".into()));
            }
            (Command::Audit, ..) if self.session.counts().queued() == 0 => {
                self.notice =
                    Some(Notice::Remark("Every post has a person's label, so there is nothing to audit".into()));
            }
            (Command::Audit, ..) => self.prompt = Some(Prompt::Audit),
            (Command::NextTab, tab, _) => self.show(tabs[(tab as usize + 1) % 3])?,
            (Command::PreviousTab, tab, _) => self.show(tabs[(tab as usize + 2) % 3])?,
            (Command::Search, ..) => {
                self.show(Tab::Browse)?;
                self.prompt = Some(Prompt::Search(self.browser.search.as_str().into()));
            }
            (Command::Note, _, Some(card)) => {
                self.prompt = Some(Prompt::Note(
                    card.stored.seq,
                    if card.reason.is_blind() { "".into() } else { card.note.into() },
                ))
            }
            (Command::Similar, _, Some(card)) => {
                self.overlay = Some(Overlay::Similar(self.session.nearest(&card.stored, SIMILAR_POSTS)?))
            }
            (Command::Accept, Tab::Browse, card) if self.browser.open.is_none() => self.browser.open = card,
            (Command::Accept, _, Some(card)) => self.decide(&card, Action::Label(card.prediction.label()))?,
            (Command::Skip, Tab::Review, Some(card)) => self.decide(&card, Action::Skip)?,
            (Command::Label(_) | Command::Irrelevant, _, Some(card)) => {
                self.label_of(command).map(|label| self.decide(&card, Action::Label(label))).transpose()?;
            }
            (Command::GoOn, Tab::Review, None) => self.session.go_on()?,
            (Command::Bulk, Tab::Browse, Some(_)) if self.browser.open.is_none() => {
                self.prompt = Some(Prompt::Bulk(None))
            }
            (Command::Back, Tab::Browse, _) if self.browser.open.is_some() => self.browser.open = None,
            (Command::Back, Tab::Browse, _) if self.browser.is_filtered() => self.browser = Browser::default(),
            (Command::Back, ..) => self.tab = Tab::Review,
            (_, Tab::Browse, _) => self.browser.cycle(command, &mut self.session),
            (Command::Left, Tab::Stats, _) => self.stats.step(-1.0, &self.session),
            (Command::Right, Tab::Stats, _) => self.stats.step(1.0, &self.session),
            (Command::Accept, Tab::Stats, _) => {
                self.session.set_threshold(self.stats.threshold)?;
                self.notice = Some(Notice::Remark(format!("The threshold is now {}", self.stats.threshold)));
            }
            _ => {}
        }
        Ok(())
    }

    fn show(&mut self, tab: Tab) -> Result<()> {
        match tab {
            Tab::Browse if self.tab != tab => (self.browser.posts, self.browser.open) = (None, None),
            Tab::Stats => self.stats = Stats::new(&mut self.session)?,
            _ => self.browser.open = None,
        }
        self.tab = tab;
        Ok(())
    }

    fn decide(&mut self, card: &Card, action: Action) -> Result<()> {
        self.session.decide(card, action)?;
        self.notice = Some(Notice::Step("Last", card.stored.post.text.to_string(), action.label()));
        if self.tab == Tab::Browse {
            self.browser.open = None;
            self.browser.step(1);
        }
        Ok(())
    }

    fn report(&mut self, done: &'static str, otherwise: &str, step: &[Verdict]) -> Result<()> {
        self.notice = Some(match step {
            [] => Notice::Remark(otherwise.into()),
            [verdict] => {
                let text = self
                    .session
                    .project()
                    .post(verdict.post)?
                    .map(|stored| stored.post.text.into())
                    .unwrap_or_default();
                Notice::Step(done, text, verdict.action.label())
            }
            _ => Notice::Remark(format!("{done}: {}", count(step.len(), "decision"))),
        });
        Ok(())
    }
}
