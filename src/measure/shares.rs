//! A group's shares, with honest intervals.
//!
//! The audits' estimate is unbiased, and noisy for a small group. The model's is steady, and may be biased. Each is
//! weighed by its precision, as in Fay and Herriot's (1979) estimator for small areas. A part of the project starts from
//! the model's figures with the correction that the audits found for the whole.

use super::estimate::{Estimate, Z, wilson};
use super::group::Group;
use crate::numbers::dot;

// These were chosen with `benches/estimates`.
/// Standard deviations, in log odds, of the model's usual bias for a label: in the whole project, and in a part of it
/// beyond that.
const BIAS_OF_WHOLE: f64 = 0.15;
const BIAS_OF_PART: f64 = 0.1;
/// A part's interval allows for far more, so that it holds where the model is at its worst.
const WORST_BIAS_OF_PART: f64 = 0.8;
/// Where the squared gap between the model and the audits is over this many variances, the rest is the model's bias.
const GAP_BY_CHANCE: f64 = 2.0;
/// However sure the model is of a post, it counts as having this p(1 - p).
const LEAST_UNCERTAINTY: f64 = 0.02;
/// Added to the sum of squared residuals: an audit that met no surprise has not shown that there are none.
const PSEUDO_RESIDUAL: f64 = 0.25;
/// A part's own residuals set half of its variance once it has this many. The whole's set the rest.
const RESIDUALS_TO_TRUST: f64 = 20.0;
/// A group has no interval if more of it than this is outside all audits.
const MOST_OUTSIDE_AUDIT: f64 = 0.1;

pub struct Shares<'a> {
    group: &'a Group,
    /// The estimate for the project, if the group is a part of it.
    whole: Option<&'a Shares<'a>>,
    /// How many posts have each label: by the model and any correction for the whole, and by the final estimate.
    expected: Vec<f64>,
    totals: Vec<f64>,
    /// The audits' weight in the final estimate, from 0 to 1.
    trust_in_audits: f64,
}

impl<'a> Shares<'a> {
    pub fn of_whole(group: &'a Group, classes: usize) -> Self {
        Shares::new(group, None, (0..=classes).map(|place| group.modelled(place)).collect())
    }

    pub fn of_part(&'a self, group: &'a Group) -> Self {
        if group.posts == self.group.posts {
            return Shares::new(group, None, self.expected.clone());
        }
        let portion = group.unread_posts() / self.group.unread_posts().max(1.0);
        let corrected = |place| group.modelled(place) + portion * (self.totals[place] - self.expected[place]);
        Shares::new(group, Some(self), (0..self.totals.len()).map(corrected).collect())
    }

    fn new(group: &'a Group, whole: Option<&'a Shares<'a>>, expected: Vec<f64>) -> Self {
        let mut shares = Shares { group, whole, totals: Vec::new(), expected, trust_in_audits: 0.0 };
        let bias = if whole.is_some() { BIAS_OF_PART } else { BIAS_OF_WHOLE };
        // One weight serves all labels, so that the shares add up.
        let labels = Vec::from_iter((0..shares.expected.len()).map(|place| shares.only(place)));
        let of_audits: f64 = labels.iter().map(|values| shares.expected_variance_of_audits(values)).sum();
        let usual: f64 = labels.iter().map(|values| shares.variance_of_model(values, bias)).sum();
        let gaps = group.audited.iter().zip(&shares.expected).map(|(audited, expected)| (audited - expected).powi(2));
        // A part has too few answers for a wide gap to be more than chance.
        let unusual = if whole.is_some() { 0.0 } else { (gaps.sum::<f64>() - GAP_BY_CHANCE * of_audits).max(0.0) };
        shares.trust_in_audits = if shares.is_audited() { trust(usual + unusual, of_audits) } else { 0.0 };
        shares.totals = shares.blend(shares.trust_in_audits);
        shares
    }

    fn is_audited(&self) -> bool {
        !self.whole.unwrap_or(self).group.residuals.is_empty()
    }

    fn only(&self, place: usize) -> Vec<f64> {
        (0..self.expected.len()).map(|other| f64::from(other == place)).collect()
    }

