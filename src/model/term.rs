//! One term in the explanation of a prediction.

use std::ops::Range;

use crate::post::{Post, Scores};
use crate::text::{Kind, Token, stop_words};

/// A smaller pull moves a probability by about a hundredth at most.
const LEAST_PULL: f32 = 0.03;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub word: String,
    /// Where it stands in the post's text; empty for a term of the linked page's title.
    pub spans: Vec<Range<usize>>,
    /// What it adds to each class's score, before that becomes a probability.
    pub pull: Scores,
    /// Its correlation coefficient with each class, where the training posts had it.
    pub correlation: Option<Scores>,
    /// Whether it follows a negation, which the model has taken into account.
    pub is_negated: bool,
    has_meaning: bool,
}

impl Term {
    /// `token` is borrowed from the post's text or title.
    pub(super) fn new(post: &Post, token: Token, pull: Scores, correlation: Option<Scores>) -> Self {
        let start =
            token.text.as_ptr().addr().checked_sub(post.text.as_ptr().addr()).filter(|&start| start < post.text.len());
        let word = if token.kind == Kind::Link { "(link)".into() } else { token.text.to_lowercase() };
        let has_meaning = match token.kind {
            Kind::Word => !stop_words::is_english(&word) && !stop_words::is_spanish(&word) && word.len() > 1,
            Kind::Number | Kind::Link | Kind::Mention => false,
            Kind::Punctuation => word.starts_with(['!', '?']),
            Kind::Symbol => !word.starts_with(['…', '“', '”', '‘', '’', '–', '—', '\u{fffd}']),
            Kind::Hashtag | Kind::Cashtag | Kind::Emoticon => true,
        };
        let spans = Vec::from_iter(start.map(|start| start..start + token.text.len()));
        Term { word, spans, pull, correlation, is_negated: false, has_meaning }
    }

    /// Whether a person would accept it as a reason: it means something, and pulls towards a class that it goes with.
    /// Any other term's pull comes from its neighbours or its spelling.
    pub fn is_a_reason(&self) -> bool {
        let (class, pull) = self.strongest();
        let goes_against = self.correlation.as_ref().is_some_and(|correlation| correlation[class] < 0.0);
        self.has_meaning && pull >= LEAST_PULL && (self.is_negated || !goes_against)
    }

    /// The class that it pulls towards most, and how hard.
    pub fn strongest(&self) -> (usize, f32) {
        self.pull.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
