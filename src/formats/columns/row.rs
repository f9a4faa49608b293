//! How a row of values becomes a post.

use std::borrow::Cow;

use super::header::Columns;
use super::role::Role;
use crate::formats::html::decode_entities;
use crate::formats::{Extra, Mark, Record, Skip, Value, id, inert, time};
use crate::post::{Post, PostKey};

impl Columns {
    /// The post in a row. The row's values are used up.
    pub fn record<'a>(&self, row: &mut [Value<'a>]) -> Result<Record<'a>, Skip> {
        if row.iter().skip(self.names.len()).any(|value| !value.as_str().trim().is_empty()) {
            return Err(Skip::fault(format!("{} cells where the header has {}", row.len(), self.names.len())));
        }
        if self
            .visibility
            .and_then(|at| row.get(at))
            .is_some_and(|value| ["private", "direct"].contains(&value.as_str()))
        {
            return Err(Skip::left_out("private"));
        }
        let mark = self.marks.of_row(row);
        let key = match mark {
            Mark::Ref(reference) => reference.post,
            _ => PostKey::of_row(row.iter().map(Value::as_str)),
        };
        let (is_chosen, annotator) = (self.marks.is_chosen, self.marks.annotator(row));
        let has_label = self.marks.has_label(row, mark)?;
        let is_ours = self.is_export || matches!(mark, Mark::Ref(_));
        if is_ours && self.guarded {
            for value in row.iter_mut() {
                if let Some(text) = inert::unguard(value.as_str()) {
                    *value = Value::Text(text.to_owned().into());
                }
            }
        }
        let hints = self.hints.iter().map(|hint| hint.read(row)).collect();
        let mut extra = Extra::default();
        for &at in self.extras.iter().filter(|&&at| !self.marks.is_ref(at, mark)) {
            if let Some(value) = row.get(at).filter(|value| !value.as_str().is_empty()) {
                extra.push(&self.names[at], value);
            }
        }
        let mut take = |at: Option<usize>| at.and_then(|at| row.get_mut(at)).map(Value::take_text).unwrap_or_default();
        let (id, text, label) = (take(self.of(Role::Id)), take(self.of(Role::Text)), take(self.of(Role::Label)));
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
            time: time::standard(take(self.of(Role::Time)), self.date_order),
            lang: trimmed(take(self.of(Role::Lang))),
            title: take(self.of(Role::Title)),
            ..Post::default()
        };
        let label = if has_label { trimmed(label) } else { "".into() };
        Ok(Record { key, post, rounded_id, label, mark, is_chosen, annotator, hints, extra })
    }
}

#[inline]
fn trimmed(text: Cow<str>) -> Cow<str> {
    if text.is_empty() || text.trim().len() == text.len() { text } else { text.trim().to_owned().into() }
}
