//! Sentence vectors for a project: which encoder, which posts, and their keeping.

mod fill;
mod obtain;
pub(super) mod vectors;

pub use fill::{CLOSEST, complete, warn};
pub use obtain::{megabytes_to_download, obtain, suited_to, suited_to_project};
pub use vectors::{Vectors, descriptions};
