//! Changes to a codebook, checked and logged. No decision changes: it has its label's key, and a key stays.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::questions;
use crate::label::{Label, Labels, check_name, is_same_name};
use crate::store::{Author, Change, Edit, Project, Question};
use crate::text::stable_hash;

/// In characters.
const LONGEST_DESCRIPTION: usize = 2000;

/// A change as a person asks for it, with labels by their names.
#[derive(Clone, Copy)]
pub enum Amendment<'a> {
    Add { name: &'a str, description: &'a str },
    Describe { label: &'a str, description: &'a str },
    Rename { label: &'a str, name: &'a str },
    Merge { from: &'a str, into: &'a str },
}

/// Logs the change as one step, and says what it did.
pub fn amend(project: &mut Project, reviewer: &str, amendment: Amendment) -> Result<String> {
    project.write(|project| {
        project.reload()?;
        let labels = project.labels();
        let key = |name: &str| {
            let label = labels.parse(name)?;
            ensure!(label != Label::Irrelevant, "{name} is every project's label, and cannot be changed");
            let now = labels.name(label);
            ensure!(is_same_name(now, name), "{name} has become {now}; undo that first, or name {now}");
            Ok(project.label_key(label).to_owned())
        };
        let (subject, edit) = match amendment {
            Amendment::Add { name, description } => {
                let name = checked_name(name, labels.names())?;
                // A withdrawn label's key is free again.
                let subject = free_key(&name, |key| project.meaning_of_key(key).flatten().is_some());
                (subject, Edit::Add { name, description: checked_description(description)? })
            }
            Amendment::Describe { label, description } => {
                (key(label)?, Edit::Describe(checked_description(description)?))
            }
            Amendment::Rename { label, name } => {
                let own = labels.name(labels.parse(label)?);
                let others = Vec::from_iter(labels.names().iter().filter(|&other| other != own).cloned());
                let name = checked_name(name, &others).context("to join two labels, merge them")?;
                (key(label)?, Edit::Rename(name))
            }
            Amendment::Merge { from, into } => {
                ensure!(labels.parse(from)? != labels.parse(into)?, "{from} and {into} are one label already");
                ensure!(labels.classes() > 2, "a question needs at least two labels");
                (key(from)?, Edit::Merge(key(into)?))
            }
        };
        let done = in_words(project, &subject, &edit);
        log(project, reviewer, subject, edit, None).map(|()| done)
    })
}

/// Adds a question that is asked where the first has the label `when`, or else of every relevant post.
pub fn ask(project: &mut Project, reviewer: &str, name: &str, labels: &Labels, when: Option<&str>) -> Result<()> {
    project.on_question(&Question::first(), |project| {
        project.write(|project| {
            questions::check_name(project, name)?;
            let when = when.map(|label| project.labels().parse(label).context("--when")).transpose()?;
            let when = when.map(|label| project.label_key(label).to_owned());
            let key = question_key(name, labels, when.as_deref());
            let described = |(class, name): (usize, &String)| (name.clone(), labels.description(class).to_owned());
            let labels = labels.names().iter().enumerate().map(described).collect();
            let taken = project.all_questions()?;
            let key = free_key(&key, |key| taken.iter().any(|question| question.key == key));
            log(project, reviewer, key, Edit::Ask { name: name.into(), labels, when }, None)
        })
    })
}

/// A new question's key: its name, and a hash of its labels and its condition. When two copies of a project merge,
/// their questions are the same only if all three agree.
fn question_key(name: &str, labels: &Labels, when: Option<&str>) -> String {
    let mut names = Vec::from_iter(labels.names().iter().map(|name| name.to_lowercase()));
    names.sort();
    format!("{name} {:04x}", stable_hash(format!("{names:?} {when:?}")) as u16)
}

pub(super) fn log(
    project: &mut Project,
    reviewer: &str,
    subject: String,
    edit: Edit,
    reverses: Option<i64>,
) -> Result<()> {
    let (step, at) = (project.next_step()?, jiff::Timestamp::now());
    project.record_change(&Change { step, subject, edit, reverses, author: Author::here(reviewer), at }).map(drop)
}

/// Describes a change in words. The change must not be in effect: it is about to be made, or has just been undone.
pub(super) fn in_words(project: &Project, subject: &str, edit: &Edit) -> String {
    let name = |key: &str| {
        let own = project.meaning_of_key(key).flatten().filter(|&label| project.label_key(label) == key);
        own.map_or(key.to_owned(), |label| project.labels().name(label).into())
    };
    match edit {
        Edit::Add { name, .. } => format!("the new label {name}"),
        Edit::Describe(_) => format!("the new description of {}", name(subject)),
        Edit::Rename(new) => format!("the renaming of {} to {new}", name(subject)),
        Edit::Merge(into) => format!("the merge of {} into {}", name(subject), name(into)),
        Edit::Ask { name, .. } => format!("the new question {name}"),
        Edit::Undo => format!("the undoing of a change to {}", name(subject)),
    }
}

/// Describes an undone change. Undoing does not remove a label or question that is in use, and the text says so.
pub(super) fn undone_in_words(project: &Project, Change { subject, edit, .. }: &Change) -> Result<String> {
    let rest = match edit {
        Edit::Add { .. } if project.is_label_given(subject)? => ", but it stays as long as any post has it",
        Edit::Ask { .. } if project.questions()?.iter().any(|question| question.key == *subject) => {
            ", but it stays as long as it has answers"
        }
        _ => "",
    };
    Ok(in_words(project, subject, edit) + rest)
}

fn checked_name(name: &str, others: &[String]) -> Result<String> {
    if let Some(taken) = others.iter().find(|other| is_same_name(other, name.trim())) {
        bail!("the project has the label {taken} already");
    }
    check_name(name.trim(), others).map_err(|cause| anyhow!(cause))?;
    Ok(name.trim().into())
}

fn checked_description(description: &str) -> Result<String> {
    let is_short = description.chars().count() <= LONGEST_DESCRIPTION;
    ensure!(is_short, "the description is over the limit of {LONGEST_DESCRIPTION} characters");
    Ok(description.trim().into())
}

/// The name itself, so that two copies that add the same label mean the same; with a number if that is taken.
fn free_key(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name} #{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|key| !is_taken(key)).unwrap_or_default()
}
