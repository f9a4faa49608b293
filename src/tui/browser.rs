//! The state of the Browse tab: a list, its filters, and a place in it.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use strum::VariantArray;

use super::keys::Command;
use crate::label::Source;
use crate::review::browse::Index;
use crate::review::filter::Filter;
use crate::review::session::{Dealt, List, Session};
use crate::store::{Reason, Seq};

const LISTS: [List; 6] = [List::All, List::OfNewLabel, List::Skipped, List::Noted, List::Suspects, List::Disagreements];

#[derive(Default)]
pub struct Browser {
    pub list: List,
    pub search: String,
    pub filter: Filter,
    pub language: Option<String>,
    /// None until they have been found. A decision leaves them as they are, so that no row jumps.
    pub posts: Option<Vec<Seq>>,
    pub selected: usize,
    /// The first row on screen.
    pub top: usize,
    pub open: Option<Dealt>,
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
    pub fn is_filtered(&self) -> bool {
        self.list != List::All || !self.search.is_empty() || self.filter != Filter::default() || self.language.is_some()
    }

    pub fn selected(&self) -> Option<Dealt> {
        let reason = if self.list == List::Disagreements { Reason::Settlement } else { Reason::Browse };
        self.posts.as_ref()?.get(self.selected).map(|&post| Dealt { post, reason })
    }

    /// Goes on to the next row. A suspect that has been decided is one no more, and leaves the list.
    pub fn pass_decided(&mut self) {
        self.open = None;
        match &mut self.posts {
            Some(posts) if self.list == List::Suspects && self.selected < posts.len() => {
                posts.remove(self.selected);
                self.step(0);
            }
            _ => self.step(1),
        }
    }

    pub fn find_again(&mut self) {
        (self.posts, self.selected, self.open) = (None, 0, None);
    }

    /// Returns whether the posts have just been found.
    pub fn find(&mut self, session: &mut Session) -> Result<bool> {
        if self.posts.is_some() {
            return Ok(false);
        }
        self.posts = session.find(self.list, &self.search, &self.filter, self.language.as_deref())?;
        self.step(0);
        Ok(self.posts.is_some())
    }

    pub fn step(&mut self, rows: isize) {
        if let Some(posts) = &self.posts {
            self.selected = self.selected.saturating_add_signed(rows).min(posts.len().saturating_sub(1));
        }
    }

    /// Moves the list or a filter on to its next value, if `command` is for one.
    pub fn cycle(&mut self, command: Command, session: &mut Session) {
        let names = |of: fn(&Index) -> &Vec<String>| {
            BTreeSet::from_iter(session.index().into_iter().flat_map(of).filter(|name| !name.is_empty()).cloned())
        };
        let (filter, threshold) = (&mut self.filter, session.threshold());
        let margins: [Range<f32>; 3] = [0.0..threshold / 5.0, 0.0..threshold, threshold..f32::INFINITY];
        match command {
            Command::FilterLabel => filter.labels = Vec::from_iter(next(filter.labels.pop(), session.labels().all())),
            Command::FilterSource => {
                filter.sources = Vec::from_iter(next(filter.sources.pop(), Source::VARIANTS.iter().copied()))
            }
            Command::FilterEntity => {
                filter.entities = Vec::from_iter(next(filter.entities.pop(), names(|index| &index.entities)))
            }
            Command::FilterLanguage => self.language = next(self.language.take(), names(|index| &index.languages)),
            Command::FilterMargin => filter.margins = next(filter.margins.take(), margins),
            Command::List => {
                let has_new_label = session.project().newest_label().is_some();
                let lists = LISTS.into_iter().filter(|&list| list != List::OfNewLabel || has_new_label);
                self.list = next(Some(self.list), lists).unwrap_or_default();
                session.forget_suspects();
            }
            _ => return,
        }
        self.find_again();
    }
}
