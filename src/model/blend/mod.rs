//! The default model: logistic regression on terms weighted by their correlation coefficients,
//! fitted on top of the starter. What is learned folds into one table of weights.

mod experts;
mod features;
mod fit;
mod lookup;
mod matrix;
pub mod meanings;
mod score;
pub mod starter;
mod tuning;

use serde::{Deserialize, Serialize};

use self::experts::Experts;
use self::lookup::Lookup;
use self::score::summer;
use super::{Model, Options, Scorer, Term, Training, softmax};
use crate::post::{Post, Scores};
use crate::table::Table;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    plain: Linear,
    /// For posts that bring a sentence vector.
    encoded: Option<Linear>,
    /// Of words, to show: the project's own, or else the starter's.
    correlations: Table,
}

#[derive(Serialize, Deserialize)]
struct Linear<Weights = Lookup> {
    weights: Weights,
    /// For each number of a sentence vector.
    vector_weights: Vec<Scores>,
    bias: Scores,
}

impl Linear<Table> {
    fn ready_to_score(self) -> Linear {
        Linear { weights: Lookup::new(&self.weights), vector_weights: self.vector_weights, bias: self.bias }
    }

    fn sharpened(mut self, factor: f32) -> Self {
        let others = self.vector_weights.iter_mut().chain([&mut self.bias]).flatten();
        self.weights.values_mut().iter_mut().chain(others).for_each(|weight| *weight *= factor);
        self
    }
}

impl Blend {
    fn encoded_for(&self, post: &Post) -> Option<&Linear> {
        self.encoded.as_ref().filter(|encoded| encoded.vector_weights.len() == post.vector.len())
    }
}

impl Model for Blend {
    fn fit(training: &Training, options: &Options) -> Self {
        let experts = Experts::for_training(training, options.starter);
        let (plain, correlations) = fit::fit(training, &experts);
        let encoded = options.encoder.as_deref().and_then(|encoder| {
            let training = training.with_vectors();
            let mut posts = training.examples.iter().map(|example| &example.post).chain(&training.queued);
            let experts = experts.with_encoder(encoder, posts.next()?.vector.len(), training.labels.is_polarity());
            Some(fit::fit(&training, &experts).0.ready_to_score())
        });
        Blend { plain: plain.ready_to_score(), encoded, correlations }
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
