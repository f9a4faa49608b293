//! The decision log, which only grows.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row, params};

use super::decision::{Action, Author, Decision, Guess, How, Reason, Verdict};
use super::project::{Project, Seq};
use crate::label::Label;
use crate::text::stable_hash;

const VERDICT: &str = "step, post, action, label, reviewer, copy, annotator, reason, how";
const DETAILS: &str = "reverses, at, model, model_label, margin, scores";
/// The unary plus stops SQLite from using the index on `question`, so that it picks a more selective one.
const IS_OURS: &str = "+question = this_question()";
/// A step is a time in milliseconds, followed by this many random bits.
const RANDOM_BITS: u32 = 20;
/// The year 2223. Steps end in 2248, so after any wrong clock there is room for more.
const LATEST_MILLISECOND: i64 = 8_000_000_000_000;

impl Project {
    /// Logs the rows that are not there yet, and counts them. They are on disk when this returns.
    pub fn record(&mut self, decisions: impl IntoIterator<Item = Decision>) -> Result<usize> {
        self.write(|project| decisions.into_iter().map(|decision| project.insert_decision(&decision)).sum())
    }

    fn insert_decision(&self, Decision { verdict, label_key, reverses, at, guess }: &Decision) -> Result<usize> {
        let Verdict { step, post, action, author, reason, how } = verdict;
        let at = format!("{at:.3}");
        let insert = format!(
            "INSERT INTO decisions (question, {VERDICT}, {DETAILS})
             VALUES (this_question(), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO NOTHING"
        );
        #[rustfmt::skip]
        let values = params![
            step, post, action.name(), label_key, author.reviewer, author.copy, author.annotator, reason.name(), how.name(),
            reverses, at, guess.model, guess.label, guess.margin, guess.scores
        ];
        Ok(self.db.prepare_cached(&insert)?.execute(values)?)
    }

    /// Steps from several machines sort into one history. This one follows every step here, even if the clock
    /// has gone back.
    pub fn next_step(&self) -> Result<i64> {
        let last = self.last_step_of_all()?;
        let time = Timestamp::now().as_millisecond().min(LATEST_MILLISECOND).max((last >> RANDOM_BITS) + 1);
        let step = time.checked_mul(1 << RANDOM_BITS).context("the log has a step that no other can follow")?;
        Ok(step | fastrand::i64(0..1 << RANDOM_BITS))
    }

    pub fn last_step_of_all(&self) -> Result<i64> {
        let select =
            "SELECT max((SELECT coalesce(max(step), 0) FROM decisions), (SELECT coalesce(max(step), 0) FROM audits),
                      coalesce(max(step), 0)) FROM codebook_changes";
        Ok(self.db.prepare_cached(select)?.query_row([], |row| row.get(0))?)
    }

    /// What this copy of the project is called in the logs that it writes for others.
    pub fn copy_name(&self) -> Result<String> {
        let salt = self.setting::<String>("salt")?;
        let machine = whoami::hostname().unwrap_or_default();
        let place = self.path.canonicalize().unwrap_or_default();
        Ok(format!("c{:08x}", stable_hash(format!("{salt}\0{machine}\0{}", place.display())) as u32))
    }

    /// The question's whole log, in the order of its steps.
    pub fn each_decision(&self, mut each: impl FnMut(Decision) -> Result<()>) -> Result<()> {
        let select =
            format!("SELECT {VERDICT}, {DETAILS} FROM decisions WHERE {IS_OURS} ORDER BY step, post, annotator");
        let decision = |row: &Row| {
            let guess = Guess { model: row.get(11)?, label: row.get(12)?, margin: row.get(13)?, scores: row.get(14)? };
            let at = row.get_ref(10)?.as_str()?.parse()?;
            anyhow::Ok(Decision {
                verdict: self.verdict(row)?,
                label_key: row.get(3)?,
                reverses: row.get(9)?,
                at,
                guess,
            })
        };
        self.db.prepare(&select)?.query_and_then([], decision)?.try_for_each(|decision| each(decision?))
    }

