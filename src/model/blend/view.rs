//! How an expert turns a post into numbers, and how its weights fold into the model's.

use rayon::prelude::*;

use super::linear::Linear;
use super::matrix::Matrix;
use crate::model::rows::weighted_sum;
use crate::model::zeros;
use crate::numbers::{add_scaled, quick_dot};
use crate::post::{Post, Scores};
use crate::table::{Sum, Table};

/// How an expert gets its numbers. Each way is linear, so that trust in it folds into the weights.
#[derive(Clone)]
pub enum View {
    /// Sums the rows of the post's features.
    Table(&'static Table),
    /// The sentence vector as it is.
    Vector,
    /// Weighs the sentence vector, once for each number.
    Heads(Vec<Vec<f32>>),
    /// The scores of a model that was made for this project.
    Model(Box<Linear<Table>>),
}

impl View {
    /// Appends the expert's numbers to each post's opinions.
    pub fn consult(&self, matrix: &Matrix, posts: &[&Post], opinions: &mut [Vec<f32>]) {
        match self {
            View::Table(table) => append_sums(table, matrix, opinions),
            View::Model(model) => {
                let Linear { weights, vector_weights, bias } = &**model;
                append_sums(weights, matrix, opinions);
                for (post, opinion) in posts.iter().zip(opinions) {
                    let start = opinion.len() - bias.len();
                    let terms = vector_weights.iter().zip(&post.vector).chain([(bias, &1.0)]);
                    terms.for_each(|(weights, &value)| add_scaled(&mut opinion[start..], weights, value));
                }
            }
            View::Vector => posts.iter().zip(opinions).for_each(|(post, opinion)| opinion.extend(&post.vector)),
            View::Heads(heads) => {
                for (post, opinion) in posts.iter().zip(opinions) {
                    opinion.extend(heads.iter().map(|head| quick_dot(head, &post.vector)));
                }
            }
        }
    }

    /// Adds the expert's weights to a model's. `trust` says what each of its numbers adds to each class.
    pub(super) fn fold_into(&self, model: &mut Linear<Sum>, trust: &[Scores]) {
        let classes = model.bias.len();
        let by_class = Vec::from_iter((0..classes).map(|class| Vec::from_iter(trust.iter().map(|trust| trust[class]))));
        let trusted = |numbers: &[f32]| by_class.iter().map(|trust| quick_dot(trust, numbers)).collect::<Scores>();
        let mut add_table = |table: &Table| {
            for (key, numbers) in table.rows() {
                model.weights.add_row(key, by_class.iter().map(|trust| quick_dot(trust, numbers)));
            }
        };
        let vector_weights: Vec<Scores> = match self {
            View::Table(_) if trust.iter().flatten().all(|&trust| trust == 0.0) => return,
            View::Table(table) => return add_table(table),
            View::Model(other) => {
                add_table(&other.weights);
                add_scaled(&mut model.bias, &trusted(&other.bias), 1.0);
                other.vector_weights.iter().map(|numbers| trusted(numbers)).collect()
            }
            View::Vector => trust.to_vec(),
            View::Heads(heads) => {
                (0..heads[0].len()).map(|at| trusted(&Vec::from_iter(heads.iter().map(|head| head[at])))).collect()
            }
        };
        model.vector_weights.resize(model.vector_weights.len().max(vector_weights.len()), zeros(classes));
        model.vector_weights.iter_mut().zip(&vector_weights).for_each(|(sum, weights)| add_scaled(sum, weights, 1.0));
    }
}

fn append_sums(table: &Table, matrix: &Matrix, opinions: &mut [Vec<f32>]) {
    let known = matrix.keys.par_iter().map(|&key| table.get(key));
    let posts = opinions.par_iter_mut().enumerate().map(|(post, opinion)| (matrix.rows.row(post), opinion));
    if table.width() <= 4 {
        // Zeros for the features that the table lacks are quicker to add than to skip.
        let padded = |row: &[f32]| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0.0));
        let known: Vec<[f32; 4]> = known.map(|row| padded(row.unwrap_or_default())).collect();
        return posts.for_each(|(row, opinion)| opinion.extend(&weighted_sum(&known, row)[..table.width()]));
    }
    let known: Vec<_> = known.collect();
    posts.for_each(|(row, opinion)| {
        let start = opinion.len();
        opinion.resize(start + table.width(), 0.0);
        for (numbers, value) in row.iter().filter_map(|&(column, value)| Some((known[column as usize]?, value))) {
            add_scaled(&mut opinion[start..], numbers, value);
        }
    });
}
