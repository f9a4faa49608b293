//! Files to posts and back, streaming. Readers only parse, and writers only spell.

mod columns;
pub mod html;
mod id;
mod inert;
mod json;
pub mod labels;
mod read;
pub mod resources;
mod stream;
mod time;
pub mod write;

use std::borrow::Cow;

pub use columns::Role;
pub use inert::unguard;
pub use read::{Batch, Input, Layout, READER_THREAD};
pub use stream::decode;
pub use time::DateOrder;

use crate::post::Post;

/// The longest text of a post, in bytes.
pub const LONGEST_POST: usize = 100_000;
const FASTTEXT_PREFIX: &str = "__label__";

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Columns that the user named, in place of the usual names.
    pub columns: Vec<(Role, String)>,
    pub date_order: Option<DateOrder>,
    /// Treat the label column as any other.
    pub ignore_labels: bool,
    /// Fill [`Record::extra`].
    pub keep_extra: bool,
    /// Accept rows with no text, as in a file of ids and labels.
    pub text_optional: bool,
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
    /// Its id is empty where the file has no usable one.
    pub post: Post<'a>,
    /// A person's label as it was written, or empty.
    pub label: Cow<'a, str>,
    /// In an export, the label that the post had from a duplicate: a person's only if it was edited since.
    pub copied_label: Cow<'a, str>,
    pub extra: Extra,
}

impl Record<'_> {
    pub fn into_owned(self) -> Record<'static> {
        let [label, copied_label] = [self.label, self.copied_label].map(|label| label.into_owned().into());
        Record { post: self.post.into_owned(), label, copied_label, extra: self.extra }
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

    const fn left_out(what_it_is: &'static str) -> Self {
        Skip { why: Cow::Borrowed(what_it_is), is_fault: false }
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.why)
    }
}

/// A cell of a table, or a value of a JSON object.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Text(Cow<'a, str>),
    /// Anything but a string, as it was written.
    Json(&'a str),
}

impl Value<'_> {
    pub fn as_str(&self) -> &str {
        match self {
            Value::Json("null") => "",
            Value::Json(written) => written,
            Value::Text(text) => text,
        }
    }
}

/// A post's other columns: a JSON object, or empty where there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extra(pub String);

impl Extra {
    pub fn of(name: &str, text: &str) -> Self {
        let mut extra = Extra::default();
        extra.push(name, &Value::Text(text.into()));
        extra
    }

    pub fn push(&mut self, name: &str, value: &Value) {
        let mut object = std::mem::take(&mut self.0).into_bytes();
        let opening = if object.pop().is_some() { b',' } else { b'{' };
        object.push(opening);
        json::write_member(&mut object, name, value);
        object.push(b'}');
        self.0 = String::from_utf8(object).expect("JSON is UTF-8");
    }

    pub fn members(&self) -> impl Iterator<Item = (Cow<'_, str>, Value<'_>)> {
        let object =
            Some(&self.0).filter(|text| !text.is_empty()).and_then(|text| json::Object::of(text)).unwrap_or_default();
        object.names.into_iter().zip(object.values)
    }
}
