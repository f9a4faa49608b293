//! An open project, and the way that its errors are told.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use crate::label::{Label, Labels};
use crate::progress::Reporter;
use crate::text::gist::VectorSource;

/// A post's place in import order. No other post ever has it.
pub type Seq = i64;

/// The key, and the name, of the question that every project starts with.
pub const FIRST_QUESTION: &str = "label";

/// One thing that is asked of each post.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub key: String,
    pub name: String,
    /// The key of the first question's label where it applies. With none, it applies to every relevant post.
    pub when: Option<String>,
}

impl Question {
    pub fn first() -> Self {
        Question { key: FIRST_QUESTION.into(), name: FIRST_QUESTION.into(), when: None }
    }

    pub fn is_first(&self) -> bool {
        self.key == FIRST_QUESTION
    }

    /// Its key, unless it is the first.
    pub fn further(&self) -> Option<&str> {
        (!self.is_first()).then_some(&self.key)
    }
}

/// The labels in use, and what each key that there has ever been now stands for.
#[derive(Default)]
pub struct Codebook {
    pub labels: Labels,
    /// By the labels' numbers. A withdrawn one stands for nothing.
    pub keys: Vec<(String, Option<Label>)>,
    /// The label in use that was added last.
    pub newest: Option<Label>,
}

/// The posts that a question is asked of. The default is all.
#[derive(Clone, Default)]
pub struct Scope {
    /// By their places in import order.
    pub posts: Option<Arc<[bool]>>,
    /// Those among them that are there only because a person has answered them, in order.
    pub only_answered: Arc<[Seq]>,
    /// Grows with the first question's log, which the scope follows from.
    pub version: i64,
}

impl Scope {
    pub(super) fn has(&self, post: Seq) -> bool {
        self.posts.as_ref().is_none_or(|posts| posts.get(post as usize) == Some(&true))
    }
}

/// The other files of this folder give it its methods, one subject each.
pub struct Project {
    pub(super) db: Connection,
    pub(super) path: PathBuf,
    pub(super) question: Question,
    pub(super) scope: Scope,
    pub(super) codebook: Codebook,
    /// Posts are read with the vectors from this.
    pub(super) vector_source: Option<VectorSource>,
    /// Posts are read with the hints of these: each one's number and name.
    pub(super) hint_sources: Vec<(i64, Arc<str>)>,
    /// How long to wait for another process that is writing.
    pub(super) busy_timeout: Duration,
    pub(super) progress: Reporter,
}

impl Project {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// From now on, passes over all posts and large steps say how far they are.
    pub fn report_to(&mut self, progress: Reporter) {
        self.progress = progress;
    }

    pub fn progress(&self) -> &Reporter {
        &self.progress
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
