//! The starter's parts as they are stored, and which posts they were trained on.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::features::LINK;
use crate::model::{Example, Training};
use crate::post::{Post, Scores};
use crate::subsample;
use crate::table::{Packed, Table};
use crate::text::anonymous;
use crate::text::duplicate::Grouper;

/// Past this share of known posts, a set counts as one that the starter has seen.
const SEEN_SHARE: f32 = 0.05;
/// Fewer labels than this hardly change the trust in a part.
const FEWEST_TO_MISLEAD: usize = 200;
/// The share of posts that a part has seen is judged by a sample of this many.
const MOST_LOOKED_UP: usize = 400;

/// A `blend` trained on public labels of one kind.
#[derive(Serialize, Deserialize)]
pub struct Part<Weights = Table> {
    pub(super) weights: Weights,
    pub(super) bias: Scores,
    pub(super) correlations: Weights,
    /// Sorted fingerprints of its training posts.
    pub(super) seen: Vec<u32>,
}

/// Sentiment, then reputation.
pub(super) fn built_in() -> &'static [Part] {
    static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| {
        let packed: Vec<Part<Packed>> =
            postcard::from_bytes(include_bytes!("../../../assets/starter.bin")).expect("written by `starter::build`");
        let unpack = |Part { weights, bias, correlations, seen }: Part<Packed>| Part {
            weights: weights.unpack(),
            bias,
            correlations: correlations.unpack(),
            seen,
        };
        packed.into_iter().map(unpack).collect()
    });
    &PARTS
}

/// The share of `examples` that the starter was trained on, unless that is too small to matter.
pub fn has_seen(examples: &[Example]) -> Option<f32> {
    let share: f32 = built_in().iter().map(|part| part.seen_share(examples.iter().map(|example| &example.post))).sum();
    (share > SEEN_SHARE).then_some(share.min(1.0))
}

impl Part {
    fn seen_share<'a>(&self, posts: impl ExactSizeIterator<Item = &'a Post<'a>>) -> f32 {
        let mut grouper = Grouper::default();
        let sample = subsample::evenly(posts, MOST_LOOKED_UP);
        let size = sample.len().max(1);
        let prints = sample.into_iter().filter_map(|post| fingerprint(&mut grouper, post));
        prints.filter(|print| self.seen.binary_search(print).is_ok()).count() as f32 / size as f32
    }

    /// On its own training posts a part looks better than it is, and would be trusted too far on others.
    pub(super) fn would_mislead(&self, training: &Training) -> bool {
        if training.examples.len() < FEWEST_TO_MISLEAD {
            return false;
        }
        let labelled = self.seen_share(training.examples.iter().map(|example| &example.post));
        labelled > SEEN_SHARE && labelled > SEEN_SHARE + 2.0 * self.seen_share(training.queued.iter())
    }
}

pub(super) fn fingerprint(grouper: &mut Grouper, post: &Post) -> Option<u32> {
    grouper.group("", &anonymous(&post.text, LINK)).map(|group| group as u32)
}
