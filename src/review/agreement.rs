//! How far a project's reviewers agree: overall, in pairs and by label.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::team::Opinions;
use crate::label::{Label, Labels};
use crate::measure::agreement::{alpha, kappa};
use crate::measure::estimate::Estimate;
use crate::store::Person;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agreement {
    /// How many people have labelled any post.
    pub reviewers: usize,
    /// How many posts two or more reviewers have labelled.
    pub posts: usize,
    /// The mean over pairs of reviewers, weighted by the posts that each pair shares.
    pub kappa: Option<f64>,
    pub alpha: Option<f64>,
    pub alpha_interval: Option<(f64, f64)>,
    pub pairs: Vec<Pair>,
    /// For the labels that those posts were given, in the codebook's order.
    pub by_label: Vec<OfLabel>,
    /// The commonest first.
    pub confusion: Vec<Confused>,
    pub disagreements: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    pub reviewers: [String; 2],
    pub posts: usize,
    pub kappa: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OfLabel {
    pub label: String,
    /// How many of the posts some reviewer gave it, and how many all of their reviewers did.
    pub posts: usize,
    pub agreed: usize,
    /// For this label against all others.
    pub alpha: Option<Estimate>,
}

/// Two labels, and how many posts got one from one reviewer and the other from another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confused {
    pub labels: [String; 2],
    pub posts: usize,
}

impl Agreement {
    pub fn new(opinions: &Opinions, labels: &Labels) -> Self {
        let shared = Vec::from_iter(opinions.shared().map(|given| Vec::from_iter(given.values().copied())));
        let pairs = pairs(opinions);
        let weighted = || pairs.iter().filter_map(|pair| Some((pair.kappa?, pair.posts as f64)));
        let weight: f64 = weighted().map(|(_, posts)| posts).sum();
        let overall = alpha(&shared);
        Agreement {
            reviewers: opinions.reviewers(),
            posts: shared.len(),
            kappa: (weight > 0.0).then(|| weighted().map(|(kappa, posts)| kappa * posts).sum::<f64>() / weight),
            alpha: overall.map(|alpha| alpha.estimate),
            alpha_interval: overall.and_then(Estimate::bounds),
            by_label: labels.all().filter_map(|label| of_label(&shared, label, labels)).collect(),
            confusion: confusion(&shared, labels),
            disagreements: opinions.disagreements().len(),
            pairs,
        }
    }
}

fn pairs(opinions: &Opinions) -> Vec<Pair> {
    let mut by_pair = BTreeMap::<[Person; 2], Vec<(Label, Label)>>::new();
    for labels in opinions.shared() {
        for (at, (first, first_label)) in labels.iter().enumerate() {
            for (second, second_label) in labels.iter().skip(at + 1) {
                by_pair.entry([*first, *second]).or_default().push((*first_label, *second_label));
            }
        }
    }
    let pair = |(reviewers, labels): ([Person; 2], Vec<_>)| Pair {
        reviewers: reviewers.map(|person| opinions.name(person)),
        posts: labels.len(),
        kappa: kappa(&labels),
    };
    by_pair.into_iter().map(pair).collect()
}

fn of_label(shared: &[Vec<Label>], label: Label, labels: &Labels) -> Option<OfLabel> {
    let posts = shared.iter().filter(|given| given.contains(&label)).count();
    let votes = |given: &Vec<Label>| Vec::from_iter(given.iter().map(|&other| other == label));
    (posts > 0).then(|| OfLabel {
        label: labels.name(label).into(),
        posts,
        agreed: shared.iter().filter(|given| given.iter().all(|&other| other == label)).count(),
        alpha: alpha(&Vec::from_iter(shared.iter().map(votes))),
    })
}

fn confusion(shared: &[Vec<Label>], labels: &Labels) -> Vec<Confused> {
    let mut posts = BTreeMap::<[Label; 2], usize>::new();
    for mut given in shared.iter().cloned() {
        given.sort_unstable();
        given.dedup();
        for (at, &first) in given.iter().enumerate() {
            given[at + 1..].iter().for_each(|&second| *posts.entry([first, second]).or_default() += 1);
        }
    }
    let confused =
        |(pair, posts): ([Label; 2], usize)| Confused { labels: pair.map(|label| labels.name(label).into()), posts };
    let mut confusion = Vec::from_iter(posts.into_iter().map(confused));
    confusion.sort_by_key(|confused| std::cmp::Reverse(confused.posts));
    confusion
}
