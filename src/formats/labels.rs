//! Labels as people type them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::{LabelMap, Mark, ReadOptions, Record};
use crate::label::{Label, Labels, MOST_LABELS};
use crate::text::display::one_line;

const SPELLINGS: [&str; 3] = [
    "negative neg negativo negativa bearish -1 -1.0",
    "neutral neu neut neutro neutra 0 0.0",
    "positive pos positivo positiva bullish 1 1.0 +1",
];
const NO_LABEL: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "-"];
const NONE: &str = "none";
/// More distinct values than this are not labels at all.
const MOST_VALUES: usize = MOST_LABELS;

/// Reads one file's labels. Whether they made sense is known only at its end, from [`Self::finish`].
#[derive(Clone)]
pub struct LabelReader {
    labels: Labels,
    map: Vec<(String, Option<Label>)>,
    /// Each value met, with its first line and what it means.
    met: BTreeMap<String, (usize, Meaning)>,
}

/// A label that no person gave.
pub struct Guessed;

/// What a file's labels are read for, which decides the ways out of an unknown one.
#[derive(Clone, Copy)]
pub enum Purpose {
    Import,
    Decisions,
    Trial,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Sure(Option<Label>),
    /// One of -1, 0 and 1, which are sure only if -1 is among them.
    Signed(Label),
    Unknown,
}

impl LabelReader {
    pub fn new(labels: &Labels, map: &LabelMap) -> Result<Self> {
        let resolve = |(value, label): &(String, String)| match label.as_str() {
            "" => Ok((value.clone(), None)),
            NONE if labels.parse(NONE).is_err() => Ok((value.clone(), None)),
            _ => Ok((value.clone(), Some(labels.parse(label).map_err(|error| error.context("--label-map"))?))),
        };
        Ok(LabelReader {
            labels: labels.clone(),
            map: map.0.iter().map(resolve).collect::<Result<_>>()?,
            met: BTreeMap::new(),
        })
    }

    /// To tell a column of labels from others. A fault in the map is reported when the labels are read.
    pub(super) fn for_recognising(options: &ReadOptions) -> Self {
        let unmapped = |_| LabelReader { labels: options.labels.clone(), map: Vec::new(), met: BTreeMap::new() };
        LabelReader::new(&options.labels, &options.label_map).unwrap_or_else(unmapped)
    }

    pub(super) fn means_no_label(&self, written: &str) -> bool {
        self.meaning(&written.trim().to_lowercase()) == Meaning::Sure(None)
    }

    pub fn read(&mut self, written: &str, line: usize) -> Option<Label> {
        if written.is_empty() {
            return None;
        }
        let meaning = self.met.get(written).map(|met| met.1).unwrap_or_else(|| {
            let meaning = self.meaning(&written.trim().to_lowercase());
            if self.met.len() <= 10 * MOST_VALUES {
                self.met.insert(written.into(), (line, meaning));
            }
            meaning
        });
        match meaning {
            Meaning::Sure(label) => label,
            Meaning::Signed(label) => Some(label),
            Meaning::Unknown => None,
        }
    }

    /// A row's label, unless it is a guess that closecall gave out, or may be one.
    pub fn read_persons(&mut self, record: &Record, line: usize) -> Result<Option<Label>, Guessed> {
        let guess = match record.mark {
            _ if record.label.is_empty() || record.is_chosen => None,
            Mark::LostRef { is_persons: false } => return Err(Guessed),
            // With other labels than those that it went out with, nothing shows whether it has been edited.
            Mark::Ref(reference) if reference.sent.is_guess() => Some(
                self.labels
                    .all()
                    .find(|&label| self.labels.names_of(label).any(|name| reference.had(name)))
                    .ok_or(Guessed)?,
            ),
            _ => None,
        };
        let label = self.read(&record.label, line);
        if guess.is_some() && label == guess { Err(Guessed) } else { Ok(label) }
    }

    /// The label for a value that is unambiguous by itself. None for -1, 0 or 1 if those depend on the file's other
    /// values.
    pub fn sure_label(&self, written: &str) -> Option<Label> {
        if let Meaning::Sure(label) = self.meaning(&written.trim().to_lowercase()) { label } else { None }
    }

