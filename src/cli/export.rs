use anyhow::Result;
use clap::Args;

use super::Global;
use super::output::{Destination, protected};
use super::terminal::{self, note};
use crate::formats::write::{Column, Row, Sheet};
use crate::label::Source;
use crate::parallel::cores;
use crate::review::merge::{Merged, scan};
use crate::review::train;
use crate::store::Project;
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    destination: Destination,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let mut sheet = sheet(&project)?;
        let mut output = self.destination.open(&mut sheet, &protected(&project)?)?;
        let writer = self.destination.format()?.writer(&sheet);
        let classifier = terminal::while_spinning("Retraining", || train::current(&mut project))?.classifier;

        let progress =
            if self.destination.is_terminal() { indicatif::ProgressBar::hidden() } else { terminal::bar("Exporting") };
        progress.set_length(project.last_post()? as u64);
        let mut by_source = [0; Source::ALL.len()];
        let spell = |page: Vec<Merged>| {
            let mut bytes = Vec::new();
            for Merged { stored, label, source, prediction, close_call, .. } in &page {
                let (label, source, close_call) = (*label, *source, *close_call);
                writer.row(
                    &Row { post: &stored.post, label, source, prediction, close_call, covers: 1, extra: &stored.extra },
                    &mut bytes,
                );
            }
            Ok((bytes, Vec::from_iter(page.iter().map(|merged| merged.source))))
        };
        scan(&mut project, &classifier, cores(), spell, |(bytes, sources)| {
            progress.inc(sources.len() as u64);
            sources.into_iter().for_each(|source| by_source[source as usize] += 1);
            output.write(&bytes)
        })?;
        output.finish()?;
        drop(progress);

        if let Some(file) = self.destination.file() {
            let parts = Source::ALL.iter().zip(by_source).filter(|&(_, posts)| posts > 0);
            let parts = Vec::from_iter(parts.map(|(source, posts)| format!("{} {}", thousands(posts), source.name())));
            let posts = count(by_source.iter().sum(), "post");
            note(format_args!("Wrote {posts} to {}. Labels by source: {}.", file.display(), parts.join(", ")));
        }
        Ok(())
    }
}

/// The columns of every export, then those that the imported files had.
fn sheet(project: &Project) -> Result<Sheet> {
    let imports = project.imports()?;
    let has_titles = project.has_fetched_titles()?;
    let was_imported = |column: &Column| {
        *column == Column::Title && has_titles
            || imports.iter().any(|import| import.fields.iter().any(|name| name == column.name()))
    };
    let mut sheet = Sheet::new(
        project.labels(),
        Column::OF_EXPORT.into_iter().chain(Column::OPTIONAL.into_iter().filter(was_imported)),
    );
    let mut met = foldhash::HashSet::default();
    sheet.add_extras(&Vec::from_iter(
        imports.iter().flat_map(|import| &import.extras).filter(|name| met.insert(*name)).cloned(),
    ));
    Ok(sheet)
}
