//! Rows of numbers, found by a hashed key.

mod packed;
mod rows;
mod sum;

pub use packed::Packed;
pub use rows::{Key, Table, Vocabulary};
pub use sum::Sum;
