use anyhow::{Result, bail};

use super::global::Global;
use super::terminal::say;
use crate::review::decide::{Desk, Step};
use crate::review::train;
use crate::store::Project;
use crate::text::display::count;

pub fn undo(global: &Global) -> Result<()> {
    let lacking =
        "no decision to undo; for another reviewer's use --reviewer, and for an import `closecall import --undo`";
    step(global, "Undid", lacking, |desk, project| desk.undo(project))
}

pub fn redo(global: &Global) -> Result<()> {
    step(global, "Restored", "nothing to redo; that follows only an undo", |desk, project| desk.redo(project))
}

fn step(
    global: &Global,
    done: &str,
    lacking: &str,
    take: fn(Desk, &mut Project) -> Result<Option<Step>>,
) -> Result<()> {
    let mut project = global.open()?;
    let desk = Desk { reviewer: &global.reviewer(), classifier: &train::last_used(&mut project)? };
    let verdicts = match take(desk, &mut project)? {
        None => bail!("{} has {lacking}", desk.reviewer),
        Some(Step::Change(change)) => return say(format_args!("{done} {change}.")),
        Some(Step::Decisions(verdicts)) => verdicts,
    };
    let first = &verdicts[0];
    let id = project.sure_post(verdicts[0].post)?.post.id;
    let what = first.action.label().map_or("the skip", |label| project.labels().name(label));
    match verdicts.len() {
        1 => say(format_args!("{done} {what} on {id}.")),
        all => say(format_args!(
            "{done} {}'s step of {}, starting with {what} on {id}.",
            desk.reviewer,
            count(all, "decision")
        )),
    }
}
