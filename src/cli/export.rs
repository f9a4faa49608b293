use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;
use strum::VariantArray;

use super::Global;
use super::choice::choice;
use super::output::{Destination, protected};
use super::terminal::{self, note};
use crate::formats::write::{Column, Row, Sheet};
use crate::label::Source;
use crate::parallel::cores;
use crate::post::Prediction;
use crate::review::filter::Filter;
use crate::review::merge::{Merged, scan};
use crate::review::{exchange, train};
use crate::store::Project;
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
    destination: Destination,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.decisions {
            return write_log(&global.open()?, &self.destination);
        }
        let mut project = global.open_encoded()?;
        let labels = self.label.iter().map(|name| project.labels().parse(name)).collect::<Result<_>>()?;
        let filter = Filter {
            sources: self.source,
            labels,
            entities: self.entity,
            close_calls: self.close_calls,
            margins: None,
        };
        let classifier = terminal::while_spinning("Retraining", || train::current(&mut project))?.classifier;

        let progress = if self.destination.is_terminal() { ProgressBar::hidden() } else { terminal::bar("Exporting") };
        progress.set_length(project.last_post()? as u64);
        let mut by_source = [0; Source::VARIANTS.len()];
        let notes = project.notes()?;
        self.destination.write(
            sheet(&project, classifier.knows_relevance(), !notes.is_empty())?,
            &protected(&project)?,
            |writer, put| {
                let spell = |posts: Vec<Merged>| {
                    let (mut page, mut sources) = (Vec::new(), Vec::new());
                    for merged in posts.iter().filter(|merged| filter.admits(merged)) {
                        let row = Row::predicted(
                            &merged.stored.post,
                            &merged.prediction,
                            merged.close_call,
                            &merged.stored.extra,
                        );
                        let note = notes.get(&merged.stored.seq).map_or("", String::as_str);
                        writer.spell(&Row { label: merged.label, source: merged.source, note, ..row }, &mut page);
                        sources.push(merged.source);
                    }
                    progress.inc(posts.len() as u64);
                    Ok((page, sources))
                };
                scan(&mut project, &classifier, cores(), spell, |(page, sources)| {
                    sources.into_iter().for_each(|source| by_source[source as usize] += 1);
                    put(page)
                })
            },
        )?;
        drop(progress);

        if by_source == [0; 4] {
            note("No post passes these filters.");
        } else if let Some(file) = self.destination.file() {
            let parts = Source::VARIANTS.iter().zip(by_source).filter(|&(_, posts)| posts > 0);
            let parts = Vec::from_iter(parts.map(|(source, posts)| format!("{} {}", thousands(posts), source.name())));
            let posts = count(by_source.iter().sum(), "post");
            note(format_args!("Wrote {posts} to {}. Labels by source: {}.", file.display(), parts.join(", ")));
        }
        Ok(())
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
    sheet.add_extras(&Vec::from_iter(
        imports.iter().flat_map(|import| &import.extras).filter(|name| met.insert(*name)).cloned(),
    ));
    Ok(sheet)
}

fn write_log(project: &Project, destination: &Destination) -> Result<()> {
    let sheet = Sheet::new(project.labels(), [Column::Id, Column::Entity]).with_columns(&exchange::COLUMNS);
    // The log has the model's answers of then; none of now is written.
    let unused = Prediction::new([0.0; 2].into_iter().collect());
    destination.write(sheet, &protected(project)?, |writer, put| {
        let mut page = Vec::new();
        exchange::each_row(project, |post, values| {
            writer.spell(&Row::predicted(post, &unused, false, values), &mut page);
            if page.len() > 1 << 16 { put(std::mem::take(&mut page)) } else { Ok(()) }
        })?;
        put(page)
    })
}
