use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::Global;
use super::reading::Reading;
use super::terminal::{self, note, say};
use crate::formats::{Input, Layout, ReadOptions, Role};
use crate::import::{ImportOptions, Tally, import, lasting_path, recall};
use crate::store::{Project, StoredPost};
use crate::text::display::{count, one_line, thousands};

#[derive(Args)]
pub struct Import {
    /// CSV, TSV, xlsx, Parquet, JSON, text, X archives, or exports of Label Studio, Prodigy or doccano; - is standard input
    #[arg(required_unless_present = "undo", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the format, the columns taken and the first posts, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back the last import, or those of the files; posts that have decisions stay
    #[arg(long, conflicts_with_all = ["dry_run", "background"])]
    undo: bool,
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
        if self.undo {
            return take_back(&mut global.open()?, &self.files);
        } else if self.dry_run {
            let mut project = if global.path().exists() { global.open()? } else { Project::scratch()? };
            return project.rehearse(|project| self.files.iter().try_for_each(|file| self.preview(project, file)));
        }
        let is_new = !global.path().exists();
        self.importing.run(global, &self.files, self.background)?;
        if is_new && !self.background {
            note(
                "Tip: `closecall train --encoder` saves about a quarter of the reviews, for a 133 MB download and a minute for each 10,000 posts.",
            );
        }
        Ok(())
    }

    fn preview(&self, project: &mut Project, file: &Path) -> Result<()> {
        let before = project.last_post()?;
        let summary = self.importing.add(project, file, self.background)?;
        for StoredPost { post, imported_label, .. } in project.posts_after(before, 5)? {
            let label = imported_label.map_or("", |label| project.labels().name(label));
            let about = [&*post.id, &post.entity, &post.author, &post.time, &post.lang, label]
                .into_iter()
                .filter(|field| !field.is_empty());
            say(format_args!(
                "  {}\n    {}",
                one_line(&Vec::from_iter(about).join(" · "), 200),
                one_line(&post.text, 200)
            ))?;
        }
        say(format_args!("{summary}\nThis was a dry run: nothing was stored."))
    }
}

fn take_back(project: &mut Project, files: &[PathBuf]) -> Result<()> {
    let paths = match files {
        [] => vec![project.imports()?.pop().context("nothing has been imported")?.path],
        _ => files.iter().map(|file| lasting_path(file)).collect(),
    };
    let taken =
        project.write(|project| paths.iter().map(|path| project.take_back_import(path)).collect::<Result<Vec<_>>>())?;
    paths.iter().zip(taken).try_for_each(|(path, taken)| {
        say(format_args!(
            "{path}: {} removed, {} kept for their decisions or notes",
            count(taken.removed, "post"),
            thousands(taken.kept)
        ))
    })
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
        self.reading.labels.iter().try_for_each(|labels| project.set_labels(labels))?;
        let progress = terminal::reading(file);
        let ignore_labels = self.ignore_labels || background;
        let labels = project.labels().clone();
        let mut reading = ReadOptions { ignore_labels, keep_extra: true, labels, ..self.reading.options() };
        let earlier = if background { Default::default() } else { recall(project, file, &mut reading)? };
        let input = Input::open(file, &reading, &progress)?;
        let name = input.name.clone();
        progress.suspend(|| note(format_args!("{name}: {}", in_words(&input.layout()))));

        let (path, label_map) = (lasting_path(file), self.reading.label_map());
        let options = ImportOptions { path, label_map, background, ignore_labels, earlier };
        let on_skip = |line, why: &_| progress.suspend(|| self.reading.skip(&name, line, why));
        let tally = import(project, input, options, on_skip)?;
        Ok(summary(&name, &tally))
    }
}

/// The format, the columns taken, and those that a report would miss.
fn in_words(Layout { format, taken, names }: &Layout) -> String {
    if taken.is_empty() {
        return format.clone();
    }
    let found = Vec::from_iter(taken.iter().map(|(role, column)| format!("{} = {column}", role.name()))).join(", ");
    let missing =
        [Role::Id, Role::Entity, Role::Time].into_iter().filter(|role| taken.iter().all(|taken| taken.0 != *role));
    let flags = Vec::from_iter(missing.map(|role| format!("--{}-column", role.name())));
    if flags.is_empty() || names.len() == taken.len() {
        return format!("{format}; {found}");
    }
    format!("{format}; {found}\n  Not found by name, and can be given now or later: {}", flags.join(", "))
}

fn summary(name: &str, tally: &Tally) -> String {
    let [read, added, there, skipped] = [tally.read, tally.added, tally.already_there, tally.skipped].map(thousands);
    let mut text =
        format!("{name}: {read} read, {added} added, {there} already there, {skipped} skipped{}", tally.why_skipped());
    let remarks = [
        (tally.mended, "mended in place, keeping any decisions"),
        (tally.labelled, "with a label, to train on"),
        (tally.guesses, "with a label whose source is the model or a duplicate, which was not taken"),
        (tally.derived_ids, "with no exact and unique id, and so given one"),
        (tally.conflicting, "repeated with conflicting labels, and so queued"),
        (tally.differing, "already there with another label or none: `closecall label --from FILE` records the file's"),
        (tally.unclear_dates, "with a date that reads two ways: import again with --date-order dmy or mdy"),
    ];
    for (posts, remark) in remarks.into_iter().filter(|&(posts, _)| posts > 0) {
        let _ = write!(text, "\n  {} {remark}", count(posts, "post"));
    }
    text
}
