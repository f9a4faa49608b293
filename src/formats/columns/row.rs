//! How a row of values becomes a post.

use std::borrow::Cow;

use super::header::Columns;
use super::role::Role;
use crate::formats::html::decode_entities;
use crate::formats::label_cell::{self, Several};
use crate::formats::{Extra, Mark, Record, Skip, Value, id, inert, time};
use crate::post::{Post, PostKey};

impl Columns {
    /// The post in a row. The row's values are used up.
    pub fn record<'a>(&self, row: &mut Vec<Value<'a>>) -> Result<Record<'a>, Skip> {
        if row.iter().skip(self.width()).any(|value| !value.as_str().trim().is_empty()) {
            return Err(Skip::fault(format!("{} cells where the table has {}", row.len(), self.width())));
        } else if self.has_header && self.is_header(row) {
            return Err(Skip::left_out("repeating the header"));
        }
        let cell = |at: Option<usize>| at.and_then(|at| row.get(at)).map_or("", Value::as_str);
        if ["private", "direct"].contains(&cell(self.visibility)) || cell(self.protected).eq_ignore_ascii_case("true") {
            return Err(Skip::left_out("private"));
        }
        let mark = self.marks.of_row(row);
        let key = match mark {
            Mark::Ref(reference) => reference.post,
            _ => PostKey::of_row(row.iter().map(Value::as_str)),
        };
        let is_chosen = self.marks.is_chosen;
        let annotator = self.marks.annotator(row);
        let has_label = self.marks.has_label(row, mark)?;
        let is_ours = self.is_export || matches!(mark, Mark::Ref(_));
        if is_ours && self.guarded {
            for value in row.iter_mut() {
                if let Some(text) = inert::unguard(value.as_str()) {
                    *value = Value::Text(text.to_owned().into());
                }
            }
        }
        for (at, field) in (self.width()..).zip(&self.nested) {
            row.resize(at, Value::Text("".into()));
            row.push(Value::Text(field.read(row).unwrap_or_default().into()));
        }
        let label = if has_label { self.label(row, mark) } else { Ok("".into()) };
        let hints = self.hints.iter().map(|hint| hint.read(row)).collect();
        let mut extra = Extra::default();
        for &at in self.extras.iter().filter(|&&at| !self.marks.is_ref(at, mark)) {
            if let Some(value) = row.get(at).filter(|value| !value.as_str().is_empty()) {
                extra.push(&self.names[at], value);
            }
        }
        let mut take = |at: Option<usize>| at.and_then(|at| row.get_mut(at)).map(Value::take_text).unwrap_or_default();
        let (id, text) = (take(self.of(Role::Id)), take(self.of(Role::Text)));
        let (id, rounded_id) = match id::exact(trimmed(id)) {
            Ok(id) if id.is_empty() && self.row_number.is_some() => {
                (id::of_numbered_row(&take(self.row_number), &text).into(), "".into())
            }
            Ok(id) => (id, "".into()),
            Err(rounded) => ("".into(), rounded),
        };
        let post = Post {
            id,
            entity: trimmed(take(self.of(Role::Entity))),
            text: if self.is_decoded || is_ours { text } else { decode_entities(text) },
            author: trimmed(take(self.of(Role::Author))),
            time: time::standard(time::joined(take(self.of(Role::Time)), &take(self.clock)), self.date_order),
            lang: trimmed(take(self.of(Role::Lang))),
            title: take(self.of(Role::Title)),
            ..Post::default()
        };
        let has_several_labels = label.is_err();
        let label = label.unwrap_or_default();
        Ok(Record { key, post, rounded_id, label, has_several_labels, mark, is_chosen, annotator, hints, extra })
    }

    /// A file that was joined to another may bring its byte order mark along.
    #[inline]
    fn is_header(&self, row: &[Value]) -> bool {
        let is_name = |at: usize| {
            row.get(at).is_some_and(|cell| cell.as_str().trim_matches(['\u{feff}', '"', ' ']) == self.names[at])
        };
        let mut taken = [Role::Text, Role::Id, Role::Label].into_iter().filter_map(|role| self.of(role)).peekable();
        taken.peek().is_some() && taken.all(is_name)
    }

    #[inline]
    fn label<'a>(&self, row: &[Value<'a>], mark: Mark) -> Result<Cow<'a, str>, Several> {
        let column = self.marks.edited_label_name(row, mark).or(self.of(Role::Label));
        let mut cell = column.and_then(|at| row.get(at)).map(Value::to_text).unwrap_or_default();
        if let Some(statuses) = self.label_status.and_then(|at| row.get(at)) {
            cell = label_cell::submitted(cell, statuses.as_str());
        }
        label_cell::read(trimmed(cell))
    }
}

#[inline]
fn trimmed(text: Cow<str>) -> Cow<str> {
    if text.is_empty() || text.trim().len() == text.len() { text } else { text.trim().to_owned().into() }
}
