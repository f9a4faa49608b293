//! One reviewer at work: the post before them, what comes next, and retraining behind both.
//!
//! A session holds one [`snapshot`] and the log's [`tail`] since then. The counts, the next post and a card's scores
//! are functions of the two.

mod act;
mod card;
mod deal;
mod encoding;
mod follow;
mod job;
mod lists;
mod mode;
mod retrainer;
mod snapshot;
mod state;
mod tail;

pub use act::Clerk;
pub use card::{Card, Dealt};
pub use job::{Heard, Job};
pub use mode::Mode;
pub use state::Session;
