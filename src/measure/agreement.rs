//! How far reviewers agree, beyond chance. Each figure is None where chance alone would give full agreement.

use std::collections::BTreeMap;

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

/// Krippendorff's alpha for nominal labels, from all the labels that each post was given.
pub fn alpha<Label: Ord + Copy>(posts: &[Vec<Label>]) -> Option<f64> {
    let (mut uses, mut disagreement) = (BTreeMap::<Label, f64>::new(), 0.0);
    for labels in posts.iter().filter(|labels| labels.len() > 1) {
        for label in labels {
            *uses.entry(*label).or_default() += 1.0;
            disagreement += labels.iter().filter(|other| *other != label).count() as f64 / (labels.len() - 1) as f64;
        }
    }
    let all: f64 = uses.values().sum();
    let by_chance = (all * all - uses.values().map(|uses| uses * uses).sum::<f64>()) / (all - 1.0);
    (uses.len() > 1).then(|| 1.0 - disagreement / by_chance)
}
