//! Metrics and estimates, as pure functions.

pub mod agreement;
pub mod calibration;
mod confusion;
pub mod estimate;
pub mod group;
pub mod sampling;
pub mod shares;

pub use confusion::{Confusion, Metrics};
