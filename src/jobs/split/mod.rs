//! Writes a training file, a test file and a data card.

mod card;
mod test_set;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use self::test_set::Sampling;
use self::test_set::TestSet;
use super::classify::classifier_of;
use super::output::{Destination, Output, protected};
use crate::formats::Extra;
use crate::formats::write::{Column, Format, Row, Sheet};
use crate::label::{Label, Source};
use crate::parallel::cores;
use crate::progress::Reporter;
use crate::review::filter::Filter;
use crate::review::merge::{Merged, scan};
use crate::store::Project;
use crate::text::duplicate::Grouper;

/// Splits the posts that pass a filter. The test file has only posts that a person read, whatever the filter's sources.
pub struct Split {
    pub filter: Filter,
    /// Parquet, JSON Lines, CSV or TSV.
    pub format: Format,
    pub verbatim: bool,
    pub seed: u64,
}

/// What was written.
pub struct Written {
    pub train: Part,
    pub test: Part,
    pub sampling: Sampling,
    /// Posts that are in neither file, because the test file has a duplicate of theirs.
    pub duplicates_left_out: usize,
}

/// One of the two files.
#[derive(Default)]
pub struct Part {
    pub name: String,
    pub by_label: BTreeMap<Label, usize>,
    pub by_source: BTreeMap<Source, usize>,
}

impl Part {
    pub fn posts(&self) -> usize {
        self.by_label.values().sum()
    }
}

impl Split {
    pub fn run(&self, project: &mut Project, folder: &Path, progress: &Reporter) -> Result<Written> {
        ensure!(
            matches!(self.format, Format::Parquet | Format::Jsonl | Format::Csv | Format::Tsv),
            "a split is written as parquet, jsonl, csv or tsv"
        );
        let card_file = folder.join("README.md");
        let is_free =
            std::fs::read(&card_file).map_or(true, |old| String::from_utf8_lossy(&old).contains(card::SIGNATURE));
        ensure!(is_free, "the data card would replace {}: choose another folder", card_file.display());
        let classifier = classifier_of(project, progress)?;
        let protected = protected(project)?;
        let test_set = TestSet::choose(project, &classifier, &self.filter, self.seed)?;
        ensure!(
            test_set.leaves_training_posts,
            "no post is left to train on: the filters pass too few, or the test file has a duplicate of each"
        );
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;

        let entity = (!project.entities()?.is_empty()).then_some(Column::Entity);
        let weight = matches!(test_set.sampling, Sampling::Audited { .. }).then_some(Column::Weight);
        let columns = [Column::Id].into_iter().chain(entity).chain([Column::Text, Column::Label, Column::Source]);
        let mut sheet = Sheet::new(project.labels(), columns.chain(weight));
        sheet.lists_irrelevant = test_set.has_irrelevant_posts;

        let mut write = |stem: &str, weight_of: &(dyn Fn(&Merged, &mut Grouper) -> Option<f32> + Sync)| {
            let mut part = Part { name: format!("{stem}.{}", <&str>::from(self.format)), ..Part::default() };
            let destination =
                Destination { file: Some(folder.join(&part.name)), format: Some(self.format), verbatim: self.verbatim };
            let stage = progress.stage(&format!("Writing {}", part.name), Some(project.count_posts()? as u64));
            destination.write(sheet.clone(), &protected, progress, |writer, put| {
                let spell = |posts: Vec<Merged>| {
                    let (mut page, mut written) = (Vec::new(), Vec::new());
                    let (mut grouper, no_extra) = (Grouper::default(), Extra::default());
                    for merged in &posts {
                        let Some(weight) = weight_of(merged, &mut grouper) else { continue };
                        let Merged { ref stored, ref prediction, label, source, .. } = *merged;
                        let row = Row::predicted(&stored.post, prediction, false, &no_extra);
                        writer.spell(&Row { label, source, weight, ..row }, &mut page);
                        written.push((label, source));
                    }
                    stage.advance(posts.len());
                    Ok((page, written))
                };
                scan(project, &classifier, cores(), spell, |(page, written)| {
                    for (label, source) in written {
                        *part.by_label.entry(label).or_default() += 1;
                        *part.by_source.entry(source).or_default() += 1;
                    }
                    put(page)
                })
            })?;
            anyhow::Ok(part)
        };
        let train = write("train", &|merged, grouper| {
            (self.filter.admits(merged) && !test_set.has_text_of(merged, grouper)).then_some(1.0)
        })?;
        let test = write("test", &|merged, _| test_set.weight_of(merged))?;

        let TestSet { sampling, duplicates_left_out, .. } = test_set;
        let written = Written { train, test, sampling, duplicates_left_out };
        Output::open(Some(&card_file), &protected)?.fill(card::text(self, &sheet, &written).as_bytes())?;
        Ok(written)
    }
}
