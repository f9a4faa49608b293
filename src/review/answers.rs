//! Decisions from a file of ids and labels, or from a corrected export.

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::decide::Desk;
use super::known::Known;
use super::lookup::find_rows;
use crate::formats::labels::{LabelMap, LabelReader, Purpose};
use crate::formats::{Input, Origin};
use crate::label::{Label, Source};
use crate::store::{Action, Project, Reason, StoredPost, Verdict, label_of};
use crate::text::duplicate::{Group, Grouper};

pub struct Answers(Vec<Answer>);

struct Answer {
    stored: StoredPost,
    label: Label,
    origin: Origin,
}

/// What became of a file's rows.
#[derive(Default)]
pub struct Tally {
    pub recorded: usize,
    pub already_there: usize,
    /// The model's own labels.
    pub guesses: usize,
    /// The model's own labels or edits to them, with nothing to tell which.
    pub unscored: usize,
    /// Labels that someone has replaced since the file was exported.
    pub outdated: usize,
}

impl Answers {
    /// Fails on any fault in the file.
    pub fn read(project: &mut Project, input: Input, map: &LabelMap) -> Result<Answers> {
        let (name, is_json) = (input.name.clone(), input.layout().is_json());
        let place = |line| format!("{name}, line {line}");
        let rows = input.all()?.into_iter().filter(|(_, row)| !row.as_ref().is_err_and(|skip| !skip.is_fault));
        let rows = rows.map(|(line, row)| Ok((line, row.map_err(anyhow::Error::msg).with_context(|| place(line))?)));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let posts =
            project.read(|project| find_rows(project, &Vec::from_iter(rows.iter().map(|(_, row)| &row.post))))?;

        let (mut labels, mut met, mut answers) =
            (LabelReader::new(project.labels(), map)?, HashMap::default(), Vec::new());
        for ((line, row), stored) in rows.into_iter().zip(posts) {
            let Some(label) = labels.read(&row.label, line) else { continue };
            // A program answers each row that it hands back. A person leaves most of a table as it was.
            let origin = if is_json && row.origin == Origin::Listed { Origin::Given } else { row.origin };
            let answer = Answer { stored: stored.with_context(|| place(line))?, label, origin };
            match met.insert(answer.stored.seq, (line, label)) {
                None => answers.push(answer),
                Some((first, other)) => {
                    ensure!(other == label, "{}: line {first} gives the same post another label; keep one", place(line))
                }
            }
        }
        labels.finish(&name, Purpose::Decisions)?;
        Ok(Answers(answers))
    }

    /// Records, as one step, the labels that a person has given or changed. With `accepts_guesses`
    /// the model's count too, but replace no person's.
    pub fn record(&self, project: &mut Project, desk: Desk, reason: Reason, accepts_guesses: bool) -> Result<Tally> {
        project.write(|project| {
            let has_copies = self.0.iter().any(|answer| answer.origin == Origin::Copied);
            let known = if has_copies { Known::load(project)? } else { Known::default() };
            // A copy that still equals its original's row has not been edited, whatever the group has now.
            let originals = self
                .0
                .iter()
                .filter(|answer| has_copies && matches!(answer.origin, Origin::Imported | Origin::Decided));
            let originals = HashSet::from_iter(originals.map(|answer| (answer.group(), answer.label)));
            let is_edited =
                |copy: &Answer| !originals.contains(&(copy.group(), copy.label)) && copy.differs_from_group(&known);
            let (mut tally, mut changed) = (Tally::default(), Vec::new());
            for answer in &self.0 {
                let verdicts = project.standing_on(answer.stored.seq)?;
                let now = label_of(&verdicts).or(answer.stored.imported_label);
                let is_own = |verdict: &Verdict| {
                    verdict.reviewer == desk.reviewer && verdict.action.label() == Some(answer.label)
                };
                *match (answer.origin, reason) {
                    (Origin::Guessed | Origin::Listed, _) if !accepts_guesses => &mut tally.guesses,
                    (Origin::Unscored, _) if !accepts_guesses => &mut tally.unscored,
                    (Origin::Copied, _) if !is_edited(answer) => &mut tally.already_there,
                    // A second opinion counts for agreement even where it is the same as the first.
                    (_, Reason::SecondOpinion) if verdicts.iter().any(is_own) => &mut tally.already_there,
                    (_, Reason::Script) if now == Some(answer.label) => &mut tally.already_there,
                    (_, Reason::Script) if now.is_some() && answer.is_outdated(&verdicts) => &mut tally.outdated,
                    _ => {
                        changed.push((answer.stored.seq, Action::Label(answer.label)));
                        &mut tally.recorded
                    }
                } += 1;
            }
            desk.record(project, reason, changed).map(|()| tally)
        })
    }
}

impl Answer {
    fn group(&self) -> Option<Group> {
        Grouper::default().group(&self.stored.post.entity, &self.stored.post.text)
    }

    fn differs_from_group(&self, known: &Known) -> bool {
        known
            .label(&self.stored, self.group())
            .is_some_and(|(now, source)| source == Source::Duplicate && now != self.label)
    }

    /// Whether the row says what the project once did, and not what a person has typed over that.
    fn is_outdated(&self, verdicts: &[Verdict]) -> bool {
        match self.origin {
            Origin::Given | Origin::Copied => false,
            Origin::Imported => self.stored.imported_label == Some(self.label),
            Origin::Decided => verdicts.iter().any(|verdict| verdict.action.label() == Some(self.label)),
            Origin::Guessed | Origin::Listed | Origin::Unscored => true,
        }
    }
}
