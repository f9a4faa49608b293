//! Weights built into the binary, so that the first prediction needs no labels.
//!
//! A part holds hashed features and their weights, and no text.

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::experts::Experts;
use super::features::{Block, LINK};
use super::fit::{Fit, fit};
use super::lessons::Lessons;
use super::matrix::Matrix;
use super::parts::fingerprint;
pub use super::parts::{Part, has_seen};
use crate::encoder::ENGLISH;
use crate::model::rows::Rows;
use crate::model::solver::{Target, solve};
use crate::model::{Example, Training, only, softmax, zeros};
use crate::numbers::{add_scaled, dot};
use crate::post::{Post, Scores};
use crate::table::{Key, Packed, Table};
use crate::text::anonymous;
use crate::text::duplicate::Grouper;

/// A feature in fewer training posts is left out: it adds little, and could reveal something of those posts.
const FEWEST_POSTS: u32 = 3;
/// The encoder's probabilities have little of the noise of labels, so the weights may follow them further.
const PRIOR_SCALE: f32 = 2.0;
/// Every retraining adds up the starter's features, so the sentiment part keeps only those that matter most.
const MOST_FEATURES: usize = 170_000;
/// The value of the column that every row has, for the bias.
const CONSTANT: f32 = 0.3;

/// Trains the two parts, and returns `assets/starter.bin`.
pub fn build(mut sentiment: Vec<Example>, mut reputation: Vec<Example>, lessons: &Lessons) -> Result<Vec<u8>> {
    for Example { post, .. } in sentiment.iter_mut().chain(&mut reputation) {
        post.text = anonymous(&post.text, LINK).into();
    }
    let (weights, bias) = distil(&sentiment, lessons)?;
    Ok(postcard::to_vec(&vec![Part { weights, bias, ..build_part(sentiment) }, build_part(reputation)])?)
}

fn build_part(examples: Vec<Example>) -> Part<Packed> {
    let mut grouper = Grouper::default();
    let mut seen = Vec::from_iter(examples.iter().filter_map(|example| fingerprint(&mut grouper, &example.post)));
    seen.sort_unstable();
    seen.dedup();

    let training = Training { examples, ..Training::default() };
    let Fit { model, correlations, .. } = fit(&training, &Experts::for_training(&training, false));

    let matrix = Matrix::new(&Vec::from_iter(training.examples.iter().map(|example| &example.post)));
    let posts_with: HashMap<Key, u32> = matrix.keys.into_iter().zip(matrix.posts_with).collect();
    // A feature that no post has came from an expert's table.
    let is_kept = |&(key, _): &(Key, &[f32])| is_general(key, posts_with.get(&key).copied().unwrap_or(u32::MAX));
    let pack = |table: &Table| Packed::new(table.width(), table.rows().filter(is_kept));
    Part { weights: pack(&model.weights), correlations: pack(&correlations), bias: model.bias, seen }
}

/// Whether a feature that so many `posts` have may ship.
fn is_general(key: Key, posts: u32) -> bool {
    !matches!(Block::of(key), Block::Entity | Block::EntityWord) && posts >= FEWEST_POSTS
}

/// The sentiment part's weights and bias, from people's labels and from the encoder's probabilities for the lessons.
fn distil(examples: &[Example], lessons: &Lessons) -> Result<(Packed, Scores)> {
    let heads = ENGLISH.heads().context("the encoder has no heads")?;
    let taught =
        |post: &Post| softmax(heads[..3].iter().map(|(weights, bias)| dot(weights, &post.vector) + bias).collect());
    let given = examples.iter().map(|example| only(example.class, 1.0, 3));
    let probabilities = Vec::from_iter(lessons.all().map(taught).chain(given));
    let matrix = Matrix::new(&Vec::from_iter(lessons.all().chain(examples.iter().map(|example| &example.post))));

    let is_kept = |&column: &usize| is_general(matrix.keys[column], matrix.posts_with[column]);
    let mut columns = Vec::from_iter((0..matrix.keys.len()).filter(is_kept));
    let (weights, _) = fit_columns(&matrix, &probabilities, lessons.words.len(), &columns);
    let mut squares = vec![0.0; matrix.keys.len()];
    matrix.rows.iter().flatten().for_each(|&(column, value)| squares[column as usize] += value * value);
    let worth = |column: usize| {
        let weights = weights.get(matrix.keys[column]).unwrap_or_default();
        f32::sqrt(squares[column]) * dot(weights, weights)
    };
    columns.sort_by(|&first, &second| worth(second).total_cmp(&worth(first)));
    columns.truncate(MOST_FEATURES);
    let (weights, bias) = fit_columns(&matrix, &probabilities, lessons.words.len(), &columns);
    Ok((Packed::new(3, weights.rows()), bias))
}

/// Logistic regression on some of the columns. A post counts towards each class by its probability.
///
/// The first rows are single `words`. Nearly all are neutral, so they get a bias of their own, which is thrown away. With
/// a shared one, the starter would be sure that every post of unknown words is neutral.
fn fit_columns(matrix: &Matrix, probabilities: &[Scores], words: usize, columns: &[usize]) -> (Table, Scores) {
    let base_scales = matrix.base_scales(matrix.keys.len());
    let mut scales = vec![0.0; base_scales.len()];
    columns.iter().for_each(|&column| scales[column] = PRIOR_SCALE * base_scales[column]);
    let [bias_of_words, bias] = [scales.len(), scales.len() + 1];

    let (mut rows, mut targets) = (Rows::default(), Vec::new());
    for (at, (row, probabilities)) in matrix.rows.iter().zip(probabilities).enumerate() {
        let constant = if at < words { bias_of_words } else { bias };
        for (class, &importance) in probabilities.iter().enumerate().filter(|(_, probability)| **probability > 0.01) {
            let scaled = row.iter().map(|&(column, value)| (column, value * scales[column as usize]));
            rows.push(scaled.filter(|cell| cell.1 != 0.0).chain([(constant as u32, CONSTANT)]));
            targets.push(Target { class, offset: zeros(3), importance });
        }
    }
    let solved = solve(&rows, &targets, bias + 1, 3);
    let mut weights = Table::new(3);
    for &column in columns {
        add_scaled(weights.row(matrix.keys[column]), solved.column(column), scales[column]);
    }
    (weights, solved.column(bias).iter().map(|weight| weight * CONSTANT).collect())
}
