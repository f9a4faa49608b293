//! A post as the set of its content words, for comparing and grouping posts.

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::duplicate::without_retweet_prefix;
use super::{Kind, Token, normalise, stop_words, tokens};

/// Numbers the stems that it meets.
#[derive(Default)]
pub struct Bags {
    /// None for a stop word.
    by_spelling: HashMap<Box<str>, Option<u32>>,
    by_stem: HashMap<String, u32>,
    /// The first spelling of each stem that was met, which is most often its commonest.
    words: Vec<String>,
}

impl Bags {
    /// The sorted numbers of a text's distinct words.
    pub fn of(&mut self, text: &str) -> Vec<u32> {
        let mut bag = Vec::from_iter(tokens(without_retweet_prefix(text)).filter_map(|token| self.number(token)));
        bag.sort_unstable();
        bag.dedup();
        bag
    }

    pub fn number(&mut self, token: Token) -> Option<u32> {
        if !matches!(token.kind, Kind::Word | Kind::Hashtag | Kind::Cashtag) {
            return None;
        } else if let Some(&number) = self.by_spelling.get(token.text) {
            return number;
        }
        let mut word = String::new();
        normalise(token.text.trim_start_matches('#'), 2, &mut word);
        let number = (word.len() > 1 && !stop_words::is_english(&word) && !stop_words::is_spanish(&word)).then(|| {
            let number = *self
                .by_stem
                .entry(Stemmer::create(Algorithm::English).stem(&word).into())
                .or_insert(self.words.len() as u32);
            if number as usize == self.words.len() {
                self.words.push(word);
            }
            number
        });
        *self.by_spelling.entry(token.text.into()).or_insert(number)
    }

    #[expect(clippy::len_without_is_empty, reason = "it only sizes tables")]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn word(&self, number: u32) -> &str {
        &self.words[number as usize]
    }
}

/// The words that two bags share.
pub fn overlap<'a>(first: &'a [u32], second: &'a [u32]) -> impl Iterator<Item = &'a u32> {
    first.iter().filter(|word| second.binary_search(word).is_ok())
}

/// Whether two bags share most of their words.
pub fn are_alike(first: &[u32], second: &[u32]) -> bool {
    let shared = overlap(first, second).count();
    shared >= 3 && 10 * shared >= 6 * (first.len() + second.len() - shared)
}
