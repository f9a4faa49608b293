//! Fields inside a cell of JSON, named by a path such as `data.legacy.full_text`.

use crate::formats::json::{Object, items};
use crate::formats::{Value, label_cell};

/// How deep fields are looked for. One that is deeper can still be named.
const DEEPEST_SEARCHED: usize = 5;

/// A field that is read as one more column.
#[derive(Clone, Debug)]
pub struct Field {
    pub column: usize,
    /// Inside that column.
    pub path: String,
}

impl Field {
    pub fn read(&self, row: &[Value]) -> Option<String> {
        field(row.get(self.column)?.as_str(), &self.path)
    }
}

/// What is left of `path` inside the column or member called `name`.
pub fn inside<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    path.strip_prefix(name)?.strip_prefix('.')
}

/// In a list, a number picks an item, counted from 0, and a name takes that field of every item.
fn field(cell: &str, path: &str) -> Option<String> {
    if let Some(object) = Object::of(cell) {
        return member(&object, path);
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match (items(cell), step.parse::<usize>()) {
        (items, Ok(place)) if rest.is_empty() => Some(items.get(place)?.as_str().into()),
        (items, Ok(place)) => field(items.get(place)?.as_str(), rest),
        (items, Err(_)) => {
            let found = Vec::from_iter(items.iter().filter_map(|item| field(item.as_str(), path)));
            (!found.is_empty()).then(|| label_cell::of(found.into_iter().map(Into::into)).into_owned())
        }
    }
}

/// A member's own name may have dots.
pub fn member(object: &Object, path: &str) -> Option<String> {
    object.names.iter().zip(&object.values).find_map(|(name, value)| match inside(path, name) {
        Some(rest) => field(value.as_str(), rest),
        None => (name == path).then(|| value.as_str().into()),
    })
}

/// Gives `each` the path and the value of every plain field inside a cell of the column `name`.
pub fn each_field(name: &str, cell: &Value, each: &mut dyn FnMut(String, &str)) {
    fn search(path: &str, cell: &str, depth: usize, each: &mut dyn FnMut(String, &str)) {
        if depth == DEEPEST_SEARCHED {
            return;
        }
        let object = Object::of(cell).unwrap_or_default();
        for (name, value) in object.names.iter().zip(&object.values) {
            match value {
                Value::Json(inner) if inner.starts_with(['{', '[']) && !inner.starts_with("[\"") => {
                    search(&format!("{path}.{name}"), inner, depth + 1, each);
                }
                _ => each(format!("{path}.{name}"), value.as_str()),
            }
        }
        items(cell).iter().take(3).for_each(|item| search(path, item.as_str(), depth + 1, each));
    }
    if cell.as_str().starts_with(['{', '[']) {
        search(name, cell.as_str(), 0, each);
    }
}
