//! Small functions on a post's scores, one for each class.

use crate::post::Scores;

pub fn zeros(classes: usize) -> Scores {
    std::iter::repeat_n(0.0, classes).collect()
}

/// Scores that are zero but for one class.
pub fn only(class: usize, score: f32, classes: usize) -> Scores {
    let mut scores = zeros(classes);
    scores[class] = score;
    scores
}

#[inline]
pub fn softmax(mut scores: Scores) -> Scores {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - most).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}
