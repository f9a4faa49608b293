//! Writes a project's posts with their merged labels, or its decision log.

use anyhow::Result;
use strum::VariantArray;

use super::classify::classifier_of;
use super::output::{Destination, protected};
use crate::formats::write::{Column, Format, Row, Sheet};
use crate::formats::{Ref, Sent};
use crate::label::Source;
use crate::parallel::cores;
use crate::post::Prediction;
use crate::progress::Reporter;
use crate::review::exchange;
use crate::review::filter::Filter;
use crate::review::merge::{Merged, scan};
use crate::store::{Guesses, Project};

/// Writes the posts that pass a filter, in import order.
#[derive(Default)]
pub struct Export {
    pub filter: Filter,
}

impl Export {
    /// Returns how many of the labels written are human, imported, a duplicate's and the model's.
    pub fn run(&self, project: &mut Project, destination: &Destination, progress: &Reporter) -> Result<[usize; 4]> {
        let classifier = classifier_of(project, progress)?;
        let notes = project.notes()?;
        let sheet = sheet(project, classifier.knows_relevance(), !notes.is_empty())?;
        let stage = progress.stage("Exporting", Some(project.count_posts()? as u64));
        let mut by_source = [0; Source::VARIANTS.len()];
        let mut guesses = Guesses::default();
        destination.write(sheet, &protected(project)?, progress, |writer, put| {
            let spell = |posts: Vec<Merged>| {
                let (mut page, mut written) = (Vec::new(), Vec::new());
                for merged in posts.iter().filter(|merged| self.filter.admits(merged)) {
                    let Merged { ref stored, ref prediction, label, source, step, close_call, .. } = *merged;
                    let sent = if source.is_a_persons() { Sent::Labelled } else { Sent::Guess };
                    let reference = &Ref::new(stored.key, sent, classifier.labels.name(label), step).spell();
                    let row = Row::predicted(&stored.post, prediction, close_call, &stored.extra);
                    let note = notes.get(&stored.seq).map_or("", String::as_str);
                    writer.spell(&Row { label, source, note, reference, ..row }, &mut page);
                    written.push((stored.seq, label, source));
                }
                stage.advance(posts.len());
                Ok((page, written))
            };
            let outcome = scan(project, &classifier, cores(), spell, |(page, written)| {
                for (post, label, source) in written {
                    by_source[source as usize] += 1;
                    if !source.is_a_persons() {
                        guesses.set(post, label);
                    }
                }
                put(page)
            });
            // Before the file appears, and also if only a part has gone down a pipe.
            project.remember_guesses(&guesses)?;
            if destination.format()? == Format::Replab {
                project.note_replab_run()?;
            }
            outcome
        })?;
        Ok(by_source)
    }
}

/// The columns of every export, then those that this project has something for.
fn sheet(project: &Project, has_relevance: bool, has_notes: bool) -> Result<Sheet> {
    let (imports, has_titles) = (project.imports()?, project.has_fetched_titles()?);
    let is_used = |column: &Column| match column {
        Column::Relevance => has_relevance,
        Column::Note => has_notes,
        Column::Title if has_titles => true,
        _ => imports.iter().any(|import| import.fields.iter().any(|name| name == column.name())),
    };
    let optional = [Column::Relevance, Column::Note].into_iter().chain(Column::OPTIONAL).filter(is_used);
    let mut sheet = Sheet::new(project.labels(), Column::OF_EXPORT.into_iter().chain(optional));
    let mut met = foldhash::HashSet::default();
    let extras = imports.iter().flat_map(|import| &import.extras).filter(|name| met.insert(*name));
    sheet.add_extras(&Vec::from_iter(extras.cloned()));
    Ok(sheet.with_ref())
}

/// Writes the decision log, for a colleague to merge into their copy of the project.
pub fn export_log(project: &Project, destination: &Destination, progress: &Reporter) -> Result<()> {
    let sheet = Sheet::new(project.labels(), [Column::Id, Column::Entity]).with_columns(&exchange::COLUMNS);
    // The log has the model's answers of then; none of now is written.
    let unused = Prediction::new([0.0; 2].into_iter().collect());
    destination.write(sheet, &protected(project)?, progress, |writer, put| {
        let mut page = Vec::new();
        exchange::each_row(project, |post, values| {
            writer.spell(&Row::predicted(post, &unused, false, values), &mut page);
            if page.len() > 1 << 16 { put(std::mem::take(&mut page)) } else { Ok(()) }
        })?;
        put(page)
    })
}
