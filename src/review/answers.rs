//! Decisions from a file of ids and labels, or from a corrected export.

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::decide::{Desk, Entry};
use super::known::Known;
use super::lookup::find_rows;
use crate::formats::labels::{LabelMap, LabelReader, Purpose};
use crate::formats::{Input, Origin, Role};
use crate::label::Label;
use crate::model::{Classifier, Options};
use crate::store::{Action, Project, Reason, StoredPost, Verdict};
use crate::text::duplicate::{Group, Grouper};

/// People agree with the model on about 60% of its close calls, so a table that does on this many has its guesses.
const SHARE_OF_GUESSES: f64 = 0.9;
/// On so many, of each of two labels: one label's could all be one text that the model has right.
const FEWEST_GUESSES: usize = 15;

pub struct Answers {
    answers: Vec<Answer>,
    /// Unchanged guesses whose posts cannot be found, and need not be.
    stray_guesses: usize,
    /// Whether the model's guesses count too. They replace no person's label.
    accepts_guesses: bool,
    is_table_of_posts: bool,
}

struct Answer {
    line: usize,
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
    /// The line and id of each row whose label was the post's once, and has been replaced or undone.
    pub outdated: Vec<(usize, String)>,
}

impl Answers {
    /// Fails on any fault in the file.
    pub fn read(project: &mut Project, input: Input, map: &LabelMap, accepts_guesses: bool) -> Result<Answers> {
        let (name, is_json) = (input.name.clone(), input.layout().is_json());
        let is_table_of_posts = !is_json && input.layout().taken.iter().any(|(role, _)| *role == Role::Text);
        let place = |line| format!("{name}, line {line}");
        let rows = input.all()?.into_iter().filter(|(_, row)| !row.as_ref().is_err_and(|skip| !skip.is_fault));
        let rows = rows.map(|(line, row)| Ok((line, row.map_err(anyhow::Error::msg).with_context(|| place(line))?)));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let posts =
            project.read(|project| find_rows(project, &Vec::from_iter(rows.iter().map(|(_, row)| &row.post))))?;

        let mut labels = LabelReader::new(project.labels(), map)?;
        let (mut met, mut answers, mut stray_guesses) = (HashMap::default(), Vec::new(), 0);
        for ((line, row), stored) in rows.into_iter().zip(posts) {
            let Some(label) = labels.read(&row.label, line) else { continue };
            // A program answers each row that it hands back. A person leaves most of a table as it was.
            let origin = if is_json && row.origin == Origin::Listed { Origin::Given } else { row.origin };
            if stored.is_err() && origin.is_guess() && !accepts_guesses {
                stray_guesses += 1;
                continue;
            }
            let answer = Answer { line, stored: stored.with_context(|| place(line))?, label, origin };
            match met.insert(answer.stored.seq, (line, label)) {
                None => answers.push(answer),
                Some((first, other)) => {
                    ensure!(other == label, "{}: line {first} gives the same post another label; keep one", place(line))
                }
            }
        }
        labels.finish(&name, Purpose::Decisions)?;
        Ok(Answers { answers, stray_guesses, accepts_guesses, is_table_of_posts })
    }

