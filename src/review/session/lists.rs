//! A session's view of all posts, for browsing and for statistics.

use std::collections::BTreeSet;

use anyhow::Result;

use super::overview::Wanted;
use super::retrainer::News;
use super::state::Session;
use crate::label::Label;
use crate::review::browse::Index;
use crate::review::filter::Filter;
use crate::review::survey::Glance;
use crate::review::team::{self, Opinions};
use crate::review::{hunt, similar, suspects};
use crate::store::{PersonsLabel, Seq, StoredPost};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum List {
    #[default]
    All,
    /// The decided posts that most likely belong to the label that was added last.
    OfNewLabel,
    Skipped,
    Noted,
    Suspects,
    Disagreements,
}

impl Session {
    pub fn index(&self) -> Option<&Index> {
        self.overview.index.get()
    }

    /// Every post at the last survey, in import order. None are known in the pane's first moment.
    pub fn glances(&self) -> &[Glance] {
        &self.snapshot.survey.glances
    }

    /// A post, and its merged label with the latest decisions.
    pub fn row(&self, post: Seq) -> Result<Option<(StoredPost, Glance)>> {
        let glance = self.glances().binary_search_by_key(&post, |glance| glance.seq).ok().map(|at| self.glances()[at]);
        let now = self.project.standing_on(post)?.label();
        let latest = |glance| match now {
            Some(PersonsLabel { label, source, .. }) => Glance { label, source, close_call: false, ..glance },
            None => glance,
        };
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
        let edition = self.edition_of_posts();
        if self.overview.index.is_first_wanted() {
            self.retrainer.once(move |project| Ok(News::Indexed(edition, Index::build(project)?)));
        }
        if list == List::Suspects && self.overview.suspects.is_first_wanted() {
            self.retrainer.once(move |project| {
                Ok(News::Suspects(edition, suspects::find(project)?.iter().map(|suspect| suspect.stored.seq).collect()))
            });
        }
        let is_surveyed = self.glances().len() == self.snapshot.survey.counts.posts;
        let Some(index) = self.index().filter(|_| is_surveyed) else { return Ok(None) };
        let matching = index.find(search, filter, language, self.glances());
        let listed = match list {
            List::All => return Ok(Some(matching)),
            List::OfNewLabel => {
                let class = self.project.newest_label().and_then(Label::class);
                Some(class.map_or(Ok(Vec::new()), |class| hunt::among_decided(&self.project, class))?)
            }
            List::Suspects => self.overview.suspects.get().cloned(),
            List::Disagreements => Some(Opinions::new(&self.project.standings()?).disagreements()),
            List::Noted => Some(Vec::from_iter(BTreeSet::from_iter(self.project.notes()?.into_keys()))),
            List::Skipped => Some(team::skipped(&self.project)?),
        };
        Ok(listed.map(|posts| posts.into_iter().filter(|post| matching.binary_search(post).is_ok()).collect()))
    }

    /// The most similar labelled posts, and the most similar of the others.
    pub fn similar(&mut self, post: &StoredPost, count: usize) -> Result<Vec<(StoredPost, Option<Label>)>> {
        similar::nearest(&mut self.project, post, count)
    }

    /// Suspects are looked for again the next time that they are listed.
    pub fn forget_suspects(&mut self) {
        if self.overview.suspects.get().is_some() {
            self.overview.suspects = Wanted::NotYet;
        }
    }
}
