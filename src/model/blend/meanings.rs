//! A few numbers for the meaning of each word and common word pair, so that a label on one teaches about similar ones.
//!
//! Summed over a post, they come near to the main directions of the tuned encoder's vector for it. That is much of what
//! the encoder knows, at the price of a look-up.

use std::sync::LazyLock;

use anyhow::Result;

use super::features::Block;
use super::lessons::Lessons;
use super::matrix::Matrix;
use crate::model::ridge;
use crate::model::rows::Rows;
use crate::numbers::{add_scaled, dot, mean};
use crate::post::Post;
use crate::table::{Packed, Table};

/// How many numbers a meaning has. Going from 40 to 64 saved under 1% of the reviews.
const DIRECTIONS: usize = 48;
/// The standard deviation of a post's numbers, all taken together.
const SPREAD: f32 = 3.1;
/// The prior variance of each number in the table, if that of a post's error is 1.
const PRIOR_VARIANCE: f32 = 9.0;
/// A word that has no lesson of its own needs this many posts.
const FEWEST_WITH_WORD: u32 = 4;
/// The same for a pair or a negated word. It keeps the table near 2.5 MB.
const FEWEST_WITH_CONTEXT: u32 = 30;

pub(super) fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        postcard::from_bytes::<Packed>(include_bytes!("../../../assets/meanings.bin"))
            .expect("written by `build`")
            .unpack()
    });
    &TABLE
}

/// Returns `assets/meanings.bin`.
pub fn build(lessons: &Lessons) -> Result<Vec<u8>> {
    let matrix = Matrix::new(&Vec::from_iter(lessons.all()));
    // The single words come first, and so do their columns.
    let columns_of_words = matrix.columns_of_first(lessons.words.len());
    let is_kept = |column: usize| match Block::of(matrix.keys[column]) {
        Block::Word => column < columns_of_words || matrix.posts_with[column] >= FEWEST_WITH_WORD,
        Block::Pair | Block::Negated => matrix.posts_with[column] >= FEWEST_WITH_CONTEXT,
        Block::Piece | Block::Entity | Block::EntityWord => false,
    };
    let mut rows = Rows::default();
    matrix.rows.iter().for_each(|row| rows.push(row.iter().copied().filter(|cell| is_kept(cell.0 as usize))));

    let [words, posts] = [&lessons.words, &lessons.posts].map(|lessons| centred_vectors(lessons));
    let directions = evened(main_directions(&posts));
    let target = |vector: &Vec<f32>| std::array::from_fn(|at| dot(vector, &directions[at]));
    let targets: Vec<[f32; DIRECTIONS]> = words.iter().chain(&posts).map(target).collect();
    let meanings = ridge::solve(&rows, &targets, matrix.keys.len(), PRIOR_VARIANCE);

    let kept = (0..matrix.keys.len()).filter(|&column| is_kept(column));
    Ok(postcard::to_vec(&Packed::new(DIRECTIONS, kept.map(|column| (matrix.keys[column], &meanings[column][..]))))?)
}

fn centred_vectors(posts: &[Post]) -> Vec<Vec<f32>> {
    let mean = mean(&Vec::from_iter(posts.iter().map(|post| post.vector.as_slice())));
    let centred = |post: &Post| Vec::from_iter(post.vector.iter().zip(&mean).map(|(value, mean)| value - mean));
    posts.iter().map(centred).collect()
}

/// A unit vector, and the variance of the posts' vectors along it.
struct Direction {
    unit: Vec<f32>,
    variance: f32,
}

/// The leading eigenvectors of the covariance, by power iteration.
fn main_directions(vectors: &[Vec<f32>]) -> Vec<Direction> {
    let width = vectors[0].len();
    let mut covariance = vec![vec![0.0; width]; width];
    for vector in vectors {
        covariance
            .iter_mut()
            .zip(vector)
            .for_each(|(row, value)| add_scaled(row, vector, value / vectors.len() as f32));
    }
    let mut directions = Vec::<Direction>::new();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..DIRECTIONS {
        let mut unit = Vec::from_iter((0..width).map(|_| random.f32() - 0.5));
        let mut variance = 0.0;
        for _ in 0..100 {
            unit = covariance.iter().map(|row| dot(row, &unit)).collect();
            for earlier in &directions {
                let overlap = dot(&unit, &earlier.unit);
                add_scaled(&mut unit, &earlier.unit, -overlap);
            }
            variance = dot(&unit, &unit).sqrt();
            unit.iter_mut().for_each(|value| *value /= variance);
        }
        directions.push(Direction { unit, variance });
    }
    directions
}

/// Scales each direction so that its variance becomes the root of what it was. Tone would otherwise drown the rest.
fn evened(directions: Vec<Direction>) -> Vec<Vec<f32>> {
    let total: f32 = directions.iter().map(|direction| direction.variance.sqrt()).sum();
    let scaled = |Direction { unit, variance }| {
        let scale = SPREAD / (total * f32::sqrt(variance)).sqrt();
        Vec::from_iter(unit.iter().map(|value| value * scale))
    };
    directions.into_iter().map(scaled).collect()
}
