//! The table itself, and the vocabulary that numbers its keys.

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::numbers::add_scaled;
use crate::post::Scores;

pub type Key = u32;

/// Numbers keys 0, 1, 2… in the order in which they are first met.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    keys: Vec<Key>,
    /// Made at the first look-up. Many tables are only ever read in order.
    places: OnceLock<HashMap<Key, u32>>,
}

impl Vocabulary {
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<u32> {
        self.places().get(&key).copied()
    }

    #[inline]
    fn places(&self) -> &HashMap<Key, u32> {
        self.places.get_or_init(|| self.keys.iter().copied().zip(0..).collect())
    }

    #[inline]
    pub fn place(&mut self, key: Key) -> u32 {
        self.places();
        *self.places.get_mut().expect("just made").entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Flat", into = "Flat")]
pub struct Table {
    width: usize,
    vocabulary: Vocabulary,
    values: Vec<f32>,
}

impl Table {
    pub fn new(width: usize) -> Self {
        Table { width, vocabulary: Vocabulary::default(), values: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&[f32]> {
        self.vocabulary.find(key).map(|place| &self.values[place as usize * self.width..][..self.width])
    }

    pub fn scores(&self, key: Key) -> Option<Scores> {
        self.get(key).map(|row| row.iter().copied().collect())
    }

    /// The row of `key`, which starts as zeros.
    pub fn row(&mut self, key: Key) -> &mut [f32] {
        let start = self.vocabulary.place(key) as usize * self.width;
        self.values.resize(self.vocabulary.keys.len() * self.width, 0.0);
        &mut self.values[start..][..self.width]
    }

    #[inline]
    pub fn add_into(&self, sum: &mut [f32], key: Key, scale: f32) {
        if let Some(row) = self.get(key) {
            add_scaled(sum, row, scale);
        }
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub fn rows(&self) -> impl Iterator<Item = (Key, &[f32])> {
        self.vocabulary.keys.iter().copied().zip(self.values.chunks_exact(self.width))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Flat {
    pub width: usize,
    pub keys: Vec<Key>,
    pub values: Vec<f32>,
}

impl From<Table> for Flat {
    fn from(table: Table) -> Self {
        Flat { width: table.width, keys: table.vocabulary.keys, values: table.values }
    }
}

impl From<Flat> for Table {
    fn from(Flat { width, keys, values }: Flat) -> Self {
        Table { width, vocabulary: Vocabulary { keys, places: OnceLock::new() }, values }
    }
}
