//! The labels that a project uses.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

/// One for each of the keys 1 to 9.
pub const MOST_LABELS: usize = 9;

const IRRELEVANT: &str = "irrelevant";
const POLARITY: [&str; 3] = ["negative", "neutral", "positive"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    /// An index into the project's [`Labels`].
    Class(u8),
    /// Takes a post out of training and of shares.
    Irrelevant,
}

impl Label {
    pub fn of_class(class: usize) -> Self {
        Label::Class(class as u8)
    }

    pub fn class(self) -> Option<usize> {
        match self {
            Label::Class(class) => Some(class.into()),
            Label::Irrelevant => None,
        }
    }
}

/// The names of the classes, in the order of their keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Labels(Vec<String>);

impl Default for Labels {
    fn default() -> Self {
        Labels(POLARITY.map(String::from).to_vec())
    }
}

impl Labels {
    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn classes(&self) -> usize {
        self.0.len()
    }

    pub fn is_polarity(&self) -> bool {
        self.0 == POLARITY
    }

    pub fn name(&self, label: Label) -> &str {
        label.class().map_or(IRRELEVANT, |class| &self.0[class])
    }

    /// Every class, then `irrelevant`.
    pub fn all(&self) -> impl Iterator<Item = Label> + use<> {
        (0..self.classes()).map(Label::of_class).chain([Label::Irrelevant])
    }

    pub fn parse(&self, written: &str) -> Result<Label> {
        let written = written.trim();
        self.all()
            .find(|&label| self.name(label).eq_ignore_ascii_case(written))
            .ok_or_else(|| anyhow!("unknown label {written:?}: the labels are {} and {IRRELEVANT}", self.0.join(", ")))
    }
}

/// Where a merged label came from; the first that exists wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Source {
    Human,
    Imported,
    Duplicate,
    Model,
}

impl Source {
    pub const ALL: [Source; 4] = [Source::Human, Source::Imported, Source::Duplicate, Source::Model];

    pub fn is_a_persons(self) -> bool {
        matches!(self, Source::Human | Source::Imported)
    }

    pub fn name(self) -> &'static str {
        match self {
            Source::Human => "human",
            Source::Imported => "imported",
            Source::Duplicate => "duplicate",
            Source::Model => "model",
        }
    }
}
