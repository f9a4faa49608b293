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
    let probabilities = |post: &Evidence, change: f32, bias: &Scores| {
        let mut scores = post.scores.clone();
        add_scaled(&mut scores, &post.described, change);
        add_scaled(&mut scores, bias, 1.0);
        softmax(scores)
    };
    let weight_precision = WEIGHT_PRIOR.powi(-2);
    let bias_precision = BIAS_PRIOR.powi(-2);
    for _ in 0..STEPS {
        let mut gradients = Scores::from_iter(bias.iter().map(|bias| -bias * bias_precision));
        let mut curvatures = Scores::from_iter(bias.iter().map(|_| bias_precision));
        for post in posts {
            let probabilities = probabilities(post, change, &bias);
            gradients[post.class] += post.importance;
            add_scaled(&mut gradients, &probabilities, -post.importance);
            // This bounds the true curvature, so that all classes can step at once.
            add_scaled(&mut curvatures, &probabilities, post.importance);
        }
        (0..classes).for_each(|class| bias[class] += (gradients[class] / curvatures[class]).clamp(-1.0, 1.0));

        let mut gradient = -change * weight_precision;
        let mut curvature = weight_precision;
        for post in posts {
            let probabilities = probabilities(post, change, &bias);
            let mean = dot(&probabilities, &post.described);
            let squares = probabilities
                .iter()
                .zip(&post.described)
                .map(|(probability, score)| probability * (score - mean).powi(2));
            gradient += post.importance * (post.described[post.class] - mean);
            curvature += post.importance * squares.sum::<f32>();
        }
        change = (change + (gradient / curvature).clamp(-0.3, 0.3)).max(-1.0);
    }
    (change, bias)
}
