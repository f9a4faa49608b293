//! How far a model's doubts can be believed, going by reviewed posts that it was not trained on.
//!
//! The constants were chosen with `benches/estimates`.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::audit;
use crate::measure::calibration::{Calibration, Outcome, Prior};
use crate::model::{Classifier, TESTS_OF_NEW_HINTS};
use crate::post::Prediction;
use crate::store::{PersonsLabel, Project, Seq};

/// An expected accuracy needs this many tested reviews, or else `FEWEST_AUDITED` audit answers.
const FEWEST_REVIEWS: usize = 180;
const FEWEST_AUDITED: usize = 50;
/// Close calls say little of the posts that the model is sure of. However many, they count as this many audit answers.
const WORTH_OF_CLOSE_CALLS: f64 = 45.0;
/// A young model with no hints is too sure of itself. In log odds, the excess is this divided by its number of reviews.
const OVERCONFIDENCE: f64 = 35.0;
/// The prior for a model that gives probabilities: they are taken to be about right.
const OF_PROBABILITIES: Prior = Prior { offset: 0.0, offset_std: 0.35, slope_std: 0.15 };
/// The prior for a model with hints. It is wider, because reviews are mostly of posts where text and hint disagree, and
/// those say little of the rest.
const WITH_HINTS: Prior = Prior { offset: 0.0, offset_std: 0.6, slope_std: 0.25 };
/// The prior for `cc`, whose scores are no probabilities. It is so wide that the answers alone decide.
const OF_OTHER_SCORES: Prior = Prior { offset: 0.0, offset_std: 2.0, slope_std: 1.0 };
/// The prior for bulk labels. Its offset is positive, because the model trained on them and doubts them too little.
const OF_BULK_LABELS: Prior = Prior { offset: 0.45, offset_std: 1.0, slope_std: 0.3 };

/// What an expected accuracy takes, in words.
pub fn what_it_takes(has_hints: bool) -> String {
    let after_hints = format!(", and up to {TESTS_OF_NEW_HINTS} more reviews after new hints");
    format!("about {FEWEST_REVIEWS} reviews or an audit{}", if has_hints { &after_hints } else { "" })
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// How many posts it rests on.
    pub tested: usize,
    pub of_guesses: Calibration,
    pub of_bulk_labels: Calibration,
}

impl Evidence {
    /// `tested` has a prediction for each post from a model that did not see it. None if they are too few.
    pub fn new(
        classifier: &Classifier,
        tested: &BTreeMap<Seq, Prediction>,
        labels: &HashMap<Seq, PersonsLabel>,
        project: &Project,
    ) -> Result<Option<Self>> {
        let audited = audit::worked_posts(project)?;
        let close_calls = tested.keys().filter(|post| !audited.contains(post)).count();
        let has_enough_reviews = tested.len() >= FEWEST_REVIEWS && classifier.gives_probabilities();
        if !has_enough_reviews && tested.len() - close_calls < FEWEST_AUDITED {
            return Ok(None);
        }
        let weight_of_close_call = WORTH_OF_CLOSE_CALLS / (WORTH_OF_CLOSE_CALLS + close_calls as f64);
        let outcome = |(post, prediction): (&Seq, &Prediction)| Outcome {
            doubt: classifier.doubt(prediction),
            is_wrong: prediction.label() != labels[post].label,
            weight: if audited.contains(post) { 1.0 } else { weight_of_close_call },
        };
        let of_guesses = Vec::from_iter(tested.iter().map(outcome));

        // An audit's answer tests a bulk label, whichever of the two came first.
        let mut of_bulk_labels = Vec::new();
        let mut predict = classifier.predictor();
        for post in &audited {
            if let Some(&PersonsLabel { bulk: Some(bulk), reading: Some(truth), .. }) = labels.get(post) {
                let prediction = match tested.get(post) {
                    Some(prediction) => prediction.clone(),
                    None => predict(&project.sure_post(*post)?.post),
                };
                of_bulk_labels.push(Outcome {
                    doubt: 1.0 - classifier.chance_of(bulk, &prediction),
                    is_wrong: bulk != truth,
                    weight: 1.0,
                });
            }
        }
        let prior = match classifier.gives_probabilities() {
            true if classifier.sources_of_hints().next().is_some() => WITH_HINTS,
            true => Prior { offset: OVERCONFIDENCE / tested.len().max(FEWEST_REVIEWS) as f64, ..OF_PROBABILITIES },
            false => OF_OTHER_SCORES,
        };
        Ok(Some(Evidence {
            tested: tested.len(),
            of_guesses: Calibration::fit(&of_guesses, prior),
            of_bulk_labels: Calibration::fit(&of_bulk_labels, OF_BULK_LABELS),
        }))
    }
}
