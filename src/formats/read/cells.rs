//! Cuts one row of a delimited file into cells.
//!
//! The `csv` crate never reports a stray quote: it reads on, and swallows the rows that follow.
//! Here such a row is broken alone, and reading starts again on the next line.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

use crate::formats::columns::MOST_COLUMNS;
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

/// How a quoted cell writes a quote.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    Doubled,
    /// As R and MySQL do.
    Backslash,
}

enum Opening {
    /// The length of a quoted cell, with its quotes.
    Quoted(usize, Escape),
    Literal,
    Unclosed,
    Unfinished,
}

impl Dialect {
    /// Gives `cell` each cell of the first row as it is written, and its escape if it is quoted.
    pub fn cut<'a>(self, text: &'a str, ended: bool, mut cell: impl FnMut(&'a str, Option<Escape>)) -> Cut<'a> {
        let mut rest = text;
        loop {
            let padded = if self.separator == b'\t' { rest } else { self.unpadded(rest) };
            match if padded.starts_with('"') { self.opening(padded, ended) } else { Opening::Literal } {
                Opening::Unfinished => return Cut::Unfinished,
                Opening::Unclosed => return Cut::Broken(split_line(text).1),
                Opening::Quoted(length, escape) => {
                    cell(&padded[..length], Some(escape));
                    rest = self.unpadded(&padded[length..]);
                }
                Opening::Literal => {
                    let length = memchr3(self.separator, b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
                    cell(&rest[..length], None);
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

    /// Of a row that is over the limit, it keeps just enough cells to show that.
    pub fn values<'a>(self, text: &'a str, row: &mut Vec<Value<'a>>) -> Cut<'a> {
        row.clear();
        self.cut(text, true, |cell, escape| {
            let inner = if escape.is_some() { &cell[1..cell.len() - 1] } else { cell };
            if row.len() <= MOST_COLUMNS {
                row.push(Value::Text(match escape {
                    Some(Escape::Doubled) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
                    Some(Escape::Backslash) => inner.replace("\\\"", "\"").into(),
                    _ => Cow::from(inner),
                }));
            }
        })
    }

    fn unpadded(self, text: &str) -> &str {
        if self.separator == b' ' { text } else { text.trim_start_matches(' ') }
    }

    /// What to make of a cell that starts with a quote. A backslash is an ordinary character, unless the cell is whole
    /// only if it escapes.
    fn opening(self, text: &str, ended: bool) -> Opening {
        match self.opening_with(Escape::Doubled, text, ended) {
            broken @ (Opening::Literal | Opening::Unclosed) if has_escaped_quote(text) => {
                match self.opening_with(Escape::Backslash, text, ended) {
                    Opening::Literal | Opening::Unclosed => broken,
                    opening => opening,
                }
            }
            opening => opening,
        }
    }

    fn opening_with(self, escape: Escape, text: &str, ended: bool) -> Opening {
        let bytes = &text.as_bytes()[..text.len().min(10 * LONGEST_POST)];
        let unclosed = if self.unquoted_width.is_some() { Opening::Literal } else { Opening::Unclosed };
        let mut end = 1;
        loop {
            let Some(quote) = memchr(b'"', &bytes[end..]) else {
                let may_close = !ended && bytes.len() == text.len() && !self.spans_rows(text);
                return if may_close { Opening::Unfinished } else { unclosed };
            };
            end += quote + 1;
            match escape {
                Escape::Doubled if bytes.get(end) == Some(&b'"') => end += 1,
                Escape::Backslash if bytes[end - 2] == b'\\' => {}
                _ => break,
            }
        }
        let inner = &text[1..end - 1];
        let closes = match self.unpadded(&text[end..]).bytes().next() {
            None if !ended => return Opening::Unfinished,
            next => next.is_none_or(|next| [self.separator, b'\n', b'\r'].contains(&next)),
        };
        match self.unquoted_width {
            Some(_) if !closes || !inner.contains(['"', '\t', '\n', '\r']) || self.spans_rows(inner) => {
                Opening::Literal
            }
            _ if closes => Opening::Quoted(end, escape),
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

/// Whether the first quote after the opening one has a backslash before it.
fn has_escaped_quote(text: &str) -> bool {
    let bytes = &text.as_bytes()[..text.len().min(10 * LONGEST_POST)];
    memchr(b'"', &bytes[1..]).is_some_and(|before| bytes[before] == b'\\')
}
