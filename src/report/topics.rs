//! What drives each label: groups of posts that share their strongest terms.

use foldhash::HashSet;
use jiff::civil::DateTime;
use serde::Serialize;

use crate::label::Labels;
use crate::model::correlation::{Counts, coefficient};
use crate::review::merge::Merged;
use crate::text::bag::{Bags, are_alike, overlap};
use crate::text::is_negation;
use crate::text::lexicon::Lexicon;
use crate::text::memo::cued;
use crate::text::tagger::Tagger;

/// Of more posts, topics are found in an even sample, and their sizes scaled up.
const MOST_POSTS: usize = 50_000;
const TOPICS: usize = 8;
const FEWEST_POSTS: usize = 3;
const TYPICAL_POSTS: usize = 3;
/// Words that the lexicon rates this strongly say how people feel, not what about.
const FEELING: f32 = 1.7;
/// Verbs and nouns that go with any subject.
const VAGUE: &str = "get got go going went make made take took want need know think say said see let give come try use \
    can could would should may might must thing way lot guy people one time today day im ur rt amp much many thx";

#[derive(Serialize)]
pub struct Topic {
    pub name: String,
    pub posts: usize,
    /// Of all posts with its first term, the share that have this label.
    pub concentration: f64,
    /// Its rate in the latest third of the posts over its rate before, where posts have times.
    pub growth: Option<f64>,
    /// `posts × concentration × growth`.
    pub urgency: f64,
    pub typical: Vec<String>,
}

struct Item {
    text: String,
    class: usize,
    time: Option<DateTime>,
    score: f32,
    bag: Vec<u32>,
}

pub struct Sample {
    stride: usize,
    met: usize,
    items: Vec<Item>,
    bags: Bags,
    entity_words: HashSet<u32>,
}

impl Sample {
    pub fn new(posts: usize) -> Self {
        Sample {
            stride: posts.div_ceil(MOST_POSTS).max(1),
            met: 0,
            items: Vec::new(),
            bags: Bags::default(),
            entity_words: HashSet::default(),
        }
    }

    pub fn add(&mut self, Merged { stored, label, prediction, .. }: Merged, time: Option<DateTime>) {
        self.met += 1;
        if let Some(class) = label.class().filter(|_| self.met.is_multiple_of(self.stride)) {
            self.entity_words.extend(self.bags.of(&stored.post.entity));
            let (bag, score) = (self.bags.of(&stored.post.text), prediction.scores[class]);
            self.items.push(Item { text: stored.post.text.into(), class, time, score, bag });
        }
    }

    pub fn topics(mut self, labels: &Labels) -> Vec<Vec<Topic>> {
        let is_subject = self.subjects();
        let mut counts = Counts::new(labels.classes(), self.bags.len());
        for item in &mut self.items {
            item.bag.retain(|&word| is_subject[word as usize]);
            counts.add_post(item.class, item.bag.iter().copied());
        }
        let mut times = Vec::from_iter(self.items.iter().filter_map(|item| item.time));
        times.sort_unstable();
        let recent = times.get(times.len() * 2 / 3).copied().filter(|start| *start > times[0]);
        (0..labels.classes()).map(|class| self.of_class(class, &counts, recent)).collect()
    }

    /// Which words can name a topic: those mostly used as nouns, verbs or adjectives, with some exceptions.
    fn subjects(&mut self) -> Vec<bool> {
        let (mut votes, mut tagger, mut tags) = (vec![0; self.bags.len()], Tagger::default(), Vec::new());
        for item in &self.items {
            let tokens = cued(&item.text);
            tagger.tag(&tokens, &mut tags);
            for ((token, _), tag) in tokens.into_iter().zip(&tags) {
                if let Some(votes) = self.bags.number(token).and_then(|word| votes.get_mut(word as usize)) {
                    *votes += if b"N^VA#".contains(tag) { 1 } else { -1 };
                }
            }
        }
        let (lexicon, vague) = (Lexicon::vader(), self.bags.of(VAGUE));
        let is_subject = |(word, votes): (u32, i32)| {
            let spelling = self.bags.word(word);
            let is_feeling =
                lexicon.score(spelling).is_some_and(|score| score.abs() >= FEELING) || spelling.starts_with("thank");
            votes > 0
                && !is_feeling
                && !is_negation(spelling)
                && !vague.contains(&word)
                && !self.entity_words.contains(&word)
        };
        (0..).zip(votes).map(is_subject).collect()
    }

    /// Takes the term that goes most with the class among the posts that no topic has yet, again and again.
    fn of_class(&self, class: usize, counts: &Counts, recent: Option<DateTime>) -> Vec<Topic> {
        let mut free = Vec::from_iter(self.items.iter().filter(|item| item.class == class));
        let (mut topics, in_all) = (Vec::new(), |word: usize| counts.with_term(word).iter().sum::<u32>());
        // A word in a tenth of all posts is what they are all about.
        let is_telling = |word: usize| (in_all(word) as usize) < (self.items.len() / 10).max(20);
        while topics.len() < TOPICS {
            let frequencies = self.frequencies(&free);
            let strength = |word: usize| {
                counts.coefficients(word)[class] * frequencies[word] as f32 / counts.with_term(word)[class] as f32
            };
            let seeds = (0..frequencies.len())
                .filter(|&word| frequencies[word] as usize >= FEWEST_POSTS && is_telling(word) && strength(word) > 0.0);
            let Some(seed) = seeds.max_by(|&a, &b| strength(a).total_cmp(&strength(b))) else { break };
            let members = Vec::from_iter(free.extract_if(.., |item| item.bag.contains(&(seed as u32))));

            let (inside, size) = (self.frequencies(&members), members.len() as u32);
            let bond = |word: usize| {
                coefficient([
                    inside[word],
                    in_all(word) - inside[word],
                    size - inside[word],
                    self.items.len() as u32 - size - (in_all(word) - inside[word]),
                ])
            };
            let mut terms =
                Vec::from_iter((0..inside.len()).filter(|&word| word != seed && inside[word] >= (size / 12).max(2)));
            terms.sort_by(|&a, &b| bond(b).total_cmp(&bond(a)));
            let terms = Vec::from_iter([seed].into_iter().chain(terms).take(3).map(|word| word as u32));

            let concentration = f64::from(counts.with_term(seed)[class]) / f64::from(in_all(seed));
            let (posts, growth) = (members.len() * self.stride, recent.map(|recent| self.growth(&members, recent)));
            let name = Vec::from_iter(terms.iter().map(|&word| self.bags.word(word))).join(", ");
            let urgency = posts as f64 * concentration * growth.unwrap_or(1.0);
            topics.push(Topic { name, posts, concentration, growth, urgency, typical: typical(members, &terms) });
        }
        topics.sort_by(|a, b| b.urgency.total_cmp(&a.urgency));
        topics
    }

    fn frequencies(&self, items: &[&Item]) -> Vec<u32> {
        let mut frequencies = vec![0; self.bags.len()];
        items.iter().flat_map(|item| &item.bag).for_each(|&word| frequencies[word as usize] += 1);
        frequencies
    }

    /// Five posts' worth of no change keeps a tiny topic from seeming to soar.
    fn growth(&self, members: &[&Item], recent: DateTime) -> f64 {
        let split = |times: &mut dyn Iterator<Item = DateTime>| {
            times.fold(
                [0.0; 2],
                |[before, since], time| if time < recent { [before + 1.0, since] } else { [before, since + 1.0] },
            )
        };
        let [before, since] = split(&mut members.iter().filter_map(|item| item.time));
        let [all_before, all_since] = split(&mut self.items.iter().filter_map(|item| item.time));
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
