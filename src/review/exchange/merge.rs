//! Takes in the rows of another copy's log.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::audit;
use super::cells::{AUDIT, NOTE};
use super::row::LogRow;
use crate::formats::Input;
use crate::review::amend;
use crate::store::{Change, Edit, Project, Question};

/// What was new in a log.
#[derive(Default)]
pub struct Taken {
    pub decisions: usize,
    /// The changes to a codebook, each in words.
    pub changes: Vec<String>,
    pub notes: usize,
    pub audits: usize,
    /// Audits of posts that this project does not have. They are left out.
    pub foreign_audits: usize,
    /// The decisions and changes that were not new.
    pub already_there: usize,
}

/// A row, and its line.
type Line<'a> = (usize, LogRow<'a>);

/// Adds a file's rows to the log, all or none.
pub fn merge(project: &mut Project, input: Input) -> Result<Taken> {
    let name = input.name.clone();
    let is_guarded = !input.layout().is_json();
    let place = |line: usize| format!("{name}, line {line}");
    let records = input
        .all()?
        .into_iter()
        .map(|(line, row)| Ok((line, row.map_err(anyhow::Error::msg).with_context(|| place(line))?)));
    let records = records.collect::<Result<Vec<_>>>()?;
    // By question. The first question's changes add the others, so it comes first.
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (line, record) in &records {
        let row = LogRow::new(record, is_guarded);
        let question = row.get("question").filter(|&key| key != Question::first().key).map(String::from);
        rows.entry(question).or_default().push((*line, row));
    }
    project.write(|project| {
        let mut taken = Taken::default();
        for (key, rows) in &rows {
            let known = project
                .all_questions()?
                .into_iter()
                .find(|question| key.as_ref().is_none_or(|key| *key == question.key));
            let way_out = "merge a log of all questions, from `export --decisions` with no --question";
            let question = known
                .with_context(|| format!("{}: its question is not in this project; {way_out}", place(rows[0].0)))?;
            project.on_question(&question, |project| {
                let with_action = |action| rows.iter().filter(move |(_, row)| row.get("action") == Some(action));
                let rest =
                    Vec::from_iter(rows.iter().filter(|(_, row)| !matches!(row.get("action"), Some(AUDIT | NOTE))));
                let (decisions, changes) = merge_rows(project, &rest, place)?;
                taken.decisions += decisions;
                taken.already_there += rest.len() - decisions - changes.len();
                taken.changes.extend(changes);
                for (line, row) in with_action(NOTE) {
                    taken.notes += usize::from(project.record_note(&row.note(project).with_context(|| place(*line))?)?);
                }
                merge_audits(project, with_action(AUDIT), place, &mut taken)
            })?;
        }
        Ok(taken)
    })
}

/// Returns how many decisions were new, and the new changes in words.
fn merge_rows(project: &mut Project, rows: &[&Line], place: impl Fn(usize) -> String) -> Result<(usize, Vec<String>)> {
    let (changed, decisions): (Vec<&Line>, Vec<&Line>) = rows.iter().partition(|(_, row)| row.get("change").is_some());
    let (mut changes, mut new_changes) = (Vec::new(), Vec::new());
    for (line, row) in &changed {
        let change = row.change().with_context(|| place(*line))?;
        let words = amend::in_words(project, &change.subject, &change.edit);
        new_changes.extend(project.record_change(&change).with_context(|| place(*line))?.then_some(words));
        changes.push(change);
    }
    let all = project.changes()?;
    for ((line, _), change) in changed.iter().zip(&changes) {
        check_same_start(project, change, &all).with_context(|| place(*line))?;
    }
    let decisions = decisions.into_iter().map(|(line, row)| row.decision(project, &all).with_context(|| place(*line)));
    let decisions = decisions.collect::<Result<Vec<_>>>()?;
    let labels = project.labels().clone();
    let new = project.record(decisions)?;
    // A decision brings back a label whose adding was undone here.
    project.reload()?;
    if *project.labels() != labels {
        project.note_change()?;
    }
    Ok((new, new_changes))
}

fn merge_audits<'a>(
    project: &Project,
    rows: impl Iterator<Item = &'a Line<'a>>,
    place: impl Fn(usize) -> String,
    taken: &mut Taken,
) -> Result<()> {
    // By its step, its time and its number of parts: the first line of each audit, and the parts by their numbers.
    let mut audits = BTreeMap::<_, (usize, BTreeMap<usize, String>)>::new();
    for (line, row) in rows {
        let (step, at) = row.step_and_time().with_context(|| place(*line))?;
        let (number, length, part) = row.part_of_audit().with_context(|| place(*line))?;
        audits.entry((step, at, length)).or_insert((*line, BTreeMap::new())).1.insert(number, part);
    }
    for ((step, at, length), (line, parts)) in audits {
        ensure!(
            parts.len() == length,
            "{}: this audit has {length} rows, and the file has {} of them",
            place(line),
            parts.len()
        );
        match audit::from_parts(project, step, at, &Vec::from_iter(parts.into_values())).with_context(|| place(line))? {
            Some((audit, frame)) => taken.audits += usize::from(project.add_audit(&audit, &frame)?),
            None => taken.foreign_audits += 1,
        }
    }
    Ok(())
}

/// Fails if `change` renames a label to the key of another label that no change has touched. That can only come from a
/// project that started with another codebook, whose keys mean other labels here.
fn check_same_start(project: &Project, change: &Change, all: &[Change]) -> Result<()> {
    let Edit::Rename(name) = &change.edit else { return Ok(()) };
    let has_both = [name, &change.subject].iter().all(|key| project.meaning_of_key(key).is_some());
    ensure!(
        !has_both || all.iter().any(|other| other.subject == *name),
        "this renames {} to {name}, and here those are two labels; start both projects from the same codebook",
        change.subject
    );
    Ok(())
}
