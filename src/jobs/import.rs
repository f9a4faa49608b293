//! Adds files to a project, and takes them back.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

use crate::formats::{Input, ReadOptions, Role};
use crate::import::{ImportOptions, RowCounts, import};
use crate::label::Labels;
use crate::progress::Reporter;
use crate::review::questions;
use crate::store::{Flags, Precedent, Project, Question, TakenBack};

/// Adds the posts of files to a project.
#[derive(Default)]
pub struct Import {
    pub reading: ReadOptions,
    /// For a project that has no posts yet, in place of negative, neutral and positive.
    pub labels: Option<Labels>,
    /// The name of the question that the files' labels answer, unless it is the first.
    pub question: Option<String>,
    /// The posts are only to learn from: they are never queued or exported.
    pub background: bool,
}

/// What became of one file.
pub struct Imported {
    pub name: String,
    pub tally: RowCounts,
}

impl Import {
    /// Adds all of the files or none, to the project at `path`, which is created if need be.
    pub fn run(&self, path: &Path, files: &[PathBuf], progress: &Reporter) -> Result<(Project, Vec<Imported>)> {
        let is_new = !path.exists();
        let mut project = Project::open_or_create(path)?;
        match project.write(|project| files.iter().map(|file| self.add(project, file, progress)).collect()) {
            Ok(imported) => Ok((project, imported)),
            Err(error) if is_new => project.delete_if_empty().and(Err(error)),
            Err(error) => Err(error),
        }
    }

    /// Adds all of one file or none of it.
    pub fn add(&self, project: &mut Project, file: &Path, progress: &Reporter) -> Result<Imported> {
        let question = self.question.as_deref().map_or(Ok(Question::first()), |name| questions::find(project, name))?;
        project.on_question(&question, |project| self.add_to_question(project, file, progress))
    }

    fn add_to_question(&self, project: &mut Project, file: &Path, progress: &Reporter) -> Result<Imported> {
        project.write(|project| {
            project.reload()?;
            self.labels.iter().try_for_each(|labels| project.set_labels(labels))?;
            let last = project.last_import(&lasting_path(file), self.background)?.filter(|_| file.is_file());
            let flags = self.flags_over(match &last {
                Some(last) => last.flags.clone(),
                None => self.flags_of_same_columns(project, file, progress)?,
            });
            let has_other_encoding = last.as_ref().is_some_and(|last| last.flags.encoding != flags.encoding);
            if let Some(last) = last.filter(|last| !last.has_row_keys && last.flags != flags) {
                // Format 1 kept no row keys. Reading the file with its old flags first matches each row to its post.
                self.learn_row_keys(project, file, last.flags)?;
            }
            let reading = ReadOptions { hints: self.reading.hints.clone(), labels: project.labels().clone(), ..self.reading_with(&flags, self.reading.columns.clone()) };
            let input = Input::open(file, &reading, progress)?;
            let name = input.name.clone();
            progress.note(format_args!("{name}: {}", input.layout()));
            for column in input.layout().likely_hints() {
                let flag = shlex::try_quote(column).unwrap_or_default();
                progress.note(format_args!("  The column {column} seems to have a model's labels. To check them, import again with --hint-column {flag}"));
            }
            input.layout().likely_labels.iter().for_each(|likely| progress.note(format_args!("  {likely}")));
            let options = ImportOptions { path: lasting_path(file), flags, background: self.background };
            let tally = import(project, input, options, |line, why| why.report(&name, line, &reading, progress))?;
            ensure!(
                !has_other_encoding || tally.added == 0,
                "{name} was imported in another encoding, and its posts would be here twice. First take that back with `closecall import --undo {name}`."
            );
            Ok(Imported { name, tally })
        })
    }

