//! Gets hints from a language model: which posts to ask about, in what words, and the asking itself.

mod choose;
mod prompt;
mod requests;

pub use choose::{Wanted, choose, choose_tests};
pub use prompt::Prompt;
pub use requests::{Asked, run};
