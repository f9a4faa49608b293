//! One trait and the models behind it. Nothing outside this folder asks which model it holds.

pub mod blend;
mod cc;
mod classifier;
pub mod correlation;
mod logreg;
mod options;
mod self_training;
mod solver;

use std::ops::Range;

pub use classifier::Classifier;
pub use logreg::Steps;
pub use options::{ModelName, Options, Terms, Thresholds};

use crate::label::Labels;
use crate::numbers::add_scaled;
use crate::post::{Post, Scores};
use crate::text::{Kind, Token};

/// In cross-validation, post `n` is held out in fold `n % FOLDS`.
const FOLDS: usize = 5;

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

#[derive(Clone, Debug)]
pub struct Example {
    pub post: Post<'static>,
    pub class: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Training {
    pub labels: Labels,
    pub examples: Vec<Example>,
    pub irrelevant: Vec<Post<'static>>,
    /// A sample of the posts that the model will be asked about.
    pub queued: Vec<Post<'static>>,
    /// Posts to learn from in self-training.
    pub background: Vec<Post<'static>>,
}

impl Training {
    /// The part of it that has sentence vectors.
    fn with_vectors(&self) -> Training {
        Training {
            labels: self.labels.clone(),
            examples: self.examples.iter().filter(|example| !example.post.vector.is_empty()).cloned().collect(),
            queued: self.queued.iter().filter(|post| !post.vector.is_empty()).cloned().collect(),
            ..Training::default()
        }
    }

    fn of_relevance(&self) -> Training {
        let relevant = self.examples.iter().map(|example| (&example.post, 1));
        let examples = self
            .irrelevant
            .iter()
            .map(|post| (post, 0))
            .chain(relevant)
            .map(|(post, class)| Example { post: post.clone(), class });
        Training {
            labels: Labels::of_relevance(),
            examples: examples.collect(),
            queued: self.queued.clone(),
            ..Training::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub word: String,
    /// Where it stands in the post's text; empty for a term of the linked page's title.
    pub spans: Vec<Range<usize>>,
    /// What it adds to each class's score, before that becomes a probability.
    pub pull: Scores,
    /// Its correlation coefficient with each class, where the training posts had it.
    pub correlation: Option<Scores>,
}

impl Term {
    /// `token` is borrowed from the post's text or title.
    fn new(post: &Post, token: Token, pull: Scores, correlation: Option<Scores>) -> Self {
        let start =
            token.text.as_ptr().addr().checked_sub(post.text.as_ptr().addr()).filter(|&start| start < post.text.len());
        let word = if token.kind == Kind::Link { "(link)".into() } else { token.text.to_lowercase() };
        Term { word, spans: Vec::from_iter(start.map(|start| start..start + token.text.len())), pull, correlation }
    }

    /// The class that it pulls towards most, and how hard.
    pub fn strongest(&self) -> (usize, f32) {
        self.pull.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}

fn zeros(classes: usize) -> Scores {
    std::iter::repeat_n(0.0, classes).collect()
}

#[inline]
fn softmax(mut scores: Scores) -> Scores {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - most).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}
