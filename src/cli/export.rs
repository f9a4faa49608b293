use anyhow::Result;
use clap::Args;
use strum::VariantArray;

use super::choice::choice;
use super::global::Global;
use super::terminal::{self, note};
use super::writing::Writing;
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
    #[arg(long, alias = "close-call")]
    close_calls: bool,
    /// Instead, write the decision log, for `label --from` in a colleague's copy of the project
    #[arg(long, conflicts_with_all = ["source", "label", "entity", "close_calls"])]
    decisions: bool,
    #[command(flatten)]
    writing: Writing,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        let (mut project, destination) =
            (if self.decisions { global.open()? } else { global.open_encoded()? }, self.writing.destination());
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
        let by_source = jobs::Export { filter }.run(&mut project, &destination, &progress)?;
        if by_source == [0; 4] {
            note("No post passes these filters.");
        } else if let Some(file) = &destination.file {
            let parts = Source::VARIANTS.iter().zip(by_source).filter(|&(_, posts)| posts > 0);
            let parts = Vec::from_iter(parts.map(|(source, posts)| format!("{} {}", thousands(posts), source.name())));
            let posts = count(by_source.iter().sum(), "post");
            note(format_args!("Wrote {posts} to {}. Labels by source: {}.", file.display(), parts.join(", ")));
        }
        Ok(())
    }
}
