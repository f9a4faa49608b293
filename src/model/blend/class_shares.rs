//! Keeps a hunt or a bulk decision from teaching that its label is common.
//!
//! Their posts show what the label looks like, and not how often it occurs.

use super::problem::{Problem, Solution};
use super::tuning::Tuning;
use crate::model::{Origin, softmax, zeros};
use crate::numbers::add_scaled;
use crate::post::Scores;
use crate::subsample;

// `benches/hunts.py` shows what these do.
/// A class counts as hunted if its share of the hunted posts is this many times its share of the queue.
const ENRICHMENT: f32 = 1.5;
/// The shares are those of an even sample of the queue, of this size.
const MOST_POSTS: usize = 1000;
/// How many rounds of iterative scaling fit the correction to the bias.
const STEPS: usize = 8;

/// What to add to the bias, so that no class that was sought has more of the queue than a model without those posts
/// gives it.
pub fn correction(problem: &Problem, solution: &Solution, tuning: &Tuning) -> Scores {
    let mut bias = zeros(problem.classes());
    let mut found = zeros(problem.classes());
    let mut in_bulk = zeros(problem.classes());
    for post in 0..problem.len() {
        match problem.origin(post) {
            Origin::Hunted => found[problem.class(post)] += 1.0,
            Origin::Bulk(_) => in_bulk[problem.class(post)] += problem.importance(post),
            Origin::Given | Origin::Offered(_) | Origin::Taught(_) => {}
        }
    }
    let (hunted, queued) = (found.iter().sum::<f32>(), problem.queued());
    if hunted + in_bulk.iter().sum::<f32>() == 0.0 || queued.is_empty() {
        return bias;
    }
    let sample = subsample::evenly(queued.clone(), MOST_POSTS);
    let scores = |solution: &Solution| {
        let mut scores = problem.scores(sample.iter().copied(), solution);
        scores.iter_mut().flatten().for_each(|score| *score *= tuning.inverse_temperature);
        scores
    };
    let unbiased = shares(&scores(&problem.solve(&problem.representative(), tuning.prior_scale)), &bias);
    // The commonest class never counts as hunted, since a hunt's false positives mostly belong to it.
    let largest = unbiased.iter().copied().fold(0.0, f32::max);
    let is_hunted = |class: usize| unbiased[class] < largest && found[class] / hunted > ENRICHMENT * unbiased[class];
    // A label that was added late may have no examples but the hunt's, and so an unbiased share near 0. The limit is
    // therefore at least the share of all posts that hunts and bulk decisions gave this class.
    let limit = |class: usize| unbiased[class].max((found[class] + in_bulk[class]) / queued.end as f32);

    let with_all = scores(solution);
    for _ in 0..STEPS {
        let shares = shares(&with_all, &bias);
        for class in (0..shares.len()).filter(|&class| is_hunted(class) || in_bulk[class] > 0.0) {
            bias[class] = (bias[class] + (limit(class) / shares[class]).ln()).min(0.0);
        }
    }
    bias
}

/// Each class's mean probability.
fn shares(posts: &[Scores], bias: &Scores) -> Scores {
    let mut shares = zeros(bias.len());
    for scores in posts {
        let probabilities = softmax(scores.iter().zip(bias).map(|(score, bias)| score + bias).collect());
        add_scaled(&mut shares, &probabilities, (posts.len() as f32).recip());
    }
    shares
}
