//! fastText's training format.

use super::{Row, Sheet, Writer};
use crate::formats::FASTTEXT_PREFIX;

pub struct FastText<'a>(pub &'a Sheet);

impl Writer for FastText<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        // To fastText a line break or `</s>` ends the example, and the prefix makes any word a label.
        let text = row.post.text.replace(['\n', '\r', '\0', '\x0b', '\x0c'], " ").replace("</s>", "< /s>");
        let label = self.0.labels.name(row.label).replace(char::is_whitespace, "_");
        let text = text.replace(FASTTEXT_PREFIX, "_label_ ");
        page.extend(format!("{FASTTEXT_PREFIX}{label} {}\n", text.trim()).bytes());
    }
}
