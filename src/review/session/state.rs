//! What a session holds, and what can be read from that.

use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::card::{Card, Dealt};
use super::mode::Mode;
use super::retrainer::Retrainer;
use super::snapshot::Snapshot;
use super::tail::{MOST_FOLLOWED, Tail};
use crate::label::{Label, Labels};
use crate::review::browse::KnownSuspects;
use crate::review::counts::Counts;
use crate::store::Project;

/// Reviews have stopped paying when fewer than a tenth of this many have changed the model's label.
const RECENT_REVIEWS: usize = 60;

pub struct Session {
    pub(super) project: Project,
    pub(super) reviewer: String,
    pub(super) snapshot: Snapshot,
    pub(super) tail: Tail,
    pub(super) mode: Mode,
    pub(super) dealt: Option<Dealt>,
    /// Names this pane in its claim.
    pub(super) pane: i64,
    pub(super) claimed_at: Instant,
    pub(super) retrainer: Retrainer,
    pub(super) suspects: KnownSuspects,
    /// While posts are being encoded: how many are done, of how many.
    pub encoding: Option<(usize, usize)>,
    /// The place in the log at which encoding was last started.
    pub(super) encoded_at: Option<i64>,
    /// While an encoder is being fetched: how many megabytes have come.
    pub download: Option<u64>,
    pub warning: Option<String>,
}

impl Session {
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn labels(&self) -> &Labels {
        self.project.labels()
    }

    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    pub fn dealt(&self) -> Option<Dealt> {
        self.dealt
    }

    /// A post with the current model's scores. None if it has been taken out of the project.
    pub fn card(&self, dealt: Dealt) -> Result<Option<Card>> {
        Card::new(&self.project, &self.snapshot, dealt)
    }

    pub fn counts(&self) -> Counts {
        self.tail.applied_to(self.snapshot.survey.counts.clone())
    }

    /// False after a step that is too large to follow, until the next survey.
    pub fn has_counts(&self) -> bool {
        self.tail.state.decision - self.snapshot.survey.state.decision <= MOST_FOLLOWED as i64
    }

    pub fn threshold(&self) -> f32 {
        self.snapshot.trained.classifier.threshold
    }

    pub fn is_retraining(&self) -> bool {
        self.snapshot.survey.model_state != self.tail.state
    }

    /// How many of the model's labels the last retraining changed.
    pub fn labels_changed(&self) -> Option<usize> {
        self.snapshot.labels_changed
    }

    /// Changes when the session starts again, with other labels or at another question.
    pub fn identity(&self) -> i64 {
        self.pane
    }

    /// How many of the posts that hunts have offered were given this class.
    pub fn found(&self, class: usize) -> usize {
        let hunted = self.project.hunted().unwrap_or_default();
        hunted.iter().filter(|verdict| verdict.action.label() == Some(Label::of_class(class))).count()
    }

    pub fn knows_relevance(&self) -> bool {
        self.snapshot.trained.classifier.knows_relevance()
    }

    /// Changes when the snapshot has other posts.
    pub fn edition_of_posts(&self) -> i64 {
        self.snapshot.survey.edition_of_posts
    }

    /// In a blind mode: how many of its posts come before the one on screen, and how many it has.
    pub fn blind_progress(&self) -> Option<(usize, usize)> {
        let Mode::Blind { posts, passed, .. } = &self.mode else { return None };
        Some((*passed, posts.len()))
    }

    pub fn recent_reviews(&self, limit: usize) -> Result<Vec<(Timestamp, bool)>> {
        self.project.recent_reviews(&self.reviewer, limit)
    }

    pub fn has_stopped_paying(&self) -> bool {
        let recent = self.recent_reviews(RECENT_REVIEWS).unwrap_or_default();
        let changed = recent.iter().filter(|review| review.1).count();
        matches!(self.mode, Mode::Queue { .. }) && recent.len() == RECENT_REVIEWS && 10 * changed < RECENT_REVIEWS
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Errors are ignored: a claim that is not released expires, and a snapshot can be made again.
        let _ = self.let_go();
        let _ = self.snapshot.save(&self.project);
        self.project.checkpoint();
    }
}
