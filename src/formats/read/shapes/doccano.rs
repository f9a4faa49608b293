//! doccano's examples: a list of labels, and a row number as `id`.

use super::common::{About, Context, Found, Item};
use crate::formats::json::Object;
use crate::formats::{Value, id, label_cell};

pub fn read<'a>(record: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let is_list = matches!(record.get("label"), Some(Value::Json(written)) if written.starts_with('['));
    // Older versions call the text `data`.
    let text = ["text", "data"].into_iter().find(|name| is_list && matches!(record.get(name), Some(Value::Text(_))))?;
    let mut fields = record.clone();
    fields.names.iter_mut().filter(|name| *name == text).for_each(|name| *name = "text".into());
    fields.set("label", Value::Text(label_cell::of(record.items("label").iter().map(Value::to_text))));
    fields.remove("Comments");
    if matches!(record.get("id"), Some(Value::Json(number)) if number.len() < 10) {
        fields.remove("id");
        if !record.has_any(&["tweet_id"]) {
            fields.set("id", Value::Text(id::of_numbered_row(&record.text("id"), &record.text(text)).into()));
        }
    }
    // Only the name of its file in the zip says who the annotator is.
    Some(vec![Ok(Item { fields, about: About { annotator: Some(String::new()), ..About::default() } })])
}
