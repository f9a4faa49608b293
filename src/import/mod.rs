//! What comes into a project: a file's posts, in the same way for every format, and their links' titles.

mod columns;
mod entities;
mod file;
mod ids;
mod mend;
mod sink;
mod tally;
pub mod titles;
mod twins;

pub use file::{ImportOptions, import};
pub use tally::RowCounts;
