mod charts;
mod findings;
mod html;
mod json;
mod methods;
mod phrases;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use jiff::civil::DateTime;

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
    /// Only the posts from this date or time on, as in 2024-03-04
    #[arg(long, value_name = "DATE", value_parser = report::parse_start)]
    since: Option<DateTime>,
    /// Only the posts up to and including this date or time
    #[arg(long, value_name = "DATE", value_parser = report::parse_end)]
    until: Option<DateTime>,
    /// Only the posts about this entity; may be repeated
    #[arg(long, value_name = "NAME")]
    entity: Vec<String>,
    /// Also give the change in each share, from the posts before this date or time to the rest
    #[arg(long, value_name = "DATE", value_parser = report::parse_start)]
    compare: Option<DateTime>,
    /// The report's title [default: made from the posts]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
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
        let selection =
            report::Selection { since: self.since, until: self.until, entities: self.entity, compare: self.compare };
        let report = terminal::while_spinning("Reporting", || report::Report::new(&mut project, selection))?;
        let title = self.title.unwrap_or_else(|| findings::title(&report));
        let written = match format {
            Format::Text => defuse(&text::write(&report, &title)),
            Format::Json => format!("{}\n", json::write(&report, &title)),
            Format::Html => html::write(&report, &title)?,
        };
        output.fill(written.as_bytes())?;
        if let Some(file) = file {
            note(format_args!("Wrote {}.", file.display()));
        }
        if report.entities.is_empty() && report.span.is_none() {
            note("For shares by entity or over time, import the file again with --entity-column or --time-column.");
        }
        Ok(())
    }
}
