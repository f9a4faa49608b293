//! The default model: logistic regression on terms weighted by their correlation coefficients,
//! fitted on top of the starter. What is learned folds into one table of weights.

mod class_shares;
mod descriptions;
mod distil;
mod emoji;
mod experts;
mod features;
mod fit;
pub mod heads;
mod linear;
mod lookup;
mod matrix;
pub mod meanings;
mod parts;
mod problem;
mod score;
pub mod starter;
mod tuning;

use serde::{Deserialize, Serialize};

use self::experts::Experts;
use self::linear::Linear;
use self::score::summer;
use super::contract::HeldOut;
use super::{Model, Options, Scorer, Term, Training, softmax};
use crate::post::Post;
use crate::table::Table;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    plain: Linear,
    /// For posts that bring a sentence vector.
    encoded: Option<Linear>,
    /// Of words, to show: the project's own, or else the starter's.
    correlations: Table,
}

impl Blend {
    fn encoded_for(&self, post: &Post) -> Option<&Linear> {
        self.encoded.as_ref().filter(|encoded| encoded.vector_weights.len() == post.vector.len())
    }
}

impl Model for Blend {
    fn fit(training: &Training, options: &Options) -> Self {
        Blend::fit_and_test(training, options).0
    }

    /// Choosing the regularisation is a cross-validation already.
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
        let (mut plain, mut encoded) = (summer(&self.plain), self.encoded.as_ref().map(summer));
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

/// None if no post has a vector.
fn fit_with_vectors(training: &Training, experts: &Experts, encoder: &str) -> Option<(Linear, HeldOut)> {
    let places =
        Vec::from_iter((0..training.examples.len()).filter(|&at| !training.examples[at].post.vector.is_empty()));
    let training = training.with_vectors();
    let mut posts = training.examples.iter().map(|example| &example.post).chain(&training.queued);
    let experts = experts.clone().with_encoder(encoder, posts.next()?.vector.len(), &training);
    let fit::Fit { model, held_out, .. } = fit::fit(&training, &experts);
    Some((model.ready_to_score(), held_out.into_iter().map(|(at, scores)| (places[at], scores)).collect()))
}
