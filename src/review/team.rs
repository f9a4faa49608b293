//! Where reviewers agree, and where they do not.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::label::Label;
use crate::measure::agreement::{alpha, kappa};
use crate::store::{Person, Project, Reason, Seq, Standing, Verdict};
use crate::text::stable_hash;

/// Whoever labelled the imported files. They count as a reviewer where a post of theirs gets a second opinion.
const IMPORTED: Person = ("imported", "");

/// Each person's latest label on each post.
pub struct Opinions<'a> {
    posts: BTreeMap<Seq, OnPost<'a>>,
    people: BTreeSet<Person<'a>>,
}

#[derive(Default)]
struct OnPost<'a> {
    labels: BTreeMap<Person<'a>, Label>,
    /// The last settlement.
    settled: Option<Label>,
    /// Whether someone has given another label since then.
    has_changed_since: bool,
}

impl<'a> OnPost<'a> {
    fn new(standing: &'a Standing) -> Self {
        let mut post = OnPost::default();
        for verdict in &standing.verdicts {
            let Some(label) = verdict.action.label() else { continue };
            if verdict.reason == Reason::Settlement {
                (post.settled, post.has_changed_since) = (Some(label), false);
                continue;
            }
            post.labels.insert(verdict.author.person(), label);
            post.has_changed_since |= post.settled != Some(label);
        }
        // Any other decision corrects the imported label, and is no dispute with it.
        let is_correction = |verdict: &Verdict| {
            verdict.action.label().is_some() && !matches!(verdict.reason, Reason::SecondOpinion | Reason::Settlement)
        };
        if !post.labels.is_empty() && !standing.verdicts.iter().any(is_correction) {
            post.labels.extend(standing.imported.map(|label| (IMPORTED, label)));
        }
        post
    }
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
    pub fn new(standings: &'a [(Seq, Standing)]) -> Self {
        let posts = BTreeMap::from_iter(standings.iter().map(|(post, standing)| (*post, OnPost::new(standing))));
        Opinions { people: posts.values().flat_map(|post| post.labels.keys().copied()).collect(), posts }
    }

    /// Who has given one post which label.
    pub fn on(post: Seq, standing: Standing) -> Vec<(String, Label)> {
        let standings = [(post, standing)];
        let opinions = Opinions::new(&standings);
        opinions.posts[&post].labels.iter().map(|(&person, &label)| (opinions.name(person), label)).collect()
    }

    /// Where two people have one name, the one in another copy of the project has that after theirs.
    fn name(&self, (name, copy): Person) -> String {
        let is_shared = self.people.iter().any(|other| other.0 == name && other.1 != copy);
        if is_shared && !copy.is_empty() { format!("{name}@{copy}") } else { name.into() }
    }

    /// The posts whose reviewers differ, and which nobody has settled since.
    pub fn disagreements(&self) -> Vec<Seq> {
        let is_open = |post: &OnPost| {
            post.has_changed_since
                && (post.settled.is_some() || post.labels.values().min() != post.labels.values().max())
        };
        self.posts.iter().filter(|(_, post)| is_open(post)).map(|(seq, _)| *seq).collect()
    }

    /// The posts that others have labelled and `reviewer` has not, in a fixed random order.
    pub fn awaiting(&self, reviewer: &str) -> Vec<Seq> {
        let is_awaiting = |post: &OnPost| !post.labels.is_empty() && !post.labels.contains_key(&(reviewer, ""));
        let mut posts = Vec::from_iter(self.posts.iter().filter(|(_, post)| is_awaiting(post)).map(|(seq, _)| *seq));
        posts.sort_by_cached_key(|seq| stable_hash(seq.to_le_bytes()));
        posts
    }

    pub fn agreement(&self) -> Agreement {
        let shared = Vec::from_iter(self.posts.values().map(|post| &post.labels).filter(|labels| labels.len() > 1));
        let mut by_pair = BTreeMap::<[Person; 2], Vec<(Label, Label)>>::new();
        for labels in &shared {
            for (at, (first, first_label)) in labels.iter().enumerate() {
                for (second, second_label) in labels.iter().skip(at + 1) {
                    by_pair.entry([*first, *second]).or_default().push((*first_label, *second_label));
                }
            }
        }
        let pair = |(reviewers, labels): ([Person; 2], Vec<_>)| Pair {
            reviewers: reviewers.map(|person| self.name(person)),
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
