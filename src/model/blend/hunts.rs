//! Keeps a hunt for a rare label from teaching that the label is common.
//!
//! Most hunted posts may have the label. They show what it looks like, and not how often it occurs.

use super::problem::{Problem, Solution};
use super::tuning::Tuning;
use crate::model::{softmax, zeros};
use crate::numbers::add_scaled;
use crate::post::Scores;

/// A class counts as hunted if its share of the hunted posts is this many times its share of the queue.
const ENRICHMENT: f32 = 1.5;
const MOST_POSTS: usize = 1000;
const STEPS: usize = 8;

/// What to add to the bias, so that no hunted class has more of the queue than a model without the hunts gives it.
pub fn correction(problem: &Problem, solution: &Solution, tuning: &Tuning) -> Scores {
    let (mut bias, mut found) = (zeros(problem.classes()), zeros(problem.classes()));
    problem.hunted().for_each(|post| found[problem.class(post)] += 1.0);
    let (hunted, queued) = (found.iter().sum::<f32>(), problem.queued());
    if hunted == 0.0 || queued.is_empty() {
        return bias;
    }
    let scores = |solution: &Solution| {
        let sharpened = |post| problem.score(post, solution).iter().map(|score| score * tuning.sharpness).collect();
        Vec::from_iter(queued.clone().step_by(queued.len().div_ceil(MOST_POSTS)).map(sharpened))
    };
    let without_hunts = shares(&scores(&problem.solve(&problem.not_hunted(), tuning.freedom)), &bias);
    // The commonest class is what a hunt meets by mistake.
    let largest = without_hunts.iter().copied().fold(0.0, f32::max);
    let is_hunted =
        |&class: &usize| without_hunts[class] < largest && found[class] / hunted > ENRICHMENT * without_hunts[class];
    // Only the hunt may know a label that was added late. As many again as it found is always credible.
    let limit = |class: usize| without_hunts[class].max(found[class] / queued.end as f32);

    let with_hunts = scores(solution);
    for _ in 0..STEPS {
        let shares = shares(&with_hunts, &bias);
        for class in (0..shares.len()).filter(is_hunted) {
            bias[class] = (bias[class] + (limit(class) / shares[class]).ln()).min(0.0);
        }
    }
    bias
}

/// Each class's mean probability.
fn shares(posts: &[Scores], bias: &Scores) -> Scores {
    let mut shares = zeros(bias.len());
    for scores in posts {
        let chances = softmax(scores.iter().zip(bias).map(|(score, bias)| score + bias).collect());
        add_scaled(&mut shares, &chances, (posts.len() as f32).recip());
    }
    shares
}
