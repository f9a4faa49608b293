//! Prodigy's tasks.

use super::common::{Context, Found, task};
use crate::formats::json::Object;
use crate::formats::label_cell;

pub fn read<'a>(record: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let is_answered = ["accept", "reject", "ignore"].contains(&&*record.text("answer"));
    if !record.has_any(&["text"]) || !is_answered && !record.has_any(&["_input_hash", "accept", "options"]) {
        return None;
    }
    let mut fields = record.object("meta").unwrap_or_default();
    for (name, value) in record.names.iter().zip(&record.values) {
        if !name.starts_with('_')
            && !["meta", "options", "accept", "answer", "config", "tokens", "spans"].contains(&&**name)
        {
            fields.set(name.clone(), value.clone());
        }
    }
    // An option's id may be a number, and then its text is the label.
    let options = record.objects("options");
    let name = |id: std::borrow::Cow<'a, str>| {
        let numbered = options.iter().find(|option| id.parse::<i64>().is_ok() && option.text("id") == id);
        numbered.map_or(id, |option| option.text("text"))
    };
    let chosen = if record.has_any(&["accept"]) {
        label_cell::of(record.texts("accept").map(name))
    } else {
        record.text("label")
    };
    // A guess goes out with no answer, so one that is accepted is a person's.
    let is_accepted = record.text("answer") == "accept";
    Some(vec![task(
        fields,
        if is_accepted { chosen } else { "".into() },
        record.text("_annotator_id").into(),
        is_accepted,
    )])
}
