//! doccano's examples. It keeps the other members as metadata.

use serde_json::json;

use super::json::{close_with, task};
use super::{Row, Sheet, Writer};

pub struct Doccano<'a>(pub &'a Sheet);

impl Writer for Doccano<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.push(b'{');
        task(self.0, row, page, true);
        close_with(page, &json!({"label": [self.0.labels.name(row.label)]}));
    }
}
