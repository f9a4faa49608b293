use std::num::NonZeroUsize;

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::global::Global;
use super::terminal::{self, note};
use super::writing::Writing;
use crate::formats::write::{Column, Row, Sheet};
use crate::formats::{Extra, Ref, Sent};
use crate::jobs::protected;
use crate::model::Classifier;
use crate::review::order::Tier;
use crate::review::suspects::Suspect;
use crate::review::team::{self, Opinions};
use crate::review::{audit, hunt, survey, suspects, train};
use crate::store::{Guesses, Listing, Project, Seq};

#[derive(Args)]
#[command(group(ArgGroup::new("list").args(["all", "audit", "skipped", "second_opinion", "disagreements", "suspects"])))]
pub struct Queue {
    /// Go on past the threshold, to the end of the queue
    #[arg(long)]
    all: bool,
    /// Instead, list the queued posts that most likely have this label, the likeliest first
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["audit", "skipped", "second_opinion", "disagreements", "suspects"])]
    find: Option<String>,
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
                Queue { skipped: true, .. } => "No queued post has been skipped.",
                Queue { disagreements: true, .. } => "Reviewers disagree on no post.",
                Queue { second_opinion: true, .. } => {
                    "No post waits for your second opinion. To list them for someone else, give --reviewer NAME."
                }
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
            Queue { find: Some(label), .. } => {
                let class = hunt::class_of(project, label)?;
                let classifier = train::current(project)?.classifier;
                let posts = hunt::in_queue(project, &classifier, class, limit)?;
                project.note_listed(Listing::Hunt, &posts[..posts.len().min(hunt::HEAD)])?;
                return Ok((posts.into_iter().map(|post| (post, 1)).collect(), classifier));
            }
            Queue { skipped: true, .. } => team::skipped(project)?,
            Queue { second_opinion: true, .. } => {
                let posts = Opinions::new(&project.standings()?).awaiting(reviewer);
                project.note_listed(Listing::SecondOpinions { reviewer }, &posts[..posts.len().min(limit)])?;
                posts
            }
            Queue { disagreements: true, .. } => Opinions::new(&team::contested(project)?).disagreements(),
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
        let (sheet, sent) = match self {
            Queue { disagreements: true, .. } => (bare.with_columns(&["opinions"]), Sent::Disagreement),
            Queue { second_opinion: true, .. } => (bare, Sent::SecondOpinion),
            Queue { audit: Some(_), .. } => (bare, Sent::Audit),
            _ => {
                let columns = [Id, Entity, Text, Label, CloseCall, Margin, Scores, Covers].into_iter();
                (
                    Sheet::new(project.labels(), columns.chain(classifier.knows_relevance().then_some(Relevance))),
                    Sent::Guess,
                )
            }
        };
        let mut predict = classifier.predictor();
        let mut guesses = Guesses::default();
        let destination = self.writing.destination();
        // A list with no labels needs refs only where a spreadsheet may round its ids.
        let is_table = destination.format()?.is_table();
        let sheet = if sent.has_label() || is_table { sheet.with_ref() } else { sheet };
        let outcome = destination.write(sheet, &protected(project)?, &terminal::progress(), |writer, put| {
            listed.chunks(1000).try_for_each(|listed| {
                let mut page = Vec::new();
                for &(seq, covers) in listed {
                    let Some(stored) = project.post(seq)? else { continue };
                    let extra = if self.disagreements { opinions(project, seq)? } else { Extra::default() };
                    let prediction = predict(&stored.post);
                    let row = Row::predicted(&stored.post, &prediction, classifier.is_close(&prediction), &extra);
                    // A guess goes out only for a post with no decision.
                    let step = if sent.is_guess() { 0 } else { step_of(project, seq)? };
                    let reference = &Ref::new(stored.key, sent, project.labels().name(row.label), step)
                        .of_question(project.question().further())
                        .spell();
                    guesses.set(seq, row.label, project.labels());
                    writer.spell(&Row { covers, reference, ..row }, &mut page);
                }
                put(page)
            })
        });
        // A script answers a list in JSON with rows of its own, which may well agree with the model.
        if sent.is_guess() && is_table {
            project.remember_guesses(&guesses)?;
        }
        outcome
    }

    fn list_suspects(&self, project: &mut Project, limit: usize) -> Result<()> {
        use Column::*;
        let mut suspects = terminal::while_spinning("Cross-validating", || suspects::find(project))?;
        if suspects.is_empty() {
            note("The model disputes no label with confidence.");
        }
        let sheet =
            Sheet::new(project.labels(), [Id, Entity, Text, Label, Margin, Scores]).with_columns(&["model_label"]);
        suspects.truncate(limit);
        project.note_listed(Listing::Suspects, &Vec::from_iter(suspects.iter().map(|suspect| suspect.stored.seq)))?;
        self.writing.destination().write(
            sheet.with_ref(),
            &protected(project)?,
            &terminal::progress(),
            |writer, put| {
                let mut page = Vec::new();
                for Suspect { stored, label, prediction } in &suspects {
                    let labels = project.labels();
                    let extra = Extra::of("model_label", labels.name(prediction.label()));
                    let reference = &Ref::new(stored.key, Sent::Suspect, labels.name(label.label), label.step)
                        .of_question(project.question().further())
                        .spell();
                    let row = Row::predicted(&stored.post, prediction, false, &extra);
                    writer.spell(&Row { label: label.label, source: label.source, reference, ..row }, &mut page);
                }
                put(page)
            },
        )
    }
}

fn step_of(project: &Project, post: Seq) -> Result<i64> {
    Ok(project.standing_on(post)?.label().map_or(0, |label| label.step))
}

fn opinions(project: &Project, post: Seq) -> Result<Extra> {
    let opinions = Opinions::on(post, project.standing_on(post)?);
    Ok(Extra::of("opinions", &team::opinions_in_words(&opinions, project.labels())))
}
