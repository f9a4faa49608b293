use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::global::{Global, usage};
use super::reading::Reading;
use super::terminal::{note, say};
use crate::formats::{Input, ReadOptions, is_decision_log};
use crate::progress::Reporter;
use crate::review::answers::{Answers, Tally};
use crate::review::decide::{Desk, Entry};
use crate::review::lookup::find;
use crate::review::team::Opinions;
use crate::review::{exchange, train};
use crate::store::{Action, How, Project, Reason};
use crate::text::display::{count, thousands};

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
    /// You have checked every row of the file, so record those that still have the model's guess too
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
            Opinions::new(&project.standings()?).disagreements()
        } else {
            let [id, label] = [&self.id, &self.label].map(|word| word.as_deref().unwrap_or_default());
            let (label, post) = (project.labels().parse(label)?, find(&project, id, &self.entity)?.seq);
            let how = if self.second_opinion { How::Blind } else { How::Read };
            desk.record(&mut project, [Entry { how, ..Entry::new(post, Action::Label(label), self.reason()) }])?;
            say(format_args!("Labelled {id} {}.", project.labels().name(label)))?;
            Opinions::new(&[(post, project.standing_on(post)?)]).disagreements()
        };
        if !disagreements.is_empty() {
            note(format_args!(
                "Reviewers disagree on {}: see `closecall queue --disagreements`, and end one with `closecall label ID LABEL --settle`.",
                count(disagreements.len(), "post")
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
        let labels = project.labels().clone();
        let options = ReadOptions { text_optional: true, keep_extra: true, labels, ..self.reading.options() };
        let input = Input::open(file, &options, &Reporter::default())?;
        let tally = if is_decision_log(&input.layout().names) {
            let (recorded, already_there) = exchange::merge(project, input)?;
            Tally { recorded, already_there, ..Tally::default() }
        } else {
            let answers = Answers::read(project, input, &self.reading.label_map(), self.accept_guesses)?;
            answers.record(project, desk, self.reason())?
        };
        say(format_args!(
            "Recorded {}; {} already there.",
            count(tally.recorded, "decision"),
            thousands(tally.already_there)
        ))?;
        let left_out = [
            (tally.guesses, "with the model's guess unchanged; if you have checked them all, add --accept-guesses"),
            (
                tally.unscored,
                "of the model's, without all the scores that would show an edit; write `human` as the source of those that you changed",
            ),
            (
                tally.outdated.len(),
                "with a label that has been replaced or undone; `closecall label ID LABEL` brings one back",
            ),
        ];
        for (rows, why) in left_out.into_iter().filter(|&(rows, _)| rows > 0) {
            note(format_args!("Left out {} {why}.", count(rows, "row")));
        }
        tally.outdated.iter().for_each(|(line, id)| note(format_args!("  line {line}: {id}")));
        Ok(())
    }
}
