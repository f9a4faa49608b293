//! Rows of numbers, found by a hashed key.

mod packed;
mod rows;

pub use packed::Packed;
pub use rows::{Key, Table, Vocabulary};
