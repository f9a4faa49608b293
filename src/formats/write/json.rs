//! One JSON object for each row: a line each, or in an array.

use anyhow::Result;

use super::{Cell, Column, Out, Pages, Row, Sheet, Writer};
use crate::formats::{Value, json};

pub const NULL: &str = "null";

pub struct JsonLines<'a>(pub &'a Sheet);

impl Writer for JsonLines<'_> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.push(b'{');
        members(self.0, row, page, NULL, |column| Some(column.name()));
        close(page);
        page.push(b'\n');
    }
}

/// Any writer of JSON Lines, with its lines as the items of one array.
pub struct Array<Lines>(pub Lines);

impl<Lines: Writer> Writer for Array<Lines> {
    fn spell(&self, row: &Row, page: &mut Vec<u8>) {
        page.extend_from_slice(b",\n");
        self.0.spell(row, page);
        page.pop();
    }

    fn write(&self, pages: Pages, out: Out) -> Result<()> {
        out.write_all(b"[")?;
        for (at, page) in pages.filter(|page| !page.is_empty()).enumerate() {
            out.write_all(&page[usize::from(at == 0)..])?;
        }
        Ok(out.write_all(b"\n]\n")?)
    }
}

/// Writes the columns that `name` names, and the extra ones, each with a comma after it. `missing` is the JSON
/// for a cell with no value.
#[inline]
pub fn members(
    sheet: &Sheet,
    row: &Row,
    out: &mut Vec<u8>,
    missing: &str,
    name: impl Fn(Column) -> Option<&'static str>,
) {
    for &column in &sheet.columns {
        let Some(name) = name(column) else { continue };
        key(name, out);
        match sheet.cell(row, column) {
            Cell::Text("") | Cell::Missing(_) => out.extend_from_slice(missing.as_bytes()),
            Cell::Text(text) => json::write(out, text),
            Cell::Flag(flag) => json::write(out, &flag),
            Cell::Number(number) => json::write(out, &number),
            Cell::Count(count) => json::write(out, &count),
            Cell::Scores(scores) => {
                out.push(b'{');
                for (name, score) in sheet.labels.names().iter().zip(scores) {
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
    for (name, value) in sheet.extra_values(row) {
        json::write_member(out, name, &if value == Value::Json(NULL) { Value::Json(missing) } else { value });
        out.push(b',');
    }
}

#[inline]
fn key(name: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b"\":");
}

/// Writes the members of a task for a labelling program. Such programs keep
/// `id` and `label` for themselves.
pub fn task(sheet: &Sheet, row: &Row, out: &mut Vec<u8>, missing: &str, with_text: bool) {
    members(sheet, row, out, missing, |column| match column {
        Column::Id => Some("tweet_id"),
        Column::Label => None,
        Column::Text if !with_text => None,
        _ => Some(column.name()),
    });
}

/// Ends an object in place of its last comma.
pub fn close(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'}');
}

/// Ends a line's object with the members of `more`.
pub fn close_with(out: &mut Vec<u8>, more: &serde_json::Value) {
    out.extend_from_slice(&more.to_string().as_bytes()[1..]);
    out.push(b'\n');
}
