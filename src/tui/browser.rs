//! The state of the Browse tab: a list, its filters, and a place in it.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use strum::VariantArray;

use super::chore::PROMPTLY;
use super::keys::Command;
use crate::label::Source;
use crate::review::browse::{List, Query};
use crate::review::session::{Dealt, Heard, Job, Session};
use crate::store::{Reason, Seq};

/// Once this many posts are found, the screen is full and need not wait for more.
const SCREENFUL: usize = 200;
const LISTS: [List; 6] = [List::All, List::OfNewLabel, List::Skipped, List::Noted, List::Suspects, List::Disagreements];

#[derive(Default)]
pub struct Browser {
    pub query: Query,
    /// Those found so far. A decision leaves them as they are, so that no row jumps.
    pub posts: Vec<Seq>,
    finding: Finding,
    /// Those that have left the list, and come back if their decision is undone.
    decided_suspects: Vec<Seq>,
    pub selected: usize,
    /// The first row on screen.
    pub top: usize,
    /// Whether the posts are shown one at a time, as in the Review tab.
    pub by_card: bool,
}

#[derive(Default)]
enum Finding {
    #[default]
    NotStarted,
    Running(Job<Vec<Seq>>),
    Done,
}

/// The item after `current`, and none after the last.
fn next<T: PartialEq>(current: Option<T>, all: impl IntoIterator<Item = T>) -> Option<T> {
    let mut all = all.into_iter();
    match current {
        Some(current) => all.skip_while(|item| *item != current).nth(1),
        None => all.next(),
    }
}

impl Browser {
    pub fn of_suspects() -> Self {
        Browser { query: Query { list: List::Suspects, ..Query::default() }, by_card: true, ..Browser::default() }
    }

    pub fn is_open(&self) -> bool {
        self.by_card && self.selected().is_some()
    }

    pub fn is_filtered(&self) -> bool {
        self.query != Query::default()
    }

    pub fn has_all(&self) -> bool {
        matches!(self.finding, Finding::Done)
    }

    pub fn selected(&self) -> Option<Dealt> {
        let reason = if self.query.list == List::Disagreements { Reason::Settlement } else { Reason::Browse };
        self.posts.get(self.selected).map(|&post| Dealt { post, reason })
    }

    /// Goes on to the next row. A suspect that has been decided is one no more, and leaves the list.
    pub fn pass_decided(&mut self) {
        if self.query.list == List::Suspects && self.selected < self.posts.len() {
            self.decided_suspects.push(self.posts.remove(self.selected));
            self.by_card &= self.selected < self.posts.len();
            self.step(0);
        } else {
            self.go_on();
        }
    }

    /// After the last card, the list is shown again.
    pub fn go_on(&mut self) {
        self.by_card &= self.selected + 1 < self.posts.len();
        self.step(1);
    }

    /// Selects the post of an undone decision again, if it is listed.
    pub fn return_to(&mut self, post: Seq) {
        if let Some(at) = self.decided_suspects.iter().position(|&decided| decided == post) {
            self.posts.insert(self.selected.min(self.posts.len()), self.decided_suspects.remove(at));
        }
        self.selected = self.posts.iter().position(|&listed| listed == post).unwrap_or(self.selected);
    }

    /// Goes past the post of a redone decision, if it is the selected one.
    pub fn pass_again(&mut self, post: Seq) {
        if self.selected().is_some_and(|selected| selected.post == post) {
            self.pass_decided();
        }
    }

    pub fn find_again(&mut self) {
        self.find_again_in_place();
        (self.selected, self.by_card) = (0, false);
    }

    pub fn find_again_in_place(&mut self) {
        self.posts = Vec::new();
        self.decided_suspects.clear();
        self.finding = Finding::NotStarted;
    }

    /// Starts the search or takes in what it has found, and returns whether it was not yet done.
    pub fn find(&mut self, session: &Session) -> Result<bool> {
        let mut deadline = Instant::now();
        if let Finding::NotStarted = self.finding {
            self.finding = Finding::Running(session.find(&self.query));
            deadline += PROMPTLY;
        }
        let Finding::Running(job) = &self.finding else { return Ok(false) };
        loop {
            if self.posts.len() > self.selected + SCREENFUL {
                deadline = deadline.min(Instant::now() + Duration::from_millis(2));
            }
            match job.listen(deadline.saturating_duration_since(Instant::now()))? {
                Heard::Result(found) => self.posts.extend(found),
                Heard::Nothing => return Ok(true),
                Heard::Ended => break,
            }
        }
        self.finding = Finding::Done;
        self.step(0);
        Ok(true)
    }

    pub fn step(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows).min(self.posts.len().saturating_sub(1));
    }

    /// Moves the list or a filter on to its next value, if `command` is for one.
    pub fn cycle(&mut self, command: Command, session: &mut Session) -> Result<()> {
        let Query { list, filter, language, sorted_by, .. } = &mut self.query;
        let threshold = session.threshold();
        let margins: [Range<f32>; 3] = [0.0..threshold / 5.0, 0.0..threshold, threshold..f32::INFINITY];
        match command {
            Command::FilterLabel => filter.labels = Vec::from_iter(next(filter.labels.pop(), session.labels().all())),
            Command::FilterSource => {
                filter.sources = Vec::from_iter(next(filter.sources.pop(), Source::VARIANTS.iter().copied()))
            }
            Command::FilterEntity => {
                filter.entities = Vec::from_iter(next(filter.entities.pop(), session.entities().iter().cloned()))
            }
            Command::FilterLanguage => *language = next(language.take(), session.languages()?),
            Command::Sort => *sorted_by = next(*sorted_by, 0..session.labels().classes()),
            Command::FilterMargin => filter.margins = next(filter.margins.take(), margins),
            Command::List => {
                let has_new_label = session.project().newest_label().is_some();
                let lists = LISTS.into_iter().filter(|&list| list != List::OfNewLabel || has_new_label);
                *list = next(Some(*list), lists).unwrap_or_default();
                session.forget_suspects();
            }
            _ => return Ok(()),
        }
        self.find_again();
        Ok(())
    }
}
