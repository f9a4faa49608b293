//! Weights built into the binary, so that the first prediction needs no labels.
//!
//! A part holds hashed features and their weights, and no text.

use super::experts::Experts;
use super::features::{Block, LINK};
use super::fit::{Fit, fit};
use super::matrix::Matrix;
use super::parts::fingerprint;
pub use super::parts::{Part, has_seen};
use crate::model::{Example, Training};
use crate::table::{Packed, Table};
use crate::text::anonymous;
use crate::text::duplicate::Grouper;

/// A feature that fewer training posts have adds little, and might tell something of them.
const FEWEST_POSTS: f32 = 3.0;

/// Trains the two parts, and returns `assets/starter.bin`.
pub fn build(sentiment: Vec<Example>, reputation: Vec<Example>) -> anyhow::Result<Vec<u8>> {
    Ok(postcard::to_vec(&vec![build_part(sentiment), build_part(reputation)])?)
}

fn build_part(mut examples: Vec<Example>) -> Part<Packed> {
    let mut grouper = Grouper::default();
    let mut seen = Vec::from_iter(examples.iter().filter_map(|example| fingerprint(&mut grouper, &example.post)));
    seen.sort_unstable();
    seen.dedup();

    examples.iter_mut().for_each(|example| example.post.text = anonymous(&example.post.text, LINK).into());
    let training = Training { examples, ..Training::default() };
    let Fit { model, correlations, .. } = fit(&training, &Experts::for_training(&training, false));

    let matrix = Matrix::new(&Vec::from_iter(training.examples.iter().map(|example| &example.post)));
    let mut posts_with = Table::new(1);
    matrix.rows.iter().flatten().for_each(|&(column, _)| posts_with.row(matrix.keys[column as usize])[0] += 1.0);
    let is_general = |&(key, _): &(u32, &[f32])| {
        !matches!(Block::of(key), Block::Entity | Block::EntityWord)
            && posts_with.get(key).is_none_or(|n| n[0] >= FEWEST_POSTS)
    };
    let pack = |table: &Table| Packed::new(table.width(), table.rows().filter(is_general));
    Part { weights: pack(&model.weights), correlations: pack(&correlations), bias: model.bias, seen }
}
