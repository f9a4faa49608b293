//! Remembers what was worked out for recent words, in a fixed amount of memory.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::memory;

/// It starts this small, so that one post costs little.
const FEWEST_SLOTS: usize = 1 << 6;
const GROWTH: usize = 8;

pub struct Memo<T> {
    /// Each word has one slot, and takes it from any other.
    slots: Vec<Slot<T>>,
    most_slots: usize,
    misses: usize,
}

/// A word's 64-bit hash stands for it.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Slot<T>(u64, T);

#[inline]
fn hash(word: &str) -> u64 {
    FixedState::default().hash_one(word)
}

impl<T: Clone + Default> Memo<T> {
    /// `most_slots` is a power of two.
    pub fn new(most_slots: usize) -> Self {
        Memo { slots: vec![Slot::default(); FEWEST_SLOTS], most_slots, misses: 0 }
    }

    /// Starts loading the slot of a word that will soon be asked for.
    #[inline]
    pub fn expect(&self, word: &str) {
        memory::prefetch(&self.slots[self.place(hash(word))]);
    }

    #[inline]
    pub fn get(&mut self, word: &str, work_out: impl FnOnce() -> T) -> &T {
        let hash = hash(word);
        if self.slots[self.place(hash)].0 != hash {
            self.insert(Slot(hash, work_out()));
        }
        &self.slots[self.place(hash)].1
    }

    #[inline]
    fn place(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    fn insert(&mut self, new: Slot<T>) {
        self.misses += 1;
        let mut moved = Vec::new();
        if self.misses > self.slots.len() && self.slots.len() < self.most_slots {
            let larger = memory::table(self.most_slots.min(GROWTH * self.slots.len()), Slot::default());
            moved = std::mem::replace(&mut self.slots, larger);
        }
        for slot in moved.into_iter().chain([new]) {
            let place = self.place(slot.0);
            self.slots[place] = slot;
        }
    }
}
