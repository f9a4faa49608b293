use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::global::Global;
use super::status::Summary;
use super::terminal::{note, say};
use crate::label::Label;
use crate::review::amend::{Amendment, amend};
use crate::store::Project;
use crate::text::display::{one_line, padded, thousands};

#[derive(Args)]
pub struct Labels {
    #[command(subcommand)]
    change: Option<Change>,
    /// For a person or for a program
    #[arg(long, default_value = "text")]
    format: Summary,
}

#[derive(Subcommand)]
enum Change {
    /// Add a label
    Add {
        name: String,
        /// What a post with this label is like; it gives the first guesses
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        description: String,
    },
    /// Give a label another description
    #[command(group = clap::ArgGroup::new("new").required(true))]
    Describe {
        label: String,
        #[arg(group = "new")]
        text: Option<String>,
        /// The same as TEXT
        #[arg(long, value_name = "TEXT", group = "new")]
        description: Option<String>,
    },
    /// Give a label another name; files and logs with the old one still work
    Rename { old: String, new: String },
    /// Move all posts of FROM to INTO, and take FROM out of the codebook
    Merge { from: String, into: String },
}

impl Labels {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let amendment = match &self.change {
            None => return list(&project, self.format),
            Some(Change::Add { name, description }) => Amendment::Add { name, description },
            Some(Change::Describe { label, text, description }) => Amendment::Describe {
                label,
                description: text.as_deref().or(description.as_deref()).unwrap_or_default(),
            },
            Some(Change::Rename { old, new }) => Amendment::Rename { label: old, name: new },
            Some(Change::Merge { from, into }) => Amendment::Merge { from, into },
        };
        let had_audit = !project.audits()?.is_empty();
        say(format_args!("Recorded {}.", amend(&mut project, &global.reviewer(), amendment)?))?;
        if had_audit && project.audits()?.is_empty() {
            note("The audit was drawn without that label. For intervals, draw another: closecall review --audit 200");
        }
        if let Amendment::Add { name, .. } = amendment
            && !project.persons_labels()?.is_empty()
        {
            note(format_args!(
                "In the pane, Browse now has a list of the decided posts that may be {name}: press Tab, then v."
            ));
        }
        Ok(())
    }
}

fn list(project: &Project, format: Summary) -> Result<()> {
    let (labels, mut given) = (project.labels(), vec![0; project.labels().classes()]);
    let persons_labels = project.persons_labels()?;
    let asked = persons_labels.iter().filter(|(post, _)| project.is_asked_of(**post));
    asked.filter_map(|(_, given)| given.label.class()).for_each(|class| given[class] += 1);
    let rows = (0..labels.classes())
        .map(|class| (labels.key(class), labels.name(Label::of_class(class)), labels.description(class), given[class]));
    if format == Summary::Json {
        let row = |(key, label, description, given)| json!({"key": key, "label": label, "description": description, "by_people": given});
        return say(json!(Vec::from_iter(rows.map(row))));
    }
    let width = labels.longest_name().max("label".len());
    say(format_args!("key {} by people  description", padded("label", width)))?;
    for (key, name, description, given) in rows {
        let line =
            format!("{key:>3} {} {:>9}  {}", padded(name, width), thousands(given), one_line(description, usize::MAX));
        say(line.trim_end())?;
    }
    Ok(())
}
