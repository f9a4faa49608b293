//! Lines for a person to read.

use super::{Column, Row, Sheet, Writer};
use crate::formats::reference;
use crate::text::display::one_line;

pub struct Readable<'a>(pub &'a Sheet);

impl Readable<'_> {
    fn line(&self, [id, label, margin, text]: [&str; 4], out: &mut Vec<u8>) {
        let guess =
            if self.0.columns.contains(&Column::Label) { format!("{label:<10} {margin:>6}  ") } else { String::new() };
        out.extend(format!("{id:<20} {guess}{text}\n").bytes());
    }
}

impl Writer for Readable<'_> {
    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        self.line(["id", "label", "margin", "text"], &mut header);
        header
    }

    fn spell(&self, row: &Row, out: &mut Vec<u8>) {
        let [id, text] = [&row.post.id, &row.post.text].map(|text| one_line(text, usize::MAX));
        if !row.is_post {
            return self.line([&id, "", "", ""], out);
        }
        let more = self
            .0
            .extra_values(row)
            .filter(|(name, _)| *name != reference::COLUMN && !self.0.columns.contains(&Column::Source))
            .map(|(name, value)| format!("  [{name}: {}]", one_line(value.as_str(), 200)));
        let text = text + &String::from_iter(more);
        self.line([&id, self.0.labels.name(row.label), &format!("{:.2}", row.prediction.margin), &text], out);
    }
}
