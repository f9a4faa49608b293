//! The posts in which topics are looked for.

use foldhash::HashSet;
use jiff::civil::DateTime;

use super::subjects::subjects;
use crate::review::merge::Merged;
use crate::subsample;
use crate::text::bag::Bags;

/// Of more posts, topics are found in an even sample of between this many and half as many.
const MOST_POSTS: usize = 50_000;

pub struct Item {
    pub text: String,
    pub entity: String,
    pub class: usize,
    pub time: Option<DateTime>,
    /// The model's score for its class.
    pub score: f32,
    /// Its words that can name a topic.
    pub bag: Vec<u32>,
    pub vector: Vec<f32>,
    /// It stays in the sample until that has been halved more often than this.
    halvings_survived: u32,
}

impl Item {
    pub fn has(&self, word: u32) -> bool {
        self.bag.binary_search(&word).is_ok()
    }
}

#[derive(Default)]
pub struct Sample {
    pub(super) items: Vec<Item>,
    met: usize,
    halvings: u32,
}

impl Sample {
    /// How many posts each item stands for.
    pub(super) fn weight(&self) -> usize {
        1 << self.halvings
    }

    pub fn add(&mut self, Merged { stored, label, prediction, .. }: Merged, time: Option<DateTime>) {
        let Some(class) = label.class() else { return };
        let halvings_survived = subsample::rank(self.met).leading_zeros();
        if halvings_survived >= self.halvings {
            self.items.push(Item {
                text: stored.post.text.into(),
                entity: stored.post.entity.into(),
                class,
                time,
                score: prediction.scores[class],
                bag: Vec::new(),
                vector: stored.post.vector,
                halvings_survived,
            });
        }
        self.met += 1;
        if self.items.len() >= MOST_POSTS {
            self.halvings += 1;
            self.items.retain(|item| item.halvings_survived >= self.halvings);
        }
    }

    /// Gives the items their bags, and returns the words' numbers.
    pub(super) fn fill_bags(&mut self) -> Bags {
        let mut bags = Bags::default();
        let mut entity_words = HashSet::default();
        for item in &mut self.items {
            entity_words.extend(bags.of(&item.entity));
            item.bag = bags.of(&item.text);
        }
        let is_subject = subjects(self.items.iter().map(|item| &*item.text), &mut bags, &entity_words);
        self.items.iter_mut().for_each(|item| item.bag.retain(|&word| is_subject[word as usize]));
        bags
    }
}

/// For each word, how many of the posts have it.
pub fn frequencies(posts: &[&Item], words: usize) -> Vec<u32> {
    let mut frequencies = vec![0; words];
    posts.iter().flat_map(|post| &post.bag).for_each(|&word| frequencies[word as usize] += 1);
    frequencies
}
