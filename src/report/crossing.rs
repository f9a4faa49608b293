//! A further question's merged labels, against the first question's and against the entity.

use std::collections::BTreeMap;

use anyhow::Result;

use super::selection::{Selection, time_of_post};
use crate::label::Labels;
use crate::parallel::cores;
use crate::review::merge::{Merged, scan};
use crate::review::questions::Answers;
use crate::review::train;
use crate::store::{Project, Question};

/// For each of the question's labels and then irrelevant, how many posts have it.
pub type Row = (String, Vec<usize>);

pub struct Crossing {
    pub question: String,
    pub labels: Labels,
    /// The rows of both are those with any posts: in the order of the first question's labels, and the largest entity first.
    pub by_label: Vec<Row>,
    pub by_entity: Vec<Row>,
    /// How many of the posts have a person's answer to the question.
    pub by_people: usize,
}

/// For the first question, one for each of the others. For one of those, its own.
pub fn crossings(project: &mut Project, selection: &Selection) -> Result<Vec<Crossing>> {
    let own = project.question().clone();
    let mut further = Answers::of_further_questions(project)?;
    further.retain(|answers| own.is_first() || answers.question == own);
    project.on_question(&Question::first(), |project| {
        further.into_iter().map(|answers| cross(project, answers, selection)).collect()
    })
}

fn cross(project: &mut Project, answers: Answers, selection: &Selection) -> Result<Crossing> {
    let first = train::current(project)?.classifier;
    let mut by_label = BTreeMap::new();
    let mut by_entity = BTreeMap::new();
    let mut by_people = 0;
    let none = || vec![0; answers.labels.classes() + 1];
    scan(project, &first, cores(), Ok, |page: Vec<Merged>| {
        for Merged { stored, label, .. } in page {
            let is_selected =
                selection.has_entity(&stored.post.entity) && selection.has_time(time_of_post(&stored.post.time));
            let Some((answer, source)) = answers.of(stored.seq).filter(|_| is_selected) else { continue };
            by_label.entry(label).or_insert_with(none)[answers.labels.place(answer)] += 1;
            by_entity.entry(stored.post.entity.into_owned()).or_insert_with(none)[answers.labels.place(answer)] += 1;
            by_people += usize::from(source.is_a_persons());
        }
        Ok(())
    })?;
    let has_entities = by_entity.keys().any(|name| !name.is_empty());
    let mut by_entity = Vec::from_iter(by_entity.into_iter().filter(|_| has_entities));
    by_entity.sort_by_key(|(_, posts)| std::cmp::Reverse(posts.iter().sum::<usize>()));
    let by_label = by_label.into_iter().map(|(label, posts)| (first.labels.name(label).into(), posts)).collect();
    Ok(Crossing { question: answers.question.name, labels: answers.labels, by_label, by_entity, by_people })
}
