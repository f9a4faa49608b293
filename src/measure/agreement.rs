//! How far reviewers agree, beyond chance. Each figure is None where chance alone would give full agreement.

use std::collections::BTreeMap;

use super::estimate::{Estimate, wilson};

/// Cohen's kappa, from the labels that two reviewers gave the same posts.
pub fn kappa<Label: Ord + Copy>(pairs: &[(Label, Label)]) -> Option<f64> {
    let mut uses = BTreeMap::<Label, [f64; 2]>::new();
    for &(first, second) in pairs {
        uses.entry(first).or_default()[0] += 1.0;
        uses.entry(second).or_default()[1] += 1.0;
    }
    let posts = pairs.len() as f64;
    let observed = pairs.iter().filter(|pair| pair.0 == pair.1).count() as f64 / posts;
    let by_chance = uses.values().map(|[first, second]| first * second).sum::<f64>() / (posts * posts);
    (by_chance < 1.0).then(|| (observed - by_chance) / (1.0 - by_chance))
}

/// Krippendorff's alpha for nominal labels, from all the labels that each post was given. Its interval is Wilson's for
/// the rate of disagreement, so it has a width even where nobody has disagreed.
pub fn alpha<Label: Ord + Copy>(posts: &[Vec<Label>]) -> Option<Estimate> {
    let shared = || posts.iter().filter(|labels| labels.len() > 1);
    let mut uses = BTreeMap::<Label, f64>::new();
    let mut disagreement = 0.0;
    for labels in shared() {
        for label in labels {
            *uses.entry(*label).or_default() += 1.0;
            disagreement += labels.iter().filter(|other| *other != label).count() as f64 / (labels.len() - 1) as f64;
        }
    }
    let all: f64 = uses.values().sum();
    let by_chance = (all * all - uses.values().map(|uses| uses * uses).sum::<f64>()) / (all - 1.0);
    let alpha = |rate: f64| (1.0 - rate * all / by_chance).max(-1.0);
    let (least, most) = wilson(disagreement / all, shared().count() as f64);
    (uses.len() > 1).then(|| Estimate::within(1.0 - disagreement / by_chance, (alpha(most), alpha(least))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_alpha_holds_for_common_and_rare_labels() {
        let mut random = fastrand::Rng::with_seed(1);
        for (share, truth) in [(0.5, 0.7), (0.05, 0.7), (0.2, 0.97)] {
            let mut covers = || {
                // The second reviewer copies the first with the chance `truth`, and else labels at random.
                let mut post = || {
                    let first = random.f64() < share;
                    vec![first, if random.f64() < truth { first } else { random.f64() < share }]
                };
                let (low, high) = alpha(&Vec::from_iter((0..200).map(|_| post()))).unwrap().bounds().unwrap();
                (low..=high).contains(&truth)
            };
            let covered = (0..1000).filter(|_| covers()).count();
            assert!(covered >= 930, "{covered} for {share} and {truth}");
        }
    }
}
