//! The questions of a project. A connection works on one at a time: its labels, its log, and the posts that it is asked of.

use anyhow::Result;
use rusqlite::functions::{Context, FunctionFlags};

use super::project::{Project, Question, Scope, Seq};
use crate::label::is_same_name;

impl Project {
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The first question, then the others in the order of their adding. One whose adding has been undone is left out,
    /// unless it has answers.
    pub fn questions(&self) -> Result<Vec<Question>> {
        self.select_questions(
            "key IN (SELECT label FROM codebook_changes AS ask WHERE action = 'ask'
                     AND NOT EXISTS (SELECT 1 FROM codebook_changes WHERE reverses = ask.step))
             OR EXISTS (SELECT 1 FROM standing_decisions WHERE question = key)
             OR EXISTS (SELECT 1 FROM imported_labels WHERE question = key)",
        )
    }

    /// With those whose adding has been undone.
    pub fn all_questions(&self) -> Result<Vec<Question>> {
        self.select_questions("key != 'relevance'")
    }

    fn select_questions(&self, condition: &str) -> Result<Vec<Question>> {
        let select =
            format!("SELECT key, name, asked_when FROM questions WHERE key = 'label' OR {condition} ORDER BY rowid");
        let question = |row: &rusqlite::Row| Ok(Question { key: row.get(0)?, name: row.get(1)?, when: row.get(2)? });
        let mut questions: Vec<_> =
            self.db.prepare_cached(&select)?.query_map([], question)?.collect::<Result<_, _>>()?;
        // After a merge of logs, two questions may have the same name. The later one gets a number.
        for at in 0..questions.len() {
            if questions[..at].iter().any(|earlier| is_same_name(&earlier.name, &questions[at].name)) {
                questions[at].name += &format!(" {}", at + 1);
            }
        }
        Ok(questions)
    }

    /// From now on, works on `question` and the posts in `scope`.
    pub fn turn_to(&mut self, question: &Question, scope: Scope) -> Result<()> {
        let key = question.key.clone();
        let this_question = move |_: &mut Context| Ok(key.clone());
        self.db.create_scalar_function("this_question", 0, FunctionFlags::SQLITE_DETERMINISTIC, this_question)?;
        (self.question, self.scope) = (question.clone(), scope);
        self.reload()
    }

    /// Does `work` on another question, and on all posts.
    pub fn on_question<T>(&mut self, question: &Question, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        let (own, scope) = (self.question.clone(), self.scope.clone());
        let outcome = self.turn_to(question, Scope::default()).and_then(|()| work(self));
        self.turn_to(&own, scope).and(outcome)
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn is_asked_of(&self, post: Seq) -> bool {
        self.scope.has(post)
    }
}
