//! One post a line: no header and no quoting.

use anyhow::Result;

use super::reader::{Layout, Reader, Rows};
use crate::formats::html::decode_entities;
use crate::formats::stream::{Stream, whole_lines};
use crate::formats::{ReadOptions, Record, Skip, Value};
use crate::post::{Post, PostKey};

pub struct Lines {
    stream: Stream,
    format: &'static str,
    record: fn(&str) -> Record<'_>,
    ignore_labels: bool,
}

pub fn record(line: &str) -> Record<'_> {
    Record { post: Post::from_text(decode_entities(line.trim().into())), ..Record::default() }
}

impl Lines {
    pub fn new(stream: Stream, format: &'static str, record: fn(&str) -> Record<'_>, options: &ReadOptions) -> Self {
        Lines { stream, format, record, ignore_labels: options.ignore_labels }
    }
}

impl Reader for Lines {
    fn layout(&self) -> Layout {
        Layout { format: self.stream.with_encoding(self.format), ..Layout::default() }
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some(chunk) = self.stream.next_chunk(whole_lines)? else { return Ok(None) };
        let Lines { record, ignore_labels, .. } = *self;
        Ok(Some(Box::new(move |each| {
            for (number, line) in chunk.lines() {
                if line.trim_start().is_empty() {
                    each(number, Err(Skip::EMPTY));
                    continue;
                }
                let mut record = Record { key: PostKey::of_row([line]), ..record(line) };
                if ignore_labels && !record.label.is_empty() {
                    record.extra.push("label", &Value::Text(std::mem::take(&mut record.label)));
                }
                each(number, Ok(record));
            }
        })))
    }
}
