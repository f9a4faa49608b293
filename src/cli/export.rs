use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use strum::VariantArray;

use super::choice::choice;
use super::global::Global;
use super::terminal::{self, note};
use super::writing::Writing;
use crate::formats::write::Format;
use crate::jobs;
use crate::label::Source;
use crate::review::filter::Filter;
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Export {
    /// Only posts whose labels have these sources
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<Source>())]
    source: Vec<Source>,
    /// Only posts with these merged labels
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    label: Vec<String>,
    /// Only posts of this entity; may be repeated
    #[arg(long, value_name = "NAME")]
    entity: Vec<String>,
    /// Only close calls
    #[arg(long)]
    close_calls: bool,
    /// Instead, write the decision log, for `label --from` in a colleague's copy of the project
    #[arg(long, conflicts_with_all = ["source", "label", "entity", "close_calls"])]
    decisions: bool,
    /// Instead, write a training file, a test file and a data card to this folder, as Parquet unless --format is given
    #[arg(long, value_name = "DIR", conflicts_with_all = ["decisions", "close_calls", "output"])]
    split: Option<PathBuf>,
    /// The same seed gives the same split
    #[arg(long, default_value_t = 0, requires = "split")]
    seed: u64,
    #[command(flatten)]
    writing: Writing,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = if self.decisions { global.open()? } else { global.open_encoded()? };
        let destination = self.writing.destination();
        let progress = terminal::progress_beside(&destination);
        if self.decisions {
            return jobs::export_log(&mut project, &destination, &progress);
        }
        let labels = self.label.iter().map(|name| project.labels().parse(name)).collect::<Result<_>>()?;
        let filter = Filter {
            sources: self.source,
            labels,
            entities: self.entity,
            close_calls: self.close_calls,
            margins: None,
        };
        if let Some(folder) = &self.split {
            let format = destination.format.unwrap_or(Format::Parquet);
            let verbatim = destination.verbatim;
            let written = jobs::Split { filter, format, verbatim, seed: self.seed }.run(
                &mut project,
                folder,
                &terminal::progress(),
            )?;
            for part in [&written.train, &written.test] {
                let by_source = part.by_source.iter().map(|(&source, &posts)| (source, posts));
                note(wrote(&folder.join(&part.name), by_source));
            }
            note(written.sampling.in_words());
            if written.train.by_source.contains_key(&Source::Model) {
                note(
                    "The model that labelled the training file had learned from the test labels too. For a strict test, add --source human,imported.",
                );
            }
            return Ok(());
        }
        let by_source = jobs::Export { filter }.run(&mut project, &destination, &progress)?;
        if by_source == [0; 4] {
            note("No post passes these filters.");
        } else if let Some(file) = &destination.file {
            note(wrote(file, Source::VARIANTS.iter().copied().zip(by_source)));
        }
        Ok(())
    }
}

fn wrote(file: &Path, by_source: impl Iterator<Item = (Source, usize)> + Clone) -> String {
    let posts = count(by_source.clone().map(|(_, posts)| posts).sum(), "post");
    let parts = by_source.filter(|&(_, posts)| posts > 0);
    let parts = Vec::from_iter(parts.map(|(source, posts)| format!("{} {}", thousands(posts), source.name())));
    format!("Wrote {posts} to {}. Labels by source: {}.", file.display(), parts.join(", "))
}
