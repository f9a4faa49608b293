//! A RepLab polarity run. It has no place for irrelevant posts.

use super::{Row, Sheet, Writer};
use crate::formats::inert;

pub struct Replab<'a>(pub &'a Sheet);

impl Replab<'_> {
    fn line(&self, cells: [&str; 3], out: &mut Vec<u8>) {
        let guard = |cell| if !self.0.verbatim && inert::needs_guard(cell) { "'" } else { "" };
        out.extend(
            cells
                .map(|cell| format!("\"{}{}\"", guard(cell), cell.replace('"', "\"\"")))
                .join("\t")
                .bytes()
                .chain(*b"\n"),
        );
    }
}

impl Writer for Replab<'_> {
    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        self.line(["entity_id", "tweet_id", "polarity"], &mut header);
        header
    }

    fn spell(&self, row: &Row, out: &mut Vec<u8>) {
        if row.label.class().is_some() {
            self.line([&row.post.entity, &row.post.id, &self.0.labels.name(row.label).to_uppercase()], out);
        }
    }
}
