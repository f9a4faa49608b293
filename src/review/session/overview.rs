//! A session's view of all posts, for browsing and for statistics.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Session;
use super::retrainer::News;
use crate::label::{Label, Source};
use crate::review::browse::Index;
use crate::review::decide::{Desk, Entry};
use crate::review::filter::Filter;
use crate::review::survey::{Glance, Survey};
use crate::review::team::{self, Opinions};
use crate::review::{similar, suspects};
use crate::store::{Action, Reason, Seq, StoredPost};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum List {
    #[default]
    All,
    Skipped,
    Noted,
    Suspects,
    Disagreements,
}

/// Both are made in the background, when they are first wanted.
#[derive(Default)]
pub struct Overview {
    pub index: Option<Index>,
    pub suspects: Option<Vec<Seq>>,
    has_asked_for_index: bool,
    has_asked_for_suspects: bool,
    posts: usize,
}

impl Overview {
    /// Starts again once posts have been imported or taken back.
    pub fn follow(&mut self, survey: &Survey) {
        if self.posts != 0 && self.posts != survey.counts.posts {
            *self = Overview::default();
        }
        self.posts = survey.counts.posts;
    }
}

impl Session {
    pub fn index(&self) -> Option<&Index> {
        self.overview.index.as_ref()
    }

    /// Every post at the last survey, in import order. None are known in the pane's first moment.
    pub fn glances(&self) -> &[Glance] {
        &self.survey.glances
    }

    /// A post, and its merged label with the latest decisions.
    pub fn row(&self, post: Seq) -> Result<Option<(StoredPost, Glance)>> {
        let glance = self.glances().binary_search_by_key(&post, |glance| glance.seq).ok().map(|at| self.glances()[at]);
        let human = self.project.standing_on(post)?.ruling().and_then(|verdict| verdict.action.label());
        let latest =
            |glance| human.map_or(glance, |label| Glance { label, source: Source::Human, close_call: false, ..glance });
        Ok(self.project.post(post)?.zip(glance.map(latest)))
    }

    /// The posts of a list that match, in the list's order. None until the background has made it.
    pub fn find(
        &mut self,
        list: List,
        search: &str,
        filter: &Filter,
        language: Option<&str>,
    ) -> Result<Option<Vec<Seq>>> {
        if !std::mem::replace(&mut self.overview.has_asked_for_index, true) {
            self.retrainer.once(|project| Index::build(project).map(News::Indexed));
        }
        if list == List::Suspects && !std::mem::replace(&mut self.overview.has_asked_for_suspects, true) {
            self.retrainer.once(|project| {
                Ok(News::Suspects(suspects::find(project)?.iter().map(|suspect| suspect.stored.seq).collect()))
            });
        }
        let is_surveyed = self.glances().len() == self.survey.counts.posts;
        let Some(index) = self.index().filter(|_| is_surveyed) else { return Ok(None) };
        let matching = index.find(search, filter, language, self.glances());
        let listed = match list {
            List::All => return Ok(Some(matching)),
            List::Suspects => self.overview.suspects.clone(),
            List::Disagreements => Some(Opinions::new(&self.project.standings()?).disagreements()),
            List::Noted => Some(Vec::from_iter(BTreeSet::from_iter(self.project.notes()?.into_keys()))),
            List::Skipped => Some(team::skipped(&self.project)?),
        };
        Ok(listed.map(|posts| posts.into_iter().filter(|post| matching.binary_search(post).is_ok()).collect()))
    }

    /// Suspects are looked for again the next time that they are listed.
    pub fn forget_suspects(&mut self) {
        if self.overview.suspects.take().is_some() {
            self.overview.has_asked_for_suspects = false;
        }
    }

    /// Labels all of `posts` in one step, which one undo takes back.
    pub fn label_all(&mut self, posts: &[Seq], label: Label) -> Result<()> {
        let desk = Desk { reviewer: &self.reviewer, classifier: &self.trained.classifier };
        desk.record(&mut self.project, posts.iter().map(|&post| Entry::new(post, Action::Label(label), Reason::Bulk)))?;
        self.follow()?;
        let on_screen = self.card.as_ref().map(|card| card.stored.seq).filter(|post| posts.contains(post));
        self.move_on_from(on_screen.unwrap_or(0))
    }

    pub fn nearest(&mut self, post: &StoredPost, count: usize) -> Result<Vec<(StoredPost, Label)>> {
        similar::nearest(&self.project, post, count)
    }

    pub fn strongest_terms(&mut self, count: usize) -> Result<Vec<Vec<(String, f32)>>> {
        similar::strongest_terms(&self.project, count)
    }
}
