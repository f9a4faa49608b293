//! Shares with honest intervals: the model's frozen predictions, corrected by an audit.
//!
//! This is the difference estimator, also known as prediction-powered inference. Every vector here
//! has a place for each class, and a last one for irrelevant.

use serde::Serialize;

use crate::numbers::dot;

/// For 95% intervals.
const Z: f64 = 1.959_964;
/// Added to the sum of squared residuals: an audit that met no surprise has not shown that there are none.
const PSEUDO_RESIDUAL: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub estimate: f64,
    /// None without an audit.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    pub fn map(self, increasing: impl Fn(f64) -> f64) -> Self {
        Estimate {
            estimate: increasing(self.estimate),
            low: self.low.map(&increasing),
            high: self.high.map(&increasing),
        }
    }
}

/// An audited post.
#[derive(Clone, Debug)]
pub struct Answer {
    pub predicted: Vec<f64>,
    /// None if it was skipped.
    pub truth: Option<usize>,
}

/// Some posts: those that people have labelled, and a queue.
#[derive(Clone, Debug)]
pub struct Population {
    pub known: Vec<f64>,
    /// The sum of the queued posts' predictions.
    pub predicted: Vec<f64>,
    /// A uniform sample of the queue, if it has been audited.
    pub audit: Option<Vec<Answer>>,
}

impl Population {
    pub fn new(classes: usize) -> Self {
        Population { known: vec![0.0; classes + 1], predicted: vec![0.0; classes + 1], audit: None }
    }

    fn queued(&self) -> f64 {
        self.predicted.iter().sum::<f64>().round()
    }

    /// The share of a class among the relevant posts.
    pub fn share(&self, class: usize) -> Estimate {
        self.mean(&Vec::from_iter((0..self.known.len()).map(|other| f64::from(other == class))))
    }

    /// The positive share less the negative one.
    pub fn net_polarity(&self) -> Estimate {
        self.mean(&[0.0, 0.5, 1.0, 0.0]).map(|mean| 2.0 * mean - 1.0)
    }

    /// The mean over relevant posts of a value from 0 to 1 that each class has.
    fn mean(&self, values: &[f64]) -> Estimate {
        let relevant = Vec::from_iter((0..values.len()).map(|class| f64::from(class + 1 < values.len())));
        let estimate = self.corrected(values, &relevant, None);
        if self.queued() == 0.0 {
            return Estimate { estimate: estimate.0, low: Some(estimate.0), high: Some(estimate.0) };
        }
        // A skipped post could have any label.
        let with_skips_as =
            |value: f64| self.corrected(values, &relevant, values.iter().position(|&other| other == value));
        let bounds =
            self.audit.as_ref().map(|_| (with_skips_as(0.0).1.min(estimate.0), with_skips_as(1.0).2.max(estimate.0)));
        Estimate { estimate: estimate.0, low: bounds.map(|bounds| bounds.0), high: bounds.map(|bounds| bounds.1) }
    }

    /// The estimate and its bounds, with skipped posts as `skips_as`, or else left out.
    fn corrected(&self, values: &[f64], relevant: &[f64], skips_as: Option<usize>) -> (f64, f64, f64) {
        let queued = self.queued();
        let answers =
            self.audit.iter().flatten().filter_map(|answer| Some((&answer.predicted[..], answer.truth.or(skips_as)?)));
        let answers = Vec::from_iter(answers);
        let (size, reliance) = (answers.len() as f64, reliance(&answers));
        let residual =
            |(predicted, truth): &(&[f64], usize), values: &[f64]| values[*truth] - reliance * dot(predicted, values);
        let in_queue = |values: &[f64]| {
            let correction = answers.iter().map(|answer| residual(answer, values)).sum::<f64>() / size.max(1.0);
            (reliance * dot(&self.predicted, values) + queued * correction).clamp(0.0, queued)
        };
        let relevant_in_queue = in_queue(relevant).max(1e-9);
        let queue_mean = (in_queue(values) / relevant_in_queue).min(1.0);
        let overall = |queue_mean: f64| {
            // With no queue, the count is exact.
            let in_queue = if queued > 0.0 { relevant_in_queue } else { 0.0 };
            (dot(&self.known, values) + queue_mean * in_queue) / (dot(&self.known, relevant) + in_queue).max(1e-9)
        };
        if size < 2.0 && size < queued {
            return (overall(queue_mean), overall(0.0), overall(1.0));
        }

        // The mean is a ratio of two estimates, so the residuals that matter are those about it.
        let centred =
            Vec::from_iter(values.iter().zip(relevant).map(|(value, relevant)| value - overall(queue_mean) * relevant));
        let residuals = Vec::from_iter(answers.iter().map(|answer| residual(answer, &centred)));
        let squares = dot(&residuals, &residuals) - residuals.iter().sum::<f64>().powi(2) / size;
        let variance =
            (squares + PSEUDO_RESIDUAL) / (size - 1.0).max(1.0) / size * (queued / relevant_in_queue).powi(2);
        let centre = (queue_mean * size + 0.5) / (size + 1.0);
        let (low, high) = wilson(queue_mean, centre * (1.0 - centre) / variance, size / queued);
        (overall(queue_mean), overall(low), overall(high))
    }
}

