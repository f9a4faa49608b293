//! The labels that a project uses.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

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

/// From names between commas.
impl std::str::FromStr for Labels {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let names = Vec::from_iter(written.split(',').map(|name| name.trim().to_lowercase()));
        let distinct = std::collections::BTreeSet::from_iter(names.iter().map(String::as_str));
        let is_plain = |name: &str| {
            name.starts_with(char::is_alphanumeric)
                && name.chars().all(|sign| sign.is_alphanumeric() || " _-".contains(sign))
        };
        if !(2..=MOST_LABELS).contains(&names.len()) || distinct.len() < names.len() {
            return Err(format!("give 2 to {MOST_LABELS} different names, between commas"));
        } else if let Some(name) = distinct.iter().find(|name| !is_plain(name) || [IRRELEVANT, "none"].contains(name)) {
            return Err(format!(
                "{name:?} cannot be a label: use letters, digits, spaces, - and _, and not {IRRELEVANT} or none"
            ));
        }
        // The keys of the polarity labels never move.
        Ok(if distinct.into_iter().eq(POLARITY) { Labels::default() } else { Labels(names) })
    }
}

impl Labels {
    /// From names that have been checked.
    pub(crate) fn named(names: Vec<String>) -> Self {
        Labels(names)
    }

    /// The classes of the model that learns relevance.
    pub fn of_relevance() -> Self {
        Labels(vec![IRRELEVANT.into(), "relevant".into()])
    }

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

    /// Where a label stands in [`Self::all`].
    pub fn place(&self, label: Label) -> usize {
        label.class().unwrap_or(self.classes())
    }

    pub fn parse(&self, written: &str) -> Result<Label> {
        let written = written.trim();
        self.all()
            .find(|&label| self.name(label) == written || self.name(label) == written.to_lowercase())
            .ok_or_else(|| anyhow!("unknown label {written:?}: the labels are {} and {IRRELEVANT}", self.0.join(", ")))
    }
}

/// Where a merged label came from; the first that exists wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Human,
    Imported,
    Duplicate,
    Model,
}

impl Source {
    pub fn is_a_persons(self) -> bool {
        matches!(self, Source::Human | Source::Imported)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}
