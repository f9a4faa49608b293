//! Writes labelled posts. Any thread can spell rows into a page; one thread writes the pages in order.

mod delimited;
mod doccano;
mod fasttext;
mod file;
mod json;
pub mod label_studio;
mod parquet;
mod prodigy;
mod readable;
mod replab;
mod sheet;
mod typed;
mod writer;
mod xlsx;

use std::path::Path;

pub use file::whole_file;
use sheet::Cell;
pub use sheet::{Column, Row, Sheet, is_own_column};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};
pub use writer::Writer;
use writer::{Out, Pages};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    Csv,
    Tsv,
    /// One JSON object a line
    Jsonl,
    /// An array of objects
    Json,
    Xlsx,
    /// With Hugging Face's class labels
    Parquet,
    /// Tasks with predictions; the config goes beside them
    LabelStudio,
    Prodigy,
    Doccano,
    /// Also by the extensions .txt and .ft
    Fasttext,
    /// A polarity run; also by the extension .dat
    Replab,
    /// Lines to read in a terminal
    Text,
}

impl Format {
    pub fn of_path(path: &Path) -> Option<Format> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "tab" => Some(Format::Tsv),
            "ndjson" => Some(Format::Jsonl),
            "txt" | "ft" => Some(Format::Fasttext),
            "dat" => Some(Format::Replab),
            name => name.parse().ok(),
        }
    }

    /// Whether people open it in a spreadsheet or a data frame, where columns get deleted.
    pub fn is_table(self) -> bool {
        matches!(self, Format::Csv | Format::Tsv | Format::Xlsx | Format::Parquet)
    }

    /// Whether it is made for one other program, which needs a text and a label in each row.
    pub fn is_for_a_program(self) -> bool {
        matches!(self, Format::LabelStudio | Format::Prodigy | Format::Doccano | Format::Fasttext | Format::Replab)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Format::Xlsx | Format::Parquet)
    }

    pub fn writer<'a>(self, sheet: &'a Sheet) -> Box<dyn Writer + 'a> {
        match self {
            Format::Csv => Box::new(delimited::Delimited::new(sheet, b',')),
            Format::Tsv => Box::new(delimited::Delimited::new(sheet, b'\t')),
            Format::Jsonl => Box::new(json::JsonLines(sheet)),
            Format::Json => Box::new(json::Array(json::JsonLines(sheet))),
            Format::Xlsx => Box::new(xlsx::Xlsx::new(sheet)),
            Format::Parquet => Box::new(parquet::Parquet(sheet)),
            Format::LabelStudio => Box::new(json::Array(label_studio::LabelStudio(sheet))),
            Format::Prodigy => Box::new(prodigy::Prodigy(sheet)),
            Format::Doccano => Box::new(doccano::Doccano(sheet)),
            Format::Fasttext => Box::new(fasttext::FastText(sheet)),
            Format::Replab => Box::new(replab::Replab(sheet)),
            Format::Text => Box::new(readable::Readable(sheet)),
        }
    }
}
