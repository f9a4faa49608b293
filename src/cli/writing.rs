//! The flags of every command that writes rows.

use std::path::{Path, PathBuf};

use clap::Args;

use super::choice::choice;
use crate::formats::write::Format;
use crate::jobs::Destination;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// Write to this file, which appears only once it is whole [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of the rows [default: by the file's extension; else text in a terminal, and csv in a pipe]
    #[arg(long, value_parser = choice::<Format>())]
    format: Option<Format>,
    /// In CSV and TSV, leave text that a spreadsheet would run as a formula as it is
    #[arg(long)]
    verbatim: bool,
}

impl Writing {
    pub fn destination(&self) -> Destination {
        let file = self.output.clone().filter(|path| path != Path::new("-"));
        Destination { file, format: self.format, verbatim: self.verbatim }
    }
}
