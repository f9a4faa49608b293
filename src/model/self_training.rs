//! The 2012 paper's future work: growing the training set from confident predictions.

use super::{Example, Training};
use crate::post::{Post, Prediction};

/// The share of unlabelled posts that may be taken.
const MOST_TAKEN: f32 = 0.3;
/// How many guesses there may be for each person's label.
const MOST_FOR_EACH_LABEL: usize = 5;

/// The training set and, for each class, the unlabelled posts that `predict` gives it by the widest
/// margin. The classes keep their shares, or the largest would take over.
pub fn grow(
    training: &Training,
    mut predict: impl FnMut(&Post) -> Prediction,
    is_close: impl Fn(&Prediction) -> bool,
) -> Training {
    let unlabelled = if training.background.is_empty() { &training.queued } else { &training.background };
    let mut guesses =
        Vec::from_iter(unlabelled.iter().map(|post| (predict(post), post)).filter(|guess| !is_close(&guess.0)));
    guesses.sort_by(|a, b| b.0.margin.total_cmp(&a.0.margin));

    let labelled = training.examples.len();
    let wanted = (MOST_FOR_EACH_LABEL * labelled).min((MOST_TAKEN * unlabelled.len() as f32) as usize);
    let mut grown = Training {
        background: Vec::new(),
        to_teach_with: training.to_teach_with.clone(),
        labels: training.labels.clone(),
        examples: training.examples.clone(),
        origins: training.origins.clone(),
        queued: training.queued.clone(),
        relevance: None,
        label_vectors: training.label_vectors.clone(),
    };
    for class in 0..training.labels.classes() {
        let share =
            wanted * training.examples.iter().filter(|example| example.class == class).count() / labelled.max(1);
        let of_class = guesses.iter().filter(|guess| guess.0.class == class).take(share);
        grown.examples.extend(of_class.map(|&(_, post)| Example { post: post.clone(), class }));
    }
    grown
}
