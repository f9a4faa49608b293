//! Gives every post its merged label. Predictions are made on the way and never stored, so
//! retraining writes nothing that a key press could wait for.

use anyhow::Result;

use super::known::Known;
use crate::label::{Label, Source};
use crate::model::Classifier;
use crate::parallel::map_in_order;
use crate::post::Prediction;
use crate::store::{Project, StoredPost};
use crate::text::duplicate::{Group, Grouper};

pub struct Merged {
    pub stored: StoredPost,
    pub group: Option<Group>,
    pub label: Label,
    pub source: Source,
    pub prediction: Prediction,
    pub close_call: bool,
    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub skipped: i64,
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
        let known = Known::load(project, |_, _| ())?;
        let worker = || {
            let (mut predict, mut grouper, known, digest) =
                (classifier.predictor(), Grouper::default(), &known, &digest);
            move |page: Vec<StoredPost>| {
                let merge = |stored: StoredPost| {
                    let (prediction, group) =
                        (predict(&stored.post), grouper.group(&stored.post.entity, &stored.post.text));
                    let (label, source) =
                        known.label(&stored, group).unwrap_or((Label::of_class(prediction.class), Source::Model));
                    let close_call = source == Source::Model && classifier.is_close(&prediction);
                    Merged { skipped: known.skipped(stored.seq), stored, group, label, source, prediction, close_call }
                };
                digest(page.into_iter().map(merge).collect())
            }
        };
        map_in_order(threads, project.pages(), worker, sink)
    })
}