/// How far to lean on the predictions: the slope of truth on them, so that a poor model cannot make
/// the interval wider than no model would (Angelopoulos et al., 2023). A few answers leave it near 1.
fn reliance(answers: &[(&[f64], usize)]) -> f64 {
    let (mut covariance, mut variance) = (0.5, 0.5);
    for class in 0..answers.first().map_or(0, |answer| answer.0.len()) {
        let mean = answers.iter().map(|answer| answer.0[class]).sum::<f64>() / answers.len() as f64;
        for (predicted, truth) in answers {
            covariance += (predicted[class] - mean) * f64::from(*truth == class);
            variance += (predicted[class] - mean).powi(2);
        }
    }
    (covariance / variance).clamp(0.0, 1.25)
}

/// Wilson's score interval for a share that is as sure as one counted among `size` posts, where the
/// sample is the part `sampled` of all that there are.
pub fn wilson(share: f64, size: f64, sampled: f64) -> (f64, f64) {
    let spread = Z * Z * (1.0 - sampled).max(0.0) / size;
    let (centre, half) = (share + spread / 2.0, (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt());
    (((centre - half) / (1.0 + spread)).max(0.0), ((centre + half) / (1.0 + spread)).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A queue in which a biased model is mostly right, and a tenth of the posts are irrelevant.
    fn queue(random: &mut fastrand::Rng) -> Vec<Answer> {
        let post = |_| {
            let truth = [0, 0, 0, 0, 0, 1, 1, 1, 2, 3][random.usize(..10)];
            let mut predicted = vec![0.1, 0.1, 0.1, 0.0];
            predicted[if truth == 3 || random.f32() < 0.2 { 1 } else { truth }] += 0.7;
            Answer { predicted, truth: Some(truth) }
        };
        (0..2000).map(post).collect()
    }

    fn audited(queue: &[Answer], audit: Vec<Answer>) -> Population {
        let predicted = (0..4).map(|class| queue.iter().map(|post| post.predicted[class]).sum()).collect();
        Population { known: vec![100.0, 0.0, 100.0, 50.0], predicted, audit: Some(audit) }
    }

    #[test]
    fn intervals_cover_the_truth_95_times_in_100() {
        let mut random = fastrand::Rng::with_seed(1);
        let queue = queue(&mut random);
        let census = audited(&queue, queue.clone());
        let count = |class| queue.iter().filter(|post| post.truth == Some(class)).count() as f64;
        assert!((census.share(0).low.unwrap() - (100.0 + count(0)) / (2200.0 - count(3))).abs() < 1e-9);

        let mut covered = 0;
        for _ in 0..500 {
            let sample = audited(&queue, random.choose_multiple(queue.iter(), 150).into_iter().cloned().collect());
            let pairs = [
                (sample.share(0), census.share(0)),
                (sample.share(2), census.share(2)),
                (sample.net_polarity(), census.net_polarity()),
            ];
            covered += pairs
                .iter()
                .filter(|(found, truth)| (found.low.unwrap()..=found.high.unwrap()).contains(&truth.estimate))
                .count();
        }
        assert!((1395..=1470).contains(&covered), "{covered} of 1500");
    }

    #[test]
    fn skips_widen_the_interval_on_both_sides() {
        let queue = queue(&mut fastrand::Rng::with_seed(2));
        let mut audit = queue[..100].to_vec();
        let before = audited(&queue, audit.clone()).share(0);
        audit[..10].iter_mut().for_each(|answer| answer.truth = None);
        let after = audited(&queue, audit).share(0);
        assert!(after.low < before.low && after.high > before.high, "{before:?} {after:?}");
    }
}
