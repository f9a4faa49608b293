//! The posts that a model learns from.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use crate::label::Labels;
use crate::post::{Hint, Post};

/// The papers' models choose their settings by cross-validation with this many folds.
pub const FOLDS: usize = 5;

/// Without hints, a model is tested once there are so many offered posts. It is tested on the latest; more would add little.
const FEWEST_TESTED: usize = 100;
const MOST_TESTED: usize = 3000;
/// A source of hints counts as tested once this many tested posts have its hint.
pub const TESTS_OF_NEW_HINTS: usize = 50;
/// Hints on a smaller share of the queue cannot move the accuracy by more than its margin of error.
const NEGLIGIBLE_SHARE: f32 = 0.02;

#[derive(Clone, Debug)]
pub struct Example {
    pub post: Post<'static>,
    pub class: usize,
}

/// How an example got its label, which says what else it can teach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Given,
    /// A person labelled a queued post that closecall had picked, so it is a fair test of the model. The number is the
    /// post's `seq`.
    Offered(i64),
    /// A hunt for one label found it. It shows what the label is like, and not how common that is.
    Hunted,
    /// One bulk decision labelled this many posts, and nobody read them.
    Bulk(usize),
    /// The model with sentence vectors gives it this label with this probability.
    Taught(f32),
}

#[derive(Clone, Debug, Default)]
pub struct Training {
    pub labels: Labels,
    pub examples: Vec<Example>,
    /// By the examples' places. One that is missing is [`Origin::Given`].
    pub origins: BTreeMap<usize, Origin>,
    /// The training set for the yes/no question of relevance. None if relevance is not to be learned.
    pub relevance: Option<Box<Training>>,
    /// A sample of the posts that the model will be asked about.
    pub queued: Vec<Post<'static>>,
    /// Posts to learn from in self-training.
    pub background: Vec<Post<'static>>,
    /// Unlabelled posts with sentence vectors, where most have none. On these the model that sees vectors teaches the other.
    pub to_teach_with: Vec<Post<'static>>,
    /// For each class, the sentence vector of its name and description; or empty.
    pub label_vectors: Vec<Vec<f32>>,
}

impl Training {
    pub fn push(&mut self, example: Example, origin: Origin) {
        if origin != Origin::Given {
            self.origins.insert(self.examples.len(), origin);
        }
        self.examples.push(example);
    }

    pub(super) fn check(&self) -> Result<()> {
        let classes = self.labels.classes();
        for (at, Example { class, .. }) in self.examples.iter().enumerate() {
            ensure!(
                *class < classes,
                "example {at} has the class {class}, and the labels are numbered 0 to {}",
                classes - 1
            );
        }
        let unlabelled = || self.queued.iter().chain(&self.background).chain(&self.to_teach_with);
        let posts = || self.examples.iter().map(|example| &example.post).chain(unlabelled());
        for Hint { source, class, .. } in posts().flat_map(|post| &post.hints) {
            ensure!(
                *class < classes,
                "a hint from {source} has the class {class}, and the labels are numbered 0 to {}",
                classes - 1
            );
        }
        let lengths = BTreeSet::from_iter(posts().map(|post| post.vector.len()).filter(|&length| length > 0));
        ensure!(lengths.len() <= 1, "the posts' sentence vectors differ in length");
        self.relevance.as_deref().map_or(Ok(()), Training::check)
    }

    pub(super) fn origin(&self, example: usize) -> Origin {
        self.origins.get(&example).copied().unwrap_or_default()
    }

    /// The `seq` of the example's post, if the example is [`Origin::Offered`].
    pub(super) fn offered(&self, example: usize) -> Option<i64> {
        if let Origin::Offered(post) = self.origin(example) { Some(post) } else { None }
    }

    /// The places, in order, of the examples that show how often the model is right, or how far to trust hints.
    pub(super) fn worth_testing(&self) -> Vec<usize> {
        let has_hints = |at: usize| {
            !self.examples[at].post.hints.is_empty() && matches!(self.origin(at), Origin::Given | Origin::Offered(_))
        };
        let all = Vec::from_iter((0..self.examples.len()).filter(|&at| has_hints(at) || self.offered(at).is_some()));
        let is_worth_it = all.len() >= FEWEST_TESTED || all.iter().copied().any(has_hints);
        if is_worth_it { all[all.len().saturating_sub(MOST_TESTED)..].to_vec() } else { Vec::new() }
    }

    /// Whether some source has hinted many queued posts and too few tested ones, as just after `ask`. No test then shows
    /// what those hints do to the accuracy.
    pub(crate) fn has_untested_hints(&self) -> bool {
        let tested = Vec::from_iter(self.worth_testing().into_iter().map(|at| &self.examples[at].post));
        self.sources_of_hints().into_iter().any(|source| {
            let is_hinted = |post: &Post| post.hints.iter().any(|hint| &*hint.source == source);
            let share_of_queue =
                self.queued.iter().filter(|post| is_hinted(post)).count() as f32 / self.queued.len().max(1) as f32;
            // Half of the number that a random sample would have, so that an audit nearly always passes.
            let wanted = (share_of_queue * tested.len() as f32 / 2.0).min(TESTS_OF_NEW_HINTS as f32);
            share_of_queue > NEGLIGIBLE_SHARE && (tested.iter().filter(|post| is_hinted(post)).count() as f32) < wanted
        })
    }

    /// The distinct names of the hint sources on the examples and the queued posts, sorted.
    pub(super) fn sources_of_hints(&self) -> Vec<&str> {
        let posts = self.examples.iter().map(|example| &example.post).chain(&self.queued);
        Vec::from_iter(BTreeSet::from_iter(posts.flat_map(|post| &post.hints).map(|hint| &*hint.source)))
    }

    /// With only the examples at the places that `is_kept` accepts.
    pub(super) fn with_examples(&self, is_kept: impl Fn(usize) -> bool) -> Training {
        let mut part = Training {
            labels: self.labels.clone(),
            queued: self.queued.clone(),
            label_vectors: self.label_vectors.clone(),
            ..Training::default()
        };
        for at in (0..self.examples.len()).filter(|&at| is_kept(at)) {
            part.push(self.examples[at].clone(), self.origin(at));
        }
        part
    }

    /// The part of it that has sentence vectors.
    pub(super) fn with_vectors(&self) -> Training {
        let mut part = self.with_examples(|at| !self.examples[at].post.vector.is_empty());
        part.queued.retain(|post| !post.vector.is_empty());
        part
    }
}
