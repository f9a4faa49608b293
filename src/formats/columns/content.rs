//! What a column holds, judged by its first cells.

use std::collections::BTreeSet;

use crate::formats::labels::LabelReader;
use crate::formats::{label_cell, time};

/// A column is of a kind if this share of its filled cells are.
const MOST: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Date,
    /// A time of day with no date.
    Clock,
    /// One of the project's labels, in words.
    Label,
    Link,
    /// Two words or more.
    Prose,
    Other,
}

impl Kind {
    pub fn of(cell: &str, labels: &LabelReader) -> Kind {
        let cell = cell.trim();
        let is_label = || {
            // With the labels yes and no, a column such as `verified` would pass for people's labels.
            let named = label_cell::read(cell.into()).ok().filter(|name| !is_flag(name));
            named.is_some_and(|name| name.is_empty() || labels.sure_label(&name).is_some())
        };
        if cell.bytes().any(|byte| byte.is_ascii_digit()) && cell.replace(',', ".").parse::<f64>().is_ok() {
            Kind::Number
        } else if time::clock(cell).is_some() {
            Kind::Clock
        } else if time::is_date(cell) {
            Kind::Date
        } else if is_label() {
            Kind::Label
        } else if cell.starts_with("http") && !cell.contains(char::is_whitespace) {
            Kind::Link
        } else if is_prose(cell) {
            Kind::Prose
        } else {
            Kind::Other
        }
    }
}

pub fn is_label(cell: &str, labels: &LabelReader) -> bool {
    Kind::of(cell, labels) == Kind::Label
}

pub fn is_flag(cell: &str) -> bool {
    ["true", "false", "yes", "no", "y", "n"].iter().any(|flag| cell.eq_ignore_ascii_case(flag))
}

fn is_prose(cell: &str) -> bool {
    let is_data = ["{\"", "{'", "[{", "[\"", "['"].iter().any(|opening| cell.starts_with(opening));
    !is_data && words(cell) >= 2
}

/// In Thai, Chinese and Japanese, which have no spaces, every three letters count as a word.
pub fn words(cell: &str) -> usize {
    let is_unspaced = |sign: &char| matches!(sign, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let spaced = cell.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
    spaced.max(cell.chars().filter(is_unspaced).count() / 3)
}

/// A column's first cells, without the empty ones.
pub struct Content {
    pub cells: Vec<(String, Kind)>,
}

impl Content {
    pub fn new(cells: impl Iterator<Item = impl AsRef<str>>, labels: &LabelReader) -> Self {
        let judge = |cell: &str| {
            let is_filled = label_cell::read(cell.into()).map_or(true, |cell| !labels.means_no_label(&cell));
            is_filled.then(|| (cell.trim().to_owned(), Kind::of(cell, labels)))
        };
        Content { cells: cells.filter_map(|cell| judge(cell.as_ref())).collect() }
    }

    pub fn share(&self, kind: Kind) -> f32 {
        self.cells.iter().filter(|cell| cell.1 == kind).count() as f32 / self.cells.len().max(1) as f32
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.share(kind) >= MOST
    }

    pub fn values(&self) -> BTreeSet<&str> {
        self.cells.iter().map(|(cell, _)| cell.as_str()).collect()
    }

    /// The length of its distinct prose. Names and places repeat or are short, so the posts have the most.
    pub fn prose(&self) -> usize {
        let prose = self.cells.iter().filter(|cell| cell.1 == Kind::Prose).map(|cell| &cell.0);
        if self.share(Kind::Prose) < 0.5 { 0 } else { BTreeSet::from_iter(prose).into_iter().map(String::len).sum() }
    }

    /// Whether it has only a few small numbers, as a column of coded labels does.
    pub fn is_coded(&self) -> bool {
        let is_code = |cell: &str| cell.parse::<f32>().is_ok_and(|code| code.fract() == 0.0 && code.abs() < 10.0);
        !self.cells.is_empty() && self.cells.iter().all(|(cell, _)| is_code(cell)) && !self.counts_rows()
    }

    /// Whether a few single words repeat, as labels do that the project does not have.
    pub fn has_few_words(&self) -> bool {
        let is_word = |cell: &(String, Kind)| cell.0.chars().all(char::is_alphabetic) && cell.1 == Kind::Other;
        self.cells.len() >= 10
            && self.cells.iter().all(is_word)
            && (2..=self.cells.len() / 3).contains(&self.values().len())
    }

    fn counts_rows(&self) -> bool {
        let numbers = Vec::from_iter(self.cells.iter().map(|(cell, _)| cell.parse::<i64>().ok()));
        numbers.len() > 1 && numbers.windows(2).all(|pair| pair[0].is_some() && pair[0].map(|n| n + 1) == pair[1])
    }

    /// Why these cannot be posts, if they cannot. One or two odd posts are no reason.
    pub fn lack_of_prose(&self) -> Option<&'static str> {
        let kinds = [(Kind::Number, "numbers"), (Kind::Date, "dates"), (Kind::Label, "labels"), (Kind::Link, "links")];
        let is_bare = |cell: &(String, Kind)| kinds.iter().any(|kind| kind.0 == cell.1);
        let commonest = kinds.iter().max_by(|a, b| self.share(a.0).total_cmp(&self.share(b.0)))?;
        (self.cells.len() >= 3 && self.cells.iter().all(is_bare)).then_some(commonest.1)
    }
}
