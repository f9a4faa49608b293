//! Which column holds what, and how a row becomes a post.

mod header;
pub mod hints;
mod marks;
mod role;
mod row;

pub use header::{Columns, DECIDED, EXPORT_ONLY, HEADER_ROWS, Header, is_decision_log};
pub use marks::label_studio_user;
pub use role::Role;
