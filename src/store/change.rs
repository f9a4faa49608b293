//! A change to a codebook. Changes are logged, so they can be undone and can travel to other copies.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::decision::Author;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", content = "value", rename_all = "lowercase")]
pub enum Edit {
    Add {
        name: String,
        description: String,
    },
    Describe(String),
    Rename(String),
    /// Into the label with this key.
    Merge(String),
    /// Adds a question, with each label's name and description. It applies where the first has the label `when`.
    Ask {
        name: String,
        labels: Vec<(String, String)>,
        when: Option<String>,
    },
    Undo,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub step: i64,
    /// The key of the label that it changes, or of the question that it adds.
    pub subject: String,
    pub edit: Edit,
    /// For an undo or redo, the step that it takes back.
    pub reverses: Option<i64>,
    pub author: Author,
    pub at: Timestamp,
}

impl Change {
    pub fn is_reversed_in(&self, changes: &[Change]) -> bool {
        changes.iter().any(|other| other.reverses == Some(self.step))
    }
}

impl Edit {
    /// Its action, and its value as JSON.
    pub fn to_parts(&self) -> (String, String) {
        let parts = serde_json::json!(self);
        (parts["action"].as_str().unwrap_or_default().into(), parts["value"].to_string())
    }

    pub fn from_parts(action: &str, value: &str) -> serde_json::Result<Edit> {
        let value: serde_json::Value = serde_json::from_str(value)?;
        serde_json::from_value(serde_json::json!({"action": action, "value": value}))
    }
}
