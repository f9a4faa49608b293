//! The decision log as a file, for reviewers on different machines. Merging files in any order, any
//! number of times, gives the same log.

mod audit;
mod cells;
mod merge;
mod row;
mod write;

pub use cells::COLUMNS;
pub use merge::{Taken, merge};
pub use write::each_row;
