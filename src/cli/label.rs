use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ProgressBar;

use super::Global;
use super::reading::Reading;
use super::terminal::{note, say};
use crate::formats::{Input, ReadOptions};
use crate::review::decide::Desk;
use crate::review::lookup::find;
use crate::review::team::Opinions;
use crate::review::{answers, exchange, train};
use crate::store::{Action, Project, Reason, Verdict};
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Label {
    /// The post's id
    #[arg(required_unless_present = "from", requires = "label")]
    id: Option<String>,
    /// One of the project's labels, or irrelevant
    label: Option<String>,
    /// The post's entity, where several share the id
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    entity: String,
    /// Record, all or nothing, a file's labels that differ from the project's, or a log from `export --decisions`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["id", "entity"])]
    from: Option<PathBuf>,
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
        let mut project = global.open()?;
        let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
        let disagreements = if let Some(file) = &self.from {
            self.record_file(&mut project, desk, file)?;
            Opinions::new(&project.standing()?).disagreements()
        } else {
            let (id, label) = (
                self.id.as_deref().unwrap_or_default(),
                project.labels().parse(self.label.as_deref().unwrap_or_default())?,
            );
            let post = find(&project, id, &self.entity)?.seq;
            desk.record(&mut project, self.reason(), [(post, Action::Label(label))])?;
            say(format_args!("Labelled {id} {}.", project.labels().name(label)))?;
            Opinions::new(&project.standing_on(post)?).disagreements()
        };
        if !disagreements.is_empty() {
            note(format_args!(
                "Reviewers disagree on {}: see `closecall queue --disagreements`.",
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
        let options = ReadOptions { text_optional: true, keep_extra: true, ..self.reading.options() };
        let input = Input::open(file, &options, &ProgressBar::hidden())?;
        let (new, known) = match exchange::is_log(&input.layout()) {
            true => exchange::merge(project, input)?,
            false => answers::record(project, desk, input, &self.reading.label_map(), self.reason())?,
        };
        say(format_args!("Recorded {}; {} already there.", count(new, "decision"), thousands(known)))
    }
}

pub fn undo(global: &Global) -> Result<()> {
    step(global, "Took back", "decision to take back", |desk, project| desk.undo(project))
}

pub fn redo(global: &Global) -> Result<()> {
    step(global, "Restored", "undo to take back", |desk, project| desk.redo(project))
}

fn step(
    global: &Global,
    done: &str,
    lacking: &str,
    take: fn(Desk, &mut Project) -> Result<Vec<Verdict>>,
) -> Result<()> {
    let mut project = global.open()?;
    let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
    let verdicts = take(desk, &mut project)?;
    ensure!(!verdicts.is_empty(), "{} has no {lacking}; --reviewer names someone else", desk.reviewer);
    match (&verdicts[..], project.post(verdicts[0].post)?) {
        ([verdict], Some(stored)) => {
            let what = verdict.action.label().map_or("the skip", |label| project.labels().name(label));
            say(format_args!("{done} {what} on {}.", stored.post.id))
        }
        _ => say(format_args!("{done} {}.", count(verdicts.len(), "decision"))),
    }
}