    /// Those of the latest file with the same columns. A pipe cannot be tried, since it is read only once.
    fn flags_of_same_columns(&self, project: &Project, file: &Path, progress: &Reporter) -> Result<Flags> {
        let has_same_columns = |earlier: &Precedent| {
            let reading = self.reading_with(&self.flags_over(earlier.flags.clone()), Vec::new());
            Input::open(file, &reading, &Reporter::default())
                .is_ok_and(|input| input.layout().header() == earlier.header)
        };
        let mut with_flags = project
            .precedents(self.background)?
            .into_iter()
            // These two are of a file, and not of its columns.
            .map(|earlier| Precedent { flags: Flags { no_header: false, encoding: None, ..earlier.flags }, ..earlier })
            .filter(|earlier| file.is_file() && earlier.flags != Flags::default());
        let Some(Precedent { path, flags, .. }) = with_flags.find(has_same_columns) else {
            return Ok(Flags::default());
        };
        let in_effect = self.flags_over(flags.clone());
        if in_effect != self.flags_over(Flags::default()) {
            let way_out = if in_effect.ignore_labels && !self.background {
                " Its labels are ignored, unless you add --label-column NAME."
            } else {
                ""
            };
            progress.note(format_args!(
                "{} has the columns of {path}, and is read with the same flags.{way_out}",
                file.display()
            ));
        }
        Ok(flags)
    }

    /// The flags of the file's last import, with those that are given now in place of theirs.
    fn flags_over(&self, mut flags: Flags) -> Flags {
        let ReadOptions { columns, hints, date_order, ignore_labels, label_map, .. } = &self.reading;
        let asks_for_labels = !label_map.is_empty() || columns.iter().any(|(role, _)| *role == Role::Label);
        // A column holds labels or hints, whichever was said last.
        flags.columns.retain(|role, name| *role != Role::Label || hints.iter().all(|hint| hint.label != *name));
        flags.hints.retain(|old| {
            hints.iter().all(|new| new.label != old.label) && columns.iter().all(|new| new.1 != old.label)
        });
        flags.columns.extend(columns.iter().cloned());
        flags.hints.extend(hints.iter().cloned());
        flags.no_header |= self.reading.no_header;
        flags.encoding = self.reading.encoding.map(|encoding| encoding.name().into()).or(flags.encoding);
        flags.date_order = date_order.or(flags.date_order);
        flags.ignore_labels = *ignore_labels || self.background || flags.ignore_labels && !asks_for_labels;
        if !label_map.is_empty() {
            flags.label_map = label_map.clone();
        }
        flags
    }

    /// The file must have the `required` columns. It may have lost the others that `flags` name.
    fn reading_with(&self, flags: &Flags, required: Vec<(Role, String)>) -> ReadOptions {
        ReadOptions {
            columns: required,
            remembered: Vec::from_iter(flags.columns.clone()),
            hints: Vec::new(),
            remembered_hints: flags.hints.clone(),
            no_header: flags.no_header,
            encoding: flags.encoding.as_ref().and_then(|name| Encoding::for_label(name.as_bytes())),
            label_map: flags.label_map.clone(),
            date_order: flags.date_order,
            ignore_labels: flags.ignore_labels,
            keep_extra: true,
            ..self.reading.clone()
        }
    }

    /// Imports a file again as format 1 did. If that no longer reads it, it is another file under the same name.
    fn learn_row_keys(&self, project: &mut Project, file: &Path, flags: Flags) -> Result<()> {
        let reading = ReadOptions { ignore_labels: true, keep_extra: false, ..self.reading_with(&flags, Vec::new()) };
        let Ok(input) = Input::open(file, &reading, &Reporter::default()) else { return Ok(()) };
        let options = ImportOptions { path: lasting_path(file), flags, background: self.background };
        import(project, input, options, |_, _| Ok(())).map(drop)
    }
}

/// The name under which a project remembers a file.
fn lasting_path(file: &Path) -> String {
    file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default().to_string_lossy().into()
}

/// Takes back the latest import of each file or, with no files, of the one that was imported last.
pub fn take_back(project: &mut Project, files: &[PathBuf]) -> Result<Vec<(String, TakenBack)>> {
    project.write(|project| {
        let paths = match files {
            [] => vec![project.imports()?.pop().context("nothing has been imported")?.path],
            _ => files.iter().map(|file| lasting_path(file)).collect(),
        };
        paths.into_iter().map(|path| project.take_back_import(&path).map(|taken| (path, taken))).collect()
    })
}
