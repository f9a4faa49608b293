//! Gives posts the titles of the pages that they link to.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::net::titles::{Fetched, Fetcher};
use crate::parallel::map_in_order;
use crate::store::{Project, Seq};
use crate::text::{Kind, tokens};

#[derive(Default)]
pub struct LinkCounts {
    pub titled: usize,
    pub untitled: usize,
    pub refused: usize,
    /// Each link, and why.
    pub failed: Vec<(String, String)>,
}

/// The first link of each post that has no title, unless that link is known to have none.
/// A title that the project already holds is given to its posts on the way.
pub fn links_to_fetch(project: &mut Project) -> Result<BTreeMap<String, Vec<Seq>>> {
    let mut links = BTreeMap::<String, Vec<Seq>>::new();
    for page in project.pages() {
        for stored in page?.iter().filter(|stored| stored.post.title.is_empty()) {
            if let Some(link) = first_link(&stored.post.text) {
                links.entry(link).or_default().push(stored.seq);
            }
        }
    }
    project.write(|project| {
        let mut unknown = BTreeMap::new();
        for (link, posts) in links {
            match project.link_title(&link)? {
                Some(title) => project.set_title(&link, &title, &posts)?,
                None => drop(unknown.insert(link, posts)),
            }
        }
        Ok(unknown)
    })
}

/// Stores each answer as it comes, so that an interrupted run goes on where it stopped.
pub fn fetch(
    project: &mut Project,
    links: &BTreeMap<String, Vec<Seq>>,
    fetcher: &Fetcher,
    at_once: usize,
    on_link: impl Fn() + Send,
) -> Result<LinkCounts> {
    let mut tally = LinkCounts::default();
    let (counted, fetch) = (&mut tally, |link| Ok((link, fetcher.fetch(String::as_str(link)))));
    map_in_order(
        at_once,
        links.keys().map(Ok),
        || fetch,
        move |(link, fetched)| {
            on_link();
            match fetched {
                Fetched::Title(title) => {
                    *if title.is_empty() { &mut counted.untitled } else { &mut counted.titled } += 1;
                    project.write(|project| project.set_title(link, &title, &links[link]))?;
                }
                Fetched::Refused => counted.refused += 1,
                Fetched::Failed(why) => counted.failed.push((link.clone(), why)),
            }
            Ok(())
        },
    )?;
    Ok(tally)
}

fn first_link(text: &str) -> Option<String> {
    let link = tokens(text).find(|token| token.kind == Kind::Link && !token.text.starts_with("pic."))?.text;
    let link = link.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'']);
    Some(if link.contains("://") { link.into() } else { format!("http://{link}") })
}
