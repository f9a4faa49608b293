//! Metrics and estimates, as pure functions.

mod confusion;

pub use confusion::{Confusion, Metrics};
