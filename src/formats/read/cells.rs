//! Cuts one row of a delimited file into cells.
//!
//! The `csv` crate never reports a stray quote: it reads on, and swallows the rows that follow.
//! Here such a row is broken alone, and reading starts again on the next line.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

use crate::formats::stream::split_line;
use crate::formats::{LONGEST_POST, Value};

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: u8,
    /// Whether a space follows each separator, as in `id, text`.
    pub is_spaced: bool,
    /// For tab-separated files that show no sign of quoting: their number of columns. A quote is
    /// then an ordinary character, unless it encloses what could not be written without it.
    pub unquoted_width: Option<usize>,
}

pub enum Cut<'a> {
    /// The cells are whole, and this is the text after them.
    Row(&'a str),
    /// A quote is never closed; this is the text after the row's first line.
    Broken(&'a str),
    Unfinished,
}

enum Opening {
    /// The length of a quoted cell, with its quotes.
    Quoted(usize),
    Literal,
    Unclosed,
    Unfinished,
}

impl Dialect {
    /// Gives `cell` each cell of the first row as it is written, and whether it is quoted.
    pub fn cut<'a>(self, text: &'a str, ended: bool, mut cell: impl FnMut(&'a str, bool)) -> Cut<'a> {
        let mut rest = text;
        loop {
            let padded = if self.separator == b'\t' { rest } else { rest.trim_start_matches(' ') };
            match if padded.starts_with('"') { self.opening(padded, ended) } else { Opening::Literal } {
                Opening::Unfinished => return Cut::Unfinished,
                Opening::Unclosed => return Cut::Broken(split_line(text).1),
                Opening::Quoted(length) => {
                    cell(&padded[..length], true);
                    rest = padded[length..].trim_start_matches(' ');
                }
                Opening::Literal => {
                    let length = memchr3(self.separator, b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
                    cell(&rest[..length], false);
                    rest = &rest[length..];
                }
            }
            match rest.as_bytes() {
                [] | [b'\r'] if !ended => return Cut::Unfinished,
                [separator, ..] if *separator == self.separator => {
                    rest = rest[1..].strip_prefix(' ').filter(|_| self.is_spaced).unwrap_or(&rest[1..])
                }
                _ => return Cut::Row(split_line(rest).1),
            }
        }
    }

    pub fn values<'a>(self, text: &'a str, row: &mut Vec<Value<'a>>) -> Cut<'a> {
        row.clear();
        self.cut(text, true, |cell, quoted| {
            let inner = if quoted { &cell[1..cell.len() - 1] } else { cell };
            row.push(Value::Text(if quoted && inner.contains('"') {
                inner.replace("\"\"", "\"").into()
            } else {
                Cow::from(inner)
            }));
        })
    }

    /// What to make of a cell that starts with a quote.
    fn opening(self, text: &str, ended: bool) -> Opening {
        let bytes = &text.as_bytes()[..text.len().min(10 * LONGEST_POST)];
        let unclosed = if self.unquoted_width.is_some() { Opening::Literal } else { Opening::Unclosed };
        let mut end = 1;
        loop {
            let Some(quote) = memchr(b'"', &bytes[end..]) else {
                let may_close = !ended && bytes.len() == text.len() && !self.spans_rows(text);
                return if may_close { Opening::Unfinished } else { unclosed };
            };
            end += quote + 1;
            match bytes.get(end) {
                Some(b'"') => end += 1,
                _ => break,
            }
        }
        let inner = &text[1..end - 1];
        let closes = match text[end..].trim_start_matches(' ').bytes().next() {
            None if !ended => return Opening::Unfinished,
            next => next.is_none_or(|next| [self.separator, b'\n', b'\r'].contains(&next)),
        };
        match self.unquoted_width {
            Some(_) if !closes || !inner.contains(['"', '\t', '\n', '\r']) || self.spans_rows(inner) => {
                Opening::Literal
            }
            _ if closes => Opening::Quoted(end),
            _ if inner.contains(['\n', '\r']) => Opening::Unclosed,
            _ => Opening::Literal,
        }
    }

    fn spans_rows(self, text: &str) -> bool {
        self.unquoted_width.is_some_and(|width| {
            text.contains(['\n', '\r']) && text.matches('\t').nth(width.saturating_sub(2)).is_some()
        })
    }
}
