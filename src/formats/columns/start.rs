//! Where a table starts: under which header, or at its first row.

use anyhow::{Result, bail};

use super::content::{Content, Kind, words};
use super::header::Columns;
use crate::formats::labels::LabelReader;
use crate::formats::{ReadOptions, Value};
use crate::text::display::one_line;

/// How far down a header may be.
pub const HEADER_ROWS: usize = 30;
/// A cell with this many words, above a column of prose, is a post and no name.
const WORDS_OF_A_POST: usize = 4;

/// A row with names that closecall knows.
pub struct KnownHeader {
    /// The greater, the likelier.
    pub rank: (bool, usize),
    /// How many rows are above it.
    pub place: usize,
}

/// Of a file's first rows, the one with the most names that are usual or that the user gave.
pub fn known_header(rows: &[Vec<Value>], options: &ReadOptions, must_be_table: bool) -> Option<KnownHeader> {
    // Any row has a third column, so a number says nothing of which is the header.
    let mut options = options.clone();
    let is_name = |wanted: &String| wanted.parse::<usize>().is_err();
    options.columns.retain(|(_, wanted)| is_name(wanted));
    options.remembered.retain(|(_, wanted)| is_name(wanted) && !wanted.starts_with("column_"));
    options.hints.retain(|hint| hint.names().all(is_name));
    let labels = LabelReader::for_recognising(&options);

    let header = |(place, row): (usize, &Vec<Value>)| {
        let columns = Columns::find(&Vec::from_iter(row.iter().map(Value::as_str)), &options);
        let usable = columns.check(&options).is_ok();
        let found = columns.taken().len();
        // A post can be the word "text", or start with "name,".
        let has_no_data = || filled(row).all(|cell| matches!(Kind::of(cell, &labels), Kind::Other | Kind::Prose));
        let stands_out =
            if must_be_table { place == 0 || has_no_data() } else { place == 0 && filled(row).count() > 1 };
        (found >= 2 || usable && stands_out).then_some(KnownHeader { rank: (usable, found), place })
    };
    let rows = rows.iter().take(HEADER_ROWS).enumerate().filter(|_| !options.no_header);
    rows.filter_map(header).min_by_key(|header| std::cmp::Reverse(header.rank))
}

/// The place of the header in a table with no known names, or None if it has none.
pub fn other_header(rows: &[Vec<Value>], options: &ReadOptions) -> Result<Option<usize>> {
    let widest = rows.iter().map(|row| filled(row).count()).max().unwrap_or(0);
    let below_titles = rows.iter().take(HEADER_ROWS).position(|row| 2 * filled(row).count() > widest);
    let Some(place) = below_titles.filter(|_| !options.no_header) else { return Ok(None) };
    let first = &rows[place];
    let labels = LabelReader::for_recognising(options);
    let is_named =
        |cell: &str| cell.parse::<usize>().is_err() && options.columns.iter().any(|named| named.1 == cell.trim());
    // pandas numbers the columns of a table that has no names.
    let is_numbered = widest > 1 && filled(first).enumerate().all(|(at, cell)| cell == at.to_string());
    if filled(first).any(is_named) || is_numbered {
        return Ok(Some(place));
    }

    let below =
        |at: usize| Content::new(rows[place + 1..].iter().filter_map(|row| row.get(at)).map(Value::as_str), &labels);
    let columns = Vec::from_iter(first.iter().enumerate().map(|(at, cell)| (cell.as_str().trim(), below(at))));
    let (mut like_data, mut unlike_data) = (0, 0);
    for (cell, below) in columns.iter().filter(|(cell, _)| !cell.is_empty()) {
        let kind = Kind::of(cell, &labels);
        if !matches!(kind, Kind::Prose | Kind::Other) || below.values().contains(cell) {
            like_data += 1;
        } else if [Kind::Number, Kind::Date, Kind::Clock, Kind::Label, Kind::Link]
            .into_iter()
            .any(|kind| below.is(kind))
        {
            unlike_data += 1;
        }
    }
    let above_posts =
        columns.iter().max_by_key(|(cell, below)| (below.prose(), words(cell))).map_or("", |column| column.0);
    match (like_data.cmp(&unlike_data), words(above_posts)) {
        (std::cmp::Ordering::Greater, _) | (_, WORDS_OF_A_POST..) => Ok(None),
        (std::cmp::Ordering::Less, _) | (_, ..=1) => Ok(Some(place)),
        _ => bail!(
            "its first row could be a header or a post:\n{}\nIf it is a post, add --no-header. If not, name the posts' column, as in --text-column {}",
            preview(&rows[place..]),
            shlex::try_quote(&one_line(above_posts, 100)).unwrap_or_default()
        ),
    }
}

fn filled<'a>(row: &'a [Value]) -> impl Iterator<Item = &'a str> {
    row.iter().map(Value::as_str).filter(|cell| !cell.trim().is_empty())
}

/// The first rows, a line for each column.
pub fn preview(rows: &[Vec<Value>]) -> String {
    let (rows, width) = (&rows[..rows.len().min(3)], rows.iter().take(3).map(Vec::len).max().unwrap_or(0));
    let column = |at: usize| {
        let cells = rows.iter().map(|row| one_line(row.get(at).map_or("", Value::as_str), 30));
        format!("  {:>2}  {}", at + 1, Vec::from_iter(cells).join(" | "))
    };
    Vec::from_iter((0..width.min(20)).map(column)).join("\n")
}
