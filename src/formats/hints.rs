//! Labels as models write them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::labels::LabelReader;
use super::{LabelMap, WrittenHint};
use crate::label::Labels;
use crate::post::Hint;
use crate::text::display::{count, one_line, thousands};

/// The meanings of this many distinct values are remembered.
const MOST_REMEMBERED: usize = 1000;

#[derive(Clone)]
pub struct HintReader {
    labels: LabelReader,
    known: HashMap<String, Option<usize>>,
    pub tally: BTreeMap<Arc<str>, HintsRead>,
}

/// What one source's values came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HintsRead {
    pub understood: usize,
    pub empty: usize,
    pub unknown: usize,
    pub first_unknown: String,
}

impl HintReader {
    pub fn new(labels: &Labels, map: &LabelMap) -> Result<Self> {
        Ok(HintReader { labels: LabelReader::new(labels, map)?, known: HashMap::default(), tally: BTreeMap::new() })
    }

    /// Those that are labels. The others are counted, and treated as missing.
    pub fn read(&mut self, written: &[WrittenHint]) -> Vec<Hint> {
        let mut hints = Vec::<Hint>::new();
        for WrittenHint { source, label, confidence } in written {
            let class = self.known.get(label).copied().unwrap_or_else(|| self.class_of(label));
            if self.known.len() < MOST_REMEMBERED && !self.known.contains_key(label) {
                self.known.insert(label.clone(), class);
            }
            let source =
                self.tally.get_key_value(&**source).map_or_else(|| source.as_str().into(), |known| known.0.clone());
            self.tally.entry(source.clone()).or_default().add(label, class.is_some());
            hints.retain(|earlier| earlier.source != source);
            hints.extend(class.map(|class| Hint { source, class, confidence: *confidence }));
        }
        hints
    }

    /// Understands `Positive.`, `**positive**`, `Label: positive` and `{"label": "positive"}`, but looks for no label
    /// inside a sentence, which may deny it.
    pub fn class_of(&self, written: &str) -> Option<usize> {
        let (first_line, after_colon) = (written.trim().lines().next()?, written.split_once(':').map(|parts| parts.1));
        // A sign is part of a number.
        let is_around = |sign: char| !sign.is_alphanumeric() && !matches!(sign, '-' | '+');
        let is_json = written.trim_start().starts_with(['{', '`']);
        let readings =
            [Some(first_line), first_line.split_once(':').map(|parts| parts.1), after_colon.filter(|_| is_json)];
        let sure = |reading: &str| {
            self.labels.sure_label(reading).or_else(|| self.labels.sure_label(reading.trim_matches(is_around)))
        };
        readings.into_iter().flatten().find_map(sure)?.class()
    }
}

impl HintsRead {
    pub fn add(&mut self, written: &str, is_understood: bool) {
        if is_understood {
            self.understood += 1;
        } else if written.trim().is_empty() {
            self.empty += 1;
        } else {
            if self.unknown == 0 {
                self.first_unknown = one_line(written, 60);
            }
            self.unknown += 1;
        }
    }

    pub fn in_words(&self, source: &str) -> String {
        let mut text = format!("{} from {source}", count(self.understood, "hint"));
        if self.empty > 0 {
            text += &format!(", {} empty", thousands(self.empty));
        }
        if self.unknown > 0 {
            text +=
                &format!(", {} left out for being no label, such as {:?}", thousands(self.unknown), self.first_unknown);
        }
        text
    }
}
