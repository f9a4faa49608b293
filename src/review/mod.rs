//! The loop: what to show next, what a decision does, when to retrain. No terminal.
//!
//! The pane, the scripting commands and `simulate` all run this same code.

pub mod decide;
pub mod encode;
pub mod evaluate;
pub mod filter;
pub mod import;
mod known;
pub mod labelled;
pub mod merge;
pub mod order;
mod retrainer;
pub mod session;
pub mod simulate;
pub mod survey;
pub mod titles;
pub mod train;
