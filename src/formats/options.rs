//! How to read a file.

use encoding_rs::Encoding;

use super::columns::Role;
use super::columns::hints::HintColumn;
use super::label_map::LabelMap;
use super::time::DateOrder;
use crate::label::Labels;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Columns that the user gave by name, number or path, in place of the usual names.
    pub columns: Vec<(Role, String)>,
    /// Columns that they named for this file before. It need not have them still.
    pub remembered: Vec<(Role, String)>,
    /// Columns of hints that the user named.
    pub hints: Vec<HintColumn>,
    /// Columns of hints that they named for this file before.
    pub remembered_hints: Vec<HintColumn>,
    /// The first row is a post.
    pub no_header: bool,
    /// None leaves it to be detected.
    pub encoding: Option<&'static Encoding>,
    /// The project's, by which a column of labels is known whatever its name.
    pub labels: Labels,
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
    /// Give a skip for each empty row, so that results can be joined to the file by position.
    pub count_empty_rows: bool,
    /// Give a task of a labelling program once for each of its annotators.
    pub each_annotator: bool,
}

impl ReadOptions {
    /// Whether the user has said which column this is, now or before.
    pub(super) fn names(&self, role: Role) -> bool {
        self.columns.iter().chain(&self.remembered).any(|named| named.0 == role)
    }

    pub(super) fn named_columns(&self) -> impl Iterator<Item = &String> {
        let of_hints = self.hints.iter().chain(&self.remembered_hints).flat_map(HintColumn::names);
        self.columns.iter().chain(&self.remembered).map(|(_, name)| name).chain(of_hints)
    }

    /// The column that a file must have.
    pub(super) fn needed(&self) -> Role {
        if self.text_optional { Role::Label } else { Role::Text }
    }
}
