//! The labels that a project uses.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, IntoStaticStr, VariantArray};
use unicode_width::UnicodeWidthStr;

pub const MOST_LABELS: usize = 50;
/// In characters.
const LONGEST_NAME: usize = 100;

const IRRELEVANT: &str = "irrelevant";
pub const POLARITY: [&str; 3] = ["negative", "neutral", "positive"];
/// Other words for them. One that ends in `*` stands for any that starts so.
const POLARITY_WORDS: [&str; 3] = [
    "negat* négat* neg bad bearish unfavo* -1 негатив* отрицател* olumsuz سلبي 负面 消极 ネガティブ 부정",
    "neutr* neu ok okay 0 нейтрал* nötr netral محايد 中性 中立 ニュートラル 중립",
    "posit* pozit* pozyt* pos good bullish favo* 1 +1 позитив* положител* olumlu إيجابي 正面 积极 ポジティブ 긍정",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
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

/// A question's codebook. Two are equal if their names are, and the names are all that a model file keeps.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Labels {
    names: Vec<String>,
    details: Vec<Details>,
}

/// What a codebook has of a label besides its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub description: String,
    /// From 0. It is the label's key in the pane, so it stays when a label before it is merged away.
    pub number: usize,
    /// A place in [`POLARITY`].
    pub role: Option<usize>,
    /// Its earlier names, and those of the labels that were merged into it. Older files still use them.
    pub former_names: Vec<String>,
}

impl Default for Labels {
    fn default() -> Self {
        POLARITY.map(String::from).to_vec().into()
    }
}

impl PartialEq for Labels {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl From<Labels> for Vec<String> {
    fn from(labels: Labels) -> Self {
        labels.names
    }
}

/// From names that have been checked.
impl From<Vec<String>> for Labels {
    fn from(names: Vec<String>) -> Self {
        let mut details = Vec::from_iter((0..names.len()).map(|number| Details { number, ..Details::default() }));
        let is_word_for = |role: usize, name: &String| {
            let name = name.to_lowercase();
            let mut words = POLARITY_WORDS[role].split(' ');
            words.any(|word| word.strip_suffix('*').map_or(word == name, |start| name.starts_with(start)))
        };
        let only = |role| {
            let mut classes = (0..names.len()).filter(|&class| is_word_for(role, &names[class]));
            classes.next().filter(|_| classes.next().is_none())
        };
        if let [Some(negative), Some(neutral), Some(positive)] = [0, 1, 2].map(only) {
            (0..).zip([negative, neutral, positive]).for_each(|(role, class)| details[class].role = Some(role));
        }
        Labels { names, details }
    }
}

/// From names between commas.
impl std::str::FromStr for Labels {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        Labels::described(written.split(',').map(|name| (name, ""))).map_err(|(_, cause)| cause)
    }
}

