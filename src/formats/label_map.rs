//! The `--label-map` flag.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What the user says a file's values mean, as in `0=negative,4=positive,unsure=none`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelMap(pub(super) Vec<(String, String)>);

impl LabelMap {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromStr for LabelMap {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (mut pairs, mut rest) = (Vec::new(), written);
        // A value may hold commas; a label cannot.
        while let Some((value, after)) = rest.split_once('=') {
            let (label, after) = after.split_once(',').unwrap_or((after, ""));
            pairs.push((value.trim().to_lowercase(), label.trim().to_lowercase()));
            rest = after;
        }
        if pairs.is_empty() || !rest.trim().is_empty() {
            return Err("write VALUE=LABEL pairs between commas, such as 0=negative,4=positive,unsure=none".into());
        }
        Ok(LabelMap(pairs))
    }
}
