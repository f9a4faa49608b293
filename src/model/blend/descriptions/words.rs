//! The clues that need no encoder: a description's words, their pieces and their nearest neighbours.

use std::sync::LazyLock;

use super::direction::{Spread, dot};
use super::sample::Sample;
use crate::label::Labels;
use crate::model::blend::features::{Block, Speller};
use crate::model::blend::meanings;
use crate::numbers::add_scaled;
use crate::table::Table;
use crate::text::{Kind, is_negation, stop_words, tokens};

/// A word's pieces count this many times as much as the word, since a post seldom has the very same form.
const PIECE_WEIGHT: f32 = 2.0;
/// Two words are neighbours if the cosine of their meanings is over this.
const LEAST_COSINE: f32 = 0.5;

/// How widely each of the meanings' numbers spreads.
static MEANING_SPREADS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut squares = vec![0.0; meanings::table().width()];
    for (_, meaning) in meanings::table().rows() {
        squares.iter_mut().zip(meaning).for_each(|(squares, value)| *squares += value * value);
    }
    squares.into_iter().map(f32::sqrt).collect()
});

/// How much each feature stands for each described label.
pub struct Wording(Table);

impl Wording {
    pub fn new(labels: &Labels, described: &[usize]) -> Self {
        let mut table = Table::new(described.len());
        let mut speller = Speller::default();
        for (at, &class) in described.iter().enumerate() {
            for text in [&labels.names()[class], labels.description(class)] {
                // A feature counts once in the name and once in the description.
                let mut features = Table::new(1);
                let text = text.replace(['_', '/'], " ");
                for token in tokens(&text).filter(|token| token.kind != Kind::Punctuation && is_telling(token.text)) {
                    speller.spell(token, |key, value| features.row(key)[0] = value);
                }
                features.rows().for_each(|(key, value)| table.row(key)[at] += value[0]);
            }
        }
        // What several descriptions have is shared out among them.
        for row in table.values_mut().chunks_mut(described.len()) {
            let labels = row.iter().filter(|&&value| value > 0.0).count() as f32;
            row.iter_mut().for_each(|value| *value /= labels);
        }
        Wording(table)
    }

    fn labels(&self) -> usize {
        self.0.width()
    }

    /// The descriptions' own features, the rare ones counting most.
    pub fn shared_words(&self, sample: &Sample) -> Table {
        let mut posts_with = Table::new(1);
        for (&key, &posts) in sample.columns().filter(|(key, _)| self.0.get(**key).is_some()) {
            posts_with.row(key)[0] = posts;
        }
        let mut table = Table::new(self.labels());
        for (key, values) in self.0.rows() {
            let rarity = sample.rarity(posts_with.get(key).map_or(1.0, |posts| posts[0].max(1.0)));
            add_scaled(
                table.row(key),
                values,
                rarity * if Block::of(key) == Block::Piece { PIECE_WEIGHT } else { 1.0 },
            );
        }
        table
    }

    /// The sample's words, each scored by its nearest neighbour in each description.
    pub fn neighbours(&self, sample: &Sample) -> Table {
        // Tone spreads the meanings most, and would make all harsh words neighbours.
        let meaning = |key| {
            let evened =
                meanings::table().get(key)?.iter().zip(&*MEANING_SPREADS).map(|(value, spread)| value / spread);
            Some(unit(&Vec::from_iter(evened)))
        };
        let described = Vec::from_iter(self.0.rows().filter_map(|(key, values)| Some((meaning(key)?, values))));
        let mut table = Table::new(self.labels());
        for (key, posts, meaning) in sample.columns().filter_map(|(&key, &posts)| Some((key, posts, meaning(key)?))) {
            for (other, values) in &described {
                let closeness = (dot(&meaning, other) - LEAST_COSINE) / (1.0 - LEAST_COSINE);
                if closeness > 0.0 {
                    let factor = closeness * closeness * sample.rarity(posts);
                    table.row(key).iter_mut().zip(*values).for_each(|(most, value)| *most = most.max(factor * value));
                }
            }
        }
        table
    }

    /// Weights for the sample's words, by where their meanings lie among the descriptions'.
    pub fn by_meanings(&self, sample: &Sample) -> Table {
        let posts = sample.sums(meanings::table());
        let directions = Spread::new(&Vec::from_iter(posts.iter().map(Vec::as_slice))).telling_apart(self.meanings());
        let mut table = Table::new(self.labels());
        for (key, meaning) in sample.columns().filter_map(|(&key, _)| Some((key, meanings::table().get(key)?))) {
            let row = table.row(key);
            directions.iter().zip(meaning).for_each(|(weights, &value)| add_scaled(row, weights, value));
        }
        table
    }

    /// For each label, the direction of its words' summed meanings.
    fn meanings(&self) -> Vec<Vec<f32>> {
        let mut sums = vec![vec![0.0; meanings::table().width()]; self.labels()];
        for (key, values) in self.0.rows() {
            sums.iter_mut().zip(values).for_each(|(sum, &value)| meanings::table().add_into(sum, key, value));
        }
        sums.iter().map(|sum| unit(sum)).collect()
    }
}

pub fn is_telling(word: &str) -> bool {
    let word = word.to_lowercase();
    !(stop_words::is_english(&word) || stop_words::is_spanish(&word) || is_negation(&word) || word == "yes")
}

fn unit(vector: &[f32]) -> Vec<f32> {
    let length = dot(vector, vector).sqrt().max(1e-9);
    vector.iter().map(|value| value / length).collect()
}
