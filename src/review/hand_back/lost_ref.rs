//! Knows a file that came from closecall and has lost its `ref` column. Its guesses would pass for people's answers.

use anyhow::Result;

use super::answers::File;
use crate::review::audit;
use crate::store::Project;
use crate::text::display::thousands;

/// With fewer rows, people could agree with nine guesses in ten by chance.
const FEWEST_REPEATS: usize = 50;
const SHARE_OF_REPEATS: f64 = 0.9;

/// What shows it, if anything does.
pub fn sign(project: &Project, file: &File) -> Result<Option<String>> {
    if let Some(line) = file.lost_ref {
        return Ok(Some(format!("line {line} has the columns of one, and no `ref`")));
    }
    let audited = audit::open_posts(project)?;
    let plain =
        Vec::from_iter(file.answers.iter().filter(|answer| answer.is_plain() && !audited.contains(&answer.post)));
    if file.is_replab && !plain.is_empty() && project.has_written_replab_run()? {
        return Ok(Some("it is a RepLab run, which has no room for a `ref`, and this project has written one".into()));
    } else if plain.len() < FEWEST_REPEATS {
        return Ok(None);
    }
    project.find_in_exports(|guesses| {
        let compared =
            Vec::from_iter(plain.iter().filter_map(|answer| guesses.is_repeated_by(answer.post, answer.label)));
        let repeats = compared.iter().filter(|&&is_repeated| is_repeated).count();
        let is_copy = repeats >= FEWEST_REPEATS && repeats as f64 >= SHARE_OF_REPEATS * compared.len() as f64;
        is_copy
            .then(|| format!("{} of its rows repeat the guesses of one, with no `ref` to say so", thousands(repeats)))
    })
}

pub fn refusal(file: &str, sign: &str) -> String {
    format!(
        "{file} seems to come from an export: {sign}. Nothing was recorded, because edits cannot be told from guesses.\n\
         Hand the file back with its `ref` column (exports before 0.3 have none), or give only the edited rows, with the \
         columns id and label.\n\
         If a person has checked every row, add --accept-guesses."
    )
}
