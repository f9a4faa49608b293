//! An open project, and the way that its errors are told.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use crate::label::Labels;
use crate::text::gist::VectorSource;

/// A post's place in import order. No other post ever has it.
pub type Seq = i64;

/// The other files of this folder give it its methods, one subject each.
pub struct Project {
    pub(super) db: Connection,
    pub(super) path: PathBuf,
    pub(super) labels: Labels,
    /// In the order of `labels`.
    pub(super) label_keys: Vec<String>,
    /// Posts are read with the vectors from this.
    pub(super) vector_source: Option<VectorSource>,
    /// How long to wait for another process that is writing.
    pub(super) patience: Duration,
}

impl Project {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub(super) fn error_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())
}

/// The cause and the way out, in our words, of an error that came from a project's file.
pub fn explain(error: &anyhow::Error) -> Option<&'static str> {
    Some(match error_code(error)? {
        ErrorCode::DatabaseBusy => "another process is writing to the project; try again when it is done",
        ErrorCode::ReadOnly => "the project is read-only, or its disk is full; make room, or copy it to another folder",
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => "the disk is full or failing; make room and try again",
        ErrorCode::DatabaseCorrupt => {
            "the project is damaged or cut short; use a copy, or save what is left with the sqlite3 shell's .recover"
        }
        _ => return None,
    })
}
