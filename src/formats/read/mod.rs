//! Opens a file, finds its format from its content, and gives its records in batches.

mod archive;
mod cells;
mod delimited;
mod fasttext;
mod grid;
mod json;
mod json_values;
mod lines;
mod not_posts;
mod open;
mod parquet;
mod reader;
mod separator;
mod shapes;
mod twarc_csv;
mod workbook;
mod x_account;
mod x_archive;

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result};
pub use grid::READER_THREAD;
pub use reader::{Empty, Layout};
use reader::{Reader, Rows};

use super::{LONGEST_POST, ReadOptions, Record, Skip};
use crate::progress::Reporter;

pub struct Batch {
    rows: Rows,
    text_optional: bool,
    count_empty_rows: bool,
}

impl Batch {
    /// Calls `each` with the line of each record, and its post or the reason why it has none.
    pub fn read(self, mut each: impl FnMut(usize, Result<Record, Skip>)) {
        let check = |text: &str| match text {
            _ if text.len() > LONGEST_POST => {
                Err(Skip::fault(format!("the text is over the limit of {} kB", LONGEST_POST / 1000)))
            }
            _ if text.trim_start().is_empty() && !self.text_optional => Err(Skip::fault("no text")),
            _ => Ok(()),
        };
        (self.rows)(&mut |line, row| match row {
            Ok(record) => match check(&record.post.text) {
                Ok(()) => each(line, Ok(record)),
                Err(mut skip) => {
                    skip.id = record.post.id.into();
                    each(line, Err(skip));
                }
            },
            Err(skip) if skip == Skip::EMPTY && !self.count_empty_rows => {}
            Err(skip) => each(line, Err(skip)),
        });
    }
}

/// An open file of posts: an iterator of batches.
pub struct Input {
    pub name: String,
    reader: Box<dyn Reader>,
    text_optional: bool,
    count_empty_rows: bool,
}

impl Input {
    /// Opens a file or an archive's folder, or standard input for `-`. `progress` follows the bytes read.
    pub fn open(path: &Path, options: &ReadOptions, progress: &Reporter) -> Result<Input> {
        if path == Path::new("-") {
            // A spinner would get in the way of someone who is typing posts.
            let progress = if io::stdin().is_terminal() { &Reporter::default() } else { progress };
            return Input::from_reader(
                "standard input",
                progress.stage("Reading", None).following(io::stdin()),
                options,
            );
        }
        Input::new(path.display().to_string(), open::path(path, options, progress), options)
    }

    pub fn from_reader(name: &str, source: impl Read + Send + 'static, options: &ReadOptions) -> Result<Input> {
        Input::new(name.into(), open::stream(name, Box::new(source), options), options)
    }

    fn new(name: String, reader: Result<Box<dyn Reader>>, options: &ReadOptions) -> Result<Input> {
        let ReadOptions { text_optional, count_empty_rows, .. } = *options;
        Ok(Input { reader: reader.with_context(|| name.clone())?, name, text_optional, count_empty_rows })
    }

    /// Every record at once, with its line.
    pub fn all(self) -> Result<Vec<(usize, Result<Record<'static>, Skip>)>> {
        let mut rows = Vec::new();
        for batch in self {
            batch?.read(|line, row| rows.push((line, row.map(Record::into_owned))));
        }
        Ok(rows)
    }

    pub fn layout(&self) -> Layout {
        self.reader.layout()
    }
}

impl Iterator for Input {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        let rows = self.reader.next_rows().with_context(|| self.name.clone()).transpose()?;
        Some(rows.map(|rows| Batch {
            rows,
            text_optional: self.text_optional,
            count_empty_rows: self.count_empty_rows,
        }))
    }
}
