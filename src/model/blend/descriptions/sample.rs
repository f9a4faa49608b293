//! The posts that the clues are measured on.

use crate::model::blend::matrix::Matrix;
use crate::numbers::add_scaled;
use crate::post::Post;
use crate::subsample;
use crate::table::{Key, Table};

/// The clues are measured on an even sample of at most this many posts.
const MOST_POSTS: usize = 4000;

pub struct Sample<'a> {
    matrix: &'a Matrix,
    /// With their rows in the matrix.
    posts: Vec<(usize, &'a Post<'a>)>,
    /// How many of them have each column.
    posts_with: Vec<f32>,
}

impl<'a> Sample<'a> {
    pub fn new(matrix: &'a Matrix, posts: &[&'a Post<'a>]) -> Self {
        let posts = subsample::evenly(posts.iter().copied().enumerate(), MOST_POSTS);
        let mut posts_with = vec![0.0; matrix.keys.len()];
        let cells = posts.iter().flat_map(|&(row, _)| matrix.rows.row(row));
        cells.for_each(|&(column, _)| posts_with[column as usize] += 1.0);
        Sample { matrix, posts, posts_with }
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        self.posts.iter().map(|&(row, _)| self.matrix.rows.row(row))
    }

    pub fn posts(&self) -> impl Iterator<Item = &'a Post<'a>> {
        self.posts.iter().map(|&(_, post)| post)
    }

    /// Each feature, and how many of the posts have it.
    pub fn columns(&self) -> impl Iterator<Item = (&Key, &f32)> {
        self.matrix.keys.iter().zip(&self.posts_with)
    }

    pub fn vectors(&self) -> Vec<&[f32]> {
        self.posts.iter().map(|(_, post)| post.vector.as_slice()).collect()
    }

    /// The inverse document frequency of a feature that so many of the posts have.
    pub fn rarity(&self, posts_with: f32) -> f32 {
        ((self.posts.len() as f32 + 2.0) / (posts_with + 1.0)).ln()
    }

    /// Each post's sum of its features' rows in `table`.
    pub fn sums(&self, table: &Table) -> Vec<Vec<f32>> {
        let known = Vec::from_iter(self.matrix.keys.iter().map(|&key| table.get(key)));
        let sum = |row: &[(u32, f32)]| {
            let mut sum = vec![0.0; table.width()];
            let rows = row.iter().filter_map(|&(column, value)| Some((known[column as usize]?, value)));
            rows.for_each(|(weights, value)| add_scaled(&mut sum, weights, value));
            sum
        };
        self.rows().map(sum).collect()
    }
}
