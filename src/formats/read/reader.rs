//! What the reader of every format implements and gives back.

use std::fmt;

use anyhow::Result;

use crate::formats::{Record, Role, Skip};

/// What every format implements.
pub trait Reader: Send {
    fn layout(&self) -> Layout;

    /// The next records, cut from the file but not parsed, so that any thread can parse them.
    fn next_rows(&mut self) -> Result<Option<Rows>>;
}

pub type Each<'a> = dyn FnMut(usize, Result<Record, Skip>) + 'a;
pub type Rows = Box<dyn FnOnce(&mut Each) + Send>;

/// How a file was understood.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub format: String,
    pub taken: Vec<(Role, String)>,
    /// The order in which to keep the other columns.
    pub names: Vec<String>,
}

impl Layout {
    pub fn is_json(&self) -> bool {
        self.format.contains("JSON")
    }
}

/// The error of a file with nothing in it, which a filter may not mind.
#[derive(Debug)]
pub struct Empty;

impl fmt::Display for Empty {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the file is empty")
    }
}
