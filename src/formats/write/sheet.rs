//! The rows and columns that every writer spells.

use strum::IntoStaticStr;

use crate::formats::columns::EXPORT_ONLY;
use crate::formats::{Extra, Value, reference};
use crate::label::{Label, Labels, Source};
use crate::post::{Post, Prediction};

pub struct Row<'a> {
    pub post: &'a Post<'a>,
    pub label: Label,
    pub source: Source,
    pub prediction: &'a Prediction,
    pub close_call: bool,
    /// How many posts a decision on this one would label.
    pub covers: usize,
    /// How many posts it stands for in a sample.
    pub weight: f32,
    /// False for a row of the input that gave no post. Only its id is written.
    pub is_post: bool,
    pub note: &'a str,
    pub extra: &'a Extra,
    /// A [`Ref`](crate::formats::Ref), spelled out.
    pub reference: &'a str,
}

impl<'a> Row<'a> {
    pub fn predicted(post: &'a Post, prediction: &'a Prediction, close_call: bool, extra: &'a Extra) -> Self {
        Row {
            post,
            label: prediction.label(),
            source: Source::Model,
            prediction,
            close_call,
            covers: 1,
            weight: 1.0,
            is_post: true,
            note: "",
            extra,
            reference: "",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    Id,
    Entity,
    Text,
    Label,
    LabelName,
    Source,
    CloseCall,
    Margin,
    Scores,
    Relevance,
    Covers,
    Weight,
    Note,
    Author,
    Time,
    Lang,
    Title,
}

pub enum Cell<'a> {
    Text(&'a str),
    Flag(bool),
    Count(usize),
    Number(f32),
    Scores(&'a [f32]),
    /// In a table, this many empty cells.
    Missing(usize),
}

impl Column {
    pub const OF_EXPORT: [Column; 8] = {
        use Column::*;
        [Id, Entity, Text, Label, Source, CloseCall, Margin, Scores]
    };
    /// An export has these where its imports had them.
    pub const OPTIONAL: [Column; 4] = [Column::Author, Column::Time, Column::Lang, Column::Title];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The shape of what is written.
#[derive(Clone, Default)]
pub struct Sheet {
    pub labels: Labels,
    pub columns: Vec<Column>,
    /// The imported files' other columns: each one's name there, and its name here.
    extras: Vec<(String, String)>,
    /// Whether the last column has each row's ref.
    has_ref: bool,
    /// Leave cells that look like formulas as they are.
    pub verbatim: bool,
    /// Whether `irrelevant` is a class even if no row has it, as it must be for files that are loaded together.
    pub lists_irrelevant: bool,
}

impl Sheet {
    pub fn new(labels: &Labels, columns: impl IntoIterator<Item = Column>) -> Self {
        Sheet { labels: labels.clone(), columns: columns.into_iter().collect(), ..Sheet::default() }
    }

    pub fn with_ref(self) -> Self {
        Sheet { has_ref: true, ..self }
    }

    /// With further columns whose values each row has in its `extra`.
    pub fn with_columns(self, names: &[&str]) -> Self {
        Sheet { extras: names.iter().map(|&name| (name.into(), name.into())).collect(), ..self }
    }

    /// Adds a column whose values each row has in its `extra` under another name.
    pub fn add_column(&mut self, in_extra: String, name: String) {
        self.extras.push((in_extra, name));
    }

    /// Adds the imported files' other columns, under another name where theirs is one of ours.
    pub fn add_extras(&mut self, names: &[String]) {
        let own = Vec::from_iter(self.columns.iter().map(|column| column.name()));
        let is_ours = |name: &str| is_reserved(name) || own.iter().any(|ours| ours.eq_ignore_ascii_case(name));
        for name in names {
            let mut here = name.clone();
            while is_ours(&here)
                || here != *name && names.contains(&here)
                || self
                    .extras
                    .iter()
                    .any(|extra| extra.1.eq_ignore_ascii_case(&here) && (extra.1 == here || extra.0 != extra.1))
            {
                here.insert_str(0, "original_");
            }
            self.extras.push((name.clone(), here));
        }
    }

    #[inline]
    pub(super) fn cell<'a>(&'a self, row: &'a Row, column: Column) -> Cell<'a> {
        match column {
            Column::Id => Cell::Text(&row.post.id),
            Column::Scores if !row.is_post => Cell::Missing(self.labels.classes()),
            _ if !row.is_post => Cell::Missing(1),
            Column::Weight => Cell::Number(row.weight),
            Column::Entity => Cell::Text(&row.post.entity),
            Column::Text => Cell::Text(&row.post.text),
            Column::Label | Column::LabelName => Cell::Text(self.labels.name(row.label)),
            Column::Source => Cell::Text(row.source.name()),
            Column::CloseCall => Cell::Flag(row.close_call),
            Column::Margin => Cell::Number(row.prediction.margin),
            Column::Scores => Cell::Scores(&row.prediction.scores),
            Column::Relevance => Cell::Number(row.prediction.relevance.unwrap_or(1.0)),
            Column::Note => Cell::Text(row.note),
            Column::Covers => Cell::Count(row.covers),
            Column::Author => Cell::Text(&row.post.author),
            Column::Time => Cell::Text(&row.post.time),
            Column::Lang => Cell::Text(&row.post.lang),
            Column::Title => Cell::Text(&row.post.title),
        }
    }

    /// A table's header: the scores take a column each.
    pub(super) fn flat_names(&self) -> Vec<String> {
        let names = |&column: &Column| match column {
            Column::Scores => self.labels.names().iter().map(|label| format!("scores.{label}")).collect(),
            _ => vec![column.name().to_owned()],
        };
        let extras = self.extras.iter().map(|extra| extra.1.clone());
        self.columns
            .iter()
            .flat_map(names)
            .chain(extras)
            .chain(self.has_ref.then(|| reference::COLUMN.into()))
            .collect()
    }

    /// Each of the other columns, with its name here and the row's value in it, and then its ref.
    pub(super) fn extra_values<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let mut members = Vec::from_iter(row.extra.members());
        let extras = self.extras.iter().map(move |(there, here)| {
            let found = members.iter().position(|(name, _)| name == there);
            (here.as_str(), found.map_or(Value::Json("null"), |at| members.remove(at).1))
        });
        let reference = if row.is_post { Value::Text(row.reference.into()) } else { Value::Json("null") };
        extras.chain(self.has_ref.then_some((reference::COLUMN, reference)))
    }
}

/// Whether reading an export back would take a column of this name for one of closecall's own.
fn is_reserved(name: &str) -> bool {
    let name = name.to_lowercase();
    let columns = Column::OF_EXPORT.iter().chain(&Column::OPTIONAL).map(|column| column.name());
    let mut ours = columns.chain(EXPORT_ONLY).chain(["tweet_id", "annotation_id", reference::COLUMN]);
    name.starts_with("scores.") || ours.any(|ours| ours == name)
}

/// Whether some export may have a column of this name.
pub fn is_own_column(name: &str) -> bool {
    is_reserved(name) || name.eq_ignore_ascii_case(Column::Note.name())
}
