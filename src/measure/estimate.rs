//! A figure with its 95% interval.

use serde::{Deserialize, Serialize};

/// A 95% interval reaches this many standard deviations each way.
pub const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub estimate: f64,
    /// None where there are no grounds for an interval.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    pub fn without_interval(estimate: f64) -> Self {
        Estimate { estimate, low: None, high: None }
    }

    /// The interval is stretched to hold the estimate.
    pub fn within(estimate: f64, (low, high): (f64, f64)) -> Self {
        Estimate { estimate, low: Some(low.min(estimate)), high: Some(high.max(estimate)) }
    }

    pub fn bounds(self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    pub fn map(self, increasing: impl Fn(f64) -> f64) -> Self {
        Estimate {
            estimate: increasing(self.estimate),
            low: self.low.map(&increasing),
            high: self.high.map(&increasing),
        }
    }

    /// The change from an independent estimate, with Newcombe's (1998) interval.
    pub fn change_from(self, before: Estimate) -> Self {
        let change = self.estimate - before.estimate;
        let Some(((low, high), (low_before, high_before))) = self.bounds().zip(before.bounds()) else {
            return Estimate::without_interval(change);
        };
        let down = (self.estimate - low).hypot(high_before - before.estimate);
        let up = (high - self.estimate).hypot(before.estimate - low_before);
        Estimate::within(change, (change - down, change + up))
    }
}

/// Wilson's score interval for a share that is as sure as one counted among `size` posts.
pub fn wilson(share: f64, size: f64) -> (f64, f64) {
    let spread = Z * Z / size;
    let centre = share + spread / 2.0;
    let half = (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt();
    (((centre - half) / (1.0 + spread)).max(0.0), ((centre + half) / (1.0 + spread)).min(1.0))
}
