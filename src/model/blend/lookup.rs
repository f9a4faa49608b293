//! The table that classifying spends its time in. A key lies beside its weights, so a look-up
//! touches one cache line, which can be asked for ahead of time. No library's map allows that; see `memory::prefetch`.

use serde::{Deserialize, Serialize};

use crate::memory;
use crate::numbers::add_scaled;
use crate::table::{Key, Table};

/// A feature is dropped if its largest and smallest class weights differ by less than this, as most rare features' do.
/// Doubling it makes the table a third smaller, but `classify` is no faster, and the polarity sets need 1% more
/// reviews.
const NEGLIGIBLE: f32 = 0.04;
/// A feature that hashes to this is dropped.
const EMPTY: Key = 0;

/// Open addressing with linear probing. A slot is a key's bits and then its weights.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Filled", into = "Filled")]
pub struct Lookup {
    width: usize,
    capacity: usize,
    slots: Vec<f32>,
    /// A Bloom filter with one hash. Most word pairs have no weights, and this says so from the cache, which saves 6%
    /// of `classify`.
    filter: Vec<u64>,
}

/// Only the slots that are in use.
#[derive(Serialize, Deserialize)]
struct Filled {
    width: usize,
    slots: Vec<f32>,
}

impl Lookup {
    pub fn new(table: &Table) -> Self {
        let spread =
            |row: &[f32]| row.iter().copied().fold(f32::MIN, f32::max) - row.iter().copied().fold(f32::MAX, f32::min);
        let mut slots = Vec::new();
        for (key, row) in table.rows().filter(|&(key, row)| key != EMPTY && spread(row) >= NEGLIGIBLE) {
            slots.push(f32::from_bits(key));
            slots.extend_from_slice(row);
        }
        Filled { width: table.width(), slots }.into()
    }

    #[inline]
    fn home(&self, key: Key) -> usize {
        ((u64::from(key.wrapping_mul(0x9e37_79b1)) * self.capacity as u64) >> 32) as usize * (self.width + 1)
    }

    /// Where `key` is, or else the empty slot where it would go.
    #[inline]
    fn find(&self, key: Key) -> usize {
        let mut at = self.home(key);
        while ![key, EMPTY].contains(&self.slots[at].to_bits()) {
            at += self.width + 1;
            if at == self.slots.len() {
                at = 0;
            }
        }
        at
    }

    /// The word of the filter that `key` belongs to, and its bit there.
    #[inline]
    fn place_in_filter(&self, key: Key) -> (usize, u32) {
        ((key >> 6) as usize & (self.filter.len() - 1), key & 63)
    }

    /// Starts loading the slot of a key that will soon be asked for. False if the key surely has none.
    #[inline]
    pub fn prefetch(&self, key: Key) -> bool {
        let (word, bit) = self.place_in_filter(key);
        let may_have = self.filter[word] >> bit & 1 == 1;
        memory::prefetch(&self.slots[self.home(key) * usize::from(may_have)]);
        may_have
    }

    /// An empty slot's weights are zeros, so an absent key needs no branch.
    #[inline(always)]
    pub fn add_into(&self, sum: &mut [f32], key: Key, scale: f32) {
        add_scaled(sum, &self.slots[self.find(key) + 1..][..self.width], scale);
    }
}

impl From<Filled> for Lookup {
    fn from(Filled { width, slots }: Filled) -> Self {
        let filled = slots.chunks_exact(width + 1);
        let capacity = 3 * filled.len() + 1;
        let filter = vec![0; (filled.len() / 8).next_power_of_two()];
        let mut lookup = Lookup { width, capacity, slots: memory::table(capacity * (width + 1), 0.0), filter };
        for slot in filled {
            let at = lookup.find(slot[0].to_bits());
            lookup.slots[at..][..slot.len()].copy_from_slice(slot);
            let (word, bit) = lookup.place_in_filter(slot[0].to_bits());
            lookup.filter[word] |= 1 << bit;
        }
        lookup
    }
}

impl From<Lookup> for Filled {
    fn from(Lookup { width, slots, .. }: Lookup) -> Self {
        Filled {
            width,
            slots: slots.chunks_exact(width + 1).filter(|slot| slot[0].to_bits() != EMPTY).flatten().copied().collect(),
        }
    }
}
