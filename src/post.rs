//! A post, and what a model says of it.

use std::borrow::Cow;
use std::sync::Arc;

use arrayvec::ArrayVec;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::label::{Label, MOST_LABELS};
use crate::memory::owned;

/// What names a post for good, on any machine: a hash of the row that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PostKey(pub i64);

impl PostKey {
    /// From the cells alone, so that neither the header nor the choice of columns changes it.
    #[inline]
    pub fn of_row<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let filled = cells.into_iter().map(str::trim_ascii).filter(|cell| !cell.is_empty());
        PostKey(filled.fold(0, |hash, cell| xxh3_64_with_seed(cell.as_bytes(), hash)) as i64)
    }

    /// That of a later row of the same file with the same cells. `repeat` counts from 1.
    pub fn of_repeat(self, repeat: u32) -> Self {
        PostKey(xxh3_64_with_seed(&repeat.to_le_bytes(), self.0 as u64) as i64)
    }
}

/// One tweet. A field that its file did not have is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Post<'a> {
    pub id: Cow<'a, str>,
    pub entity: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub author: Cow<'a, str>,
    /// RFC 3339 where the file's spelling was understood, else as it was written.
    pub time: Cow<'a, str>,
    pub lang: Cow<'a, str>,
    /// The title of the linked page.
    pub title: Cow<'a, str>,
    /// What the project's encoder makes of it, if that is known.
    pub vector: Vec<f32>,
    /// At most one from each source.
    pub hints: Vec<Hint>,
}

/// What the spellings of one entity have in common.
pub fn entity_key(entity: &str) -> String {
    entity.chars().filter(|sign| !sign.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// A label from another model or from a rule. It informs the model, and is never a person's.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    pub source: Arc<str>,
    /// A place among the labels.
    pub class: usize,
    /// From 0 to 1, where the source gives one.
    pub confidence: Option<f32>,
}

impl<'a> Post<'a> {
    pub fn from_text(text: impl Into<Cow<'a, str>>) -> Self {
        Post { text: text.into(), ..Post::default() }
    }

    pub fn into_owned(self) -> Post<'static> {
        let own = |field: Cow<str>| match field {
            Cow::Borrowed(text) => Cow::Owned(owned(text)),
            Cow::Owned(text) => Cow::Owned(text),
        };
        Post {
            id: own(self.id),
            entity: own(self.entity),
            text: own(self.text),
            author: own(self.author),
            time: own(self.time),
            lang: own(self.lang),
            title: own(self.title),
            vector: self.vector,
            hints: self.hints,
        }
    }
}

/// One number for each class, in the order of the project's labels.
pub type Scores = ArrayVec<f32, MOST_LABELS>;

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub scores: Scores,
    /// The class with the best score.
    pub class: usize,
    /// The best score minus the second best; or the same for relevance, where that decides or is closer.
    pub margin: f32,
    /// The chance that the post is relevant, once the model has learned that.
    pub relevance: Option<f32>,
}

impl Prediction {
    /// A tie goes to the middle class.
    pub fn new(scores: Scores) -> Self {
        let middle = scores.len() / 2;
        Prediction::with_tie_to(middle, scores)
    }

    #[inline]
    pub fn with_tie_to(mut class: usize, scores: Scores) -> Self {
        for (other, &score) in scores.iter().enumerate() {
            if score > scores[class] {
                class = other;
            }
        }
        let others = scores.iter().enumerate().filter(|&(other, _)| other != class);
        let second = others.fold(f32::MIN, |most, (_, &score)| most.max(score));
        Prediction { margin: scores[class] - second, class, scores, relevance: None }
    }

    /// For scores that are probabilities, whose margins are on the same scale as that of relevance.
    pub fn with_relevance(self, chance: f32) -> Self {
        let margin = if chance < 0.5 { 1.0 - 2.0 * chance } else { self.margin.min(2.0 * chance - 1.0) };
        Prediction { margin, relevance: Some(chance), ..self }
    }

    /// For scores that have no bound. A post that is clearly relevant keeps its own margin.
    pub fn with_relevance_unbounded(self, chance: f32) -> Self {
        let lead = (2.0 * chance - 1.0).abs().min(0.999);
        // Stretched from 0..1 to 0..500, in a way that leaves the default threshold of 0.5 where it is.
        let stretched = lead / (2.0 * (1.0 - lead));
        let margin = match chance {
            ..0.5 => stretched,
            ..0.75 => self.margin.min(stretched),
            _ => self.margin,
        };
        Prediction { margin, relevance: Some(chance), ..self }
    }

    pub fn label(&self) -> Label {
        if self.relevance.is_some_and(|chance| chance < 0.5) { Label::Irrelevant } else { Label::of_class(self.class) }
    }
}
