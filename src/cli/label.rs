use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::global::{Global, usage};
use super::reading::Reading;
use super::terminal::{note, say};
use crate::formats::{Input, ReadOptions, Role, is_decision_log};
use crate::label::Labels;
use crate::progress::Reporter;
use crate::review::decide::{Desk, Entry};
use crate::review::exchange::Taken;
use crate::review::hand_back::{Conflict, HandBack, Outcome};
use crate::review::lookup::find;
use crate::review::team::{self, Opinions};
use crate::review::{exchange, train};
use crate::store::{Action, How, Project, Reason};
use crate::text::display::{count, one_line, thousands};

#[derive(Args)]
#[command(mut_group("Reading", |group| group.conflicts_with("id")))]
pub struct Label {
    /// The post's id
    #[arg(required_unless_present = "from")]
    id: Option<String>,
    /// One of the project's labels, or irrelevant
    label: Option<String>,
    /// The post's entity, where several share the id
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    entity: String,
    /// Record, all or nothing, the labels that a person has given or changed in a file, or a log from `export --decisions`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["id", "entity"])]
    from: Option<PathBuf>,
    /// You have checked every row of the file, so record the unchanged guesses too, and confirm the unchanged suspects
    #[arg(long, conflicts_with = "id")]
    accept_guesses: bool,
    /// These labels end reviewers' disagreements
    #[arg(long)]
    settle: bool,
    /// These labels count for agreement, and replace nobody's
    #[arg(long, conflicts_with = "settle")]
    second_opinion: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Label {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.from.is_none() && self.label.is_none() {
            return Err(usage("give an id and its label or, for a file of them, `closecall label --from FILE`"));
        }
        let mut project = global.open()?;
        let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
        let disagreements = if let Some(file) = &self.from {
            self.record_file(&mut project, desk, file)?;
            Opinions::new(&team::contested(&project)?).disagreements()
        } else {
            let [id, label] = [&self.id, &self.label].map(|word| word.as_deref().unwrap_or_default());
            let label = project.labels().parse(label)?;
            let post = find(&project, id, &self.entity)?.seq;
            let standing = project.standing_on(post)?;
            let is_second_opinion =
                !self.settle && team::is_giving_second_opinion(&project, post, &standing, desk.reviewer)?;
            let (reason, how, remark) = match self.second_opinion || is_second_opinion {
                true => (Reason::SecondOpinion, How::Blind, ", as a second opinion"),
                false => (self.reason(), How::Read, ""),
            };
            desk.record(&mut project, [Entry { how, ..Entry::new(post, Action::Label(label), reason) }])?;
            say(format_args!("Labelled {id} {}{remark}.", project.labels().name(label)))?;
            if !project.is_asked_of(post) {
                note(
                    "This question is not asked of that post. The answer counts unless a person has given it another first label.",
                );
            }
            Opinions::new(&[(post, project.standing_on(post)?)]).disagreements()
        };
        if !disagreements.is_empty() {
            note(format_args!(
                "Reviewers disagree on {}: see `closecall queue --disagreements`, and end one with `closecall label ID LABEL --settle`.",
                if self.from.is_some() { count(disagreements.len(), "post") } else { "this post".into() }
            ));
        }
        Ok(())
    }

    fn reason(&self) -> Reason {
        match self {
            Label { settle: true, .. } => Reason::Settlement,
            Label { second_opinion: true, .. } => Reason::SecondOpinion,
            _ => Reason::Script,
        }
    }

