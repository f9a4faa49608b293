//! Weights built into the binary, so that the first prediction needs no labels.
//!
//! A part holds hashed features and their weights, and no text.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::experts::Experts;
use super::features::{Block, LINK};
use super::fit::fit;
use super::matrix::Matrix;
use crate::model::{Example, Training};
use crate::post::{Post, Scores};
use crate::table::{Packed, Table};
use crate::text::anonymous;
use crate::text::duplicate::Grouper;

/// Past this share of known posts, a set counts as one that the starter has seen.
const SEEN_SHARE: f32 = 0.05;

/// A feature that fewer training posts have adds little, and might tell something of them.
const FEWEST_POSTS: f32 = 3.0;

/// A `blend` trained on public labels of one kind.
#[derive(Serialize, Deserialize)]
pub struct Part<Weights = Table> {
    pub(super) weights: Weights,
    pub(super) bias: Scores,
    pub(super) correlations: Weights,
    /// Sorted fingerprints of its training posts.
    seen: Vec<u32>,
}

/// Sentiment, then reputation.
pub(super) fn parts() -> &'static [Part] {
    static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| {
        let packed: Vec<Part<Packed>> =
            postcard::from_bytes(include_bytes!("../../../assets/starter.bin")).expect("written by `build`");
        let unpack = |Part { weights, bias, correlations, seen }: Part<Packed>| Part {
            weights: weights.unpack(),
            bias,
            correlations: correlations.unpack(),
            seen,
        };
        packed.into_iter().map(unpack).collect()
    });
    &PARTS
}

/// The share of `examples` that the starter was trained on, unless that is too small to matter.
pub fn has_seen(examples: &[Example]) -> Option<f32> {
    let share: f32 = parts().iter().map(|part| part.seen_share(examples.iter().map(|example| &example.post))).sum();
    (share > SEEN_SHARE).then_some(share.min(1.0))
}

impl Part {
    fn seen_share<'a>(&self, posts: impl ExactSizeIterator<Item = &'a Post<'a>>) -> f32 {
        let mut grouper = Grouper::default();
        let stride = posts.len().div_ceil(1000).max(1);
        let sample = posts.step_by(stride);
        let size = sample.len().max(1);
        let prints = sample.filter_map(|post| fingerprint(&mut grouper, post));
        prints.filter(|print| self.seen.binary_search(print).is_ok()).count() as f32 / size as f32
    }

    /// On its own training posts a part looks better than it is, and would be trusted too far on others.
    pub(super) fn would_mislead(&self, training: &Training) -> bool {
        let labelled = self.seen_share(training.examples.iter().map(|example| &example.post));
        training.examples.len() >= 200 && labelled > SEEN_SHARE + 2.0 * self.seen_share(training.queued.iter())
    }
}

fn fingerprint(grouper: &mut Grouper, post: &Post) -> Option<u32> {
    grouper.group("", &anonymous(&post.text, LINK)).map(|group| group as u32)
}

/// Trains the two parts, and returns `assets/starter.bin`.
pub fn build(sentiment: Vec<Example>, reputation: Vec<Example>) -> anyhow::Result<Vec<u8>> {
    Ok(postcard::to_stdvec(&vec![build_part(sentiment), build_part(reputation)])?)
}

fn build_part(mut examples: Vec<Example>) -> Part<Packed> {
    let mut grouper = Grouper::default();
    let mut seen = Vec::from_iter(examples.iter().filter_map(|example| fingerprint(&mut grouper, &example.post)));
    seen.sort_unstable();
    seen.dedup();

    examples.iter_mut().for_each(|example| example.post.text = anonymous(&example.post.text, LINK).into());
    let training = Training { examples, ..Training::default() };
    let (model, correlations) = fit(&training, &Experts::for_training(&training, false));

    let matrix = Matrix::new(training.examples.iter().map(|example| &example.post));
    let mut posts_with = Table::new(1);
    matrix.rows.iter().flatten().for_each(|&(column, _)| posts_with.row(matrix.keys[column as usize])[0] += 1.0);
    let is_general = |&(key, _): &(u32, &[f32])| {
        !matches!(Block::of(key), Block::Entity | Block::EntityWord)
            && posts_with.get(key).is_none_or(|n| n[0] >= FEWEST_POSTS)
    };
    let pack = |table: &Table| Packed::new(table.width(), table.rows().filter(is_general));
    Part { weights: pack(&model.weights), correlations: pack(&correlations), bias: model.bias, seen }
}
