//! Remembers what was worked out for recent words, in a fixed amount of memory.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Kind, Token, tokens};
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

/// A word's 64-bit hash, which stands for it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cue(u64);

impl Cue {
    #[inline]
    pub fn of(word: &str) -> Cue {
        Cue(FixedState::default().hash_one(word))
    }
}

pub type Cued<'a> = (Token<'a>, Cue);

/// A text's tokens, each with its memo key. All mentions share one key, and all links another.
pub fn cued(text: &str) -> Vec<Cued<'_>> {
    let cue = |token: Token| match token.kind {
        Kind::Mention | Kind::Link => Cue(1 + token.kind as u64),
        _ => Cue::of(token.text),
    };
    let mut cued = Vec::with_capacity(text.len() / 3);
    cued.extend(tokens(text).map(|token| (token, cue(token))));
    cued
}

#[derive(Clone, Default)]
#[repr(align(32))]
struct Slot<T>(Cue, T);

impl<T: Clone + Default> Memo<T> {
    /// `most_slots` is a power of two.
    pub fn new(most_slots: usize) -> Self {
        Memo { slots: vec![Slot::default(); FEWEST_SLOTS], most_slots, misses: 0 }
    }

    /// Starts loading the slot of a word that will soon be asked for.
    #[inline]
    pub fn prefetch(&self, word: Cue) {
        memory::prefetch(&self.slots[self.place(word)]);
    }

    #[inline]
    pub fn prefetch_all(&self, tokens: &[Cued]) {
        tokens.iter().for_each(|&(_, cue)| self.prefetch(cue));
    }

    #[inline]
    pub fn get(&mut self, word: Cue, work_out: impl FnOnce() -> T) -> &T {
        if self.slots[self.place(word)].0 != word {
            self.insert(Slot(word, work_out()));
        }
        &self.slots[self.place(word)].1
    }

    #[inline]
    pub fn known(&self, word: Cue) -> Option<&T> {
        let Slot(cue, value) = &self.slots[self.place(word)];
        (*cue == word).then_some(value)
    }

    #[inline]
    fn place(&self, word: Cue) -> usize {
        word.0 as usize & (self.slots.len() - 1)
    }

    fn insert(&mut self, new: Slot<T>) {
        self.misses += 1;
        if self.misses > self.slots.len() && self.slots.len() < self.most_slots {
            let larger = memory::table(self.most_slots.min(GROWTH * self.slots.len()), Slot::default());
            std::mem::replace(&mut self.slots, larger).into_iter().for_each(|slot| self.put(slot));
        }
        self.put(new);
    }

    fn put(&mut self, slot: Slot<T>) {
        let place = self.place(slot.0);
        self.slots[place] = slot;
    }
}
