//! Where rows go, and in which format.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::formats::write::{Format, Sheet, WholeFile};
use crate::store::Project;
use crate::text::display::defuse;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Destination {
    /// Write to this file, which appears only once it is whole [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: by the file's extension; else text in a terminal, and csv in a pipe]
    #[arg(long)]
    format: Option<Format>,
    /// In CSV and TSV, leave text that a spreadsheet would run as a formula as it is
    #[arg(long)]
    verbatim: bool,
}

impl Destination {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub fn format(&self) -> Result<Format> {
        match (self.format, self.file()) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) if path.extension().is_some() => Format::of_path(path).with_context(|| {
                format!("the name {} does not tell the format: choose one with --format", path.display())
            }),
            (None, None) if io::stdout().is_terminal() => Ok(Format::Text),
            (None, _) => Ok(Format::Csv),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    /// Opens the output, and writes the header of `sheet`.
    pub fn open(&self, sheet: &mut Sheet, protected: &[PathBuf]) -> Result<Output> {
        sheet.verbatim = self.verbatim;
        let mut header = Vec::new();
        self.format()?.writer(sheet).header(&mut header);
        let mut output = Output::open(self.file(), protected)?;
        output.write(&header)?;
        Ok(output)
    }
}

/// The files that no output may replace: the project, and all that was imported into it.
pub fn protected(project: &Project) -> Result<Vec<PathBuf>> {
    let own = project.path().canonicalize()?;
    let with = |ending| PathBuf::from(format!("{}{ending}", own.display()));
    Ok(project.imports()?.into_iter().map(|import| import.path.into()).chain(["", "-wal", "-shm"].map(with)).collect())
}

pub enum Output {
    File(WholeFile),
    Pipe,
    Terminal,
}

impl Output {
    pub fn open(file: Option<&Path>, protected: &[PathBuf]) -> Result<Output> {
        let Some(path) = file else {
            return Ok(if io::stdout().is_terminal() { Output::Terminal } else { Output::Pipe });
        };
        if let Ok(target) = path.canonicalize() {
            let is_protected = protected.iter().any(|other| other.canonicalize().is_ok_and(|other| other == target));
            let refusal = "is a project or a file that posts were read from; write to another name";
            ensure!(!is_protected && !Project::is_at(&target), "{} {refusal}", path.display());
        }
        Ok(Output::File(WholeFile::create(path)?))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = match self {
            Output::File(file) => file.write_all(bytes),
            Output::Pipe => io::stdout().write_all(bytes),
            Output::Terminal => io::stdout().write_all(defuse(&String::from_utf8_lossy(bytes)).as_bytes()),
        };
        written.context("cannot write the output")
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Output::File(file) => file.finish(),
            _ => Ok(io::stdout().flush()?),
        }
    }
}
