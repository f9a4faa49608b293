//! The pane's state.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use strum::{IntoStaticStr, VariantArray};

use super::browser::Browser;
use super::chore::{Chore, Reviewing};
use super::config::Config;
use super::keys::Keys;
use super::offer::Offer;
use super::picker::{Picker, Purpose};
use super::prompt::Prompt;
use super::shown::Shown;
use super::stats::Stats;
use super::suspects::Watch;
use super::theme::Theme;
use crate::label::Label;
use crate::review::browse::List;
use crate::review::precedents::Precedents;
use crate::review::session::{Dealt, Session};
use crate::store::{self, Project, StoredPost};

/// When another post takes the place of one that is being read, keys are still meant for the old one for this long.
const REACTION_TIME: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
pub enum Tab {
    Review,
    Browse,
    Stats,
}

impl Tab {
    pub fn next(self) -> Tab {
        Tab::VARIANTS[(self as usize + 1) % Tab::VARIANTS.len()]
    }

    pub fn previous(self) -> Tab {
        Tab::VARIANTS[(self as usize + Tab::VARIANTS.len() - 1) % Tab::VARIANTS.len()]
    }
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

pub struct App {
    pub(super) session: Session,
    /// The identity of the session that the rest of this state is for.
    identity: i64,
    pub(super) keys: Keys,
    pub(super) theme: Theme,
    pub(super) tab: Tab,
    pub(super) browser: Browser,
    pub(super) stats: Stats,
    pub(super) precedents: Precedents,
    pub(super) suspects: Watch,
    pub(super) overlay: Option<Overlay>,
    pub(super) prompt: Option<Prompt>,
    pub(super) notice: Option<Notice>,
    pub(super) offer: Option<Offer>,
    pub(super) chores: VecDeque<Chore>,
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
        App {
            identity: session.identity(),
            session,
            keys,
            theme,
            tab: Tab::Review,
            browser: Browser::default(),
            stats: Stats::default(),
            precedents: Precedents::default(),
            suspects: Watch::default(),
            overlay: None,
            prompt: None,
            notice: None,
            offer: None,
            chores: VecDeque::new(),
            shown: Shown::default(),
            has_ignored_key: false,
            scroll: 0,
            page: 10,
        }
    }

    pub fn into_session(mut self) -> Session {
        self.wait_for_writing();
        self.session
    }

    /// Takes in what the background has finished, and says whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let posts = self.session.edition_of_posts();
        let had_chores = self.attend_to_chores();
        // While a chore writes to the log, the session waits: it reads the new rows when that chore ends.
        let refreshed = !self.must_reviewing_wait() && self.change_unasked(|app| app.session.refresh())?;
        if self.session.edition_of_posts() != posts {
            // A bulk label is for the posts that were listed when it was asked for.
            self.prompt.take_if(|prompt| matches!(prompt, Prompt::Bulk | Prompt::ConfirmBulk { .. }));
            self.browser.find_again();
            self.precedents = Precedents::default();
        }
        if let Some(warning) = self.session.warning.take() {
            self.remark(warning);
        }
        let has_found = self.tab == Tab::Browse && self.browser.find(&self.session)?;
        if self.tab == Tab::Browse && self.browser.query.list == List::Suspects && self.browser.has_all() {
            self.suspects.note_seen(self.browser.posts.len());
        }
        let has_counted = self.suspects.refresh(&self.session);
        Ok(refreshed || has_found || had_chores || has_counted)
    }

    /// Makes a change that no key asked for. If it replaces the post on screen, keys go to the old one for a moment.
    pub(super) fn change_unasked<T>(&mut self, change: impl FnOnce(&mut App) -> T) -> T {
        let dealt = self.session.dealt();
        let outcome = change(self);
        self.follow_codebook();
        if dealt.zip(self.session.dealt()).is_some_and(|(before, now)| before != now) {
            self.shown.hold_next_until(Instant::now() + REACTION_TIME);
        }
        outcome
    }

    /// After a change to the codebook, clears the state that names labels by their class, since classes may have moved.
    /// Text prompts stay open, or the next letters typed would run as commands.
    pub(super) fn follow_codebook(&mut self) {
        if self.session.identity() == self.identity {
            return;
        }
        self.chores.clear();
        let labels = self.session.labels();
        self.identity = self.session.identity();
        self.shown = Shown::default();
        self.prompt = match self.prompt.take() {
            Some(Prompt::Pick(Picker { purpose: Purpose::Merge(_), .. })) => Some(Prompt::Codebook(0)),
            Some(Prompt::Pick(picker)) => Some(Prompt::Pick(Picker { selected: 0, ..picker })),
            Some(Prompt::Codebook(class)) => Some(Prompt::Codebook(class.min(labels.classes() - 1))),
            Some(Prompt::ConfirmBulk { .. }) => None,
            prompt => prompt,
        };
        self.overlay.take_if(|overlay| matches!(overlay, Overlay::Similar(_)));
        (self.browser.query.filter.labels, self.browser.query.sorted_by) = (Vec::new(), None);
        if self.tab == Tab::Stats {
            self.tab = Tab::Review;
        }
        if !matches!(self.notice, Some(Notice::Remark(_))) {
            self.remark("The labels have changed");
        }
    }

    pub(super) fn next_question(&mut self) -> Result<()> {
        self.session.let_go()?;
        let clerk = self.session.clerk();
        let open = move |project: &mut Project| clerk.open_next_question(project);
        self.start("Turning to the next question…", Reviewing::Waits, open, |app, session| {
            // An open prompt stays, or the next letters typed would run as commands.
            let config = Config { keys: app.keys.clone(), theme: app.theme.clone() };
            *app = App { prompt: app.prompt.take(), offer: app.offer.take(), ..App::new(session, config) };
            Ok(())
        });
        Ok(())
    }

    /// The post that the keys act on.
    pub(super) fn dealt(&self) -> Option<Dealt> {
        match self.tab {
            Tab::Review => self.session.dealt(),
            Tab::Browse => self.browser.selected(),
            Tab::Stats => None,
        }
    }

    /// Whether the background still owes something that would be shown.
    pub fn is_busy(&self) -> bool {
        self.session.is_retraining()
            || self.suspects.is_counting()
            || !self.chores.is_empty()
            || self.tab == Tab::Browse && !self.browser.has_all()
    }

    pub(super) fn remark(&mut self, remark: impl Into<String>) {
        self.notice = Some(Notice::Remark(remark.into()));
    }

    pub(super) fn fail(&mut self, error: &anyhow::Error) {
        let cause = store::explain(error).map_or_else(|| error.root_cause().to_string(), String::from);
        // Ignore deciding keys that were typed while the failed write was waiting: they were not meant as a retry.
        self.shown = Shown::default();
        self.notice = Some(Notice::Failure(format!("Not stored: {cause}")));
    }
}
