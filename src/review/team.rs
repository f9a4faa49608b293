//! Who has said what of each post, and where reviewers disagree.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;

use crate::label::{Label, Labels};
use crate::store::{How, Listing, Person, Project, Reason, Seq, Standing, Verdict};
use crate::text::stable_hash;

/// Whoever labelled the imported files. They count as a reviewer where a post of theirs gets a second opinion.
const IMPORTED: Person = ("imported", "");

/// Each person's latest label on each post.
pub struct Opinions<'a> {
    posts: BTreeMap<Seq, OnPost<'a>>,
    people: BTreeSet<Person<'a>>,
    /// The names that stand for several people, as the login `root` may. A name is here if it has labelled one post
    /// independently in two copies of the project. Being in two copies is not enough: copying a project copies its decisions.
    shared_names: BTreeSet<&'a str>,
}

#[derive(Default)]
struct OnPost<'a> {
    labels: BTreeMap<Person<'a>, Label>,
    /// The labels that count for agreement. Each was given without another person's in view, and before any reconciling.
    independent: BTreeMap<Person<'a>, Label>,
    /// The last settlement.
    settled: Option<&'a Verdict>,
    /// Whether someone has given another label since then, or that settlement clashes with the one before.
    has_changed_since: bool,
}

impl<'a> OnPost<'a> {
    fn new(standing: &'a Standing) -> Self {
        let mut post = OnPost { independent: independent_labels(standing), ..OnPost::default() };
        for verdict in &standing.verdicts {
            let Some(label) = verdict.action.label() else { continue };
            if verdict.reason == Reason::Settlement {
                // Colleagues who settle a post differently, each in their own copy, still disagree.
                let clashes =
                    |earlier: &Verdict| earlier.action != verdict.action && earlier.author.copy != verdict.author.copy;
                post.has_changed_since = !post.has_changed_since && post.settled.is_some_and(clashes);
                post.settled = Some(verdict);
                continue;
            }
            post.labels.insert(verdict.author.person(), label);
            post.has_changed_since |= post.settled.is_none_or(|settled| settled.action != verdict.action);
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

/// The first reviewer's label may change until a second person labels the post. Each later person counts with their
/// first label that is no correction.
fn independent_labels(standing: &Standing) -> BTreeMap<Person<'_>, Label> {
    let mut labels = BTreeMap::new();
    for verdict in standing.verdicts.iter().take_while(|verdict| verdict.reason != Reason::Settlement) {
        let Some(label) = verdict.action.label() else { continue };
        if labels.is_empty() && verdict.reason == Reason::SecondOpinion {
            labels.extend(standing.imported.map(|label| (IMPORTED, label)));
        }
        let person = verdict.author.person();
        let is_correction =
            verdict.reason == Reason::Browse || matches!(verdict.how, How::Edited | How::Accepted | How::Bulk);
        if labels.is_empty() || verdict.reason != Reason::SecondOpinion && labels.keys().all(|&other| other == person) {
            labels.insert(person, label);
        } else if !is_correction || verdict.reason == Reason::Annotation {
            labels.entry(person).or_insert(label);
        }
    }
    labels
}

impl<'a> Opinions<'a> {
    pub fn new(standings: &'a [(Seq, Standing)]) -> Self {
        let posts = BTreeMap::from_iter(standings.iter().map(|(post, standing)| (*post, OnPost::new(standing))));
        let repeated_names = |post: &OnPost<'a>| {
            let names = Vec::from_iter(post.independent.keys().map(|person| person.0));
            Vec::from_iter(names.array_windows().filter(|[first, second]| first == second).map(|[name, _]| *name))
        };
        Opinions {
            people: posts.values().flat_map(|post| post.labels.keys().copied()).collect(),
            shared_names: posts.values().flat_map(repeated_names).collect(),
            posts,
        }
    }

    /// Drops the copy, unless several people have this name.
    fn identify(&self, (name, copy): Person<'a>) -> Person<'a> {
        if self.shared_names.contains(name) { (name, copy) } else { (name, "") }
    }

    /// Who has given one post which label.
    pub fn on(post: Seq, standing: Standing) -> Vec<(String, Label)> {
        let standings = [(post, standing)];
        let opinions = Opinions::new(&standings);
        opinions.posts[&post].labels.iter().map(|(&person, &label)| (opinions.name(person), label)).collect()
    }

    /// A person's name to show: `name@copy` if they are in another copy of the project and someone shares their name.
    pub fn name(&self, (name, copy): Person) -> String {
        if self.shared_names.contains(name) && !copy.is_empty() { format!("{name}@{copy}") } else { name.into() }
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
        let is_awaiting = |post: &OnPost| {
            !post.labels.is_empty() && post.labels.keys().all(|&person| self.identify(person) != (reviewer, ""))
        };
        let mut posts = Vec::from_iter(self.posts.iter().filter(|(_, post)| is_awaiting(post)).map(|(seq, _)| *seq));
        posts.sort_by_cached_key(|seq| stable_hash(seq.to_le_bytes()));
        posts
    }

    pub(super) fn reviewers(&self) -> usize {
        BTreeSet::from_iter(
            self.people.iter().filter(|&&person| person != IMPORTED).map(|&person| self.identify(person)),
        )
        .len()
    }

    /// The independent labels of each post that has more than one.
    pub(super) fn shared(&self) -> impl Iterator<Item = BTreeMap<Person<'a>, Label>> {
        let shared = self.posts.values().map(|post| &post.independent).filter(|labels| labels.len() > 1);
        shared.map(|labels| labels.iter().map(|(&person, &label)| (self.identify(person), label)).collect())
    }
}

/// As in `ann: positive, bo: neutral`.
pub fn opinions_in_words(opinions: &[(String, Label)], labels: &Labels) -> String {
    Vec::from_iter(opinions.iter().map(|(who, label)| format!("{who}: {}", labels.name(*label)))).join(", ")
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
        post.labels.len() > 1 || post.independent.len() > 1 || post.settled.is_some() || people.len() > known
    })
}

/// Whether a script's answer from `reviewer` is a second opinion: they have been asked for one, or are changing one.
pub fn is_giving_second_opinion(project: &Project, post: Seq, standing: &Standing, reviewer: &str) -> Result<bool> {
    match standing.opinion_of((reviewer, "")) {
        Some(own) => Ok(own.reason == Reason::SecondOpinion),
        None => project.was_listed(Listing::SecondOpinions { reviewer }, post),
    }
}

/// The posts that have been skipped and not labelled, the earliest skip first.
pub fn skipped(project: &Project) -> Result<Vec<Seq>> {
    let mut met = HashSet::default();
    Ok(project.skips()?.into_iter().map(|skip| skip.post).filter(|&post| met.insert(post)).collect())
}
