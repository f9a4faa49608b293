//! What a cell holds.

use std::borrow::Cow;

/// A cell of a table, or a value of a JSON object.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Text(Cow<'a, str>),
    /// Anything but a string, as it was written.
    Json(&'a str),
}

impl<'a> Value<'a> {
    /// As [`Self::as_str`], for as long as the file's text lasts.
    pub fn to_text(&self) -> Cow<'a, str> {
        match self {
            Value::Json("null") => "".into(),
            Value::Json(written) => (*written).into(),
            Value::Text(text) => text.clone(),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Value::Json("null") => "",
            Value::Json(written) => written,
            Value::Text(text) => text,
        }
    }
}
