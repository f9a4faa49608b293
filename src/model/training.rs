//! The posts that a model learns from.

use std::collections::BTreeSet;

use crate::label::Labels;
use crate::post::Post;

/// In cross-validation, post `n` is held out in fold `n % FOLDS`.
pub const FOLDS: usize = 5;

#[derive(Clone, Debug)]
pub struct Example {
    pub post: Post<'static>,
    pub class: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Training {
    pub labels: Labels,
    pub examples: Vec<Example>,
    /// The places in `examples` of those that were found by a hunt for one label.
    pub hunted: BTreeSet<usize>,
    /// That of the yes/no question whether a post is relevant, if it is to be learned.
    pub relevance: Option<Box<Training>>,
    /// A sample of the posts that the model will be asked about.
    pub queued: Vec<Post<'static>>,
    /// Posts to learn from in self-training.
    pub background: Vec<Post<'static>>,
    /// For each class, the sentence vector of its name and description; or empty.
    pub label_vectors: Vec<Vec<f32>>,
}

impl Training {
    /// The part of it that has sentence vectors.
    pub(super) fn with_vectors(&self) -> Training {
        let kept = Vec::from_iter((0..self.examples.len()).filter(|&at| !self.examples[at].post.vector.is_empty()));
        Training {
            labels: self.labels.clone(),
            examples: kept.iter().map(|&at| self.examples[at].clone()).collect(),
            hunted: (0..kept.len()).filter(|&at| self.hunted.contains(&kept[at])).collect(),
            queued: self.queued.iter().filter(|post| !post.vector.is_empty()).cloned().collect(),
            label_vectors: self.label_vectors.clone(),
            ..Training::default()
        }
    }
}
