//! The state of the Stats tab.

use anyhow::Result;

use crate::review::session::Session;

const STEPS: f32 = 40.0;

#[derive(Default)]
pub struct Stats {
    /// The threshold that is being tried.
    pub threshold: f32,
    /// None until they have been counted.
    pub strongest_terms: Option<Vec<Vec<(String, f32)>>>,
    /// The reviewer's labels in each of their latest working minutes, oldest first.
    pub pace: Vec<u64>,
}

impl Stats {
    pub fn new(session: &Session) -> Result<Self> {
        let minutes = Vec::from_iter(session.recent_reviews(2000)?.iter().rev().map(|(at, _)| at.as_second() / 60));
        let pace = minutes.chunk_by(|a, b| a == b).map(|minute| minute.len() as u64).collect();
        Ok(Stats { threshold: session.threshold(), strongest_terms: None, pace })
    }

    pub fn step(&mut self, steps: f32, session: &Session) {
        let widest = session.margins().end_of_axis();
        self.threshold = ((self.threshold / widest * STEPS).round() + steps).clamp(0.0, STEPS) * widest / STEPS;
    }
}
