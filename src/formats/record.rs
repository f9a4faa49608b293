//! What reading a row gives: a post, or the reason why it has none.

use std::borrow::Cow;

use super::Extra;
use super::json::Object;
use super::options::ReadOptions;
use super::reference::Ref;
use crate::memory::owned;
use crate::post::{Post, PostKey};
use crate::progress::Reporter;

/// A post as a file gives it.
#[derive(Clone, Debug, Default)]
pub struct Record<'a> {
    /// The post key from the row's `ref` cell, or else a hash of its cells.
    pub key: PostKey,
    /// Its id is empty where the file has no usable one.
    pub post: Post<'a>,
    /// The id as it was written, if a spreadsheet has rounded it.
    pub rounded_id: Cow<'a, str>,
    /// As it was written, or empty.
    pub label: Cow<'a, str>,
    /// Whether the file gives it labels that differ, and so none.
    pub has_several_labels: bool,
    pub mark: Mark,
    /// Whether the file says that a person picked the label, so that it counts even if it is the one that went out.
    pub is_chosen: bool,
    /// For a task from a labelling program: who answered it, or empty if that is not said.
    pub annotator: Option<String>,
    /// One for each of the file's sources, even if it says nothing of this post.
    pub hints: Vec<WrittenHint>,
    pub extra: Extra,
}

#[derive(Clone, Debug)]
pub struct WrittenHint {
    pub source: String,
    pub label: String,
    pub confidence: Option<f32>,
}

impl WrittenHint {
    /// A confidence is a fraction or a percentage. Anything else is none.
    pub(super) fn new(source: &str, label: &str, confidence: &str) -> Self {
        // Structured output is often kept whole.
        if let Some(object) = Some(label)
            .filter(|label| label.starts_with('{'))
            .and_then(Object::of)
            .filter(|object| object.has_any(&["label"]))
        {
            let own = object.first_text(&["confidence", "score"]);
            return WrittenHint::new(
                source,
                &object.text("label"),
                if confidence.is_empty() { &own } else { confidence },
            );
        }
        let confidence = confidence.trim();
        let number = confidence.trim_end_matches('%').trim_end().replace(',', ".").parse::<f32>().ok();
        let fraction =
            number.map(|number| if number >= 2.0 || confidence.ends_with('%') { number / 100.0 } else { number });
        WrittenHint {
            source: source.into(),
            label: label.into(),
            confidence: fraction.filter(|fraction| (0.0..=1.0).contains(fraction)),
        }
    }
}

/// What shows that closecall wrote a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mark {
    #[default]
    None,
    Ref(Ref),
    /// It has closecall's other columns, and no whole ref. They may still say that the label is a person's.
    LostRef {
        is_persons: bool,
    },
}

impl Record<'_> {
    pub fn into_owned(self) -> Record<'static> {
        let Record { key, post, rounded_id, label, has_several_labels, mark, is_chosen, annotator, hints, extra } =
            self;
        let [rounded_id, label] = [rounded_id, label].map(|cell| owned(&cell).into());
        Record {
            key,
            post: post.into_owned(),
            rounded_id,
            label,
            has_several_labels,
            mark,
            is_chosen,
            annotator,
            hints,
            extra,
        }
    }
}

/// Why a row gave no post.
#[derive(Clone, Debug, PartialEq)]
pub struct Skip {
    why: Cow<'static, str>,
    /// A broken row, and not one that is left out by design.
    pub is_fault: bool,
    /// The row's id, if it could be read.
    pub id: String,
}

impl Skip {
    pub(super) const EMPTY: Skip = Skip::left_out("empty");

    pub fn fault(why: impl Into<Cow<'static, str>>) -> Self {
        Skip { why: why.into(), is_fault: true, id: String::new() }
    }

    /// Lists a broken row or, in strict reading, fails on it.
    pub fn report(&self, file: &str, line: usize, options: &ReadOptions, progress: &Reporter) -> anyhow::Result<()> {
        if self.is_fault {
            anyhow::ensure!(!options.strict, "{file}, line {line}: {self}");
            progress.note(format_args!("{file}, line {line}: skipped: {self}"));
        }
        Ok(())
    }

    pub(super) const fn left_out(what_it_is: &'static str) -> Self {
        Skip { why: Cow::Borrowed(what_it_is), is_fault: false, id: String::new() }
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.why)
    }
}
