//! An audit as text that any copy of the project can read, in parts that each fit a spreadsheet's cell.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::post::PostKey;
use crate::store::{Audit, Drawn, Frame, Project, Seq, pack, unpack};

const LONGEST_PART: usize = 30_000;

/// Its fields are in users' files, so they never change.
#[derive(Serialize, Deserialize)]
struct Portable {
    labels: Vec<String>,
    /// Of the posts that it covers. The frame and the sample name a post by its place here.
    keys: Vec<i64>,
    frame: Frame,
    /// Each drawn post's place, its chance and the key of its label then.
    drawn: Vec<(usize, f64, String)>,
}

pub fn to_parts(project: &Project, audit: &Audit) -> Result<Vec<String>> {
    let own = project.frame_of(audit)?;
    let mut posts = project.keys_of_posts()?;
    posts.retain(|&(_, post)| own.rate(post) > 0.0);
    let mut frame = Frame::new(audit.labels.len());
    let mut places = foldhash::HashMap::default();
    for (place, &(_, post)) in posts.iter().enumerate() {
        frame.copy_post(place as Seq, &own, post);
        places.insert(post, place);
    }
    let drawn =
        audit.drawn.iter().filter_map(|drawn| Some((*places.get(&drawn.post)?, drawn.chance, drawn.label.clone())));
    let keys = posts.iter().map(|(key, _)| key.0).collect();
    let packed = pack(&Portable { labels: audit.labels.clone(), keys, frame, drawn: drawn.collect() })?;
    Ok(packed.chunks(LONGEST_PART / 4 * 3).map(|part| STANDARD.encode(part)).collect())
}

/// The audit and its frame, cut to the posts that this project has. Any part of a population is still sampled with the
/// same chances. None if it has none of the drawn posts.
pub fn from_parts(project: &Project, step: i64, at: Timestamp, parts: &[String]) -> Result<Option<(Audit, Frame)>> {
    let Portable { labels, keys, frame: theirs, drawn } = read(parts).context("the audit is damaged")?;
    let known = project.keys_of_posts()?;
    let post_at = |place: usize| Some(known[known.binary_search_by_key(&PostKey(keys[place]), |post| post.0).ok()?].1);
    let mut frame = Frame::new(labels.len());
    for (place, post) in theirs.covered().filter_map(|place| Some((place, post_at(place as usize)?))) {
        frame.copy_post(post, &theirs, place);
    }
    let drawn =
        drawn.into_iter().filter_map(|(place, chance, label)| Some(Drawn { post: post_at(place)?, chance, label }));
    let read_posts = frame.covered().filter(|&post| frame.was_read(post)).count();
    let unread_posts = frame.covered().count() - read_posts;
    let last_post = frame.covered().last().unwrap_or(0);
    let audit = Audit { step, at, last_post, labels, read_posts, unread_posts, drawn: drawn.collect() };
    Ok((!audit.drawn.is_empty()).then_some((audit, frame)))
}

fn read(parts: &[String]) -> Result<Portable> {
    let audit: Portable = unpack(&STANDARD.decode(parts.concat())?)?;
    let is_sound = |&(place, chance, _): &(usize, f64, String)| {
        audit.frame.rate(place as Seq) > 0.0 && chance > 0.0 && chance <= 1.0
    };
    ensure!(
        audit.frame.has_shape(audit.keys.len(), audit.labels.len()) && audit.drawn.iter().all(is_sound),
        "its parts do not fit"
    );
    Ok(audit)
}
