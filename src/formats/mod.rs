//! Files to posts and back, streaming. Readers only parse, and writers only spell.

mod columns;
pub mod html;
pub mod id;
mod inert;
mod json;
pub mod labels;
mod read;
pub mod resources;
mod stream;
mod time;
mod value;
pub mod write;

use std::borrow::Cow;

pub use columns::{Role, is_decision_log};
pub use inert::unguard;
pub use read::{Batch, Empty, Input, Layout, READER_THREAD};
pub use stream::decode;
pub use time::{DateOrder, standard as standard_time};
pub use value::{Extra, Value};

use crate::label::Labels;
use crate::post::{Post, PostKey};
use crate::progress::Reporter;

/// The longest text of a post, in bytes.
pub const LONGEST_POST: usize = 100_000;
const FASTTEXT_PREFIX: &str = "__label__";

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Columns that the user named, in place of the usual names.
    pub columns: Vec<(Role, String)>,
    /// Columns that they named for this file before. It need not have them still.
    pub remembered: Vec<(Role, String)>,
    pub date_order: Option<DateOrder>,
    pub label_map: labels::LabelMap,
    /// Fail on a broken row, instead of skipping and listing it.
    pub strict: bool,
    /// Treat the label column as any other.
    pub ignore_labels: bool,
    /// Fill [`Record::extra`].
    pub keep_extra: bool,
    /// Accept rows with no text, as in a file of ids and labels.
    pub text_optional: bool,
    /// By which to tell that an export has lost some of its scores.
    pub labels: Labels,
}

impl ReadOptions {
    /// The column that a file must have.
    fn needed(&self) -> Role {
        if self.text_optional { Role::Label } else { Role::Text }
    }
}

/// A post as a file gives it.
#[derive(Clone, Debug, Default)]
pub struct Record<'a> {
    /// A hash of its row's cells.
    pub key: PostKey,
    /// Its id is empty where the file has no usable one.
    pub post: Post<'a>,
    /// The id as it was written, if a spreadsheet has rounded it.
    pub rounded_id: Cow<'a, str>,
    /// As it was written, or empty.
    pub label: Cow<'a, str>,
    pub origin: Origin,
    pub extra: Extra,
}

/// Where a row's label came from, which closecall's own files tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Given,
    /// It went out as an imported label, and may have been edited since.
    Imported,
    /// It went out as a decision, and may have been edited since.
    Decided,
    /// It went out as a guess, and has been edited since.
    Edited,
    /// It went out as its duplicates' label, and may have been edited since.
    Copied,
    /// The model's guess in an export.
    Guessed,
    /// The model's guess in a list from `queue` or `classify`.
    Listed,
    /// It went out as a guess, and the scores that would show an edit are gone.
    Unscored,
}

impl Origin {
    pub fn is_guess(self) -> bool {
        matches!(self, Origin::Guessed | Origin::Listed | Origin::Unscored)
    }
}

impl Record<'_> {
    pub fn into_owned(self) -> Record<'static> {
        let Record { key, post, rounded_id, label, origin, extra } = self;
        let [rounded_id, label] = [rounded_id, label].map(|cell| cell.into_owned().into());
        Record { key, post: post.into_owned(), rounded_id, label, origin, extra }
    }

    /// Empty unless a person gave it.
    pub fn persons_label(&self) -> &str {
        if self.origin.is_guess() || self.origin == Origin::Copied { "" } else { &self.label }
    }
}

/// Why a row gave no post.
#[derive(Clone, Debug)]
pub struct Skip {
    why: Cow<'static, str>,
    /// A broken row, and not one that is left out by design.
    pub is_fault: bool,
}

impl Skip {
    pub fn fault(why: impl Into<Cow<'static, str>>) -> Self {
        Skip { why: why.into(), is_fault: true }
    }

    /// Lists a broken row or, in strict reading, fails on it.
    pub fn report(&self, file: &str, line: usize, options: &ReadOptions, progress: &Reporter) -> anyhow::Result<()> {
        if self.is_fault {
            anyhow::ensure!(!options.strict, "{file}, line {line}: {self}");
            progress.note(format_args!("{file}, line {line}: skipped: {self}"));
        }
        Ok(())
    }

    const fn left_out(what_it_is: &'static str) -> Self {
        Skip { why: Cow::Borrowed(what_it_is), is_fault: false }
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.why)
    }
}
