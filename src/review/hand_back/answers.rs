//! Reads a file's labels, and keeps those that may be news.

use std::collections::hash_map::Entry;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::posts::Posts;
use crate::formats::labels::{LabelReader, Purpose};
use crate::formats::{Input, LabelMap, Mark, Record, Ref, Sent, Skip};
use crate::label::Label;
use crate::store::{Project, Seq};

#[derive(Default)]
pub struct File {
    pub name: String,
    pub is_replab: bool,
    pub has_refs: bool,
    pub answers: Vec<Answer>,
    /// The first line with a label, closecall's columns and no ref.
    pub lost_ref: Option<usize>,
    /// Rows that came back as they went out, and are no answers: guesses, suspects, and other labels of people's.
    pub unchanged_guesses: usize,
    pub unchanged_suspects: usize,
    pub unchanged_labels: usize,
}

pub struct Answer {
    pub line: usize,
    pub post: Seq,
    pub label: Label,
    pub reference: Option<Ref>,
    /// Whether it may be just what went out, and counts only because every row has been checked.
    pub is_accepted: bool,
    pub annotator: Option<String>,
}

pub fn read(project: &Project, input: Input, map: &LabelMap, accepts_guesses: bool) -> Result<File> {
    let name = input.name.clone();
    let is_replab = input.layout().names == ["entity_id", "tweet_id", "polarity"];
    let mut file = File { name: name.clone(), is_replab, ..File::default() };
    let place = |line| format!("{name}, line {line}");
    let mut labels = LabelReader::new(project.labels(), map)?;
    let mut rows = Vec::new();
    for batch in input {
        let mut fault = None;
        batch?.read(|line, row| match row {
            Ok(record) => {
                if let Mark::Ref(reference) = record.mark
                    && !reference.is_of_question(project.question().further())
                {
                    fault.get_or_insert((line, Skip::fault(of_other_question(project, reference))));
                }
                let Some(label) = labels.read(&record.label, line) else { return };
                if let Some(is_accepted) = file.sift(line, &record, project.labels().names_of(label), accepts_guesses) {
                    rows.push((line, record.into_owned(), label, is_accepted));
                }
            }
            Err(skip) if skip.is_fault => drop(fault.get_or_insert((line, skip))),
            Err(_) => {}
        });
        if let Some((line, skip)) = fault {
            bail!("{}: {skip}", place(line));
        }
    }
    if file.lost_ref.is_some() && !accepts_guesses {
        return Ok(file);
    }
    labels.finish(&name, Purpose::Decisions)?;

    let mut posts = Posts::new(project);
    let mut places = HashMap::default();
    for (line, record, label, is_accepted) in rows {
        let reference = if let Mark::Ref(reference) = record.mark { Some(reference) } else { None };
        let post = posts.of_row(&record, reference).with_context(|| place(line))?;
        let answer = Answer { line, post, label, reference, is_accepted, annotator: record.annotator };
        match places.entry((post, answer.annotator.clone())) {
            Entry::Vacant(free) => {
                free.insert(file.answers.len());
                file.answers.push(answer);
            }
            Entry::Occupied(taken) => file.answers[*taken.get()].join(answer).with_context(|| place(line))?,
        }
    }
    Ok(file)
}

fn of_other_question(project: &Project, reference: Ref) -> String {
    let questions = project.questions().unwrap_or_default();
    let own = &project.question().name;
    match questions.iter().find(|question| reference.is_of_question(question.further())) {
        Some(other) if other.is_first() => {
            format!(
                "it was written for the first question; to correct {own}, edit a file from `export --question {own}`"
            )
        }
        Some(other) => format!("it was written for another question; add --question {}", other.name),
        None => "it was written for a question that this project does not have".into(),
    }
}

impl File {
    /// None for a row that came back unchanged, which is only counted. Otherwise returns whether the row is an answer
    /// only because of `--accept-guesses`.
    fn sift<'a>(
        &mut self,
        line: usize,
        record: &Record,
        mut names: impl Iterator<Item = &'a str>,
        accepts_guesses: bool,
    ) -> Option<bool> {
        self.has_refs |= matches!(record.mark, Mark::Ref(_));
        let reference = match record.mark {
            Mark::Ref(reference) if names.any(|name| reference.had(name)) => reference,
            Mark::LostRef { .. } => {
                self.lost_ref.get_or_insert(line);
                return Some(false);
            }
            _ => return Some(false),
        };
        match reference.sent {
            Sent::Labelled => self.unchanged_labels += 1,
            _ if record.is_chosen && record.annotator.is_some() && reference.sent.is_guess() => return Some(false),
            _ if accepts_guesses => return Some(true),
            Sent::Suspect => self.unchanged_suspects += 1,
            _ => self.unchanged_guesses += 1,
        }
        None
    }

    /// For a file that came from an export, and in which nothing tells edits from guesses.
    pub fn take_plain_answers_for_guesses(&mut self) {
        self.answers
            .iter_mut()
            .filter(|answer| answer.reference.is_none())
            .for_each(|answer| answer.is_accepted = true);
    }
}

impl Answer {
    /// Takes in a later row for the same post. In a labelling program, that is its annotator's later answer.
    fn join(&mut self, later: Answer) -> Result<()> {
        if !later.is_accepted && (self.is_accepted || later.annotator.is_some()) {
            *self = later;
            return Ok(());
        }
        let is_clear = later.label == self.label || later.is_accepted && !self.is_accepted;
        ensure!(is_clear, "line {} gives the same post another label; keep one", self.line);
        Ok(())
    }
}
