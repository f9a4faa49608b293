//! One term in the explanation of a prediction.

use std::ops::Range;

use crate::post::{Post, Scores};
use crate::text::{Kind, Token};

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
    pub(super) fn new(post: &Post, token: Token, pull: Scores, correlation: Option<Scores>) -> Self {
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
