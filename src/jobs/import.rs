//! Adds files to a project, and takes them back.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::formats::{Input, ReadOptions};
use crate::import::{ImportOptions, Tally, import, lasting_path, recall};
use crate::label::Labels;
use crate::progress::Reporter;
use crate::store::{Project, TakenBack};

/// Adds the posts of files to a project.
#[derive(Default)]
pub struct Import {
    pub reading: ReadOptions,
    /// For a project that has no posts yet, in place of negative, neutral and positive.
    pub labels: Option<Labels>,
    /// The posts are only to learn from: they are never queued or exported.
    pub background: bool,
}

/// What became of one file.
pub struct Imported {
    pub name: String,
    pub tally: Tally,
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
        self.labels.iter().try_for_each(|labels| project.set_labels(labels))?;
        let (background, labels) = (self.background, project.labels().clone());
        let ignore_labels = self.reading.ignore_labels || background;
        let mut reading = ReadOptions { ignore_labels, keep_extra: true, labels, ..self.reading.clone() };
        let earlier = if background { Default::default() } else { recall(project, file, &mut reading)? };
        let input = Input::open(file, &reading, progress)?;
        let name = input.name.clone();
        progress.note(format_args!("{name}: {}", input.layout()));

        let (path, label_map) = (lasting_path(file), reading.label_map.clone());
        let options = ImportOptions { path, label_map, background, ignore_labels, earlier };
        let tally = import(project, input, options, |line, why| why.report(&name, line, &reading, progress))?;
        Ok(Imported { name, tally })
    }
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
