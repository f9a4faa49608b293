//! A table at a byte for each number, to ship.

use serde::{Deserialize, Serialize};

use super::rows::{Flat, Key, Table};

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
