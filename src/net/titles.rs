//! Fetches the titles of pages.

use std::io::Read;
use std::time::Duration;

use anyhow::Result;
use ureq::Agent;
use ureq::unversioned::transport::DefaultConnector;

use super::guard::{Guard, REFUSAL};
use crate::formats::{decode, html};
use crate::text::display::one_line;

const MOST_REDIRECTS: u32 = 5;
const MOST_BYTES: u64 = 512 << 10;
const LONGEST_TITLE: usize = 300;

pub enum Fetched {
    /// Empty if the page has none, is gone or is not HTML. Asking again would not help.
    Title(String),
    Refused,
    Failed(String),
}

pub struct Fetcher(Agent);

impl Fetcher {
    pub fn new(timeout: Duration, allowed_private_hosts: Vec<String>) -> Self {
        // A proxy would resolve names itself, past the guard.
        let config = super::config().proxy(None).timeout_global(Some(timeout)).max_redirects(MOST_REDIRECTS).build();
        Fetcher(Agent::with_parts(config, DefaultConnector::default(), Guard { allowed: allowed_private_hosts }))
    }

    pub fn fetch(&self, link: &str) -> Fetched {
        match self.title(link) {
            Ok(title) => Fetched::Title(title),
            Err(error) => match error.downcast_ref() {
                Some(ureq::Error::StatusCode(400 | 401 | 403 | 404 | 410 | 451) | ureq::Error::TooManyRedirects) => {
                    Fetched::Title(String::new())
                }
                _ if error.to_string().contains(REFUSAL) => Fetched::Refused,
                _ => Fetched::Failed(error.to_string()),
            },
        }
    }

    fn title(&self, link: &str) -> Result<String> {
        let body = self.0.get(link).header("Accept", "text/html").call()?.into_body();
        if body.mime_type().is_some_and(|kind| !kind.contains("html")) {
            return Ok(String::new());
        }
        Ok(one_line(&html::title(&decode(body.into_reader().take(MOST_BYTES))?), LONGEST_TITLE))
    }
}
