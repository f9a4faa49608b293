//! The default model: logistic regression on terms weighted by their correlation coefficients,
//! fitted on top of the starter. What is learned folds into one table of weights.

mod experts;
mod features;
mod fit;
mod matrix;
mod score;
pub mod starter;

use serde::{Deserialize, Serialize};

use self::experts::Experts;
use super::{Model, Options, Scorer, Term, Training, softmax};
use crate::post::{Post, Scores};
use crate::table::Table;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    weights: Table,
    bias: Scores,
    /// Of words, to show: the project's own, or else the starter's.
    correlations: Table,
}

impl Model for Blend {
    fn fit(training: &Training, options: &Options) -> Self {
        fit::fit(training, &Experts::for_training(training, options.starter))
    }

    fn scorer(&self) -> Scorer<'_> {
        let mut summer = score::Summer::new(self);
        Box::new(move |post| softmax(summer.sum(post)))
    }

    fn explain(&self, post: &Post) -> Vec<Term> {
        score::explain(self, post)
    }

    fn gives_probabilities(&self) -> bool {
        true
    }
}
