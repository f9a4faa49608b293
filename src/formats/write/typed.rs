//! Rows of typed cells, for the formats that are not text. A page carries them to the writing thread.

use serde::{Deserialize, Serialize};

use super::{Cell, Row, Sheet};

#[derive(Serialize, Deserialize)]
pub enum Typed<'a> {
    Text(&'a str),
    Flag(bool),
    Number(f64),
    Missing,
}

/// The cells of a row, in the order of [`Sheet::flat_names`].
pub fn spell(sheet: &Sheet, row: &Row, page: &mut Vec<u8>) {
    let mut put = |cell: Typed| postcard::to_extend(&cell, page).expect("a vector has room");
    let number = |number| Typed::Number(crate::text::display::widened(number));
    for &column in &sheet.columns {
        match sheet.cell(row, column) {
            Cell::Text(text) => put(Typed::Text(text)),
            Cell::Flag(flag) => put(Typed::Flag(flag)),
            Cell::Count(count) => put(Typed::Number(count as f64)),
            Cell::Number(value) => put(number(value)),
            Cell::Scores(scores) => scores.iter().for_each(|&score| put(number(score))),
            Cell::Missing(cells) => (0..cells).for_each(|_| put(Typed::Missing)),
        }
    }
    sheet.extra_values(row).for_each(|(_, value)| put(Typed::Text(value.as_str())));
}

/// A page's cells, row after row.
pub fn cells(mut page: &[u8]) -> impl Iterator<Item = Typed<'_>> {
    std::iter::from_fn(move || {
        let cell;
        (cell, page) = postcard::take_from_bytes(page).ok()?;
        Some(cell)
    })
}