    /// Moves from the expected totals towards the audits', as far as the posts that have been read allow.
    fn blend(&self, trust_in_audits: f64) -> Vec<f64> {
        let Group { read, audited, .. } = self.group;
        let at = |values: &[f64], place: usize| values.get(place).copied().unwrap_or(0.0);
        let blended =
            |place: usize| trust_in_audits * at(audited, place) + (1.0 - trust_in_audits) * self.expected[place];
        let unread = Vec::from_iter((0..self.expected.len()).map(|place| (blended(place) - at(read, place)).max(0.0)));
        let scale = self.group.unread_posts() / unread.iter().sum::<f64>().max(1e-9);
        unread.iter().enumerate().map(|(place, unread)| at(read, place) + scale * unread).collect()
    }

    /// This and the next two functions each give a variance of the sum of `values` over the group's labels.
    fn variance_of_model(&self, values: &[f64], bias: f64) -> f64 {
        let least = LEAST_UNCERTAINTY * self.group.unread_posts();
        let of_label =
            |(value, uncertainty): (&f64, &f64)| value * value * ((bias * (uncertainty + least)).powi(2) + uncertainty);
        values.iter().zip(&self.group.uncertainty).map(of_label).sum()
    }

    /// The variance of the audits' estimate, scaled to this group from the residuals of the whole project.
    fn expected_variance_of_audits(&self, values: &[f64]) -> f64 {
        let whole = self.whole.unwrap_or(self).group;
        let weights: f64 = whole.residuals.iter().map(|residual| residual.weight).sum();
        let mean_weight = weights / whole.residuals.len().max(1) as f64;
        let pseudo = PSEUDO_RESIDUAL * mean_weight * (mean_weight - 1.0).max(0.0);
        (observed_variance(whole, values) + pseudo) * self.group.sampling_variance / whole.sampling_variance.max(1e-9)
    }

    fn variance_of_audits(&self, values: &[f64]) -> f64 {
        let answers = self.group.residuals.len() as f64;
        let own = if self.whole.is_some() { answers / (answers + RESIDUALS_TO_TRUST) } else { 0.0 };
        own * observed_variance(self.group, values) + (1.0 - own) * self.expected_variance_of_audits(values)
    }

    /// How many of the posts are irrelevant.
    pub fn irrelevant(&self) -> f64 {
        self.totals[self.totals.len() - 1]
    }

    pub fn has_relevant_posts(&self) -> bool {
        relevant(&self.totals) > 1e-6
    }

    /// The share of a class among the relevant posts.
    pub fn share(&self, class: usize) -> Estimate {
        self.mean(&self.only(class), 0.0)
    }

    /// The positive share less the negative one.
    pub fn net_polarity(&self) -> Estimate {
        self.mean(&[-1.0, 0.0, 1.0, 0.0], -1.0)
    }

    /// The mean of `values[class]` over the relevant posts. Every value is between `least` and 1.
    fn mean(&self, values: &[f64], least: f64) -> Estimate {
        let group = self.group;
        let estimate = dot(&self.totals, values) / relevant(&self.totals).max(1e-9);
        if group.unread_posts() == 0.0 {
            return Estimate::within(estimate, (estimate, estimate));
        } else if !self.is_audited() || group.outside_audit as f64 > MOST_OUTSIDE_AUDIT * group.posts as f64 {
            return Estimate::without_interval(estimate);
        }
        // The mean is a ratio of two estimates, so the residuals that matter are those about it.
        let classes = values.len() - 1;
        let centred = Vec::from_iter(values[..classes].iter().map(|value| value - estimate).chain([0.0]));
        let of_audits = self.variance_of_audits(&centred);
        // The interval holds both if the model is as good as usual and if it is at its worst. For the whole project, the
        // worst is a model that knows nothing.
        let trust_at_worst = self.whole.map_or(1.0, |whole| {
            let portion = group.unread_posts() / whole.group.unread_posts();
            let of_correction = portion * portion * whole.variance_of_audits(&centred);
            trust(self.variance_of_model(values, WORST_BIAS_OF_PART) + of_correction, of_audits)
        });
        let [usual, worst] =
            [self.trust_in_audits, trust_at_worst].map(|trust| self.interval(values, least, trust, of_audits));
        Estimate::within(estimate, (usual.0.min(worst.0), usual.1.max(worst.1)))
    }

