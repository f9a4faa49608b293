use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;

use super::global::Global;
use super::status::Summary;
use super::terminal::{note, say};
use crate::formats::codebook;
use crate::label::Labels;
use crate::review::amend;
use crate::store::Project;

#[derive(Args)]
pub struct Question {
    #[command(subcommand)]
    change: Option<Change>,
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
}

#[derive(Subcommand)]
enum Change {
    /// Add a question, with labels, a model, a queue, audits and a log of its own
    #[command(group = ArgGroup::new("given").required(true))]
    Add {
        /// It also names the question's column in an export
        name: String,
        /// Its labels, between commas; for a tag, yes,no
        #[arg(long, value_name = "LIST", group = "given")]
        labels: Option<Labels>,
        /// The same from a table with the columns label and description
        #[arg(long, value_name = "FILE", group = "given")]
        codebook: Option<PathBuf>,
        /// Ask it only where the first question has this merged label [default: of every relevant post]
        #[arg(long, value_name = "LABEL")]
        when: Option<String>,
    },
}

impl Question {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = Project::open(global.path())?;
        let Some(Change::Add { name, labels, codebook, when }) = self.change else {
            return list(&mut project, self.format);
        };
        let labels = codebook.as_deref().map(codebook::read).transpose()?.or(labels).context("give its labels")?;
        amend::ask(&mut project, &global.reviewer(), &name, &labels, when.as_deref())?;
        say(format_args!("Recorded the new question {name}."))?;
        note(format_args!("To answer it: closecall review --question {}", shlex::try_quote(&name)?));
        Ok(())
    }
}

fn list(project: &mut Project, format: Summary) -> Result<()> {
    let mut rows = Vec::new();
    for question in project.questions()? {
        let when = question.when.as_deref().and_then(|key| project.meaning_of_key(key).flatten());
        let when = when.map(|label| project.labels().name(label).to_owned());
        let labels = project.on_question(&question, |project| Ok(project.labels().names().to_vec()))?;
        rows.push((question.name, when, labels));
    }
    if format == Summary::Json {
        return say(json!(Vec::from_iter(
            rows.iter().map(|(name, when, labels)| json!({"name": name, "when": when, "labels": labels}))
        )));
    }
    rows.iter().try_for_each(|(name, when, labels)| {
        let when = when.as_ref().map_or(String::new(), |when| format!(", where the label is {when}"));
        say(format_args!("{name}{when}: {}", labels.join(", ")))
    })
}
