//! Gives every post its merged label. Predictions are made on the way and never stored, so
//! retraining writes nothing that a key press could wait for.

use anyhow::Result;

use super::known::Known;
use crate::label::{Label, Source};
use crate::model::Classifier;
use crate::parallel::map_in_order;
use crate::post::Prediction;
use crate::store::{PersonsLabel, Project, StoredPost};
use crate::text::duplicate::{Group, Grouper};

pub struct Merged {
    pub stored: StoredPost,
    /// Found on the way only if some group has a label.
    group: Option<Group>,
    pub label: Label,
    pub source: Source,
    /// That of the decision that gave its label; 0 if none did.
    pub step: i64,
    pub prediction: Prediction,
    pub close_call: bool,
    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub skipped: i64,
}

impl Merged {
    /// None for a post that can have no duplicates.
    pub fn group(&self, grouper: &mut Grouper) -> Option<Group> {
        self.group.or_else(|| grouper.group(&self.stored.post.entity, &self.stored.post.text))
    }

    /// The chance that its label is wrong, if the model can tell.
    pub fn doubt(&self, classifier: &Classifier) -> Option<f32> {
        classifier.confidence(&self.prediction).map(|chance| match self.source {
            Source::Human | Source::Imported => 0.0,
            // People do not always label one text alike, least of all where the model is unsure of it.
            Source::Duplicate => self.label.class().map_or(0.0, |class| (1.0 - self.prediction.scores[class]) / 2.0),
            Source::Model => 1.0 - chance,
        })
    }

    /// The chance of each class, and then of irrelevant. Without probabilities the merged label has it all.
    pub fn chances(&self, classifier: &Classifier) -> Vec<f64> {
        if self.source != Source::Model || !classifier.gives_probabilities() {
            return classifier.labels.all().map(|label| f64::from(label == self.label)).collect();
        }
        let relevance = f64::from(self.prediction.relevance.unwrap_or(1.0));
        self.prediction.scores.iter().map(|&score| relevance * f64::from(score)).chain([1.0 - relevance]).collect()
    }
}

/// Merges the posts a page at a time. `digest` runs on `threads` threads; `sink` gets what it
/// makes, in import order.
pub fn scan<Digest: Send>(
    project: &mut Project,
    classifier: &Classifier,
    threads: usize,
    digest: impl Fn(Vec<Merged>) -> Result<Digest> + Sync,
    sink: impl FnMut(Digest) -> Result<()> + Send,
) -> Result<()> {
    project.read(|project| {
        let known = Known::load(project)?;
        let worker = || {
            let (mut predict, mut grouper, known, digest) =
                (classifier.predictor(), Grouper::default(), &known, &digest);
            move |page: Vec<StoredPost>| {
                let merge = |stored: StoredPost| {
                    let (post, prediction) = (&stored.post, predict(&stored.post));
                    let group = known.has_groups().then(|| grouper.group(&post.entity, &post.text)).flatten();
                    let (label, source, step) = match known.persons_label(stored.seq) {
                        Some(PersonsLabel { label, source, step }) => (label, source, step),
                        None => match group.and_then(|group| known.label_of_group(group)) {
                            Some(label) => (label, Source::Duplicate, 0),
                            None => (prediction.label(), Source::Model, 0),
                        },
                    };
                    let close_call = source == Source::Model && classifier.is_close(&prediction);
                    Merged {
                        skipped: known.skipped(stored.seq),
                        stored,
                        group,
                        label,
                        source,
                        step,
                        prediction,
                        close_call,
                    }
                };
                digest(page.into_iter().map(merge).collect())
            }
        };
        map_in_order(threads, project.pages(), worker, sink)
    })
}
