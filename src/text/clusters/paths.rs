//! Reads a `paths` file, and looks up a word's path.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::text::{normalise, stable_hash};

/// A path's bits, after a leading 1 that marks its length.
pub type Path = u64;

/// Each word's path, by the hash of the normalised word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(u32, Path)>", into = "Vec<(u32, Path)>")]
pub struct Clusters(HashMap<u32, Path>);

/// Runs of one character are cut to this in the words of a `paths` file.
pub const LONGEST_RUN: usize = 3;

impl Clusters {
    /// The set that ships, induced from public tweets.
    pub fn built_in() -> &'static Clusters {
        static BUILT_IN: LazyLock<Clusters> = LazyLock::new(|| {
            Clusters::parse(include_str!("../../../assets/clusters.paths")).expect("written by `Corpus::induce`")
        });
        &BUILT_IN
    }

    /// Reads the standard `paths` format: bits, word and count, between tabs.
    pub fn parse(text: &str) -> Result<Clusters> {
        let (mut best, mut word) = (HashMap::<u32, (u64, Path)>::default(), String::new());
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let mut cells = line.split_whitespace();
            let bits = cells.next().unwrap_or_default();
            let written = cells.next();
            let count = cells.last().map(str::parse);
            let is_path = bits.bytes().all(|bit| bit == b'0' || bit == b'1');
            ensure!(is_path && written.is_some(), "line {number}: expected a path of 0s and 1s, a tab and a word");
            ensure!(!matches!(count, Some(Err(_))), "line {number}: the count after the word is not a whole number");
            let path = bits.bytes().take(63).fold(1, |path, bit| path << 1 | Path::from(bit - b'0'));
            normalise(written.unwrap_or_default(), LONGEST_RUN, &mut word);
            // Of several spellings, the commonest speaks for the word.
            let entry = best.entry(stable_hash(&word) as u32).or_default();
            *entry = (count.and_then(Result::ok).unwrap_or(1), path).max(*entry);
        }
        ensure!(!best.is_empty(), "the file is empty");
        Ok(Clusters(best.into_iter().map(|(word, (_, path))| (word, path)).collect()))
    }

    pub fn path(&self, normalised_word: &str) -> Option<Path> {
        self.0.get(&(stable_hash(normalised_word) as u32)).copied()
    }
}

/// The first `bits` of a path: the larger cluster that holds it.
pub fn prefix(path: Path, bits: u32) -> Path {
    path >> path.ilog2().saturating_sub(bits)
}

impl From<Vec<(u32, Path)>> for Clusters {
    fn from(paths: Vec<(u32, Path)>) -> Self {
        Clusters(paths.into_iter().collect())
    }
}

impl From<Clusters> for Vec<(u32, Path)> {
    fn from(clusters: Clusters) -> Self {
        let mut paths = Vec::from_iter(clusters.0);
        paths.sort_unstable();
        paths
    }
}