    /// The 95% interval for the mean of `values`, when the audits' estimate has the weight `trust_in_audits` and the
    /// variance `of_audits`.
    fn interval(&self, values: &[f64], least: f64, trust_in_audits: f64, of_audits: f64) -> (f64, f64) {
        let (group, classes) = (self.group, values.len() - 1);
        let totals = self.blend(trust_in_audits);
        let estimate = dot(&totals, values) / relevant(&totals).max(1e-9);

        // The interval is for the unread posts, with their values on a scale from 0 to 1.
        let read = dot(&group.read, values);
        let read_posts: f64 = group.read.iter().take(classes).sum();
        let unread_posts = (relevant(&totals) - read_posts).max(1.0);
        let range = unread_posts * (1.0 - least);
        let mean = ((dot(&totals, values) - read - least * unread_posts) / range).clamp(0.0, 1.0);
        let answers = group.residuals.len() as f64;
        let smoothed = (mean * answers + 0.5) / (answers + 1.0);
        let size = smoothed * (1.0 - smoothed) * range * range / (trust_in_audits * of_audits);
        // Later reviews may have taken nearly all of a label out of the unread posts. That does not shrink the sample.
        let (low, high) = wilson(mean, size.max(answers / 2.0));
        // Wilson's interval never reaches 0 or 1, which a small group's share often is. Wald's does.
        let wald = Z * (trust_in_audits * of_audits).sqrt() / range;
        let (low, high) = (low.min(mean - wald), high.max(mean + wald));

        // A post that no answer vouches for could have any label.
        let reach = |bound: f64| {
            let moves = group.unvouched.iter().zip(values).take(classes).map(|(posts, value)| posts * (bound - value));
            let irrelevant = group.unvouched.get(classes).map_or(0.0, |posts| posts * (bound - estimate));
            (moves.sum::<f64>() + irrelevant) / range
        };
        let overall =
            |mean: f64| (read + least * unread_posts + mean.clamp(0.0, 1.0) * range) / (read_posts + unread_posts);
        (overall(low + reach(least)), overall(high + reach(1.0)))
    }
}

fn relevant(totals: &[f64]) -> f64 {
    totals[..totals.len() - 1].iter().sum()
}

/// The weight of the audits' estimate beside the model's, from the variance of each.
fn trust(of_model: f64, of_audits: f64) -> f64 {
    if of_audits > 0.0 { of_model / (of_model + of_audits) } else { 1.0 }
}

/// The Horvitz-Thompson variance estimate, less two degrees of freedom for the regression on the predictions.
fn observed_variance(group: &Group, values: &[f64]) -> f64 {
    let answers = group.residuals.len() as f64;
    let squares = group
        .residuals
        .iter()
        .map(|residual| (residual.weight * dot(&residual.values, values)).powi(2) * (1.0 - residual.chance));
    squares.sum::<f64>() * answers / (answers - 2.0).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::group::Residual;

    /// 2,000 posts, three in ten of class 0, of which an audit drew one in twenty. The model says `guess` of them all.
    fn audited(guess: f64, random: &mut fastrand::Rng) -> Group {
        let mut whole = Group::default();
        let chances = vec![guess, 1.0 - guess, 0.0];
        for post in 0..2000 {
            let uncertainty = chances.iter().map(|chance| chance * (1.0 - chance)).collect();
            let (unread, audited) = (chances.clone(), chances.clone());
            whole.add(&Group { posts: 1, unread, audited, uncertainty, sampling_variance: 19.0, ..Group::default() });
            if random.f64() < 0.05 {
                let miss = f64::from(post < 600) - guess;
                let residuals = vec![Residual { weight: 20.0, chance: 0.05, values: vec![miss, -miss, 0.0] }];
                whole.add(&Group { audited: vec![20.0 * miss, -20.0 * miss], residuals, ..Group::default() });
            }
        }
        whole
    }

    #[test]
    fn intervals_hold_however_wrong_the_model_is_and_shares_add_up() {
        let mut random = fastrand::Rng::with_seed(1);
        for guess in [0.3, 0.4, 0.9] {
            let mut covers = || {
                let group = audited(guess, &mut random);
                let shares = Shares::of_whole(&group, 2);
                assert!((shares.share(0).estimate + shares.share(1).estimate - 1.0).abs() < 1e-9);
                let (low, high) = shares.share(0).bounds().unwrap();
                assert!(high - low < 0.45, "{low} to {high}");
                (low..=high).contains(&0.3)
            };
            let covered = (0..300).filter(|_| covers()).count();
            assert!(covered >= 279, "{covered} of 300 with a guess of {guess}");
        }
    }
}
