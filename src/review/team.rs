//! Where reviewers agree, and where they do not.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::label::Label;
use crate::measure::agreement::{alpha, kappa};
use crate::store::{Project, Reason, Seq, Verdict};
use crate::text::stable_hash;

/// Each reviewer's latest label on each post.
pub struct Opinions<'a>(BTreeMap<Seq, OnPost<'a>>);

#[derive(Default)]
struct OnPost<'a> {
    labels: BTreeMap<&'a str, Label>,
    /// The last settlement, unless someone has labelled the post since.
    settled: Option<Label>,
    has_changed_since: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agreement {
    /// How many posts two or more reviewers have labelled.
    pub posts: usize,
    /// The mean over pairs of reviewers, weighted by the posts that each pair shares.
    pub kappa: Option<f64>,
    pub alpha: Option<f64>,
    pub pairs: Vec<Pair>,
    pub disagreements: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    pub reviewers: [String; 2],
    pub posts: usize,
    pub kappa: Option<f64>,
}

impl<'a> Opinions<'a> {
    pub fn new(standing: &'a [Verdict]) -> Self {
        let mut posts = BTreeMap::<Seq, OnPost>::new();
        for (verdict, label) in standing.iter().filter_map(|verdict| Some((verdict, verdict.action.label()?))) {
            let post = posts.entry(verdict.post).or_default();
            if verdict.reason == Reason::Settlement {
                (post.settled, post.has_changed_since) = (Some(label), false);
            } else {
                post.labels.insert(&verdict.reviewer, label);
                post.has_changed_since |= post.settled != Some(label);
            }
        }
        Opinions(posts)
    }

    pub fn on(&self, post: Seq) -> Vec<(String, Label)> {
        self.0
            .get(&post)
            .into_iter()
            .flat_map(|post| &post.labels)
            .map(|(reviewer, label)| (reviewer.to_string(), *label))
            .collect()
    }

    /// The posts whose reviewers differ, and which nobody has settled since.
    pub fn disagreements(&self) -> Vec<Seq> {
        let is_open = |post: &OnPost| {
            post.has_changed_since
                && (post.settled.is_some() || post.labels.values().min() != post.labels.values().max())
        };
        self.0.iter().filter(|(_, post)| is_open(post)).map(|(seq, _)| *seq).collect()
    }

    /// The posts that others have labelled and `reviewer` has not, in a fixed random order.
    pub fn awaiting(&self, reviewer: &str) -> Vec<Seq> {
        let is_awaiting = |post: &OnPost| !post.labels.is_empty() && !post.labels.contains_key(reviewer);
        let mut posts = Vec::from_iter(self.0.iter().filter(|(_, post)| is_awaiting(post)).map(|(seq, _)| *seq));
        posts.sort_by_cached_key(|seq| stable_hash(seq.to_le_bytes()));
        posts
    }

    pub fn agreement(&self) -> Agreement {
        let shared = Vec::from_iter(self.0.values().map(|post| &post.labels).filter(|labels| labels.len() > 1));
        let mut by_pair = BTreeMap::<[&str; 2], Vec<(Label, Label)>>::new();
        for labels in &shared {
            for (at, (first, first_label)) in labels.iter().enumerate() {
                for (second, second_label) in labels.iter().skip(at + 1) {
                    by_pair.entry([first, second]).or_default().push((*first_label, *second_label));
                }
            }
        }
        let pair = |(reviewers, labels): ([&str; 2], Vec<_>)| Pair {
            reviewers: reviewers.map(String::from),
            posts: labels.len(),
            kappa: kappa(&labels),
        };
        let pairs = Vec::from_iter(by_pair.into_iter().map(pair));
        let weighted = || pairs.iter().filter_map(|pair| Some((pair.kappa?, pair.posts as f64)));
        let weight: f64 = weighted().map(|(_, posts)| posts).sum();
        Agreement {
            posts: shared.len(),
            kappa: (weight > 0.0).then(|| weighted().map(|(kappa, posts)| kappa * posts).sum::<f64>() / weight),
            alpha: alpha(&Vec::from_iter(shared.iter().map(|labels| labels.values().copied().collect()))),
            disagreements: self.disagreements().len(),
            pairs,
        }
    }
}

/// The posts that have been skipped and not labelled, the earliest skip first.
pub fn skipped(project: &Project) -> Result<Vec<Seq>> {
    let mut met = HashSet::default();
    Ok(project.skips()?.into_iter().map(|skip| skip.post).filter(|&post| met.insert(post)).collect())
}
