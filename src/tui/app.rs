//! The pane's state.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::browser::Browser;
use super::config::Config;
use super::keys::Keys;
use super::offer::Offer;
use super::picker::{Picker, Purpose};
use super::prompt::Prompt;
use super::shown::Shown;
use super::stats::Stats;
use super::theme::Theme;
use crate::label::Label;
use crate::review::session::{Dealt, Session};
use crate::store::{self, StoredPost};

/// When another post takes the place of one that is being read, keys are still meant for the old one for this long.
const SURPRISE: Duration = Duration::from_millis(700);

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
    Similar(Vec<(StoredPost, Option<Label>)>),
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
    /// The identity of the session that the rest of this state is for.
    identity: i64,
    pub(super) keys: Keys,
    pub(super) theme: Theme,
    pub(super) tab: Tab,
    pub(super) browser: Browser,
    pub(super) stats: Stats,
    pub(super) overlay: Option<Overlay>,
    pub(super) prompt: Option<Prompt>,
    pub(super) notice: Option<Notice>,
    pub(super) offer: Option<Offer>,
    pub(super) chore: Option<Chore>,
    pub(super) shown: Shown,
    /// Whether the last key came too soon to decide anything.
    pub(super) has_ignored_key: bool,
    /// The first line shown of a long post or an overlay.
    pub(super) scroll: usize,
    /// How many rows a page had when it was last drawn.
    pub(super) page: usize,
}

impl App {
    pub fn new(session: Session, Config { keys, theme }: Config) -> Self {
        let (browser, stats) = Default::default();
        App {
            identity: session.identity(),
            session,
            keys,
            theme,
            tab: Tab::Review,
            browser,
            stats,
            overlay: None,
            prompt: None,
            notice: None,
            offer: None,
            chore: None,
            shown: Shown::default(),
            has_ignored_key: false,
            scroll: 0,
            page: 10,
        }
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    /// Takes in what the background has finished, and says whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let (posts, dealt) = (self.session.edition_of_posts(), self.session.dealt());
        let refreshed = self.session.refresh()?;
        if self.session.identity() != self.identity {
            self.follow_codebook();
        }
        if dealt.zip(self.session.dealt()).is_some_and(|(before, now)| before != now) {
            self.shown.hold_next_until(Instant::now() + SURPRISE);
        }
        if self.session.edition_of_posts() != posts {
            // A bulk label is for the posts that were listed when it was asked for.
            self.prompt.take_if(|prompt| matches!(prompt, Prompt::Bulk | Prompt::ConfirmBulk { .. }));
            self.browser.find_again();
        }
        if let Some(warning) = self.session.warning.take() {
            self.remark(warning);
        }
        let has_found = self.tab == Tab::Browse && self.browser.find(&mut self.session)?;
        Ok(refreshed || has_found)
    }

    /// Drops what holds a label by its class, which may now mean another. Whatever takes typing stays open, or the next
    /// letters would be taken for commands.
    fn follow_codebook(&mut self) {
        let labels = self.session.labels();
        (self.identity, self.shown) = (self.session.identity(), Shown::default());
        self.prompt = match self.prompt.take() {
            Some(Prompt::Pick(Picker { purpose: Purpose::Merge(_), .. })) => Some(Prompt::Codebook(0)),
            Some(Prompt::Pick(picker)) => Some(Prompt::Pick(Picker { selected: 0, ..picker })),
            Some(Prompt::Codebook(class)) => Some(Prompt::Codebook(class.min(labels.classes() - 1))),
            Some(Prompt::ConfirmBulk { .. }) => None,
            prompt => prompt,
        };
        self.overlay.take_if(|overlay| matches!(overlay, Overlay::Similar(_)));
        self.browser.filter.labels.clear();
        if self.tab == Tab::Stats {
            self.tab = Tab::Review;
        }
        if !matches!(self.notice, Some(Notice::Remark(_))) {
            self.remark("The labels have changed");
        }
    }

    pub(super) fn next_question(&mut self) -> Result<()> {
        self.session.next_question()?;
        (self.identity, self.tab) = (self.session.identity(), Tab::Review);
        (self.browser, self.notice, self.shown) = Default::default();
        Ok(())
    }

    /// The post that the keys act on.
    pub(super) fn dealt(&self) -> Option<Dealt> {
        match self.tab {
            Tab::Review => self.session.dealt(),
            Tab::Browse => self.browser.open.or_else(|| self.browser.selected()),
            Tab::Stats => None,
        }
    }

    /// Whether the background still owes something that would be shown.
    pub fn is_busy(&self) -> bool {
        let is_unsurveyed = self.session.glances().len() < self.session.counts().posts;
        self.session.is_retraining() || is_unsurveyed || self.tab == Tab::Browse && self.browser.posts.is_none()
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

    pub(super) fn fail(&mut self, error: &anyhow::Error) {
        let cause = store::explain(error).map_or_else(|| error.root_cause().to_string(), String::from);
        // Keys that were typed while it waited are no second try.
        self.shown = Shown::default();
        self.notice = Some(Notice::Failure(format!("Not stored: {cause}")));
    }
}
