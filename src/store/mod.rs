//! A project: one SQLite file. The only place with SQL; the schema is in `migrations/`.

mod audits;
mod change;
mod codebook;
mod decision;
mod derived;
mod frame;
mod given_out;
mod hints;
mod holdings;
mod imports;
mod links;
mod log;
mod open;
mod posts;
mod project;
mod questions;
mod replay;
mod sample;
mod schema;
mod settings;
mod standing;
mod team;
mod transactions;
mod vectors;

pub use audits::{Audit, Drawn};
pub use change::{Change, Edit};
pub use decision::{Action, Author, Decision, Guess, How, Person, Reason, Verdict};
pub use derived::State;
pub use frame::{Frame, pack, unpack};
pub use given_out::{Guesses, Listing};
pub use holdings::Holding;
pub use imports::{Flags, Import, LastImport, Precedent, TakenBack};
pub use posts::StoredPost;
pub use project::{Project, Question, Scope, Seq, explain};
pub use standing::{PersonsLabel, Standing};
pub use team::{CLAIM_SECONDS, Note};
