//! How far the labels bear out the descriptions, as one number, and how common each class is beside that.
//!
//! The regression could learn both, but only class by class, which takes many more labels.

use crate::model::{softmax, zeros};
use crate::numbers::{add_scaled, dot};
use crate::post::Scores;

/// The standard deviations of the priors: on the change to the descriptions' weight, and on each class's bias.
const WEIGHT_PRIOR: f32 = 0.4;
const BIAS_PRIOR: f32 = 1.0;
/// Of the fit of that weight and those biases.
const STEPS: usize = 12;

pub struct Evidence {
    pub class: usize,
    pub importance: f32,
    /// What all experts together give the post before there are labels.
    pub scores: Scores,
    /// The descriptions' part of that.
    pub described: Scores,
}

/// What to add to the scores: a multiple of the descriptions' part, from -1 up, and a bias. Newton's method finds each
/// in turn.
pub fn correction(posts: &[Evidence], classes: usize) -> (f32, Scores) {
    let (mut change, mut bias) = (0.0, zeros(classes));
    let chances = |post: &Evidence, change: f32, bias: &Scores| {
        let mut scores = post.scores.clone();
        add_scaled(&mut scores, &post.described, change);
        add_scaled(&mut scores, bias, 1.0);
        softmax(scores)
    };
    let weight_stiffness = WEIGHT_PRIOR.powi(-2);
    let bias_stiffness = BIAS_PRIOR.powi(-2);
    for _ in 0..STEPS {
        let mut slopes = Scores::from_iter(bias.iter().map(|bias| -bias * bias_stiffness));
        let mut curvatures = Scores::from_iter(bias.iter().map(|_| bias_stiffness));
        for post in posts {
            let chances = chances(post, change, &bias);
            slopes[post.class] += post.importance;
            add_scaled(&mut slopes, &chances, -post.importance);
            // This bounds the true curvature, so that all classes can step at once.
            add_scaled(&mut curvatures, &chances, post.importance);
        }
        (0..classes).for_each(|class| bias[class] += (slopes[class] / curvatures[class]).clamp(-1.0, 1.0));

        let mut slope = -change * weight_stiffness;
        let mut curvature = weight_stiffness;
        for post in posts {
            let chances = chances(post, change, &bias);
            let mean = dot(&chances, &post.described);
            let squares = chances.iter().zip(&post.described).map(|(chance, score)| chance * (score - mean).powi(2));
            slope += post.importance * (post.described[post.class] - mean);
            curvature += post.importance * squares.sum::<f32>();
        }
        change = (change + (slope / curvature).clamp(-0.3, 0.3)).max(-1.0);
    }
    (change, bias)
}
