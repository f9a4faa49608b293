//! Metrics and estimates, as pure functions.

pub mod agreement;
mod confusion;
pub mod shares;

pub use confusion::{Confusion, Metrics};
