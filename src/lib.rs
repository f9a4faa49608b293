//! Label posts with few reviews: a model takes the clear cases, a person the close calls.
//!
//! Imports point down this list only; `docs/architecture.md` has the map.

pub mod cli;
pub mod tui;

pub mod review;

pub mod store;

pub mod net;

pub mod formats;

pub mod measure;

pub mod model;

pub mod encoder;

pub mod text;

pub mod label;
mod memory;
pub mod parallel;
pub mod post;
pub mod table;
