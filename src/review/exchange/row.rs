//! Reads one row of a log.

use std::borrow::Cow;

use anyhow::{Context, Result};
use foldhash::HashMap;
use jiff::Timestamp;

use super::cells::{parse_step, text_hash};
use crate::formats::{Record, unguard};
use crate::label::{Label, check_name};
use crate::post::PostKey;
use crate::review::lookup::find;
use crate::store::{Action, Author, Change, Decision, Edit, Guess, How, Note, Project, Reason, StoredPost, Verdict};

/// What the rows of a format 1 log are taken to be from, since it does not say.
const UNNAMED_COPY: &str = "format1";

/// The cells of a row that are not empty, by their columns.
pub struct LogRow<'a>(HashMap<Cow<'a, str>, String>);

impl<'a> LogRow<'a> {
    pub fn new(record: &'a Record, is_guarded: bool) -> Self {
        let plain = |cell: &str| unguard(cell).filter(|_| is_guarded).unwrap_or(cell).to_owned();
        let roles = [("id", &record.post.id), ("entity", &record.post.entity), ("label", &record.label)];
        let cells = record.extra.members().map(|(name, value)| (name, plain(value.as_str())));
        let cells = cells.chain(roles.map(|(name, cell)| (name.into(), plain(cell))));
        LogRow(cells.filter(|(_, cell)| !cell.is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn need(&self, name: &str) -> Result<&str> {
        self.get(name).with_context(|| format!("the {name} is missing"))
    }

    pub fn decision(&self, project: &Project, changes: &[Change]) -> Result<Decision> {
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

    pub fn change(&self) -> Result<Change> {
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

    pub fn note(&self, project: &Project) -> Result<Note> {
        let [text] = serde_json::from_str(self.need("change")?).context("the note is damaged")?;
        let (step, at) = self.step_and_time()?;
        Ok(Note { step, post: self.post(project)?.seq, reviewer: self.need("reviewer")?.into(), at, text })
    }

    /// The part's number, how many there are, and its text.
    pub fn part_of_audit(&self) -> Result<(usize, usize, String)> {
        serde_json::from_str(self.need("change")?).context("the audit is damaged")
    }

    pub fn step_and_time(&self) -> Result<(i64, Timestamp)> {
        Ok((parse_step(self.need("step")?)?, self.need("at")?.parse()?))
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

/// The label that a log's `key` stands for, and its key in this project. An unknown key comes from a project that
/// started with another version of the codebook. It is matched by the names that `changes` give it, the latest first.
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
