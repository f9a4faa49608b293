//! What a person did with a post.

use anyhow::{Context, Result};
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use super::Seq;
use crate::label::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Label(Label),
    Skip,
    Undo,
}

impl Action {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn label(self) -> Option<Label> {
        if let Action::Label(label) = self { Some(label) } else { None }
    }

    pub fn from_parts(name: &str, label: Option<Label>) -> Result<Action> {
        let action = label
            .map(Action::Label)
            .into_iter()
            .chain([Action::Skip, Action::Undo])
            .find(|action| action.name() == name);
        action.with_context(|| format!("the action {name:?} is not skip, undo, or label with a label"))
    }
}

/// Why a post was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Reason {
    #[strum(serialize = "close call")]
    CloseCall,
    Audit,
    Browse,
    Bulk,
    Script,
    /// Labelled blind after someone else. It counts for agreement, and changes no merged label.
    #[strum(serialize = "second opinion")]
    SecondOpinion,
    /// Chosen in view of a disagreement, which that ends.
    Settlement,
}

impl Reason {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn from_name(name: &str) -> Result<Reason> {
        name.parse().ok().with_context(|| format!("unknown reason {name:?}"))
    }

    /// Whether the reviewer must see nothing that the model or other people have said.
    pub fn is_blind(self) -> bool {
        matches!(self, Reason::Audit | Reason::SecondOpinion)
    }
}

/// A row of the log. Its step and post name it on any machine.
#[derive(Clone, Debug)]
pub struct Decision {
    pub step: i64,
    pub post: Seq,
    pub action: Action,
    /// The step whose row for this post it takes back: for an undo a label or skip, and for a redo an undo.
    pub reverses: Option<i64>,
    pub reviewer: String,
    pub at: Timestamp,
    pub reason: Reason,
    pub guess: Guess,
}

/// What the model said at the moment of a decision.
#[derive(Clone, Debug)]
pub struct Guess {
    pub model: String,
    pub label: String,
    pub margin: f64,
    /// A JSON array, in the order of the labels.
    pub scores: String,
}

/// A decision without its trimmings.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub step: i64,
    pub post: Seq,
    pub action: Action,
    pub reviewer: String,
    pub reason: Reason,
}

/// Of a post's standing verdicts, oldest first, the one that gives its label: the latest that is no second opinion.
pub fn ruling(verdicts: &[Verdict]) -> Option<&Verdict> {
    verdicts
        .iter()
        .filter(|verdict| verdict.action.label().is_some())
        .max_by_key(|verdict| verdict.reason != Reason::SecondOpinion)
}

pub fn label_of(verdicts: &[Verdict]) -> Option<Label> {
    ruling(verdicts)?.action.label()
}
