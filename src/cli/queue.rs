use anyhow::Result;
use clap::Args;

use super::Global;
use super::output::{Destination, protected};
use super::terminal::{self, note};
use crate::formats::write::{Column, Row, Sheet};
use crate::review::order::Tier;
use crate::review::{survey, train};

#[derive(Args)]
pub struct Queue {
    /// Go on past the threshold, to the end of the queue
    #[arg(long)]
    all: bool,
    /// List at most this many posts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    destination: Destination,
}

impl Queue {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open_encoded()?;
        let last = if self.all { Tier::Covered } else { Tier::SkippedCloseCall };
        let limit = self.limit.unwrap_or(usize::MAX);
        let candidates = terminal::while_spinning("Retraining", || survey::queue(&mut project, last, limit))?;
        if candidates.is_empty() && limit > 0 {
            note(if self.all {
                "Every post has a person's label."
            } else {
                "No close calls are left; --all goes on past the threshold."
            });
        }

        use Column::*;
        let classifier = train::current(&mut project)?.classifier;
        let sheet = Sheet::new(project.labels(), [Id, Entity, Text, Label, CloseCall, Margin, Scores, Covers]);
        let mut predict = classifier.predictor();
        self.destination.write(sheet, &protected(&project)?, |writer, put| {
            candidates.chunks(1000).try_for_each(|candidates| {
                let mut page = Vec::new();
                for candidate in candidates {
                    let Some(stored) = project.post(candidate.seq)? else { continue };
                    let prediction = predict(&stored.post);
                    let row =
                        Row::predicted(&stored.post, &prediction, candidate.tier < Tier::Confident, &stored.extra);
                    writer.spell(&Row { covers: candidate.covers as usize, ..row }, &mut page);
                }
                put(page)
            })
        })
    }
}
