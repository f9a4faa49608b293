use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::Global;
use super::reading::Reading;
use super::terminal::{self, note, say};
use crate::formats::{Input, ReadOptions};
use crate::review::import::{ImportOptions, Tally, import};
use crate::store::Project;
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Import {
    /// CSV, TSV, JSON Lines or one post a line; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Add the posts only to learn from: they are never queued or exported
    #[arg(long)]
    background: bool,
    #[command(flatten)]
    importing: Importing,
}

/// The flags that `import` and `review` share.
#[derive(Args)]
pub struct Importing {
    /// Queue every post, and keep the file's labels only as one more column
    #[arg(long)]
    ignore_labels: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Import {
    pub fn run(self, global: &Global) -> Result<()> {
        self.importing.run(global, &self.files, self.background).map(drop)
    }
}

impl Importing {
    /// Adds all of the files or none, to a project that is created if need be.
    pub fn run(&self, global: &Global, files: &[PathBuf], background: bool) -> Result<Project> {
        let is_new = !global.path().exists();
        let mut project = Project::open_or_create(global.path())?;
        match project
            .write(|project| files.iter().map(|file| self.add(project, file, background)).collect::<Result<Vec<_>>>())
        {
            Ok(summaries) => summaries.iter().try_for_each(say).map(|()| project),
            Err(error) if is_new => project.delete_if_empty().and(Err(error)),
            Err(error) => Err(error),
        }
    }

    fn add(&self, project: &mut Project, file: &Path, background: bool) -> Result<String> {
        let progress = terminal::reading(file);
        let options =
            ReadOptions { ignore_labels: self.ignore_labels || background, keep_extra: true, ..self.reading.options() };
        let input = Input::open(file, &options, &progress)?;
        let (name, layout) = (input.name.clone(), input.layout());
        let taken = Vec::from_iter(layout.taken.iter().map(|(role, column)| format!("{} = {column}", role.name())));
        let columns = if taken.is_empty() { String::new() } else { format!("; {}", taken.join(", ")) };
        progress.suspend(|| note(format_args!("{name}: {}{columns}", layout.format)));

        let path = file.canonicalize().unwrap_or_else(|_| file.into());
        let options = ImportOptions { label_map: self.reading.label_map(), background };
        let on_skip = |line, why: &_| progress.suspend(|| self.reading.skip(&name, line, why));
        let tally = import(project, input, &path.to_string_lossy(), &options, on_skip)?;
        Ok(summary(&name, &tally))
    }
}

fn summary(name: &str, tally: &Tally) -> String {
    let [read, added, there, skipped] = [tally.read, tally.added, tally.already_there, tally.skipped].map(thousands);
    let mut text = format!("{name}: {read} read, {added} added, {there} already there, {skipped} skipped");
    let remarks = [
        (tally.labelled, "with a label, to train on"),
        (
            tally.derived_ids,
            "with a derived id: the file's was missing, rounded by a spreadsheet or used for another text",
        ),
        (tally.conflicting, "repeated with conflicting labels, and so queued"),
        (tally.differing, "already there with another label or none: `closecall label --from FILE` records the file's"),
        (tally.unclear_dates, "with a date that is kept as written: --date-order says whether day or month is first"),
    ];
    for (posts, remark) in remarks.into_iter().filter(|&(posts, _)| posts > 0) {
        let _ = write!(text, "\n  {} {remark}", count(posts, "post"));
    }
    text
}
