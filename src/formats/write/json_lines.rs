//! One JSON object a line.

use super::{Cell, Row, Sheet, Writer};
use crate::formats::json;

pub struct JsonLines<'a>(pub &'a Sheet);

impl Writer for JsonLines<'_> {
    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        out.push(b'{');
        for &column in &self.0.columns {
            out.push(b'"');
            out.extend_from_slice(column.name().as_bytes());
            out.extend_from_slice(b"\":");
            match self.0.cell(row, column) {
                Cell::Text("") => out.extend_from_slice(b"null"),
                Cell::Text(text) => json::write(out, text),
                Cell::Flag(flag) => json::write(out, &flag),
                Cell::Count(count) => json::write(out, &count),
                Cell::Number(number) => json::write(out, &number),
                Cell::Scores(scores) => {
                    out.push(b'{');
                    for (name, score) in self.0.labels.names().iter().zip(scores) {
                        json::write(out, name);
                        out.push(b':');
                        json::write(out, score);
                        out.push(b',');
                    }
                    close(out);
                }
            }
            out.push(b',');
        }
        for (name, value) in self.0.extra_values(row) {
            json::write_member(out, name, &value);
            out.push(b',');
        }
        close(out);
        out.push(b'\n');
    }
}

/// Ends an object in place of its last comma.
fn close(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'}');
}
