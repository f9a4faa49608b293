//! A log's columns, and how steps and texts are spelled in them.

use anyhow::{Context, Result};

use crate::post::{Post, PostKey};
use crate::text::stable_hash;

/// These follow a row's `id` and `entity`. A log of format 1 ends with `reverses`.
#[rustfmt::skip]
pub const COLUMNS: [&str; 18] = [
    "action", "label", "reviewer", "at", "reason", "model", "model_label", "margin", "scores", "step", "reverses",
    "how", "annotator", "copy", "post_key", "text_hash", "question", "change",
];

/// The actions of rows that are neither decisions nor changes to a codebook.
pub const AUDIT: &str = "audit";
pub const NOTE: &str = "note";

// Each number has a letter in front, so that no spreadsheet rounds it.
pub fn step_name(step: i64) -> String {
    format!("s{step}")
}

pub fn parse_step(name: &str) -> Result<i64> {
    let step = name.strip_prefix('s').and_then(|step| step.parse().ok()).filter(|&step| step > 0);
    step.with_context(|| format!("{name:?} is not a step"))
}

pub fn key_name(key: PostKey) -> String {
    format!("p{:016x}", key.0)
}

pub fn text_hash(post: &Post) -> String {
    format!("t{:08x}", stable_hash(&*post.text) as u32)
}
