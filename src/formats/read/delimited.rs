//! Delimited text such as CSV and TSV, with any title rows above the header, or with no header.

use std::sync::Arc;

use anyhow::Result;

use super::cells::{Cut, Dialect};
use super::reader::{Layout, Reader, Rows};
use super::separator::{self, Head};
use super::twarc_csv::TwarcCsv;
use crate::formats::columns::content::words;
use crate::formats::columns::{Columns, check_width, start};
use crate::formats::stream::{Stream, line_breaks, whole_lines};
use crate::formats::{ReadOptions, Skip, Value};

/// How a table is read, as its first lines show.
pub struct Table {
    dialect: Dialect,
    columns: Columns,
    has_header: bool,
    /// Where the first row of posts starts, counted from the end of those lines.
    body_length: usize,
}

impl Table {
    /// None if `text` is not the start of a table.
    pub fn find(text: &str, options: &ReadOptions, must_be_table: bool) -> Result<Option<Table>> {
        let heads = separator::readings(text);
        // Before any search for a header, which would read a huge line once for each separator.
        heads.iter().filter_map(|head| head.rows().first()).try_for_each(|row| check_width(row.len()))?;
        let with_header = |head| Some((start::known_header(Head::rows(head), options, must_be_table)?, head));
        let known = heads.iter().filter_map(with_header).min_by_key(|(header, _)| std::cmp::Reverse(header.rank));
        let (head, header) = match known {
            Some((header, head)) => (head, Some(header.place)),
            None => match separator::likeliest(&heads, options, must_be_table) {
                Some(head) => (head, start::other_header(head.rows(), options)?),
                None => return Ok(None),
            },
        };
        let body = header.map_or(text, |place| head.below(place));
        let mut names = header.map(|place| Vec::from_iter(head.rows()[place].iter().map(Value::as_str)));
        let is_spaced =
            names.as_ref().is_some_and(|names| names.len() > 1 && names[1..].iter().all(|name| name.starts_with(' ')));
        let mut dialect = Dialect { is_spaced, ..head.dialect };
        let is_export = names.as_ref().is_some_and(|names| Columns::find(names, options).is_export);
        if dialect.separator == b'\t' && !is_export {
            dialect = with_quoting_of(body, dialect, names.as_ref().map_or(head.usual_width(), Vec::len));
        }

        let mut rows = Vec::new();
        each_row(dialect, body, |_, row| rows.extend(row.ok().cloned()));
        match &mut names {
            Some(names) if has_row_names(names, &rows, dialect, text) => names.insert(0, "row_name"),
            Some(_) => {}
            // A separator in an unquoted text breaks its row, and adds no column.
            None if dialect.separator != b'\t' => rows.retain(|row| row.len() <= head.usual_width()),
            None => {}
        }
        let columns = Columns::study(names.as_deref(), &rows, options)?;
        Ok(Some(Table { dialect, columns, has_header: names.is_some(), body_length: body.len() }))
    }
}

/// A program that quotes leaves no quote outside a quoted cell. In other tab-separated files a quote is just a character.
fn with_quoting_of(mut body: &str, dialect: Dialect, width: usize) -> Dialect {
    let unquoted = Dialect { unquoted_width: Some(width), ..dialect };
    let (mut enclosed, mut stray) = (false, false);
    while !body.is_empty()
        && let Cut::Row(after) = unquoted.cut(body, true, |cell, escape| {
            let is_enclosed =
                escape.is_some() || cell.starts_with('"') && cell.ends_with('"') && cell.matches('"').count() == 2;
            enclosed |= is_enclosed;
            stray |= !is_enclosed && cell.contains('"');
        })
    {
        body = after;
    }
    if stray || !enclosed { unquoted } else { dialect }
}

/// R's `write.table` starts each row with its name, and has no header for those. It quotes, or else is told to use tabs.
fn has_row_names(names: &[&str], rows: &[Vec<Value>], dialect: Dialect, text: &str) -> bool {
    let has_name = |row: &Vec<Value>| row.len() == names.len() + 1 && words(row[0].as_str()) <= 1;
    (dialect.separator == b'\t' || text.starts_with('"'))
        && rows.iter().all(has_name)
        && rows.iter().any(|row| !row[names.len()].as_str().trim().is_empty())
}

pub struct Delimited {
    stream: Stream,
    dialect: Dialect,
    columns: Arc<Columns>,
    has_header: bool,
}

impl Delimited {
    pub fn new(mut stream: Stream, Table { dialect, columns, has_header, body_length }: Table) -> Self {
        stream.take(whole_lines(&stream.pending, stream.ended) - body_length);
        Delimited { stream, dialect, columns: Arc::new(columns), has_header }
    }
}

impl Reader for Delimited {
    fn layout(&self) -> Layout {
        let name = match self.dialect.separator {
            _ if self.columns.width() == 1 => "a table of one column",
            b',' => "CSV",
            b' ' => "a table with spaces",
            b'\t' => "TSV",
            b';' => "CSV with semicolons",
            _ => "CSV with bars",
        };
        let header = if self.has_header { "" } else { ", with no header" };
        Layout::new(self.stream.with_encoding(name) + header, &self.columns)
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
                let record = row.and_then(|row| {
                    if let Some(twarc) = twarc {
                        twarc.mend(row);
                    }
                    columns.record(row)
                });
                each(chunk.first_line + lines_before, record);
            });
        })))
    }
}

/// Gives `each` the number of lines before each row, and its cells. A blank line is no row, as in pandas.
fn each_row<'a>(dialect: Dialect, mut text: &'a str, mut each: impl FnMut(usize, Result<&mut Vec<Value<'a>>, Skip>)) {
    let (mut row, mut lines_before) = (Vec::new(), 0);
    while !text.is_empty() {
        let (rest, is_whole) = match dialect.values(text, &mut row) {
            Cut::Row(rest) => (rest, true),
            Cut::Broken(rest) => (rest, false),
            Cut::Unfinished => return,
        };
        if !is_whole {
            each(lines_before, Err(Skip::fault("a quote is opened and never closed")));
        } else if row.iter().any(|cell| !cell.as_str().trim_start().is_empty()) {
            each(lines_before, Ok(&mut row));
        } else if !text[..text.len() - rest.len()].trim_matches([' ', '\r', '\n']).is_empty() {
            each(lines_before, Err(Skip::EMPTY));
        }
        lines_before += line_breaks(&text[..text.len() - rest.len()]);
        text = rest;
    }
}