/// Fails with the cause if `name` cannot be one more label beside `others`.
pub(crate) fn check_name(name: &str, others: &[String]) -> Result<(), String> {
    let is_unprintable =
        |sign: char| sign.is_control() || matches!(sign, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    Err(match name {
        "" => "a label's name is empty".into(),
        _ if name.chars().count() > LONGEST_NAME => {
            format!("a label's name is over the limit of {LONGEST_NAME} characters")
        }
        _ if name.contains(is_unprintable) => format!("the label {name:?} has a character that cannot be printed"),
        _ if name.eq_ignore_ascii_case(IRRELEVANT) => format!("every project has the label {IRRELEVANT}; leave it out"),
        _ if others.iter().any(|other| is_same_name(other, name)) => format!("the label {name:?} is there twice"),
        _ if others.len() >= MOST_LABELS => format!("there are more labels than the limit of {MOST_LABELS}"),
        _ => return Ok(()),
    })
}

pub(crate) fn is_same_name(first: &str, second: &str) -> bool {
    first == second || first.to_lowercase().split_whitespace().eq(second.to_lowercase().split_whitespace())
}

impl Labels {
    /// From each label's name and description. An error has the place of the one that is at fault, and the cause.
    pub fn described<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, (usize, String)> {
        let (mut names, mut descriptions) = (Vec::new(), Vec::new());
        for (name, description) in entries {
            check_name(name.trim(), &names).map_err(|cause| (names.len(), cause))?;
            names.push(name.trim().to_owned());
            descriptions.push(description.trim());
        }
        if names.len() < 2 {
            return Err((0, format!("give 2 to {MOST_LABELS} labels")));
        }
        // The keys of the usual three never move.
        let usual = POLARITY.map(|usual| names.iter().position(|name| is_same_name(name, usual)));
        if let ([Some(negative), Some(neutral), Some(positive)], 3) = (usual, names.len()) {
            (names, descriptions) =
                (Labels::default().names, [negative, neutral, positive].map(|at| descriptions[at]).into());
        }
        let mut labels = Labels::from(names);
        labels.details.iter_mut().zip(descriptions).for_each(|(details, text)| details.description = text.into());
        Ok(labels)
    }

    pub(crate) fn with_details(labels: impl IntoIterator<Item = (String, Details)>) -> Self {
        let (names, details) = labels.into_iter().unzip();
        Labels { names, details }
    }

    /// The classes of the model that learns relevance.
    pub fn of_relevance() -> Self {
        vec![IRRELEVANT.to_owned(), "relevant".to_owned()].into()
    }

    pub(crate) fn details(&self) -> &[Details] {
        &self.details
    }

    /// From 1: what is typed for the class in the pane. It never moves.
    pub fn key(&self, class: usize) -> usize {
        self.details[class].number + 1
    }

    /// Empty if the class has none.
    pub fn description(&self, class: usize) -> &str {
        &self.details[class].description
    }

    /// The classes that are negative, neutral and positive, whatever their names and order. There may be others too.
    pub fn polarity(&self) -> Option<[usize; 3]> {
        let class = |role| self.details.iter().position(|details| details.role == Some(role));
        Some([class(0)?, class(1)?, class(2)?])
    }

    /// The label's name, and then those that it has had.
    pub fn names_of(&self, label: Label) -> impl Iterator<Item = &str> {
        let former = label.class().into_iter().flat_map(|class| &self.details[class].former_names);
        [self.name(label)].into_iter().chain(former.map(String::as_str))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// In a terminal's cells.
    pub(crate) fn longest_name(&self) -> usize {
        self.names.iter().map(|name| name.width()).max().unwrap_or(0)
    }

    pub fn classes(&self) -> usize {
        self.names.len()
    }

    /// Whether the classes are just negative, neutral and positive, in that order.
    pub fn is_polarity(&self) -> bool {
        self.classes() == 3 && self.polarity() == Some([0, 1, 2])
    }

    pub fn name(&self, label: Label) -> &str {
        label.class().map_or(IRRELEVANT, |class| &self.names[class])
    }

    /// Every class, then `irrelevant`.
    pub fn all(&self) -> impl Iterator<Item = Label> + use<> {
        (0..self.classes()).map(Label::of_class).chain([Label::Irrelevant])
    }

    /// Where a label stands in [`Self::all`].
    pub fn place(&self, label: Label) -> usize {
        label.class().unwrap_or(self.classes())
    }

    /// In any case, and by a former name too.
    pub fn parse(&self, written: &str) -> Result<Label> {
        let written = written.trim();
        let current = self.all().find(|&label| is_same_name(self.name(label), written));
        let former = || self.all().find(|&label| self.names_of(label).any(|name| is_same_name(name, written)));
        let names = || self.names.join(", ");
        current
            .or_else(former)
            .ok_or_else(|| anyhow!("unknown label {written:?}: the labels are {} and {IRRELEVANT}", names()))
    }

    /// Whether each label of `other` is one of these, in any case and order, and by a former name too.
    pub fn is_named_by(&self, other: &Labels) -> bool {
        other.names.iter().all(|name| self.parse(name).is_ok())
    }
}

/// Where a merged label came from; the first that exists wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumMessage, IntoStaticStr, VariantArray)]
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
