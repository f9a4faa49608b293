//! The columns that hold another model's labels.

use serde::{Deserialize, Serialize};

use super::role::plain;
use crate::formats::{ReadOptions, Value, WrittenHint};

/// An export's columns of hints start with this, and go on with their source.
pub const PREFIX: &str = "hint.";
pub const CONFIDENCE_SUFFIX: &str = ".confidence";
const ARGILLA_SUFFIX: &str = ".suggestion";
/// What follows a hint column's name in that of its confidence, without punctuation.
const CONFIDENCE_WORDS: [&str; 5] = ["confidence", "conf", "probability", "prob", "score"];
/// Words that start so, in a column's name, say that no person filled it.
const MODEL_WORDS: &str = "llm gpt chatgpt openai claude gemini llama mistral qwen roberta bert vader textblob predict suggest zeroshot guess flair svm xgb yhat";

/// A column of hints and the column of its confidences, as the user named them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HintColumn {
    pub label: String,
    pub confidence: Option<String>,
}

impl HintColumn {
    /// The label's column, and the confidence's if there is one.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.label].into_iter().chain(&self.confidence)
    }
}

/// The columns of one source of hints, by their places in a file's header.
#[derive(Clone, Debug)]
pub struct Found {
    source: String,
    label: usize,
    confidence: Option<usize>,
    /// Whether its own name says what it is. It is then not kept as one more column too.
    is_standard: bool,
}

/// `named` finds a column as the user would name it.
pub fn find(names: &[String], options: &ReadOptions, named: impl Fn(&str) -> Option<usize>) -> Vec<Found> {
    let chosen = Vec::from_iter(options.hints.iter().chain(&options.remembered_hints));
    let confidence_of = |label: usize| {
        let whole = plain(&names[label]);
        let stem = ["label", "sentiment", "prediction"]
            .iter()
            .find_map(|end| whole.strip_suffix(end))
            .filter(|stem| !stem.is_empty());
        let after = |start: &str, words: &[&str]| words.iter().find_map(|word| named(&format!("{start}{word}")));
        // A bare `score` is too often a count of votes.
        let bare = || {
            after("", &CONFIDENCE_WORDS[..4]).filter(|_| chosen.iter().all(|other| named(&other.label) == Some(label)))
        };
        after(&whole, &CONFIDENCE_WORDS).or_else(|| after(stem?, &CONFIDENCE_WORDS)).or_else(bare)
    };
    let mut found = Vec::<Found>::new();
    for HintColumn { label: source, confidence } in &chosen {
        if let Some(label) = named(source).filter(|&label| found.iter().all(|other| other.label != label)) {
            let confidence = confidence.as_deref().map_or_else(|| confidence_of(label), &named);
            found.push(Found { source: source.clone(), label, confidence, is_standard: false });
        }
    }
    for (label, name) in names.iter().enumerate() {
        let ours =
            name.strip_prefix(PREFIX).filter(|source| !source.is_empty() && !source.ends_with(CONFIDENCE_SUFFIX));
        if let Some(source) = ours.or(name.ends_with(ARGILLA_SUFFIX).then_some(name))
            && found.iter().all(|other| other.label != label && other.source != source)
        {
            let confidence = [CONFIDENCE_SUFFIX, ".score"].iter().find_map(|end| named(&format!("{name}{end}")));
            found.push(Found { source: source.into(), label, confidence, is_standard: true });
        }
    }
    found
}

impl Found {
    pub fn has(&self, column: usize) -> bool {
        self.label == column || self.confidence == Some(column)
    }

    pub fn replaces(&self, column: usize) -> bool {
        self.is_standard && self.has(column)
    }

    pub fn by_names(&self, names: &[String]) -> HintColumn {
        HintColumn { label: names[self.label].clone(), confidence: self.confidence.map(|at| names[at].clone()) }
    }

    pub fn read(&self, row: &[Value]) -> WrittenHint {
        let cell = |column: usize| row.get(column).map_or("", Value::as_str);
        WrittenHint::new(&self.source, cell(self.label), self.confidence.map_or("", cell))
    }
}

/// Whether a column's name says that it has a model's labels, as `llm_label`, `gpt4` and `prediction` do.
pub fn is_of_a_model(name: &str) -> bool {
    let name = name.to_lowercase();
    let words = Vec::from_iter(name.split(|sign: char| !sign.is_alphanumeric()));
    let names_a_model = |word: &&str| {
        MODEL_WORDS.split(' ').any(|start| word.starts_with(start))
            || ["pred", "hint", "hat"].contains(word)
            || ["model", "auto", "ai", "machine"].contains(word)
                && ["label", "sentiment"].iter().any(|end| name.ends_with(end))
    };
    let is_detail =
        |word: &&str| CONFIDENCE_WORDS.contains(word) || ["version", "reason", "reasoning", "agent"].contains(word);
    words.iter().any(names_a_model) && !words.iter().any(is_detail)
}
