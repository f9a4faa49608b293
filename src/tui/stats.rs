//! The state of the Stats tab.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::label::Label;
use crate::review::session::Session;
use crate::review::similar;
use crate::store::Project;

/// The threshold crosses the axis of margins in this many key presses.
const STEPS: f32 = 40.0;
const STRONGEST_TERMS: usize = 12;

#[derive(Default)]
pub struct Stats {
    /// The threshold that is being tried.
    pub threshold: f32,
    /// The reviewer's labels in each of their latest working minutes, on average.
    pub pace: Option<f64>,
    /// None until the background has counted them.
    pub of_labels: Option<OfLabels>,
}

pub struct OfLabels {
    pub strongest_terms: Vec<Vec<(String, f32)>>,
    /// The model's guess, the label that a reviewer gave instead, and how often. The commonest is first.
    pub confusions: Vec<((Label, Label), usize)>,
    pub reviews: usize,
}

impl Stats {
    pub fn new(session: &Session) -> Result<Self> {
        let minutes = Vec::from_iter(session.recent_reviews(500)?.iter().map(|(at, _)| at.as_second() / 60));
        let working_minutes = minutes.chunk_by(|a, b| a == b).count();
        let pace = (working_minutes > 1).then(|| minutes.len() as f64 / working_minutes as f64);
        Ok(Stats { threshold: session.threshold(), pace, of_labels: None })
    }

    pub fn step(&mut self, steps: f32, session: &Session) {
        let widest = session.margins().end_of_axis();
        self.threshold = ((self.threshold / widest * STEPS).round() + steps).clamp(0.0, STEPS) * widest / STEPS;
    }
}

impl OfLabels {
    pub fn count(project: &mut Project) -> Result<Self> {
        // Merged labels have several keys, and so several rows.
        let mut pairs = BTreeMap::new();
        for (guess, label, posts) in project.guesses_and_labels()? {
            *pairs.entry((guess, label)).or_default() += posts;
        }
        let reviews = pairs.values().sum();
        let mut confusions = Vec::from_iter(pairs.into_iter().filter(|((guess, label), _)| guess != label));
        confusions.sort_by_key(|&(_, posts)| std::cmp::Reverse(posts));
        Ok(OfLabels { strongest_terms: similar::strongest_terms(project, STRONGEST_TERMS)?, confusions, reviews })
    }
}
