//! The loop: what to show next, what a decision does, when to retrain. No terminal.
//!
//! The pane, the scripting commands and `simulate` all run this same code.

pub mod audit;
pub mod browse;
pub mod decide;
pub mod encode;
pub mod evaluate;
pub mod exchange;
pub mod filter;
pub mod import;
mod known;
pub mod labelled;
pub mod merge;
pub mod order;
pub mod report;
pub mod session;
mod similar;
pub mod simulate;
pub mod survey;
pub mod suspects;
pub mod team;
pub mod titles;
pub mod train;
