mod charts;
mod html;
mod json;
mod phrases;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

use super::global::Global;
use super::terminal::{self, note};
use crate::jobs::{Output, protected};
use crate::report;
use crate::text::display::defuse;

#[derive(Args)]
pub struct Report {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of the report [default: by the file's extension, else text]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    /// One page that needs no other file
    #[value(alias = "htm")]
    Html,
}

impl Report {
    pub fn run(self, global: &Global) -> Result<()> {
        let file = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let format = match (self.format, file.and_then(Path::extension).map(|extension| extension.to_string_lossy())) {
            (None, Some(extension)) => Format::from_str(&extension, true).map_err(|_| {
                anyhow!(
                    "a report cannot be a .{extension} file: use .html, which a browser prints as PDF, .json or .txt"
                )
            })?,
            (format, _) => format.unwrap_or(Format::Text),
        };
        let mut project = global.open_encoded()?;
        let output = Output::open(file, &protected(&project)?)?;
        let report = terminal::while_spinning("Reporting", || report::Report::new(&mut project))?;
        let written = match format {
            Format::Text => defuse(&text::write(&report)),
            Format::Json => format!("{}\n", json::write(&report)),
            Format::Html => html::write(&report, &global.path().file_stem().unwrap_or_default().to_string_lossy())?,
        };
        output.fill(written.as_bytes())?;
        file.inspect(|file| note(format_args!("Wrote {}.", file.display())));
        if report.entities.is_empty() && report.timeline.is_none() {
            note("For shares by entity or over time, import the file again with --entity-column or --time-column.");
        }
        Ok(())
    }
}
