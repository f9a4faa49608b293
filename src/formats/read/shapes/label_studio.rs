//! Label Studio's tasks. Its flat JSON-MIN and CSV exports need no shape.

use super::common::{Context, Found, task};
use crate::formats::json::Object;
use crate::formats::labels::only;

pub fn read<'a>(record: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let fields = record.object("data").filter(|_| record.has_any(&["annotations", "completions", "predictions"]))?;
    let annotations = ["annotations", "completions"].into_iter().flat_map(|name| record.objects(name));
    let results = annotations
        .filter(|annotation| annotation.text("was_cancelled") != "true")
        .flat_map(|annotation| annotation.objects("result"));
    let mut results = Vec::from_iter(results.filter(|result| !result.items("value/choices").is_empty()));
    // A project may ask other questions too.
    let is_ours =
        |result: &Object| ["sentiment", "label", "polarity"].contains(&&*result.text("from_name").to_lowercase());
    if results.iter().any(is_ours) {
        results.retain(is_ours);
    }
    task(fields, only(results.iter().flat_map(|result| result.texts("value/choices"))))
}
