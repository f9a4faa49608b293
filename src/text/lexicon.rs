//! Words with a known polarity.

use serde::{Deserialize, Serialize};

/// Lower-case words and their scores, in order of the words; under zero is negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lexicon(Vec<(String, f32)>);

impl Lexicon {
    pub fn new(entries: impl IntoIterator<Item = (String, f32)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().map(|(word, score)| (word.to_lowercase(), score)).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        entries.dedup_by(|a, b| a.0 == b.0);
        Lexicon(entries)
    }

    /// Hutto and Gilbert's VADER lexicon, from -4 to 4.
    pub fn vader() -> Self {
        Lexicon::new(vader_sentiment::LEXICON.iter().map(|(word, &score)| (word.to_string(), score as f32)))
    }

    /// Adds emoji, each with the summed score of the words in its name.
    pub fn with_emoji(self) -> Self {
        let scored = vader_sentiment::EMOJI_LEXICON.iter().filter_map(|(emoji, name)| {
            let score: f32 = name.split(' ').filter_map(|word| self.score(word)).sum();
            (score != 0.0).then(|| (emoji.to_string(), score.clamp(-4.0, 4.0)))
        });
        Lexicon::new(Vec::from_iter(scored).into_iter().chain(self.0))
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().map(|(word, score)| (word.as_str(), *score))
    }

    pub fn score(&self, word: &str) -> Option<f32> {
        self.0.binary_search_by(|entry| entry.0.as_str().cmp(word)).ok().map(|at| self.0[at].1)
    }
}
