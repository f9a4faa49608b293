//! What a person did with a post.

use anyhow::{Context, Result};
use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use super::project::Seq;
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
        let mut actions = label.map(Action::Label).into_iter().chain([Action::Skip, Action::Undo]);
        let action = actions.find(|action| action.name() == name);
        action.with_context(|| format!("the action {name:?} is not skip, undo, or label with a label"))
    }
}

/// Why a post was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Reason {
    #[strum(serialize = "close call")]
    CloseCall,
    /// The queue offered it after the close calls.
    Confident,
    Audit,
    Browse,
    /// It was among the likeliest to have one label, so it is no sign of how common that is.
    Hunt,
    Bulk,
    Script,
    /// It was a task in a labelling program, which may have had several annotators.
    Annotation,
    /// Labelled blind after someone else. It counts for agreement, and replaces no person's label.
    #[strum(serialize = "second opinion")]
    SecondOpinion,
    /// Chosen with the reviewers' differing labels in view. It ends their disagreement.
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

    /// How a label is made when a post is shown for this reason, and no more is known.
    pub fn usual_how(self) -> How {
        match self {
            Reason::Audit | Reason::SecondOpinion => How::Blind,
            Reason::Bulk => How::Bulk,
            Reason::Script | Reason::Annotation => How::File,
            Reason::CloseCall | Reason::Confident | Reason::Browse | Reason::Hunt | Reason::Settlement => How::Read,
        }
    }
}

/// How a label was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum How {
    /// A person read this one post.
    Read,
    /// The same, and they saw no guess and no other person's label.
    Blind,
    /// One rule labelled a list of posts.
    Bulk,
    /// It was an answer in a file.
    File,
    /// It replaced the label that a row went out with. People edit only the rows that are wrong.
    Edited,
    /// It went out in a file and came back unchanged, with the word that every row had been checked.
    Accepted,
}

impl How {
    /// Whether a person is known to have judged this very post.
    pub fn is_a_reading(self) -> bool {
        !matches!(self, How::Bulk | How::Accepted)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn from_name(name: &str) -> Result<How> {
        name.parse().ok().with_context(|| format!("unknown way of labelling {name:?}"))
    }
}

/// Who is behind a row of the log.
#[derive(Clone, Debug, Default)]
pub struct Author {
    /// Who recorded it, and can undo it.
    pub reviewer: String,
    /// The copy of the project that it was recorded in; empty for this one.
    pub copy: String,
    /// Who gave the label in a labelling program; empty if the reviewer gave it.
    pub annotator: String,
}

/// A name, and the copy of the project where it was used. Two machines may have the same login.
pub type Person<'a> = (&'a str, &'a str);

impl Author {
    pub fn here(reviewer: &str) -> Self {
        Author { reviewer: reviewer.into(), ..Author::default() }
    }

    /// Whose opinion the row is.
    pub fn person(&self) -> Person<'_> {
        if self.annotator.is_empty() { (&self.reviewer, &self.copy) } else { (&self.annotator, "") }
    }
}

/// A decision, without its time and what the model said. Its step, post and annotator name it on any machine.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub step: i64,
    pub post: Seq,
    pub action: Action,
    pub author: Author,
    pub reason: Reason,
    pub how: How,
}

/// A row of the log.
#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    /// The key of the label that was given at the time. `verdict` has the label that this stands for after any merges.
    pub label_key: Option<String>,
    /// The step whose rows for this post it takes back: for an undo a label or skip, and for a redo an undo.
    pub reverses: Option<i64>,
    pub at: Timestamp,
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
