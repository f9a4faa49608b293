//! A label in a list, or in another program's nesting.

use std::borrow::Cow;

use serde_json::Value;

/// Where an object has its label: in Label Studio, Argilla, doccano and Hugging Face's pipelines.
const KEYS: [&str; 6] = ["choices", "value", "label", "labels", "name", "sentiment"];

/// The cell has labels that differ.
pub struct Several;

/// The one label in a cell, or nothing. What is not understood stays as it is, and is then an unknown label.
#[inline]
pub fn read(cell: Cow<str>) -> Result<Cow<str>, Several> {
    let Some(mut labels) = parse(&cell).as_ref().and_then(labels_in) else { return Ok(cell) };
    labels.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    if labels.len() > 1 { Err(Several) } else { Ok(labels.pop().unwrap_or_default().into()) }
}

/// A cell that has all of `labels`.
pub fn of<'a>(labels: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    match Vec::from_iter(labels) {
        mut one if one.len() <= 1 => one.pop().unwrap_or_default(),
        several => Value::from_iter(several).to_string().into(),
    }
}

/// Argilla lists its annotators' responses in one cell and their statuses in another. A draft is no label.
pub fn submitted<'a>(responses: Cow<'a, str>, statuses: &str) -> Cow<'a, str> {
    let (Some(Value::Array(answers)), Some(Value::Array(statuses))) = (parse(&responses), parse(statuses)) else {
        return responses;
    };
    let submitted = answers.into_iter().zip(statuses).filter(|(_, status)| status == "submitted");
    Value::from_iter(submitted.map(|(answer, _)| answer)).to_string().into()
}

/// JSON, or a list or dictionary as Python prints it.
#[inline]
fn parse(cell: &str) -> Option<Value> {
    if !cell.starts_with(['[', '{']) {
        return None;
    }
    let as_python = || serde_json::from_str(&cell.replace("' '", "', '").replace('\'', "\"").replace("None", "null"));
    serde_json::from_str(cell).or_else(|_| as_python()).ok()
}

fn labels_in(value: &Value) -> Option<Vec<String>> {
    let in_all =
        |items: &mut dyn Iterator<Item = &Value>| Some(items.map(labels_in).collect::<Option<Vec<_>>>()?.concat());
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(label) => Some(vec![label.trim().into()]),
        Value::Number(_) | Value::Bool(_) => Some(vec![value.to_string()]),
        Value::Array(items) => in_all(&mut items.iter()),
        Value::Object(members) => {
            if members.get("status").is_some_and(|status| status == "draft" || status == "discarded") {
                Some(Vec::new())
            } else if let Some(Value::Array(paths)) = members.get("taxonomy") {
                // Each is a path through a tree of labels, and ends with the one that was picked.
                in_all(&mut paths.iter().filter_map(|path| path.as_array()?.last()))
            } else if members.values().all(|flag| flag.is_boolean() || matches!(flag.as_f64(), Some(0.0 | 1.0)))
                && members.len() != 1
            {
                // spaCy has a flag for each label.
                let is_set = |flag: &Value| flag == true || flag.as_f64() == Some(1.0);
                Some(members.iter().filter(|(_, flag)| is_set(flag)).map(|(label, _)| label.clone()).collect())
            } else {
                KEYS.iter().find_map(|key| members.get(*key)).and_then(labels_in)
            }
        }
    }
}
