//! Who has said what of each post, and where reviewers disagree.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;

use crate::label::Label;
use crate::store::{Listing, Person, Project, Reason, Seq, Standing, Verdict};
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

    /// A person's name to show: `name@copy` if they are in another copy of the project and someone shares their name.
    pub fn name(&self, (name, copy): Person) -> String {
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

    pub(super) fn reviewers(&self) -> usize {
        self.people.iter().filter(|&&person| person != IMPORTED).count()
    }

    /// The labels of each post that has more than one reviewer.
    pub(super) fn shared(&self) -> impl Iterator<Item = &BTreeMap<Person<'a>, Label>> {
        self.posts.values().map(|post| &post.labels).filter(|labels| labels.len() > 1)
    }
}

/// The standings that tell of agreement: those with more than one opinion, and each person's first. After a large
/// bulk label they are far fewer than all.
pub fn contested(project: &Project) -> Result<Vec<(Seq, Standing)>> {
    let mut people = Vec::<(String, String)>::new();
    project.standings_where(|standing| {
        let post = OnPost::new(standing);
        let known = people.len();
        for &(name, copy) in post.labels.keys() {
            if !people.iter().any(|person| person.0 == name && person.1 == copy) {
                people.push((name.into(), copy.into()));
            }
        }
        post.labels.len() > 1 || post.settled.is_some() || people.len() > known
    })
}

/// Whether `queue` has asked `reviewer` for a second opinion on the post, and they have not given its label since.
pub fn was_asked_for_second_opinion(project: &Project, post: Seq, reviewer: &str) -> Result<bool> {
    let is_second_opinion = |own: &Verdict| own.reason == Reason::SecondOpinion;
    Ok(project.was_listed(Listing::SecondOpinions { reviewer }, post)?
        && project.standing_on(post)?.opinion_of((reviewer, "")).is_none_or(is_second_opinion))
}

/// The posts that have been skipped and not labelled, the earliest skip first.
pub fn skipped(project: &Project) -> Result<Vec<Seq>> {
    let mut met = HashSet::default();
    Ok(project.skips()?.into_iter().map(|skip| skip.post).filter(|&post| met.insert(post)).collect())
}
