//! A project: one SQLite file. The only place with SQL; the schema is in `migrations/`.

mod audits;
mod decision;
mod derived;
mod imports;
mod links;
mod log;
mod open;
mod posts;
mod settings;
mod team;
mod transactions;
mod vectors;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use audits::{Audit, Drawn};
pub use decision::{Action, Decision, Guess, Reason, Verdict, label_of, ruling};
pub use derived::State;
pub use imports::{Flags, Import};
pub use posts::{Existing, NewPost, Seq, StoredPost};
use rusqlite::{Connection, ErrorCode};
pub use team::CLAIM_SECONDS;

use crate::label::Labels;

pub struct Project {
    db: Connection,
    path: PathBuf,
    labels: Labels,
    /// Posts are read with this encoder's vectors.
    encoder: Option<String>,
    patience: Duration,
}

impl Project {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The cause and the way out, in our words, of an error that came from a project's file.
pub fn explain(error: &anyhow::Error) -> Option<&'static str> {
    Some(match error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())? {
        ErrorCode::DatabaseBusy => "another process is writing to the project; try again when it is done",
        ErrorCode::ReadOnly => "the project is read-only; copy it to a folder that you can write to",
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => "the disk is full or failing; make room and try again",
        ErrorCode::DatabaseCorrupt => {
            "the project is damaged or cut short; use a copy, or save what is left with the sqlite3 shell's .recover"
        }
        _ => return None,
    })
}
