//! A data frame as `to_json` writes it: column by column, or with `orient` "split" or "index".

use std::borrow::Cow;

use foldhash::HashMap;

use super::common::{About, Context, Found, Item};
use crate::formats::Value;
use crate::formats::json::{Object, items};

pub fn read<'a>(frame: &Object<'a>, _: &Context) -> Option<Vec<Found<'a>>> {
    let rows = if frame.has_any(&["columns"]) && frame.has_any(&["data"]) {
        split(frame)?
    } else {
        by_row(frame).or_else(|| by_column(frame))?
    };
    Some(rows.into_iter().map(|fields| Ok(Item { fields, about: About::default() })).collect())
}

fn split<'a>(frame: &Object<'a>) -> Option<Vec<Object<'a>>> {
    let names = Vec::from_iter(frame.texts("columns"));
    let row = |row: Value<'a>| match row {
        Value::Json(cells) => Some(Object { names: names.clone(), values: items(cells) }),
        Value::Text(_) => None,
    };
    frame.items("data").into_iter().map(|cells| row(cells).filter(|row| row.values.len() == names.len())).collect()
}

/// Each row is an object of its cells, under its number.
fn by_row<'a>(frame: &Object<'a>) -> Option<Vec<Object<'a>>> {
    let row = |(number, cells): (&Cow<str>, &Value<'a>)| number.parse::<u64>().ok().and_then(|_| cells.as_object());
    frame.names.iter().zip(&frame.values).map(row).collect()
}

/// Each column is an object of its cells, by their row's number.
fn by_column<'a>(frame: &Object<'a>) -> Option<Vec<Object<'a>>> {
    let is_numbered = |cells: &Object| cells.names.first().is_some_and(|row| row.parse::<u64>().is_ok());
    let mut rows = Vec::<Object>::new();
    let mut places = HashMap::default();
    for (name, column) in frame.names.iter().zip(&frame.values) {
        let cells = column.as_object().filter(is_numbered)?;
        for (number, cell) in cells.names.into_iter().zip(cells.values) {
            let at = *places.entry(number).or_insert(rows.len());
            rows.resize_with(rows.len().max(at + 1), Object::default);
            rows[at].set(name.clone(), cell);
        }
    }
    Some(rows)
}
