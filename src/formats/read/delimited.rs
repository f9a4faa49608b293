//! CSV, TSV and their kin, with any title rows above the header.

use std::sync::Arc;

use anyhow::Result;

use super::cells::{Cut, Dialect};
use super::reader::{Layout, Reader, Rows};
use super::twarc_csv::TwarcCsv;
use crate::formats::columns::{self, Columns, HEADER_ROWS};
use crate::formats::stream::{Stream, line_breaks, whole_lines};
use crate::formats::{ReadOptions, Skip, Value};

const SEPARATORS: [u8; 4] = *b",\t;|";

pub struct Header {
    dialect: Dialect,
    columns: Columns,
    /// Where the first row of posts starts, counted from the end of the head.
    body_length: usize,
}

/// The row and separator that give the most known column names, if this is a table.
pub fn find_header(head: &str, options: &ReadOptions, must_be_table: bool) -> Result<Option<Header>> {
    let with_separator = |separator| {
        let dialect = Dialect { separator, is_spaced: false, unquoted_width: None };
        let (mut rows, mut rests, mut row) = (Vec::new(), vec![head], Vec::new());
        while rows.len() < HEADER_ROWS
            && let Cut::Row(rest) | Cut::Broken(rest) = dialect.values(rests[rows.len()], &mut row)
        {
            rows.push(row.clone());
            rests.push(rest);
        }
        let columns::Header { rank, place, columns } = Columns::find_header(&rows, options, must_be_table)?;
        let is_spaced = rows[place].len() > 1 && rows[place][1..].iter().all(|cell| cell.as_str().starts_with(' '));
        Some((rank, Header { dialect: Dialect { is_spaced, ..dialect }, columns, body_length: rests[place + 1].len() }))
    };
    let best = SEPARATORS.into_iter().rev().filter_map(with_separator).max_by_key(|(rank, _)| *rank);
    let Some((_, mut header)) = best else { return Ok(None) };
    header.columns.check(options)?;
    header.study(&head[head.len() - header.body_length..]);
    Ok(Some(header))
}

impl Header {
    /// Learns from the first rows whether cells are quoted, and how dates are ordered.
    fn study(&mut self, body: &str) {
        if self.dialect.separator == b'\t' && !self.columns.is_export {
            let unquoted = Dialect { unquoted_width: Some(self.columns.names.len()), ..self.dialect };
            let (mut enclosed, mut stray, mut rest) = (false, false, body);
            while !rest.is_empty()
                && let Cut::Row(after) = unquoted.cut(rest, true, |cell, quoted| {
                    let is_enclosed =
                        quoted || cell.starts_with('"') && cell.ends_with('"') && cell.matches('"').count() == 2;
                    enclosed |= is_enclosed;
                    stray |= !is_enclosed && cell.contains('"');
                })
            {
                rest = after;
            }
            // A program that quotes leaves no quote outside a quoted cell.
            if stray || !enclosed {
                self.dialect = unquoted;
            }
        }
        let mut rows = Vec::new();
        each_row(self.dialect, body, |_, row| rows.extend(row.map(|row| row.to_vec())));
        self.columns.learn_date_order(rows.iter().map(Vec::as_slice));
    }
}

pub struct Delimited {
    stream: Stream,
    dialect: Dialect,
    columns: Arc<Columns>,
}

impl Delimited {
    pub fn new(mut stream: Stream, header: Header) -> Self {
        stream.take(whole_lines(&stream.pending, stream.ended) - header.body_length);
        Delimited { stream, dialect: header.dialect, columns: Arc::new(header.columns) }
    }
}

impl Reader for Delimited {
    fn layout(&self) -> Layout {
        let name = match self.dialect.separator {
            b',' => "CSV",
            b'\t' => "TSV",
            b';' => "CSV with semicolons",
            _ => "CSV with bars",
        };
        Layout::new(self.stream.with_encoding(name), &self.columns)
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let (dialect, columns) = (self.dialect, self.columns.clone());
        let whole_rows = |text: &str, ended| {
            let text = &text[..whole_lines(text, ended)];
            let mut rest = if ended { "" } else { text };
            while let Cut::Row(after) | Cut::Broken(after) = dialect.cut(rest, false, |_, _| ()) {
                rest = after;
            }
            text.len() - rest.len()
        };
        let Some(chunk) = self.stream.next_chunk(whole_rows)? else { return Ok(None) };
        Ok(Some(Box::new(move |each| {
            let twarc = TwarcCsv::find(&columns);
            each_row(dialect, &chunk.text, |lines_before, row| {
                let record = row.ok_or(Skip::fault("a quote is opened and never closed")).and_then(|row| {
                    twarc.inspect(|twarc| twarc.mend(row));
                    columns.record(row)
                });
                each(chunk.first_line + lines_before, record);
            });
        })))
    }
}

/// Gives `each` the number of lines before each row that is not blank, and its cells unless it is broken.
fn each_row<'a>(dialect: Dialect, mut text: &'a str, mut each: impl FnMut(usize, Option<&mut [Value<'a>]>)) {
    let (mut row, mut lines_before) = (Vec::new(), 0);
    while !text.is_empty() {
        let (rest, is_whole) = match dialect.values(text, &mut row) {
            Cut::Row(rest) => (rest, true),
            Cut::Broken(rest) => (rest, false),
            Cut::Unfinished => return,
        };
        if !is_whole || row.iter().any(|cell| !cell.as_str().trim_start().is_empty()) {
            each(lines_before, is_whole.then_some(&mut row));
        }
        lines_before += line_breaks(&text[..text.len() - rest.len()]);
        text = rest;
    }
}
