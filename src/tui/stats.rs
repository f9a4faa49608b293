//! The state of the Stats tab.

use anyhow::Result;

use crate::label::Source;
use crate::review::session::Session;
use crate::review::similar;

const STEPS: f32 = 40.0;

#[derive(Default)]
pub struct Stats {
    /// The threshold that is being tried.
    pub threshold: f32,
    pub strongest_terms: Vec<Vec<(String, f32)>>,
    /// The reviewer's labels in each of their latest working minutes, oldest first.
    pub pace: Vec<u64>,
}

impl Stats {
    pub fn new(session: &Session) -> Result<Self> {
        let minutes = Vec::from_iter(session.recent_reviews(2000)?.iter().rev().map(|(at, _)| at.as_second() / 60));
        let pace = minutes.chunk_by(|a, b| a == b).map(|minute| minute.len() as u64).collect();
        Ok(Stats {
            threshold: session.threshold(),
            strongest_terms: similar::strongest_terms(session.project(), 12)?,
            pace,
        })
    }

    /// The margins of the posts that only the model has labelled.
    pub fn margins(session: &Session) -> impl Iterator<Item = f32> {
        session.glances().iter().filter(|glance| glance.source == Source::Model).map(|glance| glance.margin)
    }

    /// Where the axis of margins ends. Sums of coefficients have no bound, so there it is twice their mean.
    pub fn widest(session: &Session) -> f32 {
        let (sum, count) =
            Stats::margins(session).fold((0.0, 1e-9), |(sum, count), margin| (sum + f64::from(margin), count + 1.0));
        if Stats::margins(session).any(|margin| margin > 1.0) { (2.0 * sum / count).ceil() as f32 } else { 1.0 }
    }

    pub fn step(&mut self, steps: f32, session: &Session) {
        let widest = Stats::widest(session);
        self.threshold = ((self.threshold / widest * STEPS).round() + steps).clamp(0.0, STEPS) * widest / STEPS;
    }
}
