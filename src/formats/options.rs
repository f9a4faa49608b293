//! How to read a file.

use super::columns::Role;
use super::columns::hints::HintColumn;
use super::label_map::LabelMap;
use super::time::DateOrder;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Columns that the user named, in place of the usual names.
    pub columns: Vec<(Role, String)>,
    /// Columns that they named for this file before. It need not have them still.
    pub remembered: Vec<(Role, String)>,
    /// Columns of hints that the user named.
    pub hints: Vec<HintColumn>,
    /// Columns of hints that they named for this file before.
    pub remembered_hints: Vec<HintColumn>,
    pub date_order: Option<DateOrder>,
    pub label_map: LabelMap,
    /// Fail on a broken row, instead of skipping and listing it.
    pub strict: bool,
    /// Treat the label column as any other.
    pub ignore_labels: bool,
    /// Fill [`Record::extra`].
    pub keep_extra: bool,
    /// Accept rows with no text, as in a file of ids and labels.
    pub text_optional: bool,
    /// Give a task of a labelling program once for each of its annotators.
    pub each_annotator: bool,
}

impl ReadOptions {
    /// The column that a file must have.
    pub(super) fn needed(&self) -> Role {
        if self.text_optional { Role::Label } else { Role::Text }
    }
}
