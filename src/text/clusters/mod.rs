//! Brown clusters: words that keep the same company share a path in a binary tree.

mod induce;
mod paths;

pub use induce::Corpus;
pub use paths::{Clusters, LONGEST_RUN, Path, prefix};
