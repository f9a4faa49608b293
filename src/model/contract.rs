//! The trait that every model implements.

use std::collections::BTreeMap;

use super::{Options, Term, Training};
use crate::post::{Post, Scores};
use crate::subsample::stratified_folds;

/// Testing a model takes this many further fits.
pub(super) const TEST_FOLDS: usize = 3;

/// Scores for some examples, by their places, each from a fit that did not see it.
pub type HeldOut = BTreeMap<usize, Scores>;

/// The contract that every model keeps, and `tests/suite/models.rs` checks: the same training gives the
/// same model, and any training and any post give one finite score for each class.
pub trait Model: Send + Sync {
    fn fit(training: &Training, options: &Options) -> Self
    where
        Self: Sized;

    /// The same model, and its cross-validation on the examples that are worth testing.
    fn fit_and_test(training: &Training, options: &Options) -> (Self, HeldOut)
    where
        Self: Sized,
    {
        let folds = stratified_folds(&training.worth_testing(), |at| training.examples[at].class, TEST_FOLDS);
        let mut held_out = HeldOut::new();
        for fold in folds.iter().filter(|fold| !fold.is_empty()) {
            let model = Self::fit(&training.with_examples(|at| fold.binary_search(&at).is_err()), options);
            let mut score = model.scorer();
            held_out.extend(fold.iter().map(|&at| (at, score(&training.examples[at].post))));
        }
        (Self::fit(training, options), held_out)
    }

    /// A scoring function with scratch space of its own, for one thread.
    fn scorer(&self) -> Scorer<'_>;

    /// The terms of a post that move its scores.
    fn explain(&self, post: &Post) -> Vec<Term>;

    fn gives_probabilities(&self) -> bool;
}

pub type Scorer<'a> = Box<dyn FnMut(&Post) -> Scores + Send + 'a>;
