//! Takes in the rows of another copy's log.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::cells::{parse_step, text_hash};
use crate::formats::{Input, Record, unguard};
use crate::label::{Label, check_name};
use crate::post::PostKey;
use crate::review::amend;
use crate::review::lookup::find;
use crate::store::{
    Action, Author, Change, Decision, Edit, Guess, How, Project, Question, Reason, StoredPost, Verdict,
};

/// What the rows of a format 1 log are taken to be from, since it does not say.
const UNNAMED_COPY: &str = "format1";

/// How many of a log's rows were new decisions, new changes to a codebook, or already here.
#[derive(Default)]
pub struct Taken {
    pub decisions: usize,
    /// Each in words.
    pub changes: Vec<String>,
    pub already_there: usize,
}

/// Adds a file's rows to the log, all or none.
pub fn merge(project: &mut Project, input: Input) -> Result<Taken> {
    let (name, is_guarded) = (input.name.clone(), !input.layout().is_json());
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
            let (decisions, changes) = project.on_question(&question, |project| merge_rows(project, rows, place))?;
            taken.decisions += decisions;
            taken.already_there += rows.len() - decisions - changes.len();
            taken.changes.extend(changes);
        }
        Ok(taken)
    })
}

/// Returns how many decisions were new, and the new changes in words.
fn merge_rows(
    project: &mut Project,
    rows: &[(usize, LogRow)],
    place: impl Fn(usize) -> String,
) -> Result<(usize, Vec<String>)> {
    let (changed, decisions): (Vec<_>, Vec<_>) = rows.iter().partition(|(_, row)| row.get("change").is_some());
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

/// A copy of this project cannot have renamed one label to the untouched name of another. A project that was started
/// from another codebook can, and then its keys mean other labels here.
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

/// The cells of a row that are not empty, by their columns.
struct LogRow<'a>(HashMap<Cow<'a, str>, String>);

impl<'a> LogRow<'a> {
    fn new(record: &'a Record, is_guarded: bool) -> Self {
        let plain = |cell: &str| unguard(cell).filter(|_| is_guarded).unwrap_or(cell).to_owned();
        let roles = [("id", &record.post.id), ("entity", &record.post.entity), ("label", &record.label)];
        let cells = record.extra.members().map(|(name, value)| (name, plain(value.as_str())));
        let cells = cells.chain(roles.map(|(name, cell)| (name.into(), plain(cell))));
        LogRow(cells.filter(|(_, cell)| !cell.is_empty()).collect())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn need(&self, name: &str) -> Result<&str> {
        self.get(name).with_context(|| format!("the {name} is missing"))
    }

    fn decision(&self, project: &Project, changes: &[Change]) -> Result<Decision> {
        let label = self.get("label").map(|written| label_of(project, written, changes)).transpose()?;
        let (label, label_key) = label.unzip();
        let reason = Reason::from_name(self.need("reason")?)?;
        let verdict = Verdict {
            step: parse_step(self.need("step")?)?,
            post: self.post(project)?.seq,
            action: Action::from_parts(self.need("action")?, label)?,
            author: self.author()?,
            reason,
            how: self.get("how").map_or(Ok(reason.usual_how()), How::from_name)?,
        };
        let reverses = self.get("reverses").map(parse_step).transpose()?;
        Ok(Decision { verdict, label_key, reverses, at: self.need("at")?.parse()?, guess: self.guess()? })
    }

    fn change(&self) -> Result<Change> {
        let [value]: [serde_json::Value; 1] =
            serde_json::from_str(self.need("change")?).context("the change is damaged")?;
        let edit = Edit::from_parts(self.need("action")?, &value.to_string()).context("the change is damaged")?;
        if let Edit::Add { name, .. } | Edit::Rename(name) = &edit {
            check_name(name, &[]).map_err(anyhow::Error::msg)?;
        }
        Ok(Change {
            step: parse_step(self.need("step")?)?,
            subject: self.need("label")?.into(),
            edit,
            reverses: self.get("reverses").map(parse_step).transpose()?,
            author: self.author()?,
            at: self.need("at")?.parse()?,
        })
    }

    fn author(&self) -> Result<Author> {
        Ok(Author {
            reviewer: self.need("reviewer")?.into(),
            copy: self.get("copy").unwrap_or(UNNAMED_COPY).into(),
            annotator: self.get("annotator").unwrap_or_default().into(),
        })
    }

    fn guess(&self) -> Result<Guess> {
        let scores = self.need("scores")?;
        serde_json::from_str::<Vec<f64>>(scores).context("the scores are not a list of numbers")?;
        let margin = self.need("margin")?.parse().ok().filter(|margin: &f64| margin.is_finite());
        Ok(Guess {
            model: self.need("model")?.into(),
            label: self.need("model_label")?.into(),
            margin: margin.context("the margin is not a number")?,
            scores: scores.into(),
        })
    }

    /// By its key or, where the two projects have it from different files, by its id and text.
    fn post(&self, project: &Project) -> Result<StoredPost> {
        let key = self.get("post_key").and_then(|key| u64::from_str_radix(key.strip_prefix('p')?, 16).ok());
        let by_key = key.map(|key| project.post_with_key(PostKey(key as i64))).transpose()?.flatten();
        let id = self.get("id").unwrap_or_default();
        let has_its_text =
            |stored: &StoredPost| self.get("text_hash").is_none_or(|hash| hash == text_hash(&stored.post));
        let by_id = || find(project, id, self.get("entity").unwrap_or_default()).ok().filter(has_its_text);
        let found = by_key.filter(|stored| !stored.background).or_else(by_id);
        found.with_context(|| format!("the post {id:?} is not in this project: import the same files as its reviewer"))
    }
}

/// A label and its key here. A key that this project lacks is from one that was started from another version of the
/// codebook, so it goes by the names that `changes` give it, the latest first.
fn label_of(project: &Project, key: &str, changes: &[Change]) -> Result<(Label, String)> {
    if let Some(label) = project.meaning_of_key(key) {
        return Ok((label.unwrap_or(Label::Irrelevant), key.into()));
    }
    let mut later_names = changes.iter().rev().filter_map(|change| match &change.edit {
        Edit::Rename(name) | Edit::Merge(name) if change.subject == key && !change.is_reversed_in(changes) => {
            Some(name)
        }
        _ => None,
    });
    let renamed = later_names.find_map(|name| project.labels().parse(name).ok());
    let label = renamed.map_or_else(|| project.labels().parse(key), Ok)?;
    Ok((label, project.label_key(label).into()))
}
