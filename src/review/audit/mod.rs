//! Audits: drawing one, reading what it found, and adding several up.

mod combined;
mod draw;
mod findings;

pub use combined::Audits;
pub use draw::{resume_or_draw, unfinished};
pub use findings::{Measured, Unused, open_posts, worked_posts};
