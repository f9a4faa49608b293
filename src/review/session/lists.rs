//! A session's view of all posts, for browsing and for statistics.

use std::collections::BTreeSet;

use anyhow::Result;

use super::card::Card;
use super::job::Job;
use super::state::Session;
use crate::measure::estimate::Estimate;
use crate::review::browse::{Finder, Query};
use crate::review::filter::Glance;
use crate::review::margins::Margins;
use crate::store::{How, Seq, StoredPost};
use crate::text::language::Detector;

impl Session {
    pub fn entities(&self) -> &BTreeSet<String> {
        &self.snapshot.survey.entities
    }

    /// Those of a sample of the posts.
    pub fn languages(&self) -> Result<BTreeSet<String>> {
        let mut detector = Detector::default();
        let language = |post| Ok(detector.language(&self.project.sure_post(post)?.post).to_string());
        self.project.sample_of_queue()?.posts.into_iter().map(language).collect()
    }

    pub fn accuracy_history(&self) -> &[(usize, Estimate)] {
        &self.snapshot.survey.history
    }

    pub fn margins(&self) -> &Margins {
        &self.snapshot.survey.margins
    }

    /// A post, its merged label with the latest decisions, and whether that is a bulk label that nobody has read.
    pub fn row(&self, post: Seq) -> Result<Option<(StoredPost, Glance, bool)>> {
        let Some(stored) = self.project.post(post)? else { return Ok(None) };
        let prediction = self.snapshot.trained.classifier.predictor()(&stored.post);
        let own = self.project.standing_on(post)?.label();
        let glance = Glance::new(&stored.post, own, &prediction, &self.snapshot.survey);
        Ok(Some((stored, glance, own.is_some_and(|own| own.how == How::Bulk && !own.is_read()))))
    }

    pub fn find(&self, query: &Query) -> Job<Vec<Seq>> {
        let finder = Finder {
            query: query.clone(),
            trained: self.snapshot.trained.clone(),
            survey: self.snapshot.survey.clone(),
            suspects: self.suspects.clone(),
        };
        Job::start(&self.project, move |project, tell| finder.run(project, tell))
    }

    /// Puts on a suspect's card the scores that dispute its label. The project's own model has learned that label.
    pub fn dispute(&self, card: &mut Card) {
        let Ok(known) = self.suspects.try_lock() else { return };
        if let Some((_, prediction)) = known.iter().flatten().find(|(post, _)| *post == card.stored.seq) {
            card.prediction = prediction.clone();
            card.disputed = self.project.standing_on(card.stored.seq).ok().and_then(|now| Some(now.label()?.label));
        }
    }

    /// Suspects are looked for again the next time that they are listed.
    pub fn forget_suspects(&mut self) {
        self.suspects = Default::default();
    }
}
