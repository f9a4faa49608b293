//! The decision log as a file, for reviewers on different machines. Merging files in any order, any
//! number of times, gives the same log.

use std::borrow::Cow;

use anyhow::{Context, Result};

use super::lookup::find;
use crate::formats::{Extra, Input, Record, Value, unguard};
use crate::post::Post;
use crate::store::{Action, Decision, Guess, Project, Reason};

/// These follow a row's `id` and `entity`.
pub const COLUMNS: [&str; 11] =
    ["action", "label", "reviewer", "at", "reason", "model", "model_label", "margin", "scores", "step", "reverses"];

/// With a letter in front, so that no spreadsheet rounds it.
fn step_name(step: i64) -> String {
    format!("s{step}")
}

/// Gives `each` every row of the log: its post, and its values in [`COLUMNS`].
pub fn each_row(project: &Project, mut each: impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    project.each_decision(|Decision { step, post, action, reverses, reviewer, at, reason, guess }| {
        let label = action.label().map_or("", |label| project.labels().name(label));
        let [at, margin, step, reverses] = [
            format!("{at:.3}"),
            guess.margin.to_string(),
            step_name(step),
            reverses.map(step_name).unwrap_or_default(),
        ];
        let values = [
            action.name(),
            label,
            &reviewer,
            &at,
            reason.name(),
            &guess.model,
            &guess.label,
            &margin,
            &guess.scores,
            &step,
            &reverses,
        ];
        let mut row = Extra::default();
        for (name, value) in COLUMNS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()) {
            row.push(
                name,
                &if ["margin", "scores"].contains(&name) { Value::Json(value) } else { Value::Text(value.into()) },
            );
        }
        each(&project.sure_post(post)?.post, &row)
    })
}

/// Adds a file's rows to the log, all or none. Returns how many were new, and how many were not.
pub fn merge(project: &mut Project, input: Input) -> Result<(usize, usize)> {
    let (name, is_guarded) = (input.name.clone(), !input.layout().is_json());
    let rows = input.all()?;
    project.write(|project| {
        let decision = |(line, row): (usize, Result<Record, _>)| {
            row.map_err(anyhow::Error::msg)
                .and_then(|record| read_row(project, &record, is_guarded))
                .with_context(|| format!("{name}, line {line}"))
        };
        let decisions = rows.into_iter().map(decision).collect::<Result<Vec<_>>>()?;
        let all = decisions.len();
        project.record(decisions).map(|new| (new, all - new))
    })
}

fn read_row(project: &Project, record: &Record, is_guarded: bool) -> Result<Decision> {
    let plain = |cell: &str| unguard(cell).filter(|_| is_guarded).unwrap_or(cell).to_owned();
    let members: foldhash::HashMap<Cow<str>, Value> = record.extra.members().collect();
    let cell = |name: &str| {
        members.get(name).map(|value| plain(value.as_str())).with_context(|| format!("the {name} is missing"))
    };
    let step = |name: String| {
        name.strip_prefix('s')
            .and_then(|step| step.parse::<i64>().ok())
            .filter(|step| (0..1 << 62).contains(step))
            .with_context(|| format!("{name:?} is not a step"))
    };
    let label = Some(plain(&record.label))
        .filter(|label| !label.is_empty())
        .map(|label| project.labels().parse(&label))
        .transpose()?;
    let scores = cell("scores")?;
    serde_json::from_str::<Vec<f64>>(&scores).context("the scores are not a list of numbers")?;
    let margin =
        cell("margin")?.parse().ok().filter(|margin: &f64| margin.is_finite()).context("the margin is not a number")?;
    let (id, entity) = (plain(&record.post.id), plain(&record.post.entity));
    let way_out = "import the same files with the same column flags as its reviewer, who then exports the log again";
    let post = find(project, &id, &entity)
        .ok()
        .with_context(|| format!("the post {id:?} is not in this project: {way_out}"))?;
    Ok(Decision {
        step: step(cell("step")?)?,
        post: post.seq,
        action: Action::from_parts(&cell("action")?, label)?,
        reverses: cell("reverses").ok().map(step).transpose()?,
        reviewer: cell("reviewer")?,
        at: cell("at")?.parse()?,
        reason: Reason::from_name(&cell("reason")?)?,
        guess: Guess { model: cell("model")?, label: cell("model_label")?, margin, scores },
    })
}
