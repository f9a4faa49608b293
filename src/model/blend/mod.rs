//! The default model: logistic regression on terms weighted by their correlation coefficients,
//! fitted on top of the starter. What is learned folds into one table of weights.

mod class_shares;
mod descriptions;
mod distil;
mod distinct;
mod emoji;
mod experts;
mod features;
mod fit;
pub mod heads;
pub mod lessons;
mod linear;
mod lookup;
mod matrix;
pub mod meanings;
mod parts;
mod problem;
mod score;
pub mod starter;
mod tuning;
mod view;

use serde::{Deserialize, Serialize};

use self::experts::Experts;
use self::linear::Linear;
use self::problem::Problem;
use self::score::summer;
use super::contract::HeldOut;
use super::{Model, Options, Scorer, Term, Training, softmax};
use crate::post::{Post, Scores};
use crate::table::Table;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    plain: Linear,
    /// For posts that bring a sentence vector.
    encoded: Option<Linear>,
    /// The words' correlation coefficients, used only in explanations: the project's own, or else the starter's.
    correlations: Table,
}

impl Blend {
    /// Probabilities for every example, each from the labels outside its fold. Duplicates must share a fold.
    /// The posts are read once for all folds, which is most of the work.
    pub fn cross_validate(training: &Training, options: &Options, fold_of: &[usize]) -> Vec<Scores> {
        let validate = |training: &Training, experts: &Experts, fold_of: &[usize]| {
            let problem = Problem::new(training, experts);
            let mut folds = vec![Vec::new(); fold_of.iter().max().map_or(0, |last| last + 1)];
            (0..problem.len()).for_each(|example| folds[fold_of[problem.place_in_training(example)]].push(example));
            let mut validated = tuning::held_out_scores(&problem, &folds);
            validated.sort_by_key(|&(example, _)| example);
            Vec::from_iter(problem.places().iter().map(|&example| softmax(validated[example].1.clone())))
        };
        let experts = Experts::for_training(training, options.starter);
        let mut scores = validate(training, &experts, fold_of);
        if let Some((part, experts, places)) =
            options.encoder.as_deref().and_then(|encoder| with_vectors(training, &experts, encoder))
        {
            let better = validate(&part, &experts, &Vec::from_iter(places.iter().map(|&at| fold_of[at])));
            places.into_iter().zip(better).for_each(|(at, better)| scores[at] = better);
        }
        scores
    }

    fn encoded_for(&self, post: &Post) -> Option<&Linear> {
        self.encoded.as_ref().filter(|encoded| encoded.vector_weights.len() == post.vector.len())
    }
}

impl Model for Blend {
    fn fit(training: &Training, options: &Options) -> Self {
        Blend::fit_and_test(training, options).0
    }

    /// The held-out scores come from the cross-validation that chooses the regularisation.
    fn fit_and_test(training: &Training, options: &Options) -> (Self, HeldOut) {
        let experts = Experts::for_training(training, options.starter);
        let encoded = options.encoder.as_deref().and_then(|encoder| fit_with_vectors(training, &experts, encoder));
        let (encoded, held_out_with_vectors) = encoded.unzip();
        let taught = encoded.as_ref().and_then(|teacher| distil::with_lessons(training, teacher));
        let fit::Fit { model, correlations, mut held_out } = fit::fit(training, &experts);
        let plain = taught.map_or(model, |taught| fit::fit(&taught, &experts).model);
        held_out.extend(held_out_with_vectors.into_iter().flatten());
        (Blend { plain: plain.ready_to_score(), encoded, correlations }, held_out)
    }

    fn scorer(&self) -> Scorer<'_> {
        let mut plain = summer(&self.plain);
        let mut encoded = self.encoded.as_ref().map(summer);
        Box::new(move |post| {
            softmax(encoded.as_mut().filter(|_| self.encoded_for(post).is_some()).unwrap_or(&mut plain)(post))
        })
    }

    fn explain(&self, post: &Post) -> Vec<Term> {
        score::explain(self.encoded_for(post).unwrap_or(&self.plain), &self.correlations, post)
    }

    fn gives_probabilities(&self) -> bool {
        true
    }
}

/// The part of the training that has sentence vectors, its experts, and its examples' places in the whole. None if no
/// post has a vector.
fn with_vectors(training: &Training, experts: &Experts, encoder: &str) -> Option<(Training, Experts, Vec<usize>)> {
    let places =
        Vec::from_iter((0..training.examples.len()).filter(|&at| !training.examples[at].post.vector.is_empty()));
    let training = training.with_vectors();
    let width = training.examples.iter().map(|example| &example.post).chain(&training.queued).next()?.vector.len();
    let experts = experts.clone().with_encoder(encoder, width, &training);
    Some((training, experts, places))
}

fn fit_with_vectors(training: &Training, experts: &Experts, encoder: &str) -> Option<(Linear, HeldOut)> {
    let (training, experts, places) = with_vectors(training, experts, encoder)?;
    let fit::Fit { model, held_out, .. } = fit::fit(&training, &experts);
    Some((model.ready_to_score(), held_out.into_iter().map(|(at, scores)| (places[at], scores)).collect()))
}
