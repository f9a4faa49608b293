//! The loop: what to show next, what a decision does, when to retrain. No terminal.
//!
//! The pane, the scripting commands and `simulate` all run this same code.

pub mod agreement;
pub mod amend;
pub mod ask;
pub mod audit;
pub mod browse;
mod census;
pub mod counts;
pub mod decide;
pub mod encode;
pub mod evidence;
pub mod exchange;
pub mod filter;
pub mod forecast;
pub mod hand_back;
pub mod hints;
pub mod hunt;
mod known;
pub mod lookup;
pub mod margins;
pub mod merge;
pub mod order;
pub mod precedents;
pub mod questions;
pub(crate) mod relevance;
pub mod session;
pub mod similar;
pub mod survey;
pub mod suspects;
pub mod team;
pub mod train;
