//! How far a project has come, and how far it has to go.

use serde::{Deserialize, Serialize};

use super::audit::{Measured, Unused};
use super::forecast::{Forecast, Reviews};
use crate::label::Source;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub posts: usize,
    /// In the order of [`Source`].
    pub by_source: [usize; 4],
    /// Of merged labels: each class, then irrelevant.
    pub by_label: Vec<usize>,
    pub close_calls: usize,
    /// Queued posts that have been skipped.
    pub skipped: usize,
    /// The human labels that are bulk labels or accepted guesses.
    pub unread_decisions: usize,
    pub audit: Option<Measured>,
    pub unused_audits: Unused,
    pub target: f64,
    /// None until enough reviews have tested the model.
    pub forecast: Option<Forecast>,
}

/// How the merged labels stand to the target.
pub enum Outlook {
    /// Even the low end of the accuracy's interval is there.
    Reached,
    ProbablyReached,
    Ahead(Reviews),
    OutOfReach,
}

impl Counts {
    pub fn of(&self, source: Source) -> usize {
        self.by_source[source as usize]
    }

    pub(super) fn move_posts(&mut self, posts: usize, from: Source, to: Source) {
        self.by_source[from as usize] = self.of(from).saturating_sub(posts);
        self.by_source[to as usize] += posts;
    }

    pub fn queued(&self) -> usize {
        self.of(Source::Model) + self.of(Source::Duplicate)
    }

    /// The posts whose labels may be wrong, and which an audit draws from.
    pub fn unread(&self) -> usize {
        self.queued() + self.unread_decisions
    }

    /// None while there are no grounds for one, or nothing is left to doubt.
    pub fn outlook(&self) -> Option<Outlook> {
        Some(match self.forecast.filter(|_| self.unread() > 0)?.reviews {
            Some(Reviews { most: 0, .. }) => Outlook::Reached,
            Some(Reviews { likely: 0, .. }) => Outlook::ProbablyReached,
            Some(reviews) => Outlook::Ahead(reviews),
            None => Outlook::OutOfReach,
        })
    }

    pub fn expected_accuracy(&self) -> Option<f64> {
        match self.forecast {
            _ if self.unread() == 0 => (self.posts > 0).then_some(1.0),
            forecast => forecast.map(|forecast| forecast.accuracy.estimate),
        }
    }

    /// The interval around the forecast of the accuracy, if there is one.
    pub fn accuracy_interval(&self) -> Option<(f64, f64)> {
        self.forecast?.accuracy.bounds()
    }
}
