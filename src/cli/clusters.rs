use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};

use super::global::Global;
use super::terminal::{self, note};
use crate::jobs::{Output, protected};
use crate::text::clusters::Corpus;

#[derive(Args)]
pub struct Clusters {
    /// Write the paths to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many clusters to make
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u16).range(2..=2000))]
    count: u16,
    /// Leave out words that are met fewer times
    #[arg(long, value_name = "N", default_value_t = 3)]
    min_count: u32,
}

impl Clusters {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let output = Output::open(self.output.as_deref(), &protected(&project)?)?;
        let mut corpus = Corpus::default();
        terminal::while_spinning("Reading the posts", || {
            project
                .pages_with_background()
                .try_for_each(|page| page.map(|page| page.iter().for_each(|stored| corpus.add(&stored.post.text))))
        })?;
        let progress = terminal::progress().stage("Clustering", Some(100));
        let mut shown = 0;
        let paths = corpus.induce(self.count.into(), self.min_count, |done| {
            let percent = (100.0 * done) as usize;
            progress.advance(percent.saturating_sub(shown));
            shown = percent;
        });
        drop(progress);
        ensure!(!paths.is_empty(), "no word is met {} times: import more posts, or lower --min-count", self.min_count);
        output.fill(paths.as_bytes())?;
        if let Some(file) = self.output {
            note(format_args!("To use them: closecall train --model logreg --clusters {}", file.display()));
        }
        Ok(())
    }
}
