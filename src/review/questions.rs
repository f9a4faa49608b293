//! Further questions, which are asked where the first has a given label.

use anyhow::{Context, Result, bail, ensure};

use super::merge::{Merged, scan};
use super::train;
use crate::formats::write::is_own_column;
use crate::label::{Label, Labels, Source, is_same_name};
use crate::parallel::cores;
use crate::store::{Project, Question, Scope, Seq, State};

/// A byte for each place in import order: whether the question applies, by the first question's merged label.
const ASKED: u8 = 1;
/// The question does not apply, but the post's first label is the model's or a duplicate's, and so may change.
const PROBABLY_NOT: u8 = 2;

pub fn find(project: &Project, name: &str) -> Result<Question> {
    let questions = project.questions()?;
    let names = Vec::from_iter(questions.iter().map(|question| question.name.clone())).join(", ");
    let found = questions.into_iter().find(|question| is_same_name(&question.name, name));
    found.with_context(|| format!("no question {name:?}: the project has {names}; `closecall question add` adds one"))
}

/// Makes the project work on `question`, and on the posts that it applies to now.
pub fn select(project: &mut Project, question: &Question) -> Result<()> {
    if question.is_first() {
        return project.turn_to(question, Scope::default());
    }
    let (state, marks) = project.on_question(&Question::first(), |project| marks(project, question))?;
    let mut posts = Vec::from_iter(marks.iter().map(|&mark| mark == ASKED));
    // A person's answer stays, however the first question's model changes its mind.
    let answered = project.on_question(question, |project| project.persons_labels())?.into_keys();
    let mut only_answered = Vec::from_iter(answered.filter(|&post| marks.get(post as usize) == Some(&PROBABLY_NOT)));
    only_answered.sort_unstable();
    only_answered.iter().for_each(|&post| posts[post as usize] = true);
    let scope = Scope { posts: Some(posts.into()), only_answered: only_answered.into(), version: state.decision + 1 };
    project.turn_to(question, scope)
}

/// One byte for each post: `ASKED`, `PROBABLY_NOT` or 0. The caller must have turned the project to its first question.
fn marks(project: &mut Project, question: &Question) -> Result<(State, Vec<u8>)> {
    let name = format!("scope of {}", question.key);
    let now = project.state()?;
    if let Some(kept) = project.kept(&name, |state| state == now)? {
        return Ok(kept);
    }
    let when = question.when.as_deref().map(|key| project.meaning_of_key(key).flatten());
    let mark = |merged: &Merged| match when.map_or(merged.label != Label::Irrelevant, |when| when == Some(merged.label))
    {
        true => ASKED,
        false if merged.source.is_a_persons() => 0,
        false => PROBABLY_NOT,
    };
    let (trained, mut marks) = (train::current(project)?, Vec::new());
    let digest = |page: Vec<Merged>| Ok(Vec::from_iter(page.iter().map(|merged| (merged.stored.seq, mark(merged)))));
    scan(project, &trained.classifier, cores(), digest, |page| {
        page.into_iter().for_each(|(post, mark)| set(&mut marks, post, mark));
        Ok(())
    })?;
    project.keep(&name, trained.state, &marks)?;
    Ok((trained.state, marks))
}

fn set<T: Clone + Default>(by_post: &mut Vec<T>, post: Seq, value: T) {
    by_post.resize(by_post.len().max(post as usize + 1), T::default());
    by_post[post as usize] = value;
}

/// A further question's merged labels.
pub struct Answers {
    pub question: Question,
    pub labels: Labels,
    by_post: Vec<Option<(Label, Source)>>,
}

impl Answers {
    /// Those of every question but the first. The project is then back at its own.
    pub fn of_further_questions(project: &mut Project) -> Result<Vec<Answers>> {
        let read = |project: &mut Project, question: Question| {
            select(project, &question)?;
            let classifier = train::current(project)?.classifier;
            let mut by_post = Vec::new();
            let digest = |page: Vec<Merged>| {
                Ok(Vec::from_iter(page.iter().map(|merged| (merged.stored.seq, (merged.label, merged.source)))))
            };
            scan(project, &classifier, cores(), digest, |page| {
                page.into_iter().for_each(|(post, answer)| set(&mut by_post, post, Some(answer)));
                Ok(())
            })?;
            Ok(Answers { question, labels: project.labels().clone(), by_post })
        };
        let further = project.questions()?.into_iter().skip(1);
        further.map(|question| project.on_question(&Question::first(), |project| read(project, question))).collect()
    }

    /// None where the question does not apply.
    pub fn of(&self, post: Seq) -> Option<(Label, Source)> {
        *self.by_post.get(post as usize)?
    }
}

/// Fails with the cause if a new question cannot have this name, which becomes that of a column in exports.
pub(super) fn check_name(project: &Project, name: &str) -> Result<()> {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|sign| sign.is_alphanumeric() || " _-".contains(sign));
    ensure!(
        is_plain && name.len() <= 100,
        "{name:?} cannot name a question: use up to 100 letters, digits, spaces, - and _"
    );
    ensure!(find(project, name).is_err(), "the project has a question {name:?} already");
    if is_own_column(name) || name.to_lowercase().ends_with("_source") {
        bail!("exports need the column name {name:?} for themselves; give the question another");
    }
    Ok(())
}
