//! How the margins of the model's guesses are spread.

use serde::{Deserialize, Serialize};

const BINS_IN_ONE: f32 = 1000.0;
/// Only sums of coefficients go past 1. Any that go past this are counted here.
const WIDEST: f32 = 50.0;

/// A histogram, fine enough to count the close calls under any threshold of three decimals.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Margins(Vec<u32>);

impl Margins {
    pub(super) fn add(&mut self, margin: f32) {
        let bin = (margin.min(WIDEST) * BINS_IN_ONE) as usize;
        self.0.resize(self.0.len().max(bin + 1), 0);
        self.0[bin] += 1;
    }

    /// Each bin's least margin, and its number of posts.
    pub fn bins(&self) -> impl Iterator<Item = (f32, usize)> {
        self.0.iter().enumerate().map(|(bin, &posts)| (bin as f32 / BINS_IN_ONE, posts as usize))
    }

    pub fn count_under(&self, threshold: f32) -> usize {
        self.bins().take((threshold * BINS_IN_ONE).round() as usize).map(|(_, posts)| posts).sum()
    }

    /// Where an axis should end. Sums of coefficients have no bound, so there it is twice their mean.
    pub fn end_of_axis(&self) -> f32 {
        if self.bins().all(|(margin, _)| margin <= 1.0) {
            return 1.0;
        }
        let sum: f32 = self.bins().map(|(margin, posts)| margin * posts as f32).sum();
        (2.0 * sum / self.count_under(f32::INFINITY) as f32).ceil()
    }
}
