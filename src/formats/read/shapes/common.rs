//! What the shapes share: the context that they read in, and the building of a flat post or task.

use std::borrow::Cow;
use std::sync::Arc;

use crate::formats::json::Object;
use crate::formats::read::x_account::Account;
use crate::formats::{ReadOptions, Record, Role, Skip, Value, WrittenHint};
use crate::post::PostKey;

#[derive(Clone)]
pub struct Context {
    pub options: ReadOptions,
    pub account: Arc<Account>,
}

/// A post as a flat object with the usual column names.
pub struct Item<'a> {
    pub fields: Object<'a>,
    pub about: About,
}

/// What a shape knows of a post besides its fields.
#[derive(Default)]
pub struct About {
    /// The post key, hashed from the whole record, so that it does not depend on which fields the flags select.
    pub key: Option<PostKey>,
    /// These three are as in [`Record`].
    pub annotator: Option<String>,
    pub is_chosen: bool,
    pub hints: Vec<WrittenHint>,
}

impl About {
    pub fn add_to<'a>(self, record: Record<'a>) -> Record<'a> {
        Record {
            key: self.key.unwrap_or(record.key),
            annotator: self.annotator.or(record.annotator),
            is_chosen: self.is_chosen || record.is_chosen,
            hints: if self.hints.is_empty() { record.hints } else { [self.hints, record.hints].concat() },
            ..record
        }
    }
}

pub type Found<'a> = Result<Item<'a>, Skip>;

pub const PRIVATE: Skip = Skip::left_out("private");
pub const EDITED: Skip = Skip::left_out("replaced by an edit");
pub const NO_POST: Skip = Skip::left_out("not a post");

/// A post from a service, with any label or entity that someone has added to its `record`.
pub fn post<'a>(
    record: &Object<'a>,
    context: &Context,
    [id, text, author, time, lang]: [Cow<'a, str>; 5],
) -> Found<'a> {
    if text.trim().is_empty() && !context.options.text_optional {
        return Err(Skip::left_out("without text"));
    }
    let names = [Role::Id, Role::Text, Role::Author, Role::Time, Role::Lang].map(|role| role.name().into());
    let mut flat = Object { names: names.into(), values: [id, text, author, time, lang].map(Value::Text).into() };
    let is_label =
        |value: &Value| context.options.labels.names().iter().any(|name| name.eq_ignore_ascii_case(value.as_str()));
    for (name, value) in record.names.iter().zip(&record.values) {
        let is_added = ["label", "sentiment", "polarity", "entity", "brand"].contains(&&**name) || is_label(value);
        if is_added && !flat.has_any(&[name]) {
            flat.set(name.clone(), value.clone());
        }
    }
    let key = PostKey::of_row(record.values.iter().map(Value::as_str));
    Ok(Item { fields: flat, about: About { key: Some(key), ..About::default() } })
}

pub fn retweet<'a>(author: &str, original: &str) -> Cow<'a, str> {
    format!("RT @{author}: {original}").into()
}

/// A labelling program's task: its `fields`, with `label` as the one that it was given there.
pub fn task<'a>(mut fields: Object<'a>, label: Cow<'a, str>, annotator: String, is_chosen: bool) -> Found<'a> {
    // In our own tasks, `source` tells of the label that went out, not of this one.
    if fields.has_any(&["close_call"]) {
        fields.set("source", Value::Text("human".into()));
    }
    fields.set("label", Value::Text(label));
    Ok(Item { fields, about: About { annotator: Some(annotator), is_chosen, ..About::default() } })
}
