//! What a decision does.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::import::DerivedIds;
use super::known::Known;
use crate::formats::labels::{LabelMap, LabelReader};
use crate::formats::{Input, Record};
use crate::label::Source;
use crate::model::Classifier;
use crate::store::{Action, Decision, Guess, Project, Reason, Seq, StoredPost, Verdict, ruling};
use crate::text::duplicate::Grouper;

/// Who is deciding, and with which model before them.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub reviewer: &'a str,
    pub classifier: &'a Classifier,
}

impl Desk<'_> {
    /// Logs the actions as one step. They are on disk when this returns.
    pub fn record(
        self,
        project: &mut Project,
        reason: Reason,
        actions: impl IntoIterator<Item = (Seq, Action)>,
    ) -> Result<()> {
        self.log(project, None, actions.into_iter().map(|(post, action)| (post, action, reason)))
    }

    /// Takes back the reviewer's last step, and returns what it held: nothing, if there was none.
    pub fn undo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let undone = project.last_step(self.reviewer)?;
            let actions = undone.iter().map(|verdict| (verdict.post, Action::Undo, verdict.reason));
            self.log(project, undone.first().map(|verdict| verdict.step), actions)?;
            Ok(undone)
        })
    }

    /// Makes again the step that the reviewer's last undo took back.
    pub fn redo(self, project: &mut Project) -> Result<Vec<Verdict>> {
        project.write(|project| {
            let Some((undo, undone)) = project.last_undo(self.reviewer)? else { return Ok(Vec::new()) };
            self.log(project, Some(undo), undone.iter().map(|verdict| (verdict.post, verdict.action, verdict.reason)))?;
            Ok(undone)
        })
    }

    fn log(
        self,
        project: &mut Project,
        reverses: Option<i64>,
        actions: impl Iterator<Item = (Seq, Action, Reason)>,
    ) -> Result<()> {
        project.write(|project| {
            let (step, at, mut predict) = (project.next_step()?, jiff::Timestamp::now(), self.classifier.predictor());
            for (post, action, reason) in actions {
                let prediction =
                    predict(&project.post(post)?.context("that post has been taken out of the project")?.post);
                let guess = Guess {
                    model: self.classifier.name.as_str().into(),
                    label: project.labels().name(prediction.label()).into(),
                    margin: crate::text::display::widened(prediction.margin),
                    scores: serde_json::to_string(&prediction.scores)?,
                };
                project.record([Decision {
                    step,
                    post,
                    action,
                    reverses,
                    reviewer: self.reviewer.into(),
                    at,
                    reason,
                    guess,
                }])?;
            }
            Ok(())
        })
    }

    /// Records, as one step, those of a file's labels that differ from the project's. Returns how
    /// many did and how many did not. Any fault in the file records nothing.
    pub fn label_from(
        self,
        project: &mut Project,
        input: Input,
        map: &LabelMap,
        reason: Reason,
    ) -> Result<(usize, usize)> {
        let (name, mut labels) = (input.name.clone(), LabelReader::new(project.labels(), map)?);
        let rows = input.all()?;
        project.write(|project| {
            let (mut wanted, mut met, mut ids) = (Vec::new(), HashMap::default(), DerivedIds::default());
            let mut known = None;
            for (line, row) in rows {
                let place = || format!("{name}, line {line}");
                let record = match row {
                    Err(skip) if !skip.is_fault => continue,
                    row => row.map_err(anyhow::Error::msg).with_context(place)?,
                };
                let stored = find_row(project, &record, &mut ids);
                let copied = labels.read(&record.copied_label, line);
                let Some(label) = labels.read(&record.label, line).or(copied) else { continue };
                let stored = stored.with_context(place)?;
                if copied.is_some() {
                    let known =
                        if let Some(known) = &known { known } else { known.insert(Known::load(project, |_, _| ())?) };
                    let group = Grouper::default().group(&stored.post.entity, &stored.post.text);
                    if known
                        .label(&stored, group)
                        .is_none_or(|(now, source)| now == label || source != Source::Duplicate)
                    {
                        continue;
                    }
                }
                match met.insert(stored.seq, (line, label)) {
                    None => wanted.push((stored, label)),
                    Some((first, other)) => {
                        ensure!(other == label, "{}: line {first} gives the same post another label; keep one", place())
                    }
                }
            }
            labels.finish(&name)?;
            let mut changed = Vec::new();
            for (stored, label) in &wanted {
                // A second opinion counts for agreement even where it is the same as the first.
                let verdicts = project.standing_on(stored.seq)?;
                let is_new =
                    ruling(verdicts.iter()).and_then(|verdict| verdict.action.label()).or(stored.imported_label)
                        != Some(*label);
                let is_own =
                    |verdict: &Verdict| verdict.reviewer == self.reviewer && verdict.action == Action::Label(*label);
                if reason == Reason::Settlement
                    || if reason == Reason::SecondOpinion { !verdicts.iter().any(is_own) } else { is_new }
                {
                    changed.push((stored.seq, Action::Label(*label)));
                }
            }
            let count = changed.len();
            self.record(project, reason, changed)?;
            Ok((count, wanted.len() - count))
        })
    }
}

/// The post that an import of this row gave, whether it kept the row's id or got a derived one.
fn find_row(project: &Project, Record { post, .. }: &Record, ids: &mut DerivedIds) -> Result<StoredPost> {
    ensure!(
        !post.id.is_empty() || !post.text.is_empty(),
        "no usable id (a spreadsheet may have rounded it) and no text"
    );
    let by_id = find(project, &post.id, &post.entity);
    if post.text.is_empty() || by_id.as_ref().is_ok_and(|found| found.post.text == post.text) {
        return by_id;
    }
    match find(project, &ids.next(post), &post.entity) {
        Err(_) if post.id.is_empty() => {
            bail!("no usable id (a spreadsheet may have rounded it), and no post was imported from such a row")
        }
        derived => derived.or(by_id),
    }
}

/// The post with an id. The entity may be empty unless several posts share the id.
pub fn find(project: &Project, id: &str, entity: &str) -> Result<StoredPost> {
    let mut posts = project.posts_with_id(id)?;
    let exact = posts.iter().position(|stored| stored.post.entity == entity);
    if let Some(at) = exact.or((entity.is_empty() && posts.len() == 1).then_some(0)) {
        return Ok(posts.swap_remove(at));
    }
    ensure!(!posts.is_empty(), "no post has the id {id:?}; `closecall queue` and `closecall export` list the ids");
    let entities = Vec::from_iter(posts.iter().map(|stored| format!("{:?}", stored.post.entity))).join(", ");
    bail!("the id {id:?} is used for {entities}; say which with --entity, or an entity column")
}
