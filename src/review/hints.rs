//! How good each source of hints is, by people's labels.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::audit::Audits;
use super::merge::Merged;
use crate::label::{Label, Labels};
use crate::measure::estimate::Estimate;
use crate::measure::group::Group;
use crate::measure::shares::Shares;
use crate::model::Classifier;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HintSource {
    pub name: String,
    /// How many posts have its hint, how many of those a person has read, and on how many they agreed with it.
    pub posts: usize,
    pub read: usize,
    pub agreed: usize,
    /// The share of all its hints that are right. None without an audit, since close calls are where it fails most.
    pub accuracy: Option<Estimate>,
    /// Among the posts that have been read, the commonest first.
    pub confusions: Vec<Confusion>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confusion {
    pub hint: String,
    pub label: String,
    pub posts: usize,
}

#[derive(Default)]
pub struct HintTally(BTreeMap<Arc<str>, OfSource>);

#[derive(Default)]
struct OfSource {
    /// With two classes: the hint is right, and it is wrong.
    posts: Group,
    /// The posts that have been read, by their hint and their label.
    read: BTreeMap<(Label, Label), usize>,
}

impl HintTally {
    pub fn of_page(page: &[Merged], classifier: &Classifier, audits: &Audits) -> Self {
        let mut tally = HintTally::default();
        for merged in page.iter().filter(|merged| !merged.stored.post.hints.is_empty()) {
            let post = audits.observe(merged.stored.seq, merged.chances(classifier), merged.is_read());
            for hint in &merged.stored.post.hints {
                let source = tally.0.entry(hint.source.clone()).or_default();
                source.posts.add(&post.one_against_rest(hint.class));
                if merged.is_read() {
                    *source.read.entry((Label::of_class(hint.class), merged.label)).or_default() += 1;
                }
            }
        }
        tally
    }

    pub fn add(&mut self, other: HintTally) {
        for (name, theirs) in other.0 {
            let source = self.0.entry(name).or_default();
            source.posts.add(&theirs.posts);
            theirs.read.into_iter().for_each(|(pair, posts)| *source.read.entry(pair).or_default() += posts);
        }
    }

    pub fn sources(self, labels: &Labels) -> Vec<HintSource> {
        let source = |(name, OfSource { posts, read }): (Arc<str>, OfSource)| {
            let wrong = read.iter().filter(|((hint, label), _)| hint != label);
            let confusion = |(&(hint, label), &posts)| Confusion {
                hint: labels.name(hint).into(),
                label: labels.name(label).into(),
                posts,
            };
            let mut confusions = Vec::from_iter(wrong.map(confusion));
            confusions.sort_by_key(|confusion| std::cmp::Reverse(confusion.posts));
            let read = read.values().sum();
            HintSource {
                name: name.to_string(),
                posts: posts.posts,
                read,
                agreed: read - confusions.iter().map(|confusion| confusion.posts).sum::<usize>(),
                accuracy: Some(Shares::of_whole(&posts, 2).share(0)).filter(|share| share.bounds().is_some()),
                confusions,
            }
        };
        self.0.into_iter().map(source).collect()
    }
}
