use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;

use super::Global;
use super::reading::Reading;
use super::terminal::say;
use crate::formats::{Input, ReadOptions};
use crate::review::decide::Desk;
use crate::review::train;
use crate::store::Reason;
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
    /// Record, all or nothing, the labels in a file with id and label columns that differ from the project's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["id", "entity"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Label {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
        if let Some(file) = &self.from {
            let options = ReadOptions { text_optional: true, ..self.reading.options() };
            let input = Input::open(file, &options, &ProgressBar::hidden())?;
            let (changed, same) = desk.label_from(&mut project, input, &self.reading.label_map())?;
            return say(format_args!("Recorded {}; {} unchanged.", count(changed, "decision"), thousands(same)));
        }
        let (id, label) = (self.id.unwrap_or_default(), project.labels().parse(&self.label.unwrap_or_default())?);
        desk.label(&mut project, &id, &self.entity, label)?;
        say(format_args!("Labelled {id} {}.", project.labels().name(label)))
    }
}

pub fn undo(global: &Global) -> Result<()> {
    let mut project = global.open()?;
    let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
    match &desk.undo(&mut project, Reason::Script)?[..] {
        [] => bail!("{} has no decision to take back; --reviewer names someone else", desk.reviewer),
        [(stored, standing)] => {
            let what = standing.label.map_or("the skip", |label| project.labels().name(label));
            say(format_args!("Took back {what} on {}.", stored.post.id))
        }
        step => say(format_args!("Took back {}.", count(step.len(), "decision"))),
    }
}
