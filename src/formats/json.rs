//! One JSON object as names and values, borrowed from its text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Value;

#[derive(Clone, Default)]
pub struct Object<'a> {
    pub names: Vec<Cow<'a, str>>,
    pub values: Vec<Value<'a>>,
}

impl<'a> Object<'a> {
    /// Reads the object that `text` starts with, and returns the text after it.
    pub fn parse(&mut self, text: &'a str) -> serde_json::Result<&'a str> {
        self.names.clear();
        self.values.clear();
        let mut last = &text[..0];
        serde_json::Deserializer::from_str(text).deserialize_map(Members { object: self, last: &mut last })?;
        let after_last = &text[last.as_ptr().addr() - text.as_ptr().addr() + last.len()..];
        Ok(after_last.split_once('}').map_or("", |(_, rest)| rest))
    }

    pub fn of(text: &'a str) -> Option<Self> {
        let mut object = Object::default();
        object.parse(text).is_ok().then_some(object)
    }

    #[inline]
    pub fn has_any(&self, names: &[&str]) -> bool {
        self.names.iter().any(|name| names.contains(&&**name))
    }

    /// The value at a path such as `user/screen_name`.
    pub fn get(&self, path: &str) -> Option<Value<'a>> {
        match path.rsplit_once('/') {
            Some((outer, name)) => self.object(outer)?.get(name),
            None => self.names.iter().position(|name| name == path).map(|at| self.values[at].clone()),
        }
    }

    pub fn object(&self, path: &str) -> Option<Object<'a>> {
        self.get(path)?.as_object()
    }

    /// Empty unless there is a string, number or flag.
    pub fn text(&self, path: &str) -> Cow<'a, str> {
        self.get(path).map(|mut value| value.take_text()).unwrap_or_default()
    }

    pub fn first_text(&self, paths: &[&str]) -> Cow<'a, str> {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// Empty unless there is an array.
    pub fn items(&self, path: &str) -> Vec<Value<'a>> {
        if let Some(Value::Json(written)) = self.get(path) { items(written) } else { Vec::new() }
    }

    pub fn objects(&self, path: &str) -> Vec<Object<'a>> {
        self.items(path).iter().filter_map(Value::as_object).collect()
    }

    pub fn texts(&self, path: &str) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.items(path).into_iter().map(|mut item| item.take_text())
    }

    pub fn set(&mut self, name: impl Into<Cow<'a, str>>, value: Value<'a>) {
        let name = name.into();
        self.remove(&name);
        self.names.push(name);
        self.values.push(value);
    }

    pub fn remove(&mut self, name: &str) {
        if let Some(at) = self.names.iter().position(|other| other == name) {
            self.names.remove(at);
            self.values.remove(at);
        }
    }
}

impl<'a> Value<'a> {
    pub(super) fn as_object(&self) -> Option<Object<'a>> {
        match self {
            Value::Json(written) if written.starts_with('{') => Object::of(written),
            _ => None,
        }
    }

    /// A string, number or flag as text; anything else as none.
    #[inline]
    pub(super) fn take_text(&mut self) -> Cow<'a, str> {
        match self {
            Value::Text(text) => std::mem::take(text),
            Value::Json(written) if !written.starts_with(['n', '{', '[']) => Cow::Borrowed(*written),
            Value::Json(_) => Cow::Borrowed(""),
        }
    }
}

struct Members<'a, 'b> {
    object: &'b mut Object<'a>,
    last: &'b mut &'a str,
}

impl<'a> Visitor<'a> for Members<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(self, mut map: Map) -> Result<(), Map::Error> {
        while let Some((name, written)) = map.next_entry::<&RawValue, &RawValue>()? {
            *self.last = written.get();
            self.object.names.push(unquote(name.get()));
            self.object.values.push(value(written.get()));
        }
        Ok(())
    }
}

/// Empty unless `written` is an array.
pub fn items(written: &str) -> Vec<Value<'_>> {
    let items = serde_json::from_str::<Vec<&RawValue>>(written).unwrap_or_default();
    items.into_iter().map(|item| value(item.get())).collect()
}

/// A value from its valid JSON text.
pub fn value(written: &str) -> Value<'_> {
    if written.starts_with('"') { Value::Text(unquote(written)) } else { Value::Json(written) }
}

fn unquote(quoted: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', quoted.as_bytes()).is_none() {
        return quoted[1..quoted.len() - 1].into();
    }
    serde_json::Deserializer::from_str(quoted).deserialize_bytes(Lossy).unwrap_or_default().into()
}

/// Reads a string as bytes, which lets through half an emoji (a lone surrogate).
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(text.into());
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().starts_with(&[0xed]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}

pub fn write(out: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("plain values go into memory without fail");
}

pub fn write_member(out: &mut Vec<u8>, name: &str, value: &Value) {
    write(out, name);
    out.push(b':');
    match value {
        Value::Text(text) => write(out, text),
        // Line breaks can only stand between its tokens.
        Value::Json(written) => out.extend(written.bytes().filter(|byte| !matches!(byte, b'\n' | b'\r'))),
    }
}