    /// When each of the question's steps was taken.
    pub fn times_of_steps(&self) -> Result<HashMap<i64, String>> {
        let mut select =
            self.db.prepare(&format!("SELECT step, min(at) FROM decisions WHERE {IS_OURS} GROUP BY step"))?;
        Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// The posts of up to `limit` of the rows that came after [`State::decision`](super::State) was `row`.
    pub fn posts_decided_since(&self, row: i64, limit: usize) -> Result<Vec<Seq>> {
        let select = "SELECT DISTINCT post FROM (SELECT post FROM decisions WHERE question = this_question() AND seq > ? ORDER BY seq LIMIT ?)";
        Ok(self.db.prepare_cached(select)?.query_map((row, limit), |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// What `reviewer` would take back with an undo: never a step from another copy's log.
    pub fn last_step(&self, reviewer: &str) -> Result<Vec<Verdict>> {
        let last = format!(
            "SELECT step FROM standing_decisions WHERE {IS_OURS} AND reviewer = ? AND copy = '' ORDER BY step DESC LIMIT 1"
        );
        self.verdicts(&format!("standing_decisions WHERE step = ({last})"), [reviewer])
    }

    /// The latest step of `reviewer`'s that is a fresh decision, or an undo that stands. For an undo, also the step that it
    /// took back.
    pub fn last_fresh_or_undo(&self, reviewer: &str) -> Result<Option<(i64, Option<i64>)>> {
        let latest = format!(
            "SELECT step, reverses FROM decisions AS d WHERE {IS_OURS} AND reviewer = ? AND copy = ''
             AND (reverses IS NULL OR action = 'undo' AND NOT EXISTS (SELECT 1 FROM decisions WHERE reverses = d.step))
             ORDER BY step DESC"
        );
        Ok(self.db.query_row(&latest, [reviewer], |row| row.try_into()).optional()?)
    }

    /// Those of a step that has been undone, for a redo.
    pub fn verdicts_of_step(&self, step: i64) -> Result<Vec<Verdict>> {
        let mut keys = self.db.prepare("SELECT DISTINCT label FROM decisions WHERE step = ? AND label IS NOT NULL")?;
        for key in keys.query_map([step], |row| row.get::<_, String>(0))? {
            let key = key?;
            ensure!(
                self.meaning_of_key(&key).flatten().is_some(),
                "the label {key} has been taken out of the codebook"
            );
        }
        self.verdicts("decisions WHERE step = ?", [step])
    }

    /// Of the latest labels given in the pane: when, and whether the model had it otherwise. The latest is first.
    pub fn recent_reviews(&self, reviewer: &str, limit: usize) -> Result<Vec<(Timestamp, bool)>> {
        let select = "SELECT at, label != model_label FROM (SELECT * FROM decisions ORDER BY seq DESC LIMIT 20 * ?2)
                      WHERE question = this_question() AND reviewer = ?1 AND copy = '' AND action = 'label' AND how IN ('read', 'blind')
                      AND reason != 'script' LIMIT ?2";
        let review = |row: &Row| Ok((row.get_ref(0)?.as_str()?.parse()?, row.get(1)?));
        self.db.prepare_cached(select)?.query_and_then((reviewer, limit), review)?.collect()
    }

    /// For the standing labels of posts that a reviewer read: the model's guess then, the label, and how often.
    pub fn guesses_and_labels(&self) -> Result<Vec<(Label, Label, usize)>> {
        let select = format!(
            "SELECT model_label, label, count(*) FROM standing_decisions
             WHERE {IS_OURS} AND action = 'label' AND how NOT IN ('bulk', 'accepted') GROUP BY model_label, label"
        );
        let pair = |row: &Row| {
            let label = |column: usize| anyhow::Ok(self.heir_of(row.get_ref(column)?.as_str()?));
            Ok((label(0)?, label(1)?, row.get(2)?))
        };
        self.db.prepare(&select)?.query_and_then([], pair)?.collect()
    }

    /// Oldest first. Annotators of one post share a step, and their order is the same on every machine.
    pub(super) fn verdicts(&self, from: &str, values: impl Params) -> Result<Vec<Verdict>> {
        let select =
            format!("SELECT {VERDICT} FROM (SELECT * FROM {from}) WHERE {IS_OURS} ORDER BY step, annotator, seq");
        self.db.prepare_cached(&select)?.query_and_then(values, |row| self.verdict(row))?.collect()
    }

    /// Shows `each` the standing verdicts on one post after another, and never holds more than those.
    pub(super) fn each_posts_verdicts(&self, mut each: impl FnMut(Vec<Verdict>)) -> Result<()> {
        let select = format!("SELECT {VERDICT} FROM standing_decisions WHERE {IS_OURS} ORDER BY post, seq");
        let mut of_post = Vec::<Verdict>::new();
        let mut hand_over = |mut verdicts: Vec<Verdict>| {
            verdicts.sort_by(|a, b| (a.step, &a.author.annotator).cmp(&(b.step, &b.author.annotator)));
            each(verdicts);
        };
        for verdict in self.db.prepare_cached(&select)?.query_and_then([], |row| self.verdict(row))? {
            let verdict = verdict?;
            if of_post.first().is_some_and(|first| first.post != verdict.post) {
                hand_over(std::mem::take(&mut of_post));
            }
            of_post.push(verdict);
        }
        if !of_post.is_empty() {
            hand_over(of_post);
        }
        Ok(())
    }

    fn verdict(&self, row: &Row) -> Result<Verdict> {
        let text = |column: usize| anyhow::Ok(row.get_ref(column)?.as_str()?);
        let label = row.get_ref(3)?.as_str_or_null()?.map(|key| self.label_with_key(key)).transpose()?;
        Ok(Verdict {
            step: row.get(0)?,
            post: row.get(1)?,
            action: Action::from_parts(text(2)?, label)?,
            author: Author { reviewer: row.get(4)?, copy: row.get(5)?, annotator: row.get(6)? },
            reason: Reason::from_name(text(7)?)?,
            how: How::from_name(text(8)?)?,
        })
    }
}
