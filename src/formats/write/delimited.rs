//! CSV and TSV, quoted as RFC 4180 has it.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Cell, Row, Sheet, Writer};
use crate::formats::{inert, json};
use crate::text::display::count;

pub struct Delimited<'a> {
    sheet: &'a Sheet,
    separator: u8,
    guarded_cells: AtomicUsize,
}

impl Writer for Delimited<'_> {
    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        self.sheet.flat_names().iter().for_each(|name| self.text(name, &mut header));
        self.end_row("verbatim", &mut header);
        header
    }

    fn spell(&self, row: &Row, out: &mut Vec<u8>) {
        for &column in &self.sheet.columns {
            match self.sheet.cell(row, column) {
                Cell::Text(text) => self.text(text, out),
                Cell::Flag(flag) => self.plain(flag, out),
                Cell::Count(count) => self.plain(count, out),
                Cell::Number(number) => self.plain(number, out),
                Cell::Scores(scores) => scores.iter().for_each(|score| self.plain(score, out)),
                Cell::Missing(cells) => out.extend(std::iter::repeat_n(self.separator, cells)),
            }
        }
        self.sheet.extra_values(row).for_each(|(_, value)| self.text(value.as_str(), out));
        self.end_row("true", out);
    }

    fn remark(&self) -> Option<String> {
        let cells = Some(self.guarded_cells.load(Ordering::Relaxed)).filter(|&cells| cells > 0)?;
        Some(format!(
            "{} got an apostrophe in front, so that no spreadsheet runs text that starts with = + - or @. closecall takes it off again. For the exact text, write .jsonl or .parquet, or add --verbatim.",
            count(cells, "cell")
        ))
    }
}

impl<'a> Delimited<'a> {
    pub fn new(sheet: &'a Sheet, separator: u8) -> Self {
        Delimited { sheet, separator, guarded_cells: AtomicUsize::new(0) }
    }

    fn plain(&self, value: impl serde::Serialize, out: &mut Vec<u8>) {
        json::write(out, &value);
        out.push(self.separator);
    }

    fn text(&self, text: &str, out: &mut Vec<u8>) {
        // Quoted for every usual separator, since a spreadsheet may split on another than ours.
        let quoted =
            text.bytes().fold(false, |found, byte| found | matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r'));
        out.extend(quoted.then_some(b'"'));
        if !self.sheet.verbatim && inert::needs_guard(text) {
            out.push(b'\'');
            self.guarded_cells.fetch_add(1, Ordering::Relaxed);
        }
        let mut copied = 0;
        for quote in memchr::memchr_iter(b'"', if quoted { text.as_bytes() } else { &[] }) {
            // The quote is copied again with the next part.
            out.extend_from_slice(&text.as_bytes()[std::mem::replace(&mut copied, quote)..=quote]);
        }
        out.extend_from_slice(&text.as_bytes()[copied..]);
        out.extend(quoted.then_some(b'"'));
        out.push(self.separator);
    }

    /// A verbatim table says so in a last column, so that reading it back takes off no apostrophe.
    fn end_row(&self, verbatim_cell: &str, out: &mut Vec<u8>) {
        if self.sheet.verbatim {
            self.text(verbatim_cell, out);
        }
        out.pop();
        out.push(b'\n');
    }
}
