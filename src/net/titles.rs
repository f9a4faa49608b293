//! Fetches the titles of pages.

use std::io::{Cursor, Read};
use std::time::Duration;

use anyhow::Result;
use encoding_rs::Encoding;
use ureq::Agent;
use ureq::unversioned::transport::DefaultConnector;

use super::guard::{Guard, REFUSAL};
use crate::formats::decode;
use crate::formats::html::Head;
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
        let mut link = link.to_owned();
        for _ in 0..=MOST_REDIRECTS {
            let Head { title, redirect, .. } = self.head(&link)?;
            match redirect {
                Some(next) if is_address(&next) => link = next,
                // A link shortener's page has its target for a title, and sends its reader on with a script.
                None if !is_address(title.trim()) && !is_stub(&title) => return Ok(one_line(&title, LONGEST_TITLE)),
                _ => break,
            }
        }
        Ok(String::new())
    }

    fn head(&self, link: &str) -> Result<Head> {
        let body = self.0.get(link).header("Accept", "text/html").call()?.into_body();
        if body.mime_type().is_some_and(|kind| !kind.contains("html")) {
            return Ok(Head::default());
        }
        let encoding = |name: &str| Encoding::for_label_no_replacement(name.trim_matches('"').as_bytes());
        let in_header = body.charset().and_then(encoding);
        let mut page = Vec::new();
        body.into_reader().take(MOST_BYTES).read_to_end(&mut page)?;
        // A page that could be read as ASCII to find its charset is no UTF-16, whatever it says.
        let in_page = || encoding(&Head::of(&String::from_utf8_lossy(&page)).charset?).map(Encoding::output_encoding);
        Ok(Head::of(&match in_header.or_else(in_page) {
            Some(declared) => declared.decode(&page).0.into_owned(),
            None => decode(Cursor::new(page))?,
        }))
    }
}

fn is_address(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(' ')
}

fn is_stub(title: &str) -> bool {
    let words = title.trim().trim_end_matches(['.', '…']).to_lowercase();
    ["redirecting", "redirect", "moved", "object moved", "301 moved permanently", "302 found"].contains(&words.as_str())
}
