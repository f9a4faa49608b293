//! What became of a file's rows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::formats::Skip;
use crate::formats::hints::HintsRead;
use crate::text::display::thousands;

/// `read` is always `added + already_there + skipped`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowCounts {
    pub read: usize,
    pub added: usize,
    pub already_there: usize,
    pub skipped: usize,
    /// How many were skipped for each reason.
    pub reasons: BTreeMap<String, usize>,
    /// Of those already there, the posts that were given other fields, or ones that they lacked.
    pub mended: usize,
    /// Of those, the posts that had been decided with another text.
    pub decided_with_other_text: usize,
    /// Rows whose label is the model's or a duplicate's, and so was not taken.
    pub guesses: usize,
    /// Posts that have their label from this import.
    pub labelled: usize,
    pub derived_ids: usize,
    /// Posts that the file repeats with different labels. They join the queue.
    pub conflicting: usize,
    /// Posts that were there before with another label, or none.
    pub differing: usize,
    pub unclear_dates: usize,
    pub unreadable_times: usize,
    /// Rows that have labels that differ. Their posts join the queue.
    pub with_several_labels: usize,
    /// Rows whose entity was given the spelling that it first had.
    pub respelled_entities: usize,
    /// Columns that turned out to hold labels, though the first rows did not show it.
    pub other_columns_of_labels: BTreeSet<String>,
    /// By their source.
    pub hints: BTreeMap<Arc<str>, HintsRead>,
}

impl RowCounts {
    pub(super) fn skip(&mut self, why: &Skip) {
        self.read += 1;
        self.skipped += 1;
        *self.reasons.entry(if why.is_fault { "broken".into() } else { why.to_string() }).or_default() += 1;
    }

    /// As in ` (2 private, 1 broken)`.
    pub fn why_skipped(&self) -> String {
        let reasons =
            Vec::from_iter(self.reasons.iter().map(|(reason, rows)| format!("{} {reason}", thousands(*rows))));
        if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join(", ")) }
    }
}
