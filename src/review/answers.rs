//! Decisions from a file of ids and labels, or from a corrected export.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::decide::Desk;
use super::known::Known;
use super::lookup::find_row;
use crate::formats::Input;
use crate::formats::labels::{LabelMap, LabelReader};
use crate::import::DerivedIds;
use crate::label::{Label, Source};
use crate::store::{Action, Project, Reason, StoredPost};
use crate::text::duplicate::Grouper;

/// Records, as one step, those of a file's labels that differ from the project's. Returns how many
/// did and how many did not. Any fault in the file records nothing.
pub fn record(
    project: &mut Project,
    desk: Desk,
    input: Input,
    map: &LabelMap,
    reason: Reason,
) -> Result<(usize, usize)> {
    let answers = project.read(|project| read(project, input, map))?;
    project.write(|project| {
        let mut changed = Vec::new();
        for (stored, label) in &answers {
            if is_news(project, desk.reviewer, reason, stored, *label)? {
                changed.push((stored.seq, Action::Label(*label)));
            }
        }
        let count = changed.len();
        desk.record(project, reason, changed)?;
        Ok((count, answers.len() - count))
    })
}

/// Each post that the file gives a person's label, once.
fn read(project: &mut Project, input: Input, map: &LabelMap) -> Result<Vec<(StoredPost, Label)>> {
    let (name, mut labels) = (input.name.clone(), LabelReader::new(project.labels(), map)?);
    let rows = input.all()?;
    let has_copies = rows.iter().flat_map(|(_, row)| row).any(|record| !record.copied_label.is_empty());
    let known = if has_copies { Known::load(project)? } else { Known::default() };
    let (mut answers, mut met, mut ids) = (Vec::new(), HashMap::default(), DerivedIds::default());
    for (line, row) in rows {
        let place = || format!("{name}, line {line}");
        let record = match row {
            Err(skip) if !skip.is_fault => continue,
            row => row.map_err(anyhow::Error::msg).with_context(place)?,
        };
        // Rows with no label too, since a derived id counts the identical rows before it.
        let stored = find_row(project, &record, &mut ids);
        let copied = labels.read(&record.copied_label, line);
        let Some(label) = labels.read(&record.label, line).or(copied) else { continue };
        let stored = stored.with_context(place)?;
        if copied.is_some() && !is_edited_copy(&known, &stored, label) {
            continue;
        }
        match met.insert(stored.seq, (line, label)) {
            None => answers.push((stored, label)),
            Some((first, other)) => {
                ensure!(other == label, "{}: line {first} gives the same post another label; keep one", place())
            }
        }
    }
    labels.finish(&name)?;
    Ok(answers)
}

/// Whether a row that was exported with its group's label has another now.
fn is_edited_copy(known: &Known, stored: &StoredPost, label: Label) -> bool {
    let group = Grouper::default().group(&stored.post.entity, &stored.post.text);
    known.label(stored, group).is_some_and(|(now, source)| source == Source::Duplicate && now != label)
}

fn is_news(project: &Project, reviewer: &str, reason: Reason, stored: &StoredPost, label: Label) -> Result<bool> {
    Ok(match reason {
        Reason::Settlement => true,
        // It counts for agreement even where it is the same as the first.
        Reason::SecondOpinion => {
            let verdicts = project.standing_on(stored.seq)?;
            !verdicts.iter().any(|verdict| verdict.reviewer == reviewer && verdict.action == Action::Label(label))
        }
        _ => project.human_label(stored.seq)?.or(stored.imported_label) != Some(label),
    })
}
