//! Rows of numbers, found by a hashed key.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::post::Scores;

pub type Key = u32;

#[inline]
pub fn add_scaled(sum: &mut [f32], values: &[f32], scale: f32) {
    match (sum, values) {
        // The usual three classes, without the set-up of a loop.
        ([a, b, c], [x, y, z]) => (*a, *b, *c) = (*a + x * scale, *b + y * scale, *c + z * scale),
        (sum, values) => sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * scale),
    }
}

/// Adds `values` to `sum`, which grows to fit them.
pub fn add_up(sum: &mut Vec<f64>, values: &[f64]) {
    sum.resize(sum.len().max(values.len()), 0.0);
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// Numbers keys 0, 1, 2… in the order in which they are first met.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    keys: Vec<Key>,
    places: HashMap<Key, u32>,
}

impl Vocabulary {
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<u32> {
        self.places.get(&key).copied()
    }

    #[inline]
    pub fn place(&mut self, key: Key) -> u32 {
        *self.places.entry(key).or_insert_with(|| {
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
struct Flat {
    width: usize,
    keys: Vec<Key>,
    values: Vec<f32>,
}

impl From<Table> for Flat {
    fn from(table: Table) -> Self {
        Flat { width: table.width, keys: table.vocabulary.keys, values: table.values }
    }
}

impl From<Flat> for Table {
    fn from(Flat { width, keys, values }: Flat) -> Self {
        let places = keys.iter().copied().zip(0..).collect();
        Table { width, vocabulary: Vocabulary { keys, places }, values }
    }
}

/// A table at a byte for each number, to ship.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    width: usize,
    /// The gaps between sorted keys, which take fewer bytes than the keys.
    gaps: Vec<u32>,
    /// Signed square roots, so that the many small numbers keep their precision.
    roots: Vec<i8>,
    unit: f32,
}

impl Packed {
    pub fn new<'a>(width: usize, rows: impl Iterator<Item = (Key, &'a [f32])>) -> Self {
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.0);
        let values = || rows.iter().flat_map(|row| row.1.iter());
        let unit = values().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / (127.0 * 127.0);
        Packed {
            width,
            gaps: rows.iter().scan(0, |last, row| Some(row.0 - std::mem::replace(last, row.0))).collect(),
            roots: values().map(|value| (value / unit).abs().sqrt().copysign(*value).round() as i8).collect(),
            unit,
        }
    }

    pub fn unpack(&self) -> Table {
        let add_up = |key: &mut Key, gap: &u32| {
            *key += gap;
            Some(*key)
        };
        let values = self.roots.iter().map(|&root| f32::from(root) * f32::from(root).abs() * self.unit).collect();
        Flat { width: self.width, keys: self.gaps.iter().scan(0, add_up).collect(), values }.into()
    }
}
