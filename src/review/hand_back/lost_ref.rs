//! Knows a file that came from closecall and has lost its `ref` column. Its guesses would pass for people's answers.

use anyhow::Result;

use super::answers::File;
use crate::label::Label;
use crate::review::audit;
use crate::store::{Project, Seq};
use crate::text::display::thousands;

/// The evidence, in words, that the file is an export that has lost its refs. None if there is none.
pub fn sign(project: &Project, file: &File) -> Result<Option<String>> {
    if let Some(line) = file.lost_ref {
        return Ok(Some(format!("line {line} has the columns of one, and no `ref`")));
    }
    let plain = || file.answers.iter().filter(|answer| answer.reference.is_none());
    if let Some(answer) = plain().next().filter(|_| file.has_refs) {
        return Ok(Some(format!("other rows have a `ref`, and line {} has none", answer.line)));
    }
    let audited = audit::open_posts(project)?;
    let labels = plain().filter(|answer| !audited.contains(&answer.post)).map(|answer| (answer.post, answer.label));
    let labels = Vec::from_iter(labels);
    if file.is_replab && !labels.is_empty() && project.has_written_replab_run()? {
        return Ok(Some("it is a RepLab run, which has no room for a `ref`, and this project has written one".into()));
    }
    if let Some(source) = source_repeated_by(project, &labels)? {
        return Ok(Some(format!("all of its labels are the hints from {source}")));
    }
    let sign =
        |repeats| format!("{} of its rows repeat the guesses of one, with no `ref` to say so", thousands(repeats));
    Ok(project.repeats_an_export(&labels)?.map(sign))
}

/// No person agrees with a model on this many posts without fail.
const FEWEST_REPEATED_HINTS: usize = 100;

fn source_repeated_by<'a>(project: &'a Project, labels: &[(Seq, Label)]) -> Result<Option<&'a str>> {
    'sources: for source in project.sources_of_hints() {
        let mut repeats = 0;
        for &(post, label) in labels {
            match project.sure_post(post)?.post.hints.iter().find(|hint| hint.source == *source) {
                Some(hint) if label.class() != Some(hint.class) => continue 'sources,
                hint => repeats += usize::from(hint.is_some()),
            }
        }
        if repeats >= FEWEST_REPEATED_HINTS {
            return Ok(Some(source));
        }
    }
    Ok(None)
}

pub fn refusal(file: &str, sign: &str) -> String {
    format!(
        "{file} seems to come from an export: {sign}. Nothing was recorded, because edits cannot be told from guesses.\n\
         Hand the file back with its `ref` column (exports before 0.3 have none), or give only the edited rows, with the \
         columns id and label.\n\
         If a person has checked every row, add --accept-guesses."
    )
}