    /// Records, as one step, the labels that a person has given or changed.
    pub fn record(mut self, project: &mut Project, desk: Desk, reason: Reason) -> Result<Tally> {
        project.read(|project| self.unmask_guesses(project, desk.classifier))?;
        project.write(|project| {
            let has_copies = self.answers.iter().any(|answer| answer.origin == Origin::Copied);
            let known = if has_copies { Known::load(project)? } else { Known::default() };
            // A copy that still equals its original's row has not been edited, whatever the group has now.
            let is_original =
                |answer: &&Answer| matches!(answer.origin, Origin::Imported | Origin::Decided | Origin::Edited);
            let originals = self.answers.iter().filter(|answer| has_copies && is_original(answer));
            let originals = HashSet::from_iter(originals.map(|answer| (answer.group(), answer.label)));
            let is_edited =
                |copy: &Answer| !originals.contains(&(copy.group(), copy.label)) && copy.differs_from_group(&known);
            let (mut tally, mut changed) = (Tally { guesses: self.stray_guesses, ..Tally::default() }, Vec::new());
            for answer in &self.answers {
                let standing = project.standing_on(answer.stored.seq)?;
                let (now, verdicts) = (standing.label().map(|now| now.label), standing.verdicts);
                let is_own = |verdict: &Verdict| {
                    verdict.author.reviewer == desk.reviewer && verdict.action.label() == Some(answer.label)
                };
                // An opinion, or a settlement that was written out, counts even where it is the post's label already.
                let must_change =
                    reason == Reason::Script || reason == Reason::Settlement && answer.origin != Origin::Given;
                match answer.origin {
                    _ if must_change && now != Some(answer.label) && answer.is_outdated(project, &verdicts, now)? => {
                        tally.outdated.push((answer.line, answer.stored.post.id.to_string()))
                    }
                    Origin::Guessed | Origin::Listed if !self.accepts_guesses => tally.guesses += 1,
                    Origin::Unscored if !self.accepts_guesses => tally.unscored += 1,
                    Origin::Copied if !is_edited(answer) => tally.already_there += 1,
                    _ if must_change && now == Some(answer.label) => tally.already_there += 1,
                    _ if reason == Reason::SecondOpinion && verdicts.iter().any(is_own) => tally.already_there += 1,
                    _ => changed.push(Entry::new(answer.stored.seq, Action::Label(answer.label), reason)),
                }
            }
            tally.recorded = changed.len();
            desk.record(project, changed).map(|()| tally)
        })
    }

    /// Knows the guesses in an export that has lost every column that would show them.
    fn unmask_guesses(&mut self, project: &Project, classifier: &Classifier) -> Result<()> {
        if self.accepts_guesses || !self.is_table_of_posts {
            return Ok(());
        }
        let (mut predict, mut alike) = (classifier.predictor(), Vec::new());
        let (mut close_calls, mut agreed) = (0, vec![0; classifier.labels.all().count()]);
        for answer in self.answers.iter_mut().filter(|answer| answer.origin == Origin::Given) {
            if project.standing_on(answer.stored.seq)?.label().is_some() {
                continue;
            }
            let prediction = predict(&answer.stored.post);
            let is_close = usize::from(prediction.margin < Options::default().margin);
            close_calls += is_close;
            if prediction.label() == answer.label {
                agreed[classifier.labels.place(answer.label)] += is_close;
                alike.push(answer);
            }
        }
        let is_telling = agreed.iter().filter(|&&posts| posts >= FEWEST_GUESSES).count() >= 2;
        if is_telling && agreed.iter().sum::<usize>() as f64 >= SHARE_OF_GUESSES * close_calls as f64 {
            alike.into_iter().for_each(|answer| answer.origin = Origin::Guessed);
        }
        Ok(())
    }
}

impl Answer {
    fn group(&self) -> Option<Group> {
        Grouper::default().group(&self.stored.post.entity, &self.stored.post.text)
    }

    fn differs_from_group(&self, known: &Known) -> bool {
        let of_group = self.group().and_then(|group| known.label_of_group(group));
        known.persons_label(self.stored.seq).is_none() && of_group.is_some_and(|now| now != self.label)
    }

    /// Whether the row says what the project once did, and not what a person has typed over that.
    fn is_outdated(&self, project: &Project, standing: &[Verdict], now: Option<Label>) -> Result<bool> {
        let is_among = |verdicts: &[Verdict]| verdicts.iter().any(|verdict| verdict.action.label() == Some(self.label));
        Ok(match self.origin {
            Origin::Given | Origin::Copied => false,
            Origin::Imported => project.imported_label(self.stored.seq)? == Some(self.label),
            Origin::Decided => is_among(&project.history_of(self.stored.seq)?),
            Origin::Edited => is_among(standing),
            Origin::Guessed | Origin::Listed | Origin::Unscored => now.is_some(),
        })
    }
}
