//! Where rows go, and in which format.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::formats::write::{Column, Format, Sheet, Writer, label_studio, whole_file};
use crate::progress::Reporter;
use crate::store::Project;
use crate::text::display::defuse;
use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// Where a job writes its rows. The default is standard output.
#[derive(Clone, Default)]
pub struct Destination {
    /// It appears only once it is whole.
    pub file: Option<PathBuf>,
    /// None leaves it to the file's extension.
    pub format: Option<Format>,
    /// In CSV and TSV, leave text that a spreadsheet would run as a formula as it is.
    pub verbatim: bool,
}

impl Destination {
    pub fn file(path: &Path) -> Self {
        Destination { file: Some(path.into()), ..Destination::default() }
    }

    pub fn format(&self) -> Result<Format> {
        match (self.format, self.file.as_deref()) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) if path.extension().is_some() => Format::of_path(path).with_context(|| {
                format!("the name {} does not tell the format: choose one with --format", path.display())
            }),
            (None, None) if io::stdout().is_terminal() => Ok(Format::Text),
            (None, _) => Ok(Format::Csv),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_none() && io::stdout().is_terminal()
    }

    /// Writes the pages that `produce` spells with the writer and hands over.
    pub(crate) fn write(
        &self,
        sheet: Sheet,
        protected: &[PathBuf],
        progress: &Reporter,
        produce: impl FnOnce(&dyn Writer, &Put) -> Result<()>,
    ) -> Result<()> {
        let (format, mut sheet) = (self.format()?, sheet);
        ensure!(!format.is_binary() || !self.is_terminal(), "this format is not for a terminal: name a file with -o");
        let needs_labels = format.is_for_a_program() || format == Format::Parquet;
        ensure!(
            !needs_labels || sheet.columns.contains(&Column::Label),
            "that format needs a merged label for each post, and this list has none: use csv, jsonl or xlsx"
        );
        sheet.verbatim = self.verbatim;
        if let Some(label) = sheet.columns.iter().position(|&column| column == Column::Label)
            && format == Format::Parquet
        {
            sheet.columns.insert(label + 1, Column::LabelName);
        }
        let writer = format.writer(&sheet);
        let mut output = Output::open(self.file.as_deref(), protected)?;
        let (sender, pages) = std::sync::mpsc::sync_channel(2);
        std::thread::scope(|scope| {
            let (writer, output) = (&*writer, &mut output);
            let writing = scope.spawn(move || writer.write(&mut pages.into_iter(), output));
            let produced = produce(writer, &move |page| Ok(sender.send(page)?));
            // Report the writer's error first, since a failed writer also makes `produce` fail.
            writing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .with_context(|| {
                    format!("cannot write {}", self.file.as_deref().unwrap_or(Path::new("the output")).display())
                })
                .and(produced)
        })?;
        if format == Format::LabelStudio {
            self.write_config(&label_studio::config(&sheet.labels), protected, progress)?;
        }
        output.finish()?;
        writer.remark().into_iter().for_each(|remark| progress.note(format_args!("{remark}")));
        Ok(())
    }

    fn write_config(&self, config: &str, protected: &[PathBuf], progress: &Reporter) -> Result<()> {
        let Some(file) = self.file.as_deref().map(|file| file.with_extension("config.xml")) else {
            progress.note(format_args!("The Label Studio project needs this labelling config:\n{config}"));
            return Ok(());
        };
        Output::open(Some(&file), protected)?.fill(config.as_bytes())?;
        progress.note(format_args!("The Label Studio project needs the labelling config in {}.", file.display()));
        Ok(())
    }
}

pub type Put = dyn Fn(Vec<u8>) -> Result<()> + Sync;

/// The files that no output may replace: the project, and all that was imported into it.
pub fn protected(project: &Project) -> Result<Vec<PathBuf>> {
    let own = project.path().canonicalize()?;
    let with = |ending| PathBuf::from(format!("{}{ending}", own.display()));
    Ok(project.imports()?.into_iter().map(|import| import.path.into()).chain(["", "-wal", "-shm"].map(with)).collect())
}

pub enum Output {
    File(AtomicWriteFile),
    Pipe,
    Terminal,
}

impl Output {
    pub fn open(file: Option<&Path>, protected: &[PathBuf]) -> Result<Output> {
        let Some(path) = file.filter(|path| *path != Path::new("-")) else {
            return Ok(if io::stdout().is_terminal() { Output::Terminal } else { Output::Pipe });
        };
        if let Ok(target) = path.canonicalize() {
            let is_protected = protected.iter().any(|other| other.canonicalize().is_ok_and(|other| other == target));
            let refusal = "is a project or a file that posts were read from; write to another name";
            ensure!(!is_protected && !Project::is_at(&target), "{} {refusal}", path.display());
        }
        Ok(Output::File(whole_file(path)?))
    }

    /// Writes all that there is to write.
    pub fn fill(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).context("cannot write the output")?;
        self.finish()
    }

    fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let Output::File(file) = self { file.commit().context("cannot write the output") } else { Ok(()) }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Output::File(file) => file.write(bytes),
            Output::Pipe => io::stdout().write(bytes),
            Output::Terminal => {
                io::stdout().write_all(defuse(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
