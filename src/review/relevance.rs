//! Whether a post is relevant: a yes/no question with its own labels, training set and model.
//!
//! It needs no key and no log row of its own. `irrelevant` answers it with no, and any other label with yes.

use crate::label::Label;

/// It is learned once it has had each answer this many times.
const FEWEST_OF_EACH: usize = 20;

/// A class of [`Labels::of_relevance`](crate::label::Labels::of_relevance).
pub fn answer(label: Label) -> usize {
    usize::from(label != Label::Irrelevant)
}

/// How many more posts must be marked irrelevant, and how many more must not, before it is learned.
pub fn answers_wanted(labels: impl Iterator<Item = Label>) -> [usize; 2] {
    let mut wanted = [FEWEST_OF_EACH; 2];
    for class in labels.map(answer) {
        wanted[class] = wanted[class].saturating_sub(1);
    }
    wanted
}