    fn meaning(&self, value: &str) -> Meaning {
        let spelled = SPELLINGS.iter().position(|spellings| spellings.split(' ').any(|spelling| spelling == value));
        if let Some((_, label)) = self.map.iter().find(|(mapped, _)| mapped == value) {
            Meaning::Sure(*label)
        } else if let Ok(label) = self.labels.parse(value) {
            Meaning::Sure(Some(label))
        } else if let Ok(label) = self.labels.parse(&value.replace('_', " ")) {
            // As fastText has it.
            Meaning::Sure(Some(label))
        } else if let Some((role, classes)) = spelled.zip(self.labels.polarity()) {
            let label = Label::of_class(classes[role]);
            if value.parse::<f32>().is_ok() { Meaning::Signed(label) } else { Meaning::Sure(Some(label)) }
        } else if value == "unrelated" {
            Meaning::Sure(Some(Label::Irrelevant))
        } else if NO_LABEL.contains(&value) {
            Meaning::Sure(None)
        } else {
            Meaning::Unknown
        }
    }

    /// Fails, with a `--label-map` to fill in, if any value was unknown or could mean two things.
    pub fn finish(self, file: &str, purpose: Purpose) -> Result<()> {
        let has = |meaning| self.met.values().any(|met| met.1 == meaning);
        let doubtful = Vec::from_iter(self.met.iter().filter(|(_, met)| !matches!(met.1, Meaning::Sure(_))));
        let has_minus_one =
            self.labels.polarity().is_some_and(|[negative, ..]| has(Meaning::Signed(Label::of_class(negative))));
        // In a Hugging Face data set, -1 throughout means that nothing is labelled.
        let are_signed = has_minus_one && (doubtful.len() > 1 || matches!(purpose, Purpose::Decisions));
        if doubtful.is_empty() || are_signed && !has(Meaning::Unknown) {
            return Ok(());
        }
        let is_number = |value: &str| value.trim().parse::<f32>().is_ok();
        let all_numbers = doubtful.iter().all(|(value, _)| is_number(value));
        let culprits = doubtful.iter().filter(|(value, _)| all_numbers || !is_number(value));
        let Some((value, (line, _))) = culprits.min_by_key(|(_, met)| met.0) else { return Ok(()) };
        let value = one_line(value, 60);
        let names = self.labels.names().join(", ");
        let cause = match all_numbers {
            true => {
                format!("the label {value:?} is a number, and such numbers mean different things in different files")
            }
            false => format!("unknown label {value:?}"),
        };
        let advice = match doubtful.len() {
            ..=MOST_VALUES => {
                let map = self.map_to_fill_in(&Vec::from_iter(doubtful.iter().map(|met| met.0.trim())), all_numbers);
                let none = Some(self.word_for_no_label()).filter(|word| !word.is_empty()).unwrap_or("nothing");
                format!(
                    "Say what each value means ({names}, irrelevant, or {none} for no label):\n  --label-map={}",
                    quoted(&map)
                )
            }
            _ => format!("The column has many values; the labels are {names}."),
        };
        bail!("{file}, line {line}: {cause}.\n{advice}\n{}", self.other_ways_out(purpose))
    }

    fn map_to_fill_in(&self, values: &[&str], are_numbers: bool) -> String {
        let guess = |(place, value): (usize, &&str)| {
            let by_name = self.labels.names().iter().find(|name| value.to_lowercase().contains(&name.to_lowercase()));
            let by_place =
                self.labels.names().get(place).filter(|_| are_numbers && values.len() == self.labels.classes());
            format!("{value}={}", by_name.or(by_place).map_or("?", String::as_str))
        };
        let mapped = self.map.iter().map(|(value, label)| {
            format!("{value}={}", label.map_or(self.word_for_no_label(), |label| self.labels.name(label)))
        });
        Vec::from_iter(mapped.chain(values.iter().enumerate().map(guess))).join(",")
    }

    fn word_for_no_label(&self) -> &str {
        if self.labels.parse(NONE).is_ok() { "" } else { NONE }
    }

    fn other_ways_out(&self, purpose: Purpose) -> String {
        let values = self.met.iter().filter(|(_, met)| met.1 != Meaning::Sure(None));
        let values = BTreeSet::from_iter(values.map(|(value, _)| value.trim().to_lowercase()));
        let own = Vec::from_iter(values.into_iter().filter(|value| value != "irrelevant")).join(",");
        let own = format!("--labels {}", if own.parse::<Labels>().is_ok() { quoted(&own) } else { "LIST".into() });
        match purpose {
            Purpose::Decisions => "Or mend the cell, or name another column with --label-column.".into(),
            Purpose::Trial => format!("Or use labels of your own with {own}, or another column with --label-column."),
            Purpose::Import => format!(
                "Or start a project with {own}, name another column with --label-column, or use --ignore-labels."
            ),
        }
    }
}

fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}
