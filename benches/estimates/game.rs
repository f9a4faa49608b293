//! Works through a throw-away project as a user might, with the set's labels as the reviewer.

use anyhow::Result;
use closecall::label::{Label, Source};
use closecall::model::{Example, Options};
use closecall::post::Post;
use closecall::report::{Report, Selection, parse_start};
use closecall::review::decide::{Desk, Entry};
use closecall::review::merge::scan;
use closecall::review::survey::{self, Survey};
use closecall::review::{audit, train};
use closecall::store::{Action, How, Project, Reason, Seq, StoredPost};

use crate::score::Score;
use crate::sets::Set;

const POSTS: usize = 4000;
/// The model is retrained, and the figures are checked, after this many reviews.
const BATCH: usize = 50;
pub const SECOND_WEEK: &str = "2024-01-08";

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Review(usize),
    /// Draws an audit, or resumes one, and answers all of it.
    Audit(usize),
    Draw(usize),
    Answer(usize),
    /// Searches for a common word, and gives one label to every post that has it.
    Bulk,
    AcceptGuesses,
    /// In a game with this step, the second week's posts come only now.
    NextWeek,
}

pub struct Game {
    /// Of both weeks, in import order.
    posts: Vec<Example>,
    imported: usize,
    project: Project,
    random: fastrand::Rng,
    /// The open posts of the latest audit.
    drawn: Vec<Seq>,
    reviews: usize,
    score: Score,
}

/// Two weeks of posts. In the second the first label is commoner, by more than any model can see in their texts.
fn two_weeks(set: &Set, random: &mut fastrand::Rng) -> Vec<Example> {
    let mut posts = random.choose_multiple(set.gold.iter().cloned(), POSTS);
    random.shuffle(&mut posts);
    for Example { post, class } in &mut posts {
        let is_later = random.f64() < if *class == 0 { 0.6 } else { 0.45 };
        post.time = format!("2024-01-{:02}T12:00:00Z", random.u8(1..=7) + 7 * u8::from(is_later)).into();
    }
    posts.sort_by(|a, b| a.post.time.cmp(&b.post.time));
    posts
}

impl Game {
    pub fn play(set: &Set, steps: &[Step], mut random: fastrand::Rng) -> Result<Score> {
        let mut project = Project::scratch()?;
        project.set_labels(&set.labels)?;
        project.set_options(&Options::default())?;
        let posts = two_weeks(set, &mut random);
        let first_week = posts.partition_point(|example| &*example.post.time < SECOND_WEEK);
        let at_start = if steps.contains(&Step::NextWeek) { first_week } else { posts.len() };
        let mut game =
            Game { posts, imported: 0, project, random, drawn: Vec::new(), reviews: 0, score: Score::default() };
        game.import(at_start)?;
        for &step in steps {
            game.take(step)?;
        }
        Ok(game.score)
    }

    fn take(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Review(reviews) => {
                for _ in 0..reviews / BATCH {
                    let ranking = self.check_accuracy()?.ranking;
                    self.answer(
                        &Vec::from_iter(ranking.iter().take(BATCH).map(|candidate| candidate.seq)),
                        Reason::CloseCall,
                    )?;
                }
            }
            Step::Audit(size) => {
                self.take(Step::Draw(size))?;
                return self.take(Step::Answer(usize::MAX));
            }
            Step::Draw(size) => {
                self.drawn = audit::resume_or_draw(&mut self.project, size, Some(self.random.u64(..)))?;
                return Ok(());
            }
            Step::Answer(answers) => {
                let posts = Vec::from_iter(self.drawn.drain(..answers.min(self.drawn.len())));
                self.answer(&posts, Reason::Audit)?;
            }
            Step::Bulk => self.label_in_bulk()?,
            Step::AcceptGuesses => {
                let guessed = (1..).zip(self.survey()?.merged).filter(|(_, (_, source))| *source == Source::Model);
                let accept = |(post, label)| Entry {
                    how: How::Accepted,
                    ..Entry::new(post, Action::Label(label), Reason::Script)
                };
                self.record(guessed.map(|(post, (label, _))| accept((post, label))).collect())?;
            }
            Step::NextWeek => self.import(self.posts.len())?,
        }
        self.check_accuracy()?;
        self.check_report()
    }

    fn import(&mut self, until: usize) -> Result<()> {
        self.project.write(|project| {
            for (row, example) in self.posts.iter().enumerate().take(until).skip(self.imported) {
                let post = Post { id: row.to_string().into(), ..example.post.clone() };
                project.add_post(&StoredPost { seq: row as Seq + 1, post, ..StoredPost::default() })?;
            }
            project.note_change_of_posts()
        })?;
        self.imported = until;
        Ok(())
    }

    /// The label is that of one of the posts, so it may be the right one for most of them or for few.
    fn label_in_bulk(&mut self) -> Result<()> {
        let posts = &self.posts[..self.imported];
        let (found, class) = loop {
            let example = &posts[self.random.usize(..posts.len())];
            let words = Vec::from_iter(example.post.text.split_whitespace());
            let word = words[self.random.usize(..words.len())];
            let found = Vec::from_iter(
                (1..).zip(posts).filter(|(_, other)| other.post.text.contains(word)).map(|(post, _)| post),
            );
            if (posts.len() / 20..posts.len() / 3).contains(&found.len()) {
                break (found, example.class);
            }
        };
        self.record(
            found
                .into_iter()
                .map(|post| Entry::new(post, Action::Label(Label::of_class(class)), Reason::Bulk))
                .collect(),
        )
    }

    fn answer(&mut self, posts: &[Seq], reason: Reason) -> Result<()> {
        self.reviews += posts.len();
        let truth = |post: Seq| Action::Label(Label::of_class(self.posts[post as usize - 1].class));
        self.record(posts.iter().map(|&post| Entry::new(post, truth(post), reason)).collect())
    }

    fn record(&mut self, entries: Vec<Entry>) -> Result<()> {
        let classifier = &train::last_used(&mut self.project)?;
        Desk { reviewer: "simulation", classifier }.record(&mut self.project, entries)
    }

    fn survey(&mut self) -> Result<Survey> {
        let trained = train::current(&mut self.project)?;
        let survey = survey::take(&mut self.project, &trained, BATCH, 1, || true)?;
        survey::keep(&self.project, &survey).map(|()| survey)
    }

    fn check_accuracy(&mut self) -> Result<Survey> {
        let survey = self.survey()?;
        let right =
            survey.merged.iter().zip(&self.posts).filter(|((label, _), example)| label.class() == Some(example.class));
        self.score.check_accuracy(&survey.counts, right.count() as f64 / self.imported as f64, self.reviews);
        Ok(survey)
    }

    fn check_report(&mut self) -> Result<()> {
        if self.survey()?.counts.audit.is_none() {
            return Ok(());
        }
        let compare = (self.imported == self.posts.len()).then(|| parse_start(SECOND_WEEK)).transpose()?;
        let report = Report::new(&mut self.project, Selection { compare, ..Selection::default() })?;
        let (classifier, mut posts) = (train::current(&mut self.project)?.classifier, Vec::new());
        scan(&mut self.project, &classifier, 1, Ok, |page| {
            posts.extend(
                page.iter().map(|merged| (&self.posts[merged.stored.seq as usize - 1], merged.chances(&classifier))),
            );
            Ok(())
        })?;
        self.score.check_report(&report, &posts);
        Ok(())
    }
}
