use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::global::Global;
use super::terminal::{self, note, say};
use crate::import::titles::{fetch, links_to_fetch};
use crate::net::titles::Fetcher;
use crate::text::display::{count, thousands};

#[derive(Args)]
pub struct Titles {
    /// How many pages to fetch at a time
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Give up on a page after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Follow links to loopback, private and link-local addresses: for these hosts, or for any
    #[arg(long, value_name = "HOSTS", num_args = 0.., value_delimiter = ',', require_equals = true, default_missing_value = "*")]
    allow_private: Vec<String>,
}

impl Titles {
    pub fn run(self, global: &Global) -> Result<()> {
        let mut project = global.open()?;
        let links = terminal::while_spinning("Finding links", || links_to_fetch(&mut project))?;
        let fetcher = Fetcher::new(Duration::from_secs(self.timeout.into()), self.allow_private);
        let progress = terminal::progress().stage("Fetching titles", Some(links.len() as u64));
        let tally = fetch(&mut project, &links, &fetcher, self.jobs.into(), || progress.advance(1))?;
        drop(progress);

        tally.failed.iter().take(10).for_each(|(link, why)| note(format_args!("{link}: {why}")));
        if !tally.failed.is_empty() {
            note("Run this again to retry the links that failed.");
        }
        if tally.refused > 0 {
            note("Links to this machine or its network are refused; if you trust them, use --allow-private.");
        }
        let [titled, untitled, refused, failed] =
            [tally.titled, tally.untitled, tally.refused, tally.failed.len()].map(thousands);
        say(format_args!(
            "{}: {titled} with a title, {untitled} without, {refused} refused, {failed} failed",
            count(links.len(), "new link")
        ))
    }
}
