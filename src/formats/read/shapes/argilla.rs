//! Argilla's nested records. Its flat exports need no shape.

use super::common::{Context, Found, task};
use crate::formats::WrittenHint;
use crate::formats::json::Object;

pub fn read<'a>(record: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let mut fields = record.object("fields").filter(|_| record.has_any(&["responses", "suggestions"]))?;
    let metadata = record.object("metadata").unwrap_or_default();
    metadata.names.into_iter().zip(metadata.values).for_each(|(name, value)| fields.set(name, value));
    if let Some(id) = record.get("id").filter(|_| !fields.has_any(&["id"])) {
        fields.set("id", id);
    }
    // A dataset may ask other questions too.
    let ours = |by_question: &str| {
        let by_question = record.object(by_question)?;
        let named = ["label", "sentiment", "polarity"].into_iter().find_map(|name| by_question.get(name));
        named.or(by_question.values.into_iter().next())
    };
    let label = ours("responses").map(|responses| responses.to_text()).unwrap_or_default();
    let hint = ours("suggestions").and_then(|suggestion| suggestion.as_object());
    let hint = hint.map(|hint| WrittenHint::new("suggestion", &hint.text("value"), &hint.text("score")));
    let mut item = task(fields, label, String::new(), true);
    item.iter_mut().for_each(|item| item.about.hints.extend(hint.clone()));
    Some(vec![item])
}
