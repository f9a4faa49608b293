//! The decision log as a file, for reviewers on different machines. Merging files in any order, any
//! number of times, gives the same log.

use std::borrow::Cow;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::lookup::find;
use crate::formats::{Extra, Input, Record, Value, unguard};
use crate::post::{Post, PostKey};
use crate::store::{Action, Author, Decision, Guess, How, Project, Reason, StoredPost, Verdict};
use crate::text::stable_hash;

/// These follow a row's `id` and `entity`. A log of format 1 ends with `reverses`.
#[rustfmt::skip]
pub const COLUMNS: [&str; 16] = [
    "action", "label", "reviewer", "at", "reason", "model", "model_label", "margin", "scores", "step", "reverses",
    "how", "annotator", "copy", "post_key", "text_hash",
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

/// Gives `each` every row of the log: its post, and its values in [`COLUMNS`].
pub fn each_row(project: &Project, mut each: impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let this_copy = project.copy_name()?;
    project.each_decision(|Decision { verdict, reverses, at, guess }| {
        let Verdict { step, post, action, author, reason, how } = verdict;
        let stored = project.sure_post(post)?;
        let values: [&str; COLUMNS.len()] = [
            action.name(),
            action.label().map_or("", |label| project.label_key(label)),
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
        ];
        let mut row = Extra::default();
        for (name, value) in COLUMNS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()) {
            let is_json = ["margin", "scores"].contains(&name);
            row.push(name, &if is_json { Value::Json(value) } else { Value::Text(value.into()) });
        }
        each(&stored.post, &row)
    })
}

/// Adds a file's rows to the log, all or none. Returns how many were new, and how many were not.
pub fn merge(project: &mut Project, input: Input) -> Result<(usize, usize)> {
    let (name, is_guarded) = (input.name.clone(), !input.layout().is_json());
    let rows = input.all()?;
    project.write(|project| {
        let decision = |(line, row): (usize, Result<Record, _>)| {
            row.map_err(anyhow::Error::msg)
                .and_then(|record| LogRow::new(&record, is_guarded).decision(project))
                .with_context(|| format!("{name}, line {line}"))
        };
        let decisions = rows.into_iter().map(decision).collect::<Result<Vec<_>>>()?;
        let all = decisions.len();
        project.record(decisions).map(|new| (new, all - new))
    })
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

    fn decision(&self, project: &Project) -> Result<Decision> {
        let label = self.get("label").map(|label| project.labels().parse(label)).transpose()?;
        let reason = Reason::from_name(self.need("reason")?)?;
        let verdict = Verdict {
            step: parse_step(self.need("step")?)?,
            post: self.post(project)?.seq,
            action: Action::from_parts(self.need("action")?, label)?,
            author: Author {
                reviewer: self.need("reviewer")?.into(),
                copy: self.get("copy").unwrap_or(UNNAMED_COPY).into(),
                annotator: self.get("annotator").unwrap_or_default().into(),
            },
            reason,
            how: self.get("how").map_or(Ok(reason.usual_how()), How::from_name)?,
        };
        let reverses = self.get("reverses").map(parse_step).transpose()?;
        Ok(Decision { verdict, reverses, at: self.need("at")?.parse()?, guess: self.guess()? })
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
