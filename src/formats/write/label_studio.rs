//! Label Studio's tasks: the model's label as a prediction, and a person's as an annotation.

use serde_json::json;

use super::json::{NULL, close, close_with, task};
use super::{Row, Sheet, Writer};
use crate::label::{Label, Labels};

pub struct LabelStudio<'a>(pub &'a Sheet);

fn choice(labels: &Labels, label: Label) -> String {
    let mut letters = labels.name(label).chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// The labelling interface that a Label Studio project needs for these tasks.
pub fn config(labels: &Labels) -> String {
    let choices = labels
        .all()
        .map(|label| format!("    <Choice value=\"{}\"/>\n", htmlize::escape_attribute(choice(labels, label))));
    format!(
        "<View>\n  <Text name=\"text\" value=\"$text\"/>\n  <Choices name=\"sentiment\" toName=\"text\" choice=\"single\">\n{}  </Choices>\n</View>\n",
        String::from_iter(choices)
    )
}

impl Writer for LabelStudio<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.extend_from_slice(b"{\"data\":{");
        task(self.0, row, page, NULL, true);
        close(page);
        page.push(b',');
        let result = |label| json!([{"from_name": "sentiment", "to_name": "text", "type": "choices", "value": {"choices": [choice(&self.0.labels, label)]}}]);
        let guess = row.prediction.label();
        let score = row.prediction.scores[row.prediction.class];
        let predicted = if row.source.is_a_persons() { guess } else { row.label };
        close_with(
            page,
            &json!({
                "predictions": [{"model_version": "closecall", "score": score, "result": result(predicted)}],
                "annotations": Vec::from_iter(row.source.is_a_persons().then(|| json!({"result": result(row.label)}))),
            }),
        );
    }
}
