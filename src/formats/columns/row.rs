//! How a row of values becomes a post.

use std::borrow::Cow;

use super::{Columns, Role};
use crate::formats::html::decode_entities;
use crate::formats::{Extra, Origin, Record, Skip, Value, id, inert, time};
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
        let key = PostKey::of_row(row.iter().map(Value::as_str));
        if self.guarded {
            for value in row.iter_mut() {
                if let Some(text) = inert::unguard(value.as_str()) {
                    *value = Value::Text(text.to_owned().into());
                }
            }
        }
        let mut extra = Extra::default();
        for &at in &self.extras {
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
        let source = take(self.source).to_ascii_lowercase();
        let post = Post {
            id,
            entity: trimmed(take(self.of(Role::Entity))),
            text: if self.is_decoded { text } else { decode_entities(text) },
            author: trimmed(take(self.of(Role::Author))),
            time: time::standard(take(self.of(Role::Time)), self.date_order),
            lang: trimmed(take(self.of(Role::Lang))),
            title: take(self.of(Role::Title)),
            vector: Vec::new(),
        };
        let label = trimmed(label);
        Ok(Record { origin: self.origin(&source, &label, row), key, post, rounded_id, label, extra })
    }

    #[inline]
    fn origin(&self, source: &str, label: &str, row: &[Value]) -> Origin {
        let is_guess = || self.is_guess(label, row);
        match source {
            _ if label.is_empty() => Origin::Given,
            "human" => Origin::Decided,
            "imported" => Origin::Imported,
            "duplicate" => Origin::Copied,
            "model" => {
                is_guess().map_or(Origin::Unscored, |is_guess| if is_guess { Origin::Guessed } else { Origin::Edited })
            }
            _ if self.is_list => match is_guess() {
                Some(true) => Origin::Listed,
                None if self.is_export => Origin::Unscored,
                _ => Origin::Given,
            },
            _ => Origin::Given,
        }
    }

    /// Whether `label` is the one that the row's scores give, if it has any.
    fn is_guess(&self, label: &str, row: &[Value]) -> Option<bool> {
        let number = |value: &Value| value.as_str().replace(',', ".").parse::<f32>().ok();
        if self.relevance.and_then(|at| number(row.get(at)?)).is_some_and(|chance| chance < 0.5) {
            return Some(label.eq_ignore_ascii_case("irrelevant"));
        }
        let mut scores = Vec::new();
        for (name, value) in self.scores.iter().filter_map(|(at, name)| Some((name, row.get(*at)?))) {
            let nested = value.as_object().unwrap_or_default();
            let flat = name.strip_prefix("scores.").map(|name| (name, value));
            let named = nested.names.iter().map(|name| &**name).zip(&nested.values).chain(flat);
            scores.extend(named.filter_map(|(name, score)| Some((name.eq_ignore_ascii_case(label), number(score)?))));
        }
        let own = scores.iter().find(|score| score.0).map_or(f32::MIN, |score| score.1);
        scores.iter().map(|score| score.1).reduce(f32::max).map(|best| own >= best)
    }
}

#[inline]
fn trimmed(text: Cow<str>) -> Cow<str> {
    if text.is_empty() || text.trim().len() == text.len() { text } else { text.trim().to_owned().into() }
}
