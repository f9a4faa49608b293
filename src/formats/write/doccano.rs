//! doccano's examples. It keeps the other members as metadata.

use serde_json::json;

use super::json::{close_with, task};
use super::{Row, Sheet, Writer};

pub struct Doccano<'a>(pub &'a Sheet);

impl Writer for Doccano<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.push(b'{');
        // It reads through pandas, where a number that is null or absent becomes a NaN, which it cannot store.
        task(self.0, row, page, r#""""#, true);
        close_with(page, &json!({"label": [self.0.labels.name(row.label)]}));
    }
}
