//! How much each example counts in training.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::model::{Example, Origin, Training};
use crate::text::duplicate::Grouper;

/// A bulk decision is one rule, so its posts together count only as their number to this power: 1,000 as 8. With a square
/// root, a wrong rule spoiled the expected accuracy in `benches/estimates`.
const BULK_GROWTH: f32 = 0.3;

pub struct Distinct<'a> {
    pub example: &'a Example,
    /// Among the training's examples.
    pub place: usize,
    pub importance: f32,
    pub origin: Origin,
}

fn weight(origin: Origin) -> f32 {
    match origin {
        Origin::Bulk(posts) => (posts as f32).powf(BULK_GROWTH - 1.0),
        Origin::Taught(probability) => probability,
        Origin::Given | Origin::Offered(_) | Origin::Hunted => 1.0,
    }
}

/// One example for each label of a group of duplicates, so that retweets do not swamp the rest.
/// Together they count as the logarithm of their number. Also gives each training example's place among them.
pub fn without_duplicates(training: &Training) -> (Vec<Distinct<'_>>, Vec<usize>) {
    let unit = |grouper: &mut Grouper, (at, example): (usize, &Example)| grouper.unit(&example.post, at as i64);
    let units: Vec<_> = training.examples.par_iter().enumerate().map_init(Grouper::default, unit).collect();
    let mut places = HashMap::default();
    let mut sizes = HashMap::default();
    let (mut distinct, mut place_of_each) = (Vec::new(), Vec::new());
    for (at, example) in training.examples.iter().enumerate() {
        let group = (units[at], matches!(training.origin(at), Origin::Bulk(_)));
        let place = *places.entry((group, example.class)).or_insert_with(|| {
            distinct.push((at, group, 0.0));
            distinct.len() - 1
        });
        distinct[place].2 += 1.0;
        place_of_each.push(place);
        *sizes.entry(group).or_insert(0.0f32) += 1.0;
    }
    let distinct = distinct.into_iter().map(|(at, group, copies)| Distinct {
        example: &training.examples[at],
        place: at,
        importance: copies / sizes[&group] * (1.0 + sizes[&group].ln()) * weight(training.origin(at)),
        origin: training.origin(at),
    });
    (distinct.collect(), place_of_each)
}
