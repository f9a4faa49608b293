//! One post a line: no header and no quoting.

use anyhow::Result;

use super::{Layout, Reader, Rows, format_name};
use crate::formats::Record;
use crate::formats::columns::decode_entities;
use crate::formats::stream::{Stream, whole_lines};
use crate::post::Post;

pub struct Lines(pub Stream);

impl Reader for Lines {
    fn layout(&self) -> Layout {
        Layout { format: format_name("one post a line", &self.0), ..Layout::default() }
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some(chunk) = self.0.next_chunk(whole_lines)? else { return Ok(None) };
        Ok(Some(Box::new(move |each| {
            for (number, line) in chunk.lines() {
                each(number, Ok(Record { post: Post::from_text(decode_entities(line.into())), ..Record::default() }));
            }
        })))
    }
}
