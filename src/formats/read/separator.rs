//! Which separator a table has, where no known header shows it.

use super::cells::{Cut, Dialect};
use crate::formats::columns::content::{Content, Kind};
use crate::formats::columns::start::HEADER_ROWS;
use crate::formats::labels::LabelReader;
use crate::formats::{ReadOptions, Value};

/// In a table, at least this share of the rows have the usual number of cells.
const REGULAR: f32 = 0.8;

/// The first rows of a file, as one separator cuts them.
pub struct Head<'a> {
    pub dialect: Dialect,
    rows: Vec<Vec<Value<'a>>>,
    /// The text after each row.
    rests: Vec<&'a str>,
}

/// The first rows as each candidate separator cuts them. The tab comes first.
pub fn readings(text: &str) -> Vec<Head<'_>> {
    // R's `write.table` puts a space between quoted cells.
    let has_spaces = text.starts_with('"') && text.lines().take(2).all(|line| line.contains("\" "));
    b"\t,;|".iter().copied().chain(has_spaces.then_some(b' ')).map(|separator| Head::new(text, separator)).collect()
}

/// None for one post a line.
pub fn likeliest<'a, 'b>(heads: &'a [Head<'b>], options: &ReadOptions, must_be_table: bool) -> Option<&'a Head<'b>> {
    let tabs = &heads[0];
    let labels = LabelReader::for_recognising(options);
    if tabs.is_regular() && (must_be_table || tabs.rows.len() > 1) {
        return Some(tabs);
    }
    // Posts have commas too, but never with only numbers, dates, labels or the same few words between them.
    let has_data = |head: &Head| {
        let column =
            |at| Content::new(head.rows.iter().skip(1).filter_map(|row| row.get(at)).map(Value::as_str), &labels);
        let is_data = |content: Content| {
            content.cells.len() as f32 >= REGULAR * (head.rows.len() - 1) as f32
                && ([Kind::Number, Kind::Date, Kind::Label].into_iter().any(|kind| content.is(kind))
                    || content.has_few_words())
        };
        head.usual_width() > 1
            && (must_be_table || head.rows.len() > 2)
            && (0..head.usual_width()).map(column).any(is_data)
    };
    let tables = heads.iter().filter(|head| has_data(head) || must_be_table && head.is_regular());
    let best = tables.min_by_key(|head| std::cmp::Reverse((head.is_regular(), head.usual_width())));
    // A table of one column has no tabs to cut it at.
    best.or(must_be_table.then_some(tabs))
}

impl<'a> Head<'a> {
    fn new(mut text: &'a str, separator: u8) -> Self {
        let dialect = Dialect { separator, is_spaced: false, unquoted_width: None };
        let mut head = Head { dialect, rows: Vec::new(), rests: Vec::new() };
        let mut row = Vec::new();
        while head.rows.len() < HEADER_ROWS
            && !text.is_empty()
            && let Cut::Row(rest) | Cut::Broken(rest) = dialect.values(text, &mut row)
        {
            text = rest;
            if row.iter().any(|cell| !cell.as_str().trim().is_empty()) {
                head.rows.push(row.clone());
                head.rests.push(rest);
            }
        }
        head
    }

    pub fn rows(&self) -> &[Vec<Value<'a>>] {
        &self.rows
    }

    pub fn below(&self, row: usize) -> &'a str {
        self.rests[row]
    }

    fn rows_of_width(&self, width: usize) -> usize {
        self.rows.iter().filter(|row| row.len() == width).count()
    }

    /// The commonest number of cells in a row. A tie goes to the smaller.
    pub fn usual_width(&self) -> usize {
        let widths = self.rows.iter().map(Vec::len);
        widths.min_by_key(|&width| (std::cmp::Reverse(self.rows_of_width(width)), width)).unwrap_or(1)
    }

    fn is_regular(&self) -> bool {
        let width = self.usual_width();
        width > 1 && self.rows_of_width(width) as f32 >= REGULAR * self.rows.len() as f32
    }
}
