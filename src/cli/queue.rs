use std::num::NonZeroUsize;

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::global::Global;
use super::terminal::{self, note};
use super::writing::Writing;
use crate::formats::Extra;
use crate::formats::write::{Column, Row, Sheet};
use crate::jobs::protected;
use crate::model::Classifier;
use crate::review::order::Tier;
use crate::review::team::{self, Opinions};
use crate::review::{audit, survey, suspects, train};
use crate::store::{Project, Seq};

#[derive(Args)]
#[command(group(ArgGroup::new("list").args(["all", "audit", "skipped", "second_opinion", "disagreements", "suspects"])))]
pub struct Queue {
    /// Go on past the threshold, to the end of the queue
    #[arg(long)]
    all: bool,
    /// Instead, draw and store a random sample of the queue, or go on with an unfinished one, and list it without the model's guess
    #[arg(long, value_name = "N")]
    audit: Option<NonZeroUsize>,
    /// Seeds the audit's draw [default: random]
    #[arg(long, value_name = "N", requires = "audit")]
    seed: Option<u64>,
    /// Instead, list the queued posts that have been skipped
    #[arg(long)]
    skipped: bool,
    /// Instead, list the posts that others have labelled and you have not, without their labels
    #[arg(long)]
    second_opinion: bool,
    /// Instead, list the posts whose reviewers disagree; `label --settle` settles one
    #[arg(long)]
    disagreements: bool,
    /// Instead, list people's labels that the model, cross-validated, confidently disputes
    #[arg(long)]
    suspects: bool,
    /// List at most this many posts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    writing: Writing,
}

/// A post to list, and how many it covers.
type Listed = (Seq, usize);

impl Queue {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open_encoded()?;
        let limit = self.limit.unwrap_or(usize::MAX);
        if self.suspects {
            return self.list_suspects(&mut project, limit);
        }
        let (mut listed, classifier) =
            terminal::while_spinning("Retraining", || self.listed(&mut project, &global.reviewer(), limit))?;
        if listed.is_empty() && limit > 0 {
            note(match self {
                Queue { skipped: true, .. }
                | Queue { second_opinion: true, .. }
                | Queue { disagreements: true, .. } => "There are no such posts.",
                _ if survey::current(&mut project)?.counts.queued() > 0 => {
                    "No close calls are left; --all goes on past the threshold."
                }
                _ => {
                    "Every post has a person's label. To queue a file's posts instead, import it again with --ignore-labels."
                }
            });
        }
        listed.truncate(limit);
        self.write(&project, &classifier, &listed)
    }

    fn listed(&self, project: &mut Project, reviewer: &str, limit: usize) -> Result<(Vec<Listed>, Classifier)> {
        let posts = match self {
            Queue { audit: Some(size), .. } => audit::resume_or_draw(project, size.get(), self.seed)?,
            Queue { skipped: true, .. } => team::skipped(project)?,
            Queue { second_opinion: true, .. } => Opinions::new(&project.standings()?).awaiting(reviewer),
            Queue { disagreements: true, .. } => Opinions::new(&project.standings()?).disagreements(),
            _ => {
                let last = if self.all { Tier::Spare } else { Tier::SkippedCloseCall };
                let (candidates, classifier) = survey::queue(project, last, limit)?;
                let listed = candidates.iter().map(|candidate| (candidate.seq, candidate.covers as usize));
                return Ok((listed.collect(), classifier));
            }
        };
        Ok((posts.into_iter().map(|post| (post, 1)).collect(), train::current(project)?.classifier))
    }

    fn write(&self, project: &Project, classifier: &Classifier, listed: &[Listed]) -> Result<()> {
        use Column::*;
        let bare = Sheet::new(project.labels(), [Id, Entity, Text]);
        let sheet = match self {
            Queue { disagreements: true, .. } => bare.with_columns(&["opinions"]),
            Queue { audit: None, second_opinion: false, .. } => {
                let columns = [Id, Entity, Text, Label, CloseCall, Margin, Scores, Covers].into_iter();
                Sheet::new(project.labels(), columns.chain(classifier.knows_relevance().then_some(Relevance)))
            }
            _ => bare,
        };
        let mut predict = classifier.predictor();
        self.writing.destination().write(sheet, &protected(project)?, &terminal::progress(), |writer, put| {
            listed.chunks(1000).try_for_each(|listed| {
                let mut page = Vec::new();
                for &(seq, covers) in listed {
                    let Some(stored) = project.post(seq)? else { continue };
                    let extra = if self.disagreements { opinions(project, seq)? } else { Extra::default() };
                    let prediction = predict(&stored.post);
                    let row = Row::predicted(&stored.post, &prediction, classifier.is_close(&prediction), &extra);
                    writer.spell(&Row { covers, ..row }, &mut page);
                }
                put(page)
            })
        })
    }

    fn list_suspects(&self, project: &mut Project, limit: usize) -> Result<()> {
        use Column::*;
        let suspects = terminal::while_spinning("Cross-validating", || suspects::find(project))?;
        if suspects.is_empty() {
            note("The model disputes no label with confidence.");
        }
        let sheet =
            Sheet::new(project.labels(), [Id, Entity, Text, Label, Margin, Scores]).with_columns(&["model_label"]);
        self.writing.destination().write(sheet, &protected(project)?, &terminal::progress(), |writer, put| {
            let mut page = Vec::new();
            for suspect in suspects.iter().take(limit) {
                let extra = Extra::of("model_label", project.labels().name(suspect.prediction.label()));
                writer.spell(
                    &Row {
                        label: suspect.label,
                        ..Row::predicted(&suspect.stored.post, &suspect.prediction, false, &extra)
                    },
                    &mut page,
                );
            }
            put(page)
        })
    }
}

fn opinions(project: &Project, post: Seq) -> Result<Extra> {
    let opinions = Opinions::on(post, project.standing_on(post)?);
    let said = opinions.into_iter().map(|(reviewer, label)| format!("{reviewer}: {}", project.labels().name(label)));
    Ok(Extra::of("opinions", &Vec::from_iter(said).join(", ")))
}
