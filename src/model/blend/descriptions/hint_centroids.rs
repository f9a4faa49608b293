//! Hints describe a label too, by the posts that they give it to. That helps with posts that have no hint, and shows
//! which hints are out of line.

use super::Clue;
use super::direction::Spread;
use super::sample::Sample;
use crate::model::blend::linear::Linear;
use crate::model::blend::matrix::Matrix;
use crate::model::zeros;
use crate::post::Post;
use crate::table::Table;

/// With this many hinted posts, the scores have half of their full size.
const HALF_TAUGHT: f32 = 100.0;

/// A score for each label from the posts' sentence vectors, in standard deviations. None if no post has a hint.
pub fn of_hints(classes: usize, matrix: &Matrix, posts: &[&Post]) -> Option<Linear<Table>> {
    let hinted = Vec::from_iter(posts.iter().filter(|post| !post.hints.is_empty()));
    if hinted.is_empty() {
        return None;
    }
    let mut totals = zeros(classes);
    hinted.iter().flat_map(|post| &post.hints).for_each(|hint| totals[hint.class] += 1.0);
    let share = |post: &&&Post| {
        let mut shares = zeros(classes);
        post.hints.iter().for_each(|hint| shares[hint.class] += totals[hint.class].recip());
        shares
    };
    let vectors = Vec::from_iter(hinted.iter().map(|post| post.vector.as_slice()));
    let mut weights = Spread::new(&vectors).towards_means(&vectors, &Vec::from_iter(hinted.iter().map(share)));
    for class in (0..classes).filter(|&class| totals[class] == 0.0) {
        weights.iter_mut().for_each(|weights| weights[class] = 0.0);
    }
    let mut model = Clue::new(&Sample::new(matrix, posts), Table::new(classes), weights).model;
    model.scale(hinted.len() as f32 / (hinted.len() as f32 + HALF_TAUGHT));
    Some(model)
}
