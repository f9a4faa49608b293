//! The columns that closecall only carries along.

use std::borrow::Cow;

use super::{Value, json};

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
