//! Adds tables up by sorting their keys. The built-in tables are sorted already, so this is mostly a merge.

use super::rows::{Flat, Key, Table};
use crate::numbers::add_scaled;

pub struct Sum {
    width: usize,
    /// Each row's key, and its place among the rows.
    keys: Vec<(Key, u32)>,
    values: Vec<f32>,
}

impl Sum {
    pub fn new(width: usize) -> Self {
        Sum { width, keys: Vec::new(), values: Vec::new() }
    }

    #[inline]
    pub fn add_row(&mut self, key: Key, values: impl Iterator<Item = f32>) {
        self.keys.push((key, self.keys.len() as u32));
        self.values.extend(values);
    }

    pub fn into_table(mut self) -> Table {
        self.keys.sort_by_key(|&(key, _)| key);
        let mut keys = Vec::with_capacity(self.keys.len());
        let mut values = Vec::with_capacity(self.values.len());
        for (key, place) in self.keys {
            let row = &self.values[place as usize * self.width..][..self.width];
            if keys.last() == Some(&key) {
                add_scaled(&mut values[(keys.len() - 1) * self.width..], row, 1.0);
            } else {
                keys.push(key);
                row.iter().for_each(|&value| values.push(value));
            }
        }
        Flat { width: self.width, keys, values }.into()
    }
}