    fn record_file(&self, project: &mut Project, desk: Desk, file: &Path) -> Result<()> {
        self.reading.check_labels(project.labels())?;
        if !self.reading.options().hints.is_empty() {
            return Err(usage("hints are not decisions: add them with `closecall import FILE --hint-column NAME`"));
        }
        let options = ReadOptions {
            text_optional: true,
            keep_extra: true,
            each_annotator: true,
            labels: project.labels().clone(),
            ..self.reading.options()
        };
        let input = Input::open(file, &options, &Reporter::default())?;
        let outcome = if is_decision_log(&input.layout().names) {
            if !options.label_map.is_empty() || self.accept_guesses || self.reason() != Reason::Script {
                return Err(usage(
                    "a decision log is merged as it is: leave out --label-map and the flags for answers",
                ));
            }
            let Taken { decisions: recorded, changes, already_there, notes, audits, foreign_audits } =
                exchange::merge(project, input)?;
            if recorded + changes.len() > 0 {
                note("A colleague's log stays merged: `closecall undo` takes back only your own steps.");
            }
            if notes + audits > 0 {
                say(format_args!("Recorded {} and {}.", count(audits, "audit"), count(notes, "note")))?;
            }
            if foreign_audits > 0 {
                note(format_args!(
                    "Left out {} of posts that are not here; import the same files, and merge again.",
                    count(foreign_audits, "audit")
                ));
            }
            if !changes.is_empty() {
                let names = project.labels().names().join(", ");
                let questions = Vec::from_iter(project.questions()?.into_iter().skip(1).map(|question| question.name));
                say(format_args!("Recorded {}: {}.", count(changes.len(), "change"), changes.join("; ")))?;
                say(format_args!("The labels are now {names}."))?;
                if !questions.is_empty() {
                    say(format_args!("The further questions are {}.", questions.join(", ")))?;
                }
            }
            Outcome { recorded, already_there, ..Outcome::default() }
        } else {
            if !self.accept_guesses {
                check_not_hints(project, &input)?;
            }
            for question in
                project.questions()?.iter().skip(1).filter(|question| input.layout().names.contains(&question.name))
            {
                note(format_args!(
                    "Edits to the column {0} are not read from this file. Edit one from `closecall export --question {0} -o FILE`, and hand it back with the same --question.",
                    question.name
                ));
            }
            let hand_back = HandBack { reason: self.reason(), accepts_guesses: self.accept_guesses };
            hand_back.record(project, desk, input, &options.label_map)?
        };
        tell(&outcome, project.labels())
    }
}

fn tell(outcome: &Outcome, labels: &Labels) -> Result<()> {
    let recorded = count(outcome.recorded, "decision");
    let already_there = thousands(outcome.already_there);
    say(format_args!("Recorded {recorded}; {already_there} already there."))?;
    // What became of some rows, how many they are, what they are called, and the rest of the remark.
    #[rustfmt::skip]
    let remarks = [
        ("Kept as", outcome.second_opinions, "second opinion", ", with no label replaced by them."),
        ("Replaced", outcome.overruling, "label", " that others gave. If these answers are second opinions or corrections, \
            run `closecall undo`, and send them with --second-opinion or --settle."),
        ("Changed", outcome.relabelled, "label", " on posts that this reviewer had decided. If the answers are someone else's, \
            run `closecall undo`, and name that person with --reviewer."),
        ("Left out", outcome.on_own_labels, "second opinion", " on this reviewer's own labels. If someone else gave them, \
            name that person with --reviewer."),
        ("Left out", outcome.guesses, "row", " with the model's guess unchanged; if you have checked them all, add \
            --accept-guesses."),
        ("Left out", outcome.unconfirmed, "suspect", " whose label is unchanged; to confirm them all, add --accept-guesses."),
        ("Left out", outcome.conflicts.len(), "conflict", ": posts that were labelled otherwise after the file was written. \
            To change them, export again, or add --settle for those that were settled."),
    ];
    for (fate, rows, noun, rest) in remarks.into_iter().filter(|&(_, rows, ..)| rows > 0) {
        note(format_args!("{fate} {}{rest}", count(rows, noun)));
    }
    if outcome.guesses > 0 && outcome.recorded + outcome.already_there + outcome.conflicts.len() == 0 {
        note("If your answers are in another column than `label`, name it with --label-column.");
    }
    for Conflict { line, id, in_file, now } in &outcome.conflicts {
        let [in_file, now] = [in_file, now].map(|&label| labels.name(label));
        note(format_args!("  line {line}: {} is {now} now, and {in_file} in the file", one_line(id, 200)));
    }
    Ok(())
}

/// Scripts call their column of answers `label`, so that name alone does not show that it has hints.
fn check_not_hints(project: &Project, input: &Input) -> Result<()> {
    let Some((_, column)) = input.layout().taken.into_iter().find(|taken| taken.0 == Role::Label) else {
        return Ok(());
    };
    let has_hints = project.sources_of_hints().any(|source| source.eq_ignore_ascii_case(&column));
    ensure!(
        !has_hints || column.eq_ignore_ascii_case(Role::Label.name()),
        "{}: the column {column} has this project's hints, which are no person's labels. If you have checked every row, add --accept-guesses",
        input.name
    );
    Ok(())
}
