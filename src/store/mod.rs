//! A project: one SQLite file. The only place with SQL; the schema is in `migrations/`.

mod audits;
mod decision;
mod derived;
mod imports;
mod links;
mod log;
mod open;
mod posts;
mod project;
mod schema;
mod settings;
mod team;
mod transactions;
mod vectors;

pub use audits::{Audit, Drawn};
pub use decision::{Action, Decision, Guess, Reason, Verdict, label_of, ruling};
pub use derived::State;
pub use imports::{Flags, Import, TakenBack};
pub use posts::{Existing, NewPost, Seq, StoredPost};
pub use project::{Project, explain};
pub use team::CLAIM_SECONDS;
