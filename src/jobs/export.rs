//! Writes a project's posts with their merged labels, or its decision log.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashMap;
use strum::VariantArray;

use super::classify::classifier_of;
use super::output::{Destination, protected};
use crate::formats::write::{Column, Format, Row, Sheet};
use crate::formats::{CONFIDENCE_SUFFIX, DECIDED, Extra, HINT_PREFIX, Ref, Sent, Value};
use crate::label::{Labels, Source};
use crate::parallel::cores;
use crate::post::{Hint, Prediction};
use crate::progress::Reporter;
use crate::review::exchange;
use crate::review::filter::Filter;
use crate::review::merge::{Merged, scan};
use crate::review::questions::Answers;
use crate::review::team::Opinions;
use crate::store::{Guesses, How, Project, Seq, Standing, StoredPost};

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
        let decided = Decided::load(project)?;
        let question = project.question().clone();
        let further = if question.is_first() { Answers::of_further_questions(project)? } else { Vec::new() };
        let sheet = sheet(project, classifier.knows_relevance(), !notes.is_empty(), &decided, &further)?;
        let stage = progress.stage("Exporting", Some(project.count_posts()? as u64));
        let mut by_source = [0; Source::VARIANTS.len()];
        let mut guesses = Guesses::default();
        let mut further_guesses = vec![Guesses::default(); further.len()];
        destination.write(sheet, &protected(project)?, progress, |writer, put| {
            let spell = |posts: Vec<Merged>| {
                let (mut page, mut written) = (Vec::new(), Vec::new());
                for merged in posts.iter().filter(|merged| self.filter.admits(merged)) {
                    let Merged { ref stored, ref prediction, label, source, close_call, .. } = *merged;
                    let step = merged.persons_label().map_or(0, |given| given.step);
                    let sent = if source.is_a_persons() { Sent::Labelled } else { Sent::Guess };
                    let reference = &Ref::new(stored.key, sent, classifier.labels.name(label), step)
                        .of_question(question.further())
                        .spell();
                    let extra = with_further_cells(stored, &classifier.labels, &decided, &further);
                    let row = Row::predicted(&stored.post, prediction, close_call, &extra);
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
                        guesses.set(post, label, &classifier.labels);
                    }
                    for (answers, guesses) in further.iter().zip(&mut further_guesses) {
                        if let Some((label, _)) = answers.of(post).filter(|(_, source)| !source.is_a_persons()) {
                            guesses.set(post, label, &answers.labels);
                        }
                    }
                }
                put(page)
            });
            // Before the file appears, and also if only a part has gone down a pipe.
            project.remember_guesses(&guesses)?;
            for (answers, guesses) in further.iter().zip(&further_guesses) {
                project.on_question(&answers.question, |project| project.remember_guesses(guesses))?;
            }
            if destination.format()? == Format::Replab {
                project.note_replab_run()?;
            }
            outcome
        })?;
        Ok(by_source)
    }
}

/// Who gave each post its label in closecall, when and how.
struct Decided {
    posts: HashMap<Seq, (String, i64, How)>,
    times: HashMap<i64, String>,
}

impl Decided {
    fn load(project: &Project) -> Result<Self> {
        let standings = project.standings()?;
        let opinions = Opinions::new(&standings);
        let decided = |(post, standing): &(Seq, Standing)| {
            standing
                .decisive()
                .map(|verdict| (*post, (opinions.name(verdict.author.person()), verdict.step, verdict.how)))
        };
        Ok(Decided { posts: standings.iter().filter_map(decided).collect(), times: project.times_of_steps()? })
    }

    /// In the order of [`DECIDED`].
    fn cells(&self, post: Seq) -> Option<[&str; 3]> {
        let (reviewer, step, how) = self.posts.get(&post)?;
        Some([reviewer, self.times.get(step)?, how.name()])
    }
}

/// Those of a further question's label, and of where that is from.
fn columns_of(Answers { question, .. }: &Answers) -> [String; 2] {
    [question.name.clone(), format!("{}_source", question.name)]
}

fn columns_of_hints(source: &str) -> [String; 2] {
    [format!("{HINT_PREFIX}{source}"), format!("{HINT_PREFIX}{source}{CONFIDENCE_SUFFIX}")]
}

/// A name that no imported column has.
fn in_extra(column: &str) -> String {
    format!("\0{column}")
}

fn with_further_cells<'a>(
    stored: &'a StoredPost,
    labels: &Labels,
    decided: &Decided,
    further: &[Answers],
) -> Cow<'a, Extra> {
    let mut extra = Cow::Borrowed(&stored.extra);
    for Hint { source, class, confidence } in &stored.post.hints {
        let [of_label, of_confidence] = columns_of_hints(source);
        extra.to_mut().push(&in_extra(&of_label), &Value::Text(labels.names()[*class].as_str().into()));
        if let Some(confidence) = confidence {
            extra.to_mut().push(&in_extra(&of_confidence), &Value::Json(&confidence.to_string()));
        }
    }
    for (column, cell) in DECIDED.iter().zip(decided.cells(stored.seq).into_iter().flatten()) {
        extra.to_mut().push(&in_extra(column), &Value::Text(cell.into()));
    }
    for answers in further {
        let cells =
            answers.of(stored.seq).into_iter().flat_map(|(label, source)| [answers.labels.name(label), source.name()]);
        for (column, cell) in columns_of(answers).iter().zip(cells) {
            extra.to_mut().push(&in_extra(column), &Value::Text(cell.into()));
        }
    }
    extra
}

/// The columns of every export, then those that this project has something for.
fn sheet(
    project: &Project,
    has_relevance: bool,
    has_notes: bool,
    decided: &Decided,
    further: &[Answers],
) -> Result<Sheet> {
    let imports = project.imports()?;
    let has_titles = project.has_fetched_titles()?;
    let is_used = |column: &Column| match column {
        Column::Relevance => has_relevance,
        Column::Note => has_notes,
        Column::Title if has_titles => true,
        _ => imports.iter().any(|import| import.fields.iter().any(|name| name == column.name())),
    };
    let optional = [Column::Relevance, Column::Note].into_iter().chain(Column::OPTIONAL).filter(is_used);
    let mut sheet = Sheet::new(project.labels(), Column::OF_EXPORT.into_iter().chain(optional));
    let of_decisions = DECIDED.map(String::from).into_iter().filter(|_| !decided.posts.is_empty());
    let mut of_hints = Vec::new();
    for source in project.sources_of_hints() {
        let columns = if project.has_confidences(source)? { 2 } else { 1 };
        of_hints.extend(columns_of_hints(source).into_iter().take(columns));
    }
    for name in further.iter().flat_map(columns_of).chain(of_hints).chain(of_decisions) {
        sheet.add_column(in_extra(&name), name);
    }
    let mut met = foldhash::HashSet::default();
    let extras = imports.iter().flat_map(|import| &import.extras).filter(|name| met.insert(*name));
    sheet.add_extras(&Vec::from_iter(extras.cloned()));
    Ok(sheet.with_ref())
}

/// Writes the decision log, for a colleague to merge into their copy of the project.
pub fn export_log(project: &mut Project, destination: &Destination, progress: &Reporter) -> Result<()> {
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
