//! The decision log, which only grows.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::{Action, Decision, Guess, Project, Reason, Seq, Verdict, label_of};
use crate::label::Label;

const VERDICT: &str = "step, post, action, label, reviewer, reason";

impl Project {
    /// Logs the rows that are not there yet, and counts them. They are on disk when this returns.
    pub fn record(&mut self, decisions: impl IntoIterator<Item = Decision>) -> Result<usize> {
        self.write(|project| {
            let insert =
                "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
            let (mut insert, mut added) = (project.db.prepare_cached(insert)?, 0);
            for Decision { step, post, action, reverses, reviewer, at, reason, guess } in decisions {
                let (label, at) = (action.label().map(|label| project.labels.name(label)), format!("{at:.3}"));
                let Guess { model, label: model_label, margin, scores } = guess;
                added += insert.execute(params![
                    step,
                    post,
                    action.name(),
                    label,
                    reverses,
                    reviewer,
                    at,
                    reason.name(),
                    model,
                    model_label,
                    margin,
                    scores
                ])?;
            }
            Ok(added)
        })
    }

    /// The time in milliseconds and 20 random bits, so that steps from several machines sort into
    /// one history. It follows every step here, even if the clock has gone back.
    pub fn next_step(&self) -> Result<i64> {
        let last: i64 =
            self.db.prepare_cached("SELECT coalesce(max(step), 0) FROM decisions")?.query_row([], |row| row.get(0))?;
        Ok(Timestamp::now().as_millisecond().max((last >> 20) + 1) << 20 | fastrand::i64(0..1 << 20))
    }

    /// The whole log, in the order of its steps.
    pub fn each_decision(&self, mut each: impl FnMut(Decision) -> Result<()>) -> Result<()> {
        let mut select = self.db.prepare(&format!(
            "SELECT {VERDICT}, reverses, at, model, model_label, margin, scores FROM decisions ORDER BY step, post"
        ))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let Verdict { step, post, action, reviewer, reason } = self.verdict(row)?;
            let guess = Guess { model: row.get(8)?, label: row.get(9)?, margin: row.get(10)?, scores: row.get(11)? };
            each(Decision {
                step,
                post,
                action,
                reverses: row.get(6)?,
                reviewer,
                at: row.get_ref(7)?.as_str()?.parse()?,
                reason,
                guess,
            })?;
        }
        Ok(())
    }

    /// The labels and skips that have not been undone, oldest first.
    pub fn standing(&self) -> Result<Vec<Verdict>> {
        self.verdicts("standing_decisions", [])
    }

    /// The standing skips of posts that nobody has labelled, oldest first.
    pub fn skips(&self) -> Result<Vec<Verdict>> {
        let unlabelled = "NOT EXISTS (SELECT 1 FROM standing_decisions WHERE post = skip.post AND action = 'label')";
        self.verdicts(&format!("standing_decisions AS skip WHERE action = 'skip' AND {unlabelled}"), [])
    }

    pub fn standing_on(&self, post: Seq) -> Result<Vec<Verdict>> {
        self.verdicts("standing_decisions WHERE post = ?", [post])
    }

    /// With those that have been undone.
    pub fn history_of(&self, post: Seq) -> Result<Vec<Verdict>> {
        self.verdicts("decisions WHERE post = ?", [post])
    }

    pub fn human_label(&self, post: Seq) -> Result<Option<Label>> {
        Ok(label_of(&self.standing_on(post)?))
    }

    /// Up to `limit` of the rows that came after [`State::decision`](super::State) was `row`.
    pub fn verdicts_since(&self, row: i64, limit: usize) -> Result<Vec<Verdict>> {
        self.verdicts("(SELECT * FROM decisions WHERE seq > ? ORDER BY seq LIMIT ?)", (row, limit))
    }

    /// What `reviewer` would take back with an undo.
    pub fn last_step(&self, reviewer: &str) -> Result<Vec<Verdict>> {
        self.verdicts("standing_decisions WHERE step = (SELECT step FROM standing_decisions WHERE reviewer = ? ORDER BY step DESC LIMIT 1)", [reviewer])
    }

    /// The step of the undo that `reviewer` would take back with a redo, and what it undid. A fresh
    /// decision since then leaves nothing to redo.
    pub fn last_undo(&self, reviewer: &str) -> Result<Option<(i64, Vec<Verdict>)>> {
        let latest = "SELECT step, reverses FROM decisions AS d WHERE reviewer = ?
                      AND (reverses IS NULL OR action = 'undo' AND NOT EXISTS (SELECT 1 FROM decisions WHERE reverses = d.step))
                      ORDER BY step DESC";
        let Some((step, Some(undone))) =
            self.db.query_row(latest, [reviewer], |row| <(i64, Option<i64>)>::try_from(row)).optional()?
        else {
            return Ok(None);
        };
        Ok(Some((step, self.verdicts("decisions WHERE step = ?", [undone])?)))
    }

    /// Of the latest labels given one by one: when, and whether the model had it otherwise. The latest is first.
    pub fn recent_reviews(&self, reviewer: &str, limit: usize) -> Result<Vec<(Timestamp, bool)>> {
        let select = "SELECT at, label != model_label FROM (SELECT * FROM decisions ORDER BY seq DESC LIMIT 20 * ?2)
                      WHERE reviewer = ?1 AND action = 'label' AND reason NOT IN ('bulk', 'script') LIMIT ?2";
        let review = |row: &Row| Ok((row.get_ref(0)?.as_str()?.parse()?, row.get(1)?));
        self.db.prepare_cached(select)?.query_and_then((reviewer, limit), review)?.collect()
    }

    fn verdicts(&self, from: &str, values: impl Params) -> Result<Vec<Verdict>> {
        let select = format!("SELECT {VERDICT} FROM {from} ORDER BY step, seq");
        self.db.prepare_cached(&select)?.query_and_then(values, |row| self.verdict(row))?.collect()
    }

    fn verdict(&self, row: &Row) -> Result<Verdict> {
        let label = row.get_ref(3)?.as_str_or_null()?.map(|name| self.labels.parse(name)).transpose()?;
        let (action, reason) =
            (Action::from_parts(row.get_ref(2)?.as_str()?, label)?, Reason::from_name(row.get_ref(5)?.as_str()?)?);
        Ok(Verdict { step: row.get(0)?, post: row.get(1)?, action, reviewer: row.get(4)?, reason })
    }
}
