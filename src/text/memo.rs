//! Remembers what was worked out for recent words, in a fixed amount of memory.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

const FEWEST_SLOTS: usize = 1 << 6;

pub struct Memo<T> {
    /// A word's 64-bit hash stands for it. Each word has one slot, and takes it from any other.
    slots: Vec<(u64, T)>,
    most_slots: usize,
    misses: usize,
}

impl<T: Clone + Default> Memo<T> {
    /// It starts small, so that one post costs little, and grows to `most_slots`, a power of two.
    pub fn new(most_slots: usize) -> Self {
        Memo { slots: vec![Default::default(); FEWEST_SLOTS], most_slots, misses: 0 }
    }

    #[inline]
    pub fn get(&mut self, word: &str, work_out: impl FnOnce() -> T) -> &T {
        let hash = FixedState::default().hash_one(word.as_bytes());
        if self.slots[self.slot(hash)].0 != hash {
            self.insert(hash, work_out());
        }
        &self.slots[self.slot(hash)].1
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    fn insert(&mut self, hash: u64, value: T) {
        self.misses += 1;
        if self.misses > self.slots.len() / 2 && self.slots.len() < self.most_slots {
            // A word's new slot is its old one or that one's copy.
            self.slots.extend_from_within(..);
        }
        let slot = self.slot(hash);
        self.slots[slot] = (hash, value);
    }
}
