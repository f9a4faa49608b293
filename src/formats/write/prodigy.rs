//! Prodigy's choice tasks. The merged label is selected, and only a person's is answered.

use serde_json::json;

use super::json::{NULL, close, close_with, task};
use super::{Row, Sheet, Writer};

pub struct Prodigy<'a>(pub &'a Sheet);

impl Writer for Prodigy<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.extend_from_slice(b"{\"meta\":{");
        task(self.0, row, page, NULL, false);
        close(page);
        page.push(b',');
        let labels = &self.0.labels;
        let options =
            Vec::from_iter(labels.all().map(|label| json!({"id": labels.name(label), "text": labels.name(label)})));
        let mut rest = json!({"text": row.post.text, "options": options, "accept": [labels.name(row.label)]});
        if row.source.is_a_persons() {
            rest["answer"] = "accept".into();
        }
        close_with(page, &rest);
    }
}
