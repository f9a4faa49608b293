//! Label Studio's tasks. Its flat JSON-MIN and CSV exports need no shape.

use std::borrow::Cow;

use super::common::{Context, Found, Item, task};
use crate::formats::columns::label_studio_user;
use crate::formats::json::{Object, items};
use crate::formats::label_cell;
use crate::formats::{Value, WrittenHint};

pub fn read<'a>(record: &Object<'a>, context: &Context) -> Option<Vec<Found<'a>>> {
    let mut fields =
        record.object("data").filter(|_| record.has_any(&["annotations", "completions", "predictions"]))?;
    let annotations = ["annotations", "completions"].into_iter().flat_map(|name| record.objects(name));
    let annotations = Vec::from_iter(annotations.filter(|annotation| annotation.text("was_cancelled") != "true"));
    // Stars and labels on spans are not plainly the post's label. As columns they are pointed out, and can be named.
    for result in annotations.iter().flat_map(|annotation| annotation.objects("result")) {
        let name = result.text("from_name");
        if let Some(value) =
            result.get("value/rating").or(result.get("value/labels")).filter(|_| !fields.has_any(&[&name]))
        {
            fields.set(name, value);
        }
    }
    if !context.options.each_annotator || annotations.is_empty() {
        let (label, is_chosen) = answer(&annotations);
        let with_hints = |mut item: Item<'a>| {
            item.about.hints = predictions(record);
            item
        };
        return Some(vec![task(fields, label, String::new(), is_chosen).map(with_hints)]);
    }
    let of_annotation = |(place, annotation): (usize, &Object<'a>)| {
        let user = match annotation.first_text(&["completed_by/email", "completed_by/id", "completed_by"]) {
            user if user.is_empty() && annotations.len() > 1 => (place + 1).to_string().into(),
            user => user,
        };
        let (label, is_chosen) = answer(std::slice::from_ref(annotation));
        task(fields.clone(), label, label_studio_user(&user), is_chosen)
    };
    Some(annotations.iter().enumerate().map(of_annotation).collect())
}

/// Those of each model but closecall itself.
fn predictions(record: &Object) -> Vec<WrittenHint> {
    let hint = |prediction: &Object| {
        let source =
            Some(prediction.text("model_version")).filter(|name| !name.is_empty()).unwrap_or("prediction".into());
        WrittenHint::new(&source, &answer(std::slice::from_ref(prediction)).0, &prediction.text("score"))
    };
    record.objects("predictions").iter().map(hint).filter(|hint| hint.source != "closecall").collect()
}

/// The labels that `annotations` give, and whether someone picked one. Label Studio fills a prediction in, and
/// the `origin` of a result says whether it was left so.
fn answer<'a>(annotations: &[Object<'a>]) -> (Cow<'a, str>, bool) {
    let results = annotations.iter().flat_map(|annotation| annotation.objects("result"));
    let mut results = Vec::from_iter(results.filter(|result| !picked(result).is_empty()));
    // A project may ask other questions too.
    if results.iter().any(is_ours) {
        results.retain(is_ours);
    }
    let is_chosen = results.iter().any(|result| ["manual", "prediction-changed"].contains(&&*result.text("origin")));
    (label_cell::of(results.iter().flat_map(picked)), is_chosen)
}

/// A taxonomy has the path to each label that was picked.
fn picked<'a>(result: &Object<'a>) -> Vec<Cow<'a, str>> {
    let ends = result.items("value/taxonomy").into_iter().filter_map(|path| match path {
        Value::Json(path) => items(path).last().map(Value::to_text),
        Value::Text(_) => None,
    });
    let rating = Some(result.text("value/rating")).filter(|stars| !stars.is_empty() && is_ours(result));
    result.texts("value/choices").chain(ends).chain(rating).collect()
}

fn is_ours(result: &Object) -> bool {
    ["sentiment", "label", "polarity"].contains(&&*result.text("from_name").to_lowercase())
}
