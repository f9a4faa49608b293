//! The decision log as a file, for reviewers on different machines. Merging files in any order, any
//! number of times, gives the same log.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::lookup::find;
use crate::formats::{Extra, Input, Record, Value, unguard};
use crate::label::{Label, check_name};
use crate::post::{Post, PostKey};
use crate::store::{
    Action, Author, Change, Decision, Edit, Guess, How, Project, Question, Reason, StoredPost, Verdict,
};
use crate::text::stable_hash;

/// These follow a row's `id` and `entity`. A log of format 1 ends with `reverses`.
#[rustfmt::skip]
pub const COLUMNS: [&str; 18] = [
    "action", "label", "reviewer", "at", "reason", "model", "model_label", "margin", "scores", "step", "reverses",
    "how", "annotator", "copy", "post_key", "text_hash", "question", "change",
];

/// What the rows of a format 1 log are taken to be from, since it does not say.
const UNNAMED_COPY: &str = "format1";

// Each number has a letter in front, so that no spreadsheet rounds it.
fn step_name(step: i64) -> String {
    format!("s{step}")
}

fn text_hash(post: &Post) -> String {
    format!("t{:08x}", stable_hash(&*post.text) as u32)
}

/// Gives `each` every row of the log: its post, and its values in [`COLUMNS`]. The log of the first question has those
/// of the others too.
pub fn each_row(project: &mut Project, mut each: impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let questions =
        if project.question().is_first() { project.all_questions()? } else { vec![project.question().clone()] };
    questions.iter().try_for_each(|question| {
        project.on_question(question, |project| {
            each_change(project, &mut each)?;
            each_decision(project, &mut each)
        })
    })
}

/// A change has no post. Its `label` is the key of what it changes.
fn each_change(project: &Project, each: &mut impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let (this_copy, mut changes) = (project.copy_name()?, project.changes()?);
    changes.sort_by_key(|change| change.step);
    for Change { step, subject, edit, reverses, author, at } in changes {
        let (action, value) = edit.to_parts();
        let cells = [
            ("action", &*action),
            ("label", &subject),
            ("reviewer", &author.reviewer),
            ("at", &format!("{at:.3}")),
            ("step", &step_name(step)),
            ("reverses", &reverses.map(step_name).unwrap_or_default()),
            ("copy", if author.copy.is_empty() { &this_copy } else { &author.copy }),
            ("question", &project.question().key),
            // In a list, so that it is the same text in every format.
            ("change", &format!("[{value}]")),
        ];
        each(&Post::default(), &row_of(cells))?;
    }
    Ok(())
}

fn row_of<'a>(cells: impl IntoIterator<Item = (&'a str, &'a str)>) -> Extra {
    let mut row = Extra::default();
    for (name, value) in cells.into_iter().filter(|(_, value)| !value.is_empty()) {
        let is_json = ["margin", "scores", "change"].contains(&name);
        row.push(name, &if is_json { Value::Json(value) } else { Value::Text(value.into()) });
    }
    row
}

fn each_decision(project: &Project, each: &mut impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let this_copy = project.copy_name()?;
    project.each_decision(|Decision { verdict, label_key, reverses, at, guess }| {
        let Verdict { step, post, action, author, reason, how } = verdict;
        let stored = project.sure_post(post)?;
        let values: [&str; COLUMNS.len()] = [
            action.name(),
            &label_key.unwrap_or_default(),
            &author.reviewer,
            &format!("{at:.3}"),
            reason.name(),
            &guess.model,
            &guess.label,
            &guess.margin.to_string(),
            &guess.scores,
            &step_name(step),
            &reverses.map(step_name).unwrap_or_default(),
            how.name(),
            &author.annotator,
            if author.copy.is_empty() { &this_copy } else { &author.copy },
            &format!("p{:016x}", stored.key.0),
            &text_hash(&stored.post),
            &project.question().key,
            "",
        ];
        each(&stored.post, &row_of(COLUMNS.into_iter().zip(values)))
    })
}

/// How many of a log's rows were what.
#[derive(Default)]
pub struct Taken {
    pub decisions: usize,
    pub changes: usize,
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
            let [decisions, changes] = project.on_question(&question, |project| merge_rows(project, rows, place))?;
            taken.decisions += decisions;
            taken.changes += changes;
            taken.already_there += rows.len() - decisions - changes;
        }
        Ok(taken)
    })
}

/// Returns how many decisions were new, and how many changes.
fn merge_rows(project: &mut Project, rows: &[(usize, LogRow)], place: impl Fn(usize) -> String) -> Result<[usize; 2]> {
    let (changed, decisions): (Vec<_>, Vec<_>) = rows.iter().partition(|(_, row)| row.get("change").is_some());
    let (mut changes, mut new_changes) = (Vec::new(), 0);
    for (line, row) in &changed {
        let change = row.change().with_context(|| place(*line))?;
        new_changes += usize::from(project.record_change(&change).with_context(|| place(*line))?);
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
    Ok([new, new_changes])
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

fn parse_step(name: &str) -> Result<i64> {
    let step = name.strip_prefix('s').and_then(|step| step.parse().ok()).filter(|&step| step > 0);
    step.with_context(|| format!("{name:?} is not a step"))
}

/// A label and its key here. A key that this project lacks is from one that was started from another version of the
/// codebook, so it goes by the names that `changes` give it, the latest first.
fn label_of(project: &Project, key: &str, changes: &[Change]) -> Result<(Label, String)> {
    if let Some(label) = project.meaning_of_key(key) {
        return Ok((label.unwrap_or(Label::Irrelevant), key.into()));
    }
    let later_names = changes.iter().rev().filter_map(|change| match &change.edit {
        Edit::Rename(name) | Edit::Merge(name) if change.subject == key && !change.is_reversed_in(changes) => {
            Some(name)
        }
        _ => None,
    });
    let renamed = later_names.into_iter().find_map(|name| project.labels().parse(name).ok());
    let label = renamed.map_or_else(|| project.labels().parse(key), Ok)?;
    Ok((label, project.label_key(label).into()))
}
