//! What the reader of every format implements and gives back.

use std::fmt;

use anyhow::Result;

use crate::formats::columns::Columns;
use crate::formats::{HINT_PREFIX, HintColumn, LikelyLabels, Record, Role, Skip, is_of_a_model};

/// What every format implements.
pub trait Reader: Send {
    fn layout(&self) -> Layout;

    /// The next records, cut from the file but not parsed, so that any thread can parse them.
    fn next_rows(&mut self) -> Result<Option<Rows>>;
}

pub type Each<'a> = dyn FnMut(usize, Result<Record, Skip>) + 'a;
pub type Rows = Box<dyn FnOnce(&mut Each) + Send>;

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub format: String,
    pub taken: Vec<(Role, String)>,
    pub hints: Vec<HintColumn>,
    /// The order in which to keep the other columns.
    pub names: Vec<String>,
    pub likely_labels: Vec<LikelyLabels>,
    pub sheets_left_out: Vec<String>,
}

impl Layout {
    pub(super) fn new(format: String, columns: &Columns) -> Self {
        Layout {
            format,
            taken: columns.taken(),
            hints: columns.hint_columns(),
            names: columns.names[..columns.width()].to_vec(),
            likely_labels: columns.likely_labels.clone(),
            sheets_left_out: Vec::new(),
        }
    }

    /// The columns that seem to have a model's labels, and were not taken for anything.
    pub fn likely_hints(&self) -> impl Iterator<Item = &String> {
        let is_taken = |name: &String| {
            self.taken.iter().any(|taken| taken.1 == *name)
                || self.hints.iter().any(|hint| {
                    hint.label.strip_prefix(HINT_PREFIX).unwrap_or(&hint.label) == name || hint.label == *name
                })
        };
        self.names.iter().filter(move |name| is_of_a_model(name) && !is_taken(name))
    }

    /// Whether this column has not already been pointed out as likely labels or hints. False for every column of
    /// closecall's own export.
    pub fn passes_over(&self, column: &str) -> bool {
        !is_of_a_model(column)
            && !self.names.iter().any(|name| name == "close_call")
            && self.likely_labels.iter().all(|likely| likely.column != column)
    }

    /// The columns' names, whatever their order and their letter case.
    pub fn header(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.names.iter().map(|name| name.to_lowercase()));
        names.sort();
        names
    }

    pub fn is_json(&self) -> bool {
        self.format.contains("JSON")
    }
}

/// The format, the columns taken, and those that a report would miss.
impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Layout { format, taken, hints, names, .. } = self;
        if taken.is_empty() {
            return formatter.write_str(format);
        }
        let hint = |HintColumn { label, confidence }: &HintColumn| match confidence {
            Some(confidence) => format!("hint = {label} with its confidence = {confidence}"),
            None => format!("hint = {label}"),
        };
        let found = Vec::from_iter(
            taken.iter().map(|(role, column)| format!("{} = {column}", role.name())).chain(hints.iter().map(hint)),
        );
        write!(formatter, "{format}; {}", found.join(", "))?;
        let is_missing = |role: &Role| taken.iter().all(|taken| taken.0 != *role);
        let missing = [Role::Id, Role::Entity, Role::Time].into_iter().filter(is_missing);
        let flags = Vec::from_iter(missing.map(|role| format!("--{}-column", role.name())));
        if !flags.is_empty() && names.len() > taken.len() {
            write!(formatter, "\n  Not found, and can be given now or later: {}", flags.join(", "))?;
        }
        for sheet in &self.sheets_left_out {
            write!(formatter, "\n  The sheet {sheet:?} is left out. If it has posts, put `text` above their column.")?;
        }
        Ok(())
    }
}

/// The error of a file with nothing in it, which a filter may not mind.
#[derive(Debug)]
pub struct Empty;

impl fmt::Display for Empty {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the file is empty")
    }
}
