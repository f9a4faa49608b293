//! What drives each label: groups of words that go with it, and their posts. No word and no post is in two topics.

mod cluster;
mod sample;
mod subjects;

use std::collections::BTreeMap;

use jiff::civil::DateTime;
pub use sample::Sample;
use serde::Serialize;

use self::sample::{Item, frequencies};
use crate::label::Labels;
use crate::model::correlation::Counts;
use crate::text::bag::{Bags, are_alike, overlap};

const TOPICS: usize = 8;
/// Topics are made of this many of a label's words, by their correlation coefficients.
const SEEDS: usize = 60;
const WORDS_IN_NAME: usize = 3;
/// A topic needs this many posts, and this part of its label's.
const FEWEST_POSTS: usize = 5;
const LEAST_PART: f64 = 0.015;
/// So many of an entity's posts make a topic one of its own.
const FEWEST_OF_ENTITY: usize = 3;
const TYPICAL_POSTS: usize = 3;

#[derive(Serialize)]
pub struct Topic {
    pub name: String,
    /// All of its words. A post that has those of several topics is in the one of which it has most.
    pub terms: Vec<String>,
    pub posts: usize,
    pub by_entity: BTreeMap<String, usize>,
    /// Of all posts that its terms claim, the share that have this label.
    pub concentration: f64,
    /// Its rate in the latest third of the posts over its rate before, where posts have times.
    pub growth: Option<f64>,
    /// `posts × concentration × growth`.
    pub urgency: f64,
    pub typical: Vec<String>,
}

/// For each class, the most urgent first.
pub fn find(mut sample: Sample, labels: &Labels) -> Vec<Vec<Topic>> {
    let bags = sample.fill_bags();
    let mut counts = Counts::new(labels.classes(), bags.len());
    sample.items.iter().for_each(|item| counts.add_post(item.class, item.bag.iter().copied()));
    let mut times = Vec::from_iter(sample.items.iter().filter_map(|item| item.time));
    times.sort_unstable();
    let recent = times.get(times.len() * 2 / 3).copied().filter(|start| *start > times[0]);
    let finder = Finder { sample, bags, counts, recent };
    (0..labels.classes()).map(|class| finder.topics_of(class)).collect()
}

struct Finder {
    sample: Sample,
    bags: Bags,
    counts: Counts,
    /// When the latest third of the posts starts.
    recent: Option<DateTime>,
}

impl Finder {
    fn topics_of(&self, class: usize) -> Vec<Topic> {
        let posts = Vec::from_iter(self.sample.items.iter().filter(|item| item.class == class));
        let groups = cluster::group(&self.seeds(class), &posts, &frequencies(&posts, self.bags.len()));
        let mut claimed = vec![Vec::new(); groups.len()];
        for item in &self.sample.items {
            // A tie goes to the earlier group, whose first word is the stronger.
            let matches = groups.iter().map(|words| overlap(words, &item.bag).count()).enumerate().rev();
            if let Some((group, 1..)) = matches.max_by_key(|&(_, matches)| matches) {
                claimed[group].push(item);
            }
        }
        let fewest = FEWEST_POSTS.max((LEAST_PART * posts.len() as f64) as usize);
        let topics =
            groups.iter().zip(claimed).filter_map(|(words, claimed)| self.topic(class, words, claimed, fewest));
        let mut topics = Vec::from_iter(topics);
        topics.sort_by(|a, b| b.urgency.total_cmp(&a.urgency));
        topics.truncate(TOPICS);
        topics
    }

    /// The words that go most with the class, the strongest first.
    fn seeds(&self, class: usize) -> Vec<u32> {
        let strength = |word: usize| self.counts.coefficients(word)[class];
        let is_seed = |&word: &usize| {
            let own = self.counts.with_term(word)[class] as usize;
            let all = self.counts.with_term(word).iter().sum::<u32>() as usize;
            // A word in a tenth of all posts is what they are all about.
            own >= FEWEST_POSTS && 2 * own > all && all < (self.sample.items.len() / 10).max(30) && strength(word) > 0.0
        };
        let mut seeds = Vec::from_iter((0..self.bags.len()).filter(is_seed));
        seeds.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
        seeds.into_iter().take(SEEDS).map(|word| word as u32).collect()
    }

    /// None if it is tiny, or mostly of other labels.
    fn topic(&self, class: usize, words: &[u32], claimed: Vec<&Item>, fewest: usize) -> Option<Topic> {
        let members = Vec::from_iter(claimed.iter().copied().filter(|item| item.class == class));
        let concentration = members.len() as f64 / claimed.len() as f64;
        if members.len() < fewest || concentration <= 0.5 {
            return None;
        }
        let mut by_entity = BTreeMap::<String, usize>::new();
        members.iter().for_each(|item| *by_entity.entry(item.entity.clone()).or_default() += self.sample.weight());
        by_entity.retain(|_, posts| *posts >= FEWEST_OF_ENTITY * self.sample.weight());

        let inside = frequencies(&members, self.bags.len());
        let mut words = words.to_vec();
        words.sort_by_key(|&word| std::cmp::Reverse(inside[word as usize]));
        let terms = Vec::from_iter(words.iter().map(|&word| self.bags.word(word).to_owned()));
        let named = words.len().min(WORDS_IN_NAME);
        let posts = members.len() * self.sample.weight();
        let growth = self.recent.map(|recent| self.growth(&members, recent));
        Some(Topic {
            name: terms[..named].join(", "),
            terms,
            posts,
            by_entity,
            concentration,
            growth,
            urgency: posts as f64 * concentration * growth.unwrap_or(1.0),
            typical: typical(members, &words[..named]),
        })
    }

    /// The topic's recent posts over the number expected at its earlier rate. Adding 5 to both damps tiny topics.
    fn growth(&self, members: &[&Item], recent: DateTime) -> f64 {
        let split = |times: &mut dyn Iterator<Item = DateTime>| {
            times.fold(
                [0.0; 2],
                |[before, since], time| if time < recent { [before + 1.0, since] } else { [before, since + 1.0] },
            )
        };
        let [before, since] = split(&mut members.iter().filter_map(|item| item.time));
        let [all_before, all_since] = split(&mut self.sample.items.iter().filter_map(|item| item.time));
        (since + 5.0) / (before * all_since / all_before + 5.0)
    }
}

/// The posts with the most of the topic's terms and the surest labels, no two alike.
fn typical(mut members: Vec<&Item>, terms: &[u32]) -> Vec<String> {
    let fit = |item: &Item| (overlap(terms, &item.bag).count(), item.score);
    members.sort_by(|a, b| fit(b).0.cmp(&fit(a).0).then(fit(b).1.total_cmp(&fit(a).1)));
    let mut chosen = Vec::<&Item>::new();
    for item in members {
        if chosen.len() < TYPICAL_POSTS
            && !chosen.iter().any(|other| other.bag == item.bag || are_alike(&other.bag, &item.bag))
        {
            chosen.push(item);
        }
    }
    chosen.into_iter().map(|item| item.text.clone()).collect()
}
