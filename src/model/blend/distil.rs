//! Passes what the model with sentence vectors knows on to the one without, for the posts that get no vector.

use super::linear::Linear;
use super::score::summer;
use crate::model::{Example, Origin, Training, softmax};
use crate::post::Post;

/// A less likely label is left out of a lesson, which keeps the regression small.
const LEAST_PROBABILITY: f32 = 0.08;

/// The training, and an example for each label that `teacher` may give each post. None if there is nothing to teach with.
pub fn with_lessons(training: &Training, teacher: &Linear) -> Option<Training> {
    let mut posts =
        training.to_teach_with.iter().filter(|post| post.vector.len() == teacher.vector_weights.len()).peekable();
    posts.peek()?;
    let (mut taught, mut sum) = (training.with_examples(|_| true), summer(teacher));
    for post in posts {
        let likely =
            softmax(sum(post)).into_iter().enumerate().filter(|&(_, probability)| probability >= LEAST_PROBABILITY);
        for (class, probability) in likely {
            let post = Post { vector: Vec::new(), hints: Vec::new(), ..post.clone() };
            taught.push(Example { post, class }, Origin::Taught(probability));
        }
    }
    Some(taught)
}
