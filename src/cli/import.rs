use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::Global;
use super::reading::Reading;
use super::terminal::{self, note, say};
use crate::formats::{Input, ReadOptions};
use crate::import::{ImportOptions, Tally, import};
use crate::store::{Project, StoredPost};
use crate::text::display::{count, one_line, thousands};

#[derive(Args)]
pub struct Import {
    /// Tables, JSON, text, X archives or other programs' exports, in any of the formats in the manual; - is standard input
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
        let project = self.importing.run(global, &self.files, self.background)?;
        if project.encoder().is_none() && !self.background {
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

/// Under which name the project remembers a file.
fn lasting_path(file: &Path) -> String {
    file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default().to_string_lossy().into()
}

fn take_back(project: &mut Project, files: &[PathBuf]) -> Result<()> {
    let paths = if files.is_empty() { vec![None] } else { files.iter().map(|file| Some(lasting_path(file))).collect() };
    let take_back = |project: &mut Project, path: &Option<String>| {
        project.take_back_import(path.as_deref())?.with_context(|| {
            format!("no import of {} has added posts to this project", path.as_deref().unwrap_or("any file"))
        })
    };
    for taken in
        project.write(|project| paths.iter().map(|path| take_back(project, path)).collect::<Result<Vec<_>>>())?
    {
        say(format_args!(
            "{}: {} removed, {} kept for their decisions",
            taken.path,
            count(taken.removed, "post"),
            thousands(taken.kept)
        ))?;
    }
    Ok(())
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
        let options =
            ReadOptions { ignore_labels: self.ignore_labels || background, keep_extra: true, ..self.reading.options() };
        let input = Input::open(file, &options, &progress)?;
        let (name, layout) = (input.name.clone(), input.layout());
        let taken = Vec::from_iter(layout.taken.iter().map(|(role, column)| format!("{} = {column}", role.name())));
        let columns = if taken.is_empty() { String::new() } else { format!("; {}", taken.join(", ")) };
        progress.suspend(|| note(format_args!("{name}: {}{columns}", layout.format)));

        let options = ImportOptions { label_map: self.reading.label_map(), background };
        let on_skip = |line, why: &_| progress.suspend(|| self.reading.skip(&name, line, why));
        let tally = import(project, input, &lasting_path(file), &options, on_skip)?;
        Ok(summary(&name, &tally))
    }
}

fn summary(name: &str, tally: &Tally) -> String {
    let [read, added, there, skipped] = [tally.read, tally.added, tally.already_there, tally.skipped].map(thousands);
    let mut text =
        format!("{name}: {read} read, {added} added, {there} already there, {skipped} skipped{}", tally.why_skipped());
    let remarks = [
        (tally.labelled, "with a label, to train on"),
        (tally.derived_ids, "with a derived id, for want of an exact and unique one"),
        (tally.conflicting, "repeated with conflicting labels, and so queued"),
        (tally.differing, "already there with another label or none: `closecall label --from FILE` records the file's"),
        (tally.unclear_dates, "with a date that is kept as written: --date-order says whether day or month is first"),
    ];
    for (posts, remark) in remarks.into_iter().filter(|&(posts, _)| posts > 0) {
        let _ = write!(text, "\n  {} {remark}", count(posts, "post"));
    }
    text
}
