//! What a cell holds.

use std::borrow::Cow;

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
