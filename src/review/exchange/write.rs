//! Gives out the log's rows.

use anyhow::Result;
use serde_json::json;

use super::audit;
use super::cells::{AUDIT, COLUMNS, NOTE, key_name, step_name, text_hash};
use crate::formats::{Extra, Value};
use crate::post::Post;
use crate::store::{Change, Decision, Note, Project, Verdict};

/// Gives `each` every row of the log: its post, and its values in [`COLUMNS`]. The log of the first question has those
/// of the others too.
pub fn each_row(project: &mut Project, mut each: impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let questions =
        if project.question().is_first() { project.all_questions()? } else { vec![project.question().clone()] };
    questions.iter().try_for_each(|question| {
        project.on_question(question, |project| {
            each_change(project, &mut each)?;
            each_decision(project, &mut each)?;
            each_audit(project, &mut each)
        })
    })?;
    each_note(project, &mut each)
}

/// An audit takes a row for each of its parts.
fn each_audit(project: &Project, each: &mut impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    for drawn in project.audits_of_any_labels()?.iter().rev() {
        let parts = audit::to_parts(project, drawn)?;
        for (number, part) in (1..).zip(&parts) {
            let cells = [
                ("action", AUDIT),
                ("at", &format!("{:.3}", drawn.at)),
                ("step", &step_name(drawn.step)),
                ("question", &project.question().key),
                ("change", &json!([number, parts.len(), part]).to_string()),
            ];
            each(&Post::default(), &row_of(cells))?;
        }
    }
    Ok(())
}

fn each_note(project: &Project, each: &mut impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    for Note { step, post, reviewer, at, text } in project.all_notes()? {
        let stored = project.sure_post(post)?;
        let cells = [
            ("action", NOTE),
            ("reviewer", &reviewer),
            ("at", &format!("{at:.3}")),
            ("step", &step_name(step)),
            ("post_key", &key_name(stored.key)),
            ("text_hash", &text_hash(&stored.post)),
            ("change", &json!([text]).to_string()),
        ];
        each(&stored.post, &row_of(cells))?;
    }
    Ok(())
}

/// A change has no post. Its `label` is the key of what it changes.
fn each_change(project: &Project, each: &mut impl FnMut(&Post, &Extra) -> Result<()>) -> Result<()> {
    let this_copy = project.copy_name()?;
    let mut changes = project.changes()?;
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
            &key_name(stored.key),
            &text_hash(&stored.post),
            &project.question().key,
            "",
        ];
        each(&stored.post, &row_of(COLUMNS.into_iter().zip(values)))
    })
}
