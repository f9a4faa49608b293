//! Finds the posts that Browse lists. They are read from the project each time and handed over as they are found, so
//! the first screen takes no longer, and no more memory, for ten million posts than for a few.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::filter::{Filter, Glance};
use super::survey::Survey;
use super::team::{self, Opinions};
use super::train::Trained;
use super::{hunt, suspects};
use crate::label::Label;
use crate::post::Prediction;
use crate::store::{Project, Seq};
use crate::text::language::Detector;
use crate::text::search::Search;

/// The posts found are handed over after this many have been tried.
const POSTS_IN_BATCH: usize = 4096;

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

#[derive(Clone, Default, PartialEq)]
pub struct Query {
    pub list: List,
    pub search: String,
    pub filter: Filter,
    pub language: Option<String>,
    /// Puts the posts with the highest score for this class first. Otherwise they keep the list's order.
    pub sorted_by: Option<usize>,
}

/// Each with its scores from a model that did not see its label. Finding them takes seconds, so queries share them.
pub type KnownSuspects = Arc<Mutex<Option<Vec<(Seq, Prediction)>>>>;

pub struct Finder {
    pub query: Query,
    pub trained: Arc<Trained>,
    pub survey: Arc<Survey>,
    pub suspects: KnownSuspects,
}

impl Finder {
    /// Gives `hand_over` the posts in their order, a few at a time. An error from `hand_over` stops the search.
    pub fn run(&self, project: &mut Project, mut hand_over: impl FnMut(Vec<Seq>) -> Result<()>) -> Result<()> {
        let listed = self.listed(project)?;
        let Query { search, filter, language, sorted_by, .. } = &self.query;
        let labels = if filter.needs_labels() { project.persons_labels()? } else { Default::default() };
        let needs_whole_post = filter.needs_labels() || language.is_some() || sorted_by.is_some();
        let mut search = Search::new(search);
        let mut detector = Detector::default();
        let mut predict = self.trained.classifier.predictor();
        let mut tried = 0;
        let mut found = Vec::new();
        let mut scored = Vec::new();

        project.each_searchable(listed.as_deref(), |post, [id, entity, text, author]| {
            tried += 1;
            if tried % POSTS_IN_BATCH == 0 {
                hand_over(std::mem::take(&mut found))?;
            }
            if !search.matches(&[text, "\n@", author, "\n", id]) || !filter.admits_entity(entity) {
                return Ok(());
            } else if !needs_whole_post {
                found.push(post);
                return Ok(());
            }
            let whole = project.sure_post(post)?.post;
            if language.as_ref().is_some_and(|wanted| *wanted != *detector.language(&whole)) {
                return Ok(());
            }
            let prediction = predict(&whole);
            let glance = Glance::new(&whole, labels.get(&post).copied(), &prediction, &self.survey);
            match sorted_by {
                _ if !filter.admits_glance(&glance) => {}
                Some(class) => scored.push((prediction.scores[*class], post)),
                None => found.push(post),
            }
            Ok(())
        })?;
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.extend(scored.into_iter().map(|(_, post)| post));
        hand_over(found)
    }

    /// None for all posts.
    fn listed(&self, project: &mut Project) -> Result<Option<Vec<Seq>>> {
        Ok(Some(match self.query.list {
            List::All => return Ok(None),
            List::OfNewLabel => match project.newest_label().and_then(Label::class) {
                Some(class) => hunt::among_decided(project, class)?,
                None => Vec::new(),
            },
            List::Suspects => {
                let mut known = self.suspects.lock().unwrap();
                if known.is_none() {
                    *known = Some(
                        suspects::find(project)?.into_iter().map(|one| (one.stored.seq, one.prediction)).collect(),
                    );
                }
                known.iter().flatten().map(|(post, _)| *post).collect()
            }
            List::Disagreements => Opinions::new(&team::contested(project)?).disagreements(),
            List::Noted => Vec::from_iter(BTreeSet::from_iter(project.notes()?.into_keys())),
            List::Skipped => team::skipped(project)?,
        }))
    }
}
