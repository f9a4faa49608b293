//! The trait that every model implements.

use super::{Options, Term, Training};
use crate::post::{Post, Scores};

/// The contract that every model keeps, and `tests/suite/models.rs` checks: the same training gives the
/// same model, and any training and any post give one finite score for each class.
pub trait Model: Send + Sync {
    fn fit(training: &Training, options: &Options) -> Self
    where
        Self: Sized;

    /// A scoring function with scratch space of its own, for one thread.
    fn scorer(&self) -> Scorer<'_>;

    /// The terms of a post that move its scores.
    fn explain(&self, post: &Post) -> Vec<Term>;

    fn gives_probabilities(&self) -> bool;
}

pub type Scorer<'a> = Box<dyn FnMut(&Post) -> Scores + Send + 'a>;
