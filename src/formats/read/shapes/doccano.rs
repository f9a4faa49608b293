//! doccano's examples: a list of labels, and a row number as `id`.

use super::common::{About, Context, Found, Item};
use crate::formats::json::Object;
use crate::formats::labels::only;
use crate::formats::{Value, id};

pub fn read<'a>(record: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let is_list = matches!(record.get("label"), Some(Value::Json(written)) if written.starts_with('['));
    if !is_list || !record.has_any(&["text"]) {
        return None;
    }
    let mut fields = record.clone();
    fields.set("label", Value::Text(only(record.texts("label"))));
    fields.remove("Comments");
    if matches!(record.get("id"), Some(Value::Json(number)) if number.len() < 10) {
        fields.remove("id");
        if !record.has_any(&["tweet_id"]) {
            fields.set("id", Value::Text(id::of_numbered_row(&record.text("id"), &record.text("text")).into()));
        }
    }
    // Only the name of its file in the zip says who the annotator is.
    Some(vec![Ok(Item { fields, about: About { annotator: Some(String::new()), ..About::default() } })])
}
