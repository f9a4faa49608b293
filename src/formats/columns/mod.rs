//! Which column holds what, and how a row becomes a post.

pub mod content;
mod header;
pub mod hints;
mod marks;
pub mod nested;
mod role;
mod row;
pub mod start;
mod study;

pub use header::{Columns, DECIDED, EXPORT_ONLY, LABEL_NAME, is_decision_log};
pub use marks::label_studio_user;
pub use role::Role;
pub use study::{LikelyLabels, STUDIED_ROWS};

use crate::text::display::thousands;

/// As many as a spreadsheet can have.
pub const MOST_COLUMNS: usize = 16_384;

pub fn check_width(columns: usize) -> anyhow::Result<()> {
    anyhow::ensure!(columns <= MOST_COLUMNS, "it has more columns than the limit of {}", thousands(MOST_COLUMNS));
    Ok(())
}
