use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::global::Global;
use super::reading::Reading;
use super::terminal::{self, note, say};
use crate::encoder::ENGLISH;
use crate::formats::ReadOptions;
use crate::jobs::{self, Imported};
use crate::review::encode;
use crate::store::{Project, StoredPost};
use crate::text::display::{count, one_line, thousands};

/// The text column is judged by this many of the latest posts.
const POSTS_TO_CHECK: usize = 200;

#[derive(Args)]
pub struct Import {
    /// CSV, TSV, xlsx, xls, ods, Parquet, JSON, text, archives of X or Mastodon, or exports of labelling programs; - is standard input
    #[arg(required_unless_present = "undo", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the format, the columns taken and the first posts, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back the last import, or those of the files; posts stay if they have decisions, or another import has them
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
            return project
                .rehearse(|project| self.files.iter().try_for_each(|file| self.preview(global, project, file)));
        }
        let is_new = !global.path().exists();
        let project = self.importing.run(global, &self.files, self.background)?;
        if is_new && !self.background {
            if encode::suited_to_project(&project)?.name != ENGLISH.name {
                note(
                    "Many of these posts are not English. Without the encoder, the first guesses for any language but English and Spanish mean little.",
                );
            }
            note(
                "Tip: `closecall train --encoder` saves about a quarter of the reviews. It downloads a model for the posts' language, and takes about a minute.",
            );
        }
        Ok(())
    }

    fn preview(&self, global: &Global, project: &mut Project, file: &Path) -> Result<()> {
        let before = project.last_post()?;
        let summary =
            summary(&self.importing.job(global, self.background)?.add(project, file, &terminal::progress())?);
        for StoredPost { seq, post, .. } in project.posts_after(before, 5)? {
            let label = project.imported_label(seq)?.map_or("", |label| project.labels().name(label));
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
    jobs::take_back(project, files)?.iter().try_for_each(|(path, taken)| {
        say(format_args!(
            "{path}: {} removed, {} kept for their decisions or notes, {} held by another import",
            count(taken.removed, "post"),
            thousands(taken.kept),
            thousands(taken.shared)
        ))
    })
}

impl Importing {
    /// Adds all of the files or none, to a project that is created if need be.
    pub fn run(&self, global: &Global, files: &[PathBuf], background: bool) -> Result<Project> {
        let (project, imported) = self.job(global, background)?.run(global.path(), files, &terminal::progress())?;
        imported.iter().map(summary).try_for_each(say)?;
        if imported.iter().any(|imported| imported.tally.added >= POSTS_TO_CHECK) {
            check_text_column(&project)?;
        }
        Ok(project)
    }

    fn job(&self, global: &Global, background: bool) -> Result<jobs::Import> {
        let reading = ReadOptions { ignore_labels: self.ignore_labels, ..self.reading.options() };
        Ok(jobs::Import {
            reading,
            labels: self.reading.given_labels()?,
            question: global.question.clone(),
            background,
        })
    }
}

/// A column of brands or categories would give a project with nothing to review, which looks finished.
fn check_text_column(project: &Project) -> Result<()> {
    let latest = project.posts_after(project.last_post()? - POSTS_TO_CHECK as i64, POSTS_TO_CHECK)?;
    let texts = BTreeSet::from_iter(latest.iter().map(|stored| &stored.post.text)).len();
    if texts * 10 <= latest.len() {
        note(format_args!(
            "warning: the last {} posts have only {}. If that is the wrong column, import again with --text-column NAME.",
            latest.len(),
            count(texts, "different text")
        ));
    }
    Ok(())
}

fn summary(Imported { name, tally }: &Imported) -> String {
    let [read, added, there, skipped] = [tally.read, tally.added, tally.already_there, tally.skipped].map(thousands);
    let mut text =
        format!("{name}: {read} read, {added} added, {there} already there, {skipped} skipped{}", tally.why_skipped());
    let remarks = [
        (tally.mended, "mended in place, keeping any decisions"),
        (
            tally.decided_with_other_text,
            "decided with the earlier text: check them with `closecall export --source human`",
        ),
        (tally.labelled, "with a label, to train on"),
        (tally.guesses, "with a label whose source is the model or a duplicate, which was not taken"),
        (tally.derived_ids, "with no exact and unique id, and so given one"),
        (tally.conflicting, "repeated with conflicting labels, and so queued"),
        (tally.with_several_labels, "with labels that differ, and so queued"),
        (
            tally.respelled_entities,
            "whose entity differs from an earlier one only in case or spacing, and is spelled as that",
        ),
        (tally.unreadable_times, "with a time that could not be read, and so left out of charts"),
        (tally.differing, "already there with another label or none: `closecall label --from FILE` records the file's"),
        (tally.unclear_dates, "with a date that reads two ways: import again with --date-order dmy or mdy"),
    ];
    for (posts, remark) in remarks.into_iter().filter(|&(posts, _)| posts > 0) {
        let _ = write!(text, "\n  {} {remark}", count(posts, "post"));
    }
    for column in tally.other_columns_of_labels.iter().map(|name| crate::text::display::one_line(name, 100)) {
        let flag = shlex::try_quote(&column).unwrap_or_default();
        let _ = write!(text, "\n  If {column} has people's labels, import again with --label-column {flag}");
    }
    for (source, hints) in &tally.hints {
        let way_out = if hints.unknown > hints.understood { "; --label-map says what values mean" } else { "" };
        let _ = write!(text, "\n  {}{way_out}", hints.in_words(source));
    }
    text
}
