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
    /// Its group of duplicates. `scan` fills this in only if some group has a label; otherwise `group()` computes it.
    group: Option<Group>,
    pub label: Label,
    pub source: Source,
    /// What gave it its label, or gave it to a duplicate. None if the model did.
    pub given: Option<PersonsLabel>,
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

    /// Its own label from a person, and not a duplicate's.
    pub fn persons_label(&self) -> Option<PersonsLabel> {
        self.given.filter(|_| self.source.is_a_persons())
    }

    /// Whether a person read the post and gave it its label.
    pub fn is_read(&self) -> bool {
        self.persons_label().is_some_and(|given| given.is_read())
    }

    /// The chance that its label is wrong, by the model's own word.
    pub fn doubt(&self, classifier: &Classifier) -> f32 {
        if self.is_read() {
            return 0.0;
        }
        let chance = classifier.chance_of(self.label, &self.prediction);
        match self.given {
            // People do not always label one text alike, least of all where the model is unsure of it.
            Some(given) if given.is_read() => (1.0 - chance) / 2.0,
            _ => 1.0 - chance,
        }
    }

    /// The chance of each class, and then of irrelevant. Without probabilities the model's label has it all.
    pub fn chances(&self, classifier: &Classifier) -> Vec<f64> {
        let read = self.given.filter(PersonsLabel::is_read).map(|given| given.label);
        let sure = read.or((!classifier.gives_probabilities()).then(|| self.prediction.label()));
        let chance = |label| match sure {
            Some(sure) => f64::from(label == sure),
            None => classifier.chance_of(label, &self.prediction).into(),
        };
        classifier.labels.all().map(chance).collect()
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
        let stage = &project.progress().stage("Scoring the posts", Some(project.count_posts()? as u64));
        let worker = || {
            let mut predict = classifier.predictor();
            let mut grouper = Grouper::default();
            let known = &known;
            let digest = &digest;
            move |page: Vec<StoredPost>| {
                stage.advance(page.len());
                let merge = |stored: StoredPost| {
                    let (post, prediction) = (&stored.post, predict(&stored.post));
                    let group = known.has_groups().then(|| grouper.group(&post.entity, &post.text)).flatten();
                    let own = known.persons_label(stored.seq);
                    let given = own.or_else(|| known.label_of_group(group?));
                    let label = given.map_or(prediction.label(), |given| given.label);
                    let source =
                        own.map_or(if given.is_some() { Source::Duplicate } else { Source::Model }, |own| own.source);
                    let close_call = source == Source::Model && classifier.is_close(&prediction);
                    Merged {
                        skipped: known.skipped(stored.seq),
                        stored,
                        group,
                        label,
                        source,
                        given,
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
