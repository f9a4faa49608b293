//! The systems in the tables of the two RepLab papers.

use super::evaluate::System;
use crate::model::{ModelName, Options, Steps, Thresholds};

/// The rows of the paper that `whole`'s model is from, if any. One that needs titles has no system without them.
pub fn table(whole: &System, has_titles: bool) -> Option<Vec<(&'static str, Option<System>)>> {
    let step =
        |steps, with_titles| System { options: Options { steps, ..whole.options.clone() }, with_titles, ..*whole };
    let run = |thresholds, with_review| System {
        options: Options { thresholds, ..whole.options.clone() },
        with_review,
        ..*whole
    };
    Some(match whole.options.model {
        ModelName::Logreg => vec![
            ("binary words and clusters", Some(step(Steps::Baseline, false))),
            ("+ features", Some(step(Steps::Features, false))),
            ("+ Delta tf.idf", Some(step(Steps::Delta, false))),
            ("+ vocabulary reduction", Some(step(Steps::Vocabulary, false))),
            ("+ page title", has_titles.then(|| step(Steps::Vocabulary, true))),
            ("+ entity (our addition)", Some(step(Steps::Entity, true))),
        ],
        ModelName::Cc => vec![
            ("basic", Some(run(Thresholds::None, false))),
            ("threshold 1: proportions", Some(run(Thresholds::Proportions, false))),
            ("threshold 2: cv", Some(run(Thresholds::Cv, false))),
            ("human input", Some(run(Thresholds::None, true))),
        ],
        ModelName::Blend => return None,
    })
}
