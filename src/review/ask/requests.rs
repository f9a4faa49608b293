//! Sends the requests, several at a time, and stores each answer as it comes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::choose::Wanted;
use super::prompt::Prompt;
use crate::formats::LabelMap;
use crate::formats::hints::{HintReader, HintsRead};
use crate::net::chat::{Chat, Failure, Message};
use crate::post::Hint;
use crate::progress::Reporter;
use crate::store::Project;

const TRIES: u32 = 5;
/// Doubles with each try.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const NOTICEABLE_WAIT: Duration = Duration::from_secs(4);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Asking stops after this many posts in a row get no answer, since the server is then the likely cause.
const MOST_FAILURES: usize = 3;

/// If this many first answers are no labels, the rest would only waste money.
const MOST_UNUSABLE: usize = 10;

#[derive(Default)]
pub struct Asked {
    pub answers: HintsRead,
    /// How many of those were not recorded, because none was of use.
    pub to_ask_again: usize,
    /// For each post that got no answer, why.
    pub failures: Vec<String>,
    /// Why the rest were not asked.
    pub stopped_by: Option<String>,
}

/// What the requests share.
struct Line<'a> {
    chat: &'a Chat,
    progress: &'a Reporter,
    /// When one request is told to wait, all do.
    quiet_until: Mutex<Instant>,
    is_stopped: AtomicBool,
}

impl Line<'_> {
    fn ask(&self, messages: &[Message]) -> Result<String, Failure> {
        let mut tries = 0;
        loop {
            while Instant::now() < *self.quiet_until.lock().unwrap() && !self.is_stopped.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(20));
            }
            if self.is_stopped.load(Ordering::Relaxed) {
                return Err(Failure::Fatal("stopped".into()));
            }
            tries += 1;
            let wait = match self.chat.complete(messages) {
                Err(Failure::Busy(cause, Some(wait))) if wait > LONGEST_WAIT => {
                    return Err(Failure::Fatal(format!("{cause}\nIt asks for a wait of {} seconds.", wait.as_secs())));
                }
                Err(Failure::Busy(_, wait)) if tries < TRIES => wait.unwrap_or(FIRST_WAIT * 2u32.pow(tries - 1)),
                outcome => return outcome,
            };
            let mut quiet_until = self.quiet_until.lock().unwrap();
            if wait >= NOTICEABLE_WAIT && *quiet_until <= Instant::now() {
                self.progress.note(format_args!("The server is busy; waiting {} seconds.", wait.as_secs()));
            }
            *quiet_until = (Instant::now() + wait).max(*quiet_until);
        }
    }
}

/// One request goes alone until some post has an answer, so that a wrong key or model costs no more.
pub fn run(
    project: &mut Project,
    chat: &Chat,
    source: &str,
    wanted: &[Wanted],
    at_once: usize,
    progress: &Reporter,
) -> Result<Asked> {
    let prompt = Prompt::new(project)?;
    let reader = HintReader::new(project.labels(), &LabelMap::default())?;
    let line = &Line { chat, progress, quiet_until: Mutex::new(Instant::now()), is_stopped: AtomicBool::new(false) };
    let stage = progress.stage("Asking", Some(wanted.len() as u64));
    let (mut asked, mut waiting) = (Asked::default(), wanted.iter());
    thread::scope(|threads| {
        let (send, outcomes) = mpsc::channel();
        let mut in_flight = 0;
        let mut most_in_flight = 1;
        let mut failures_in_a_row = 0;
        let mut unstored = Vec::new();
        loop {
            while in_flight < most_in_flight
                && asked.stopped_by.is_none()
                && let Some(group) = waiting.next()
            {
                let messages = prompt.about(&project.sure_post(group.posts[0])?.post);
                let send = send.clone();
                threads.spawn(move || send.send((group, line.ask(&messages))).ok());
                in_flight += 1;
            }
            if in_flight == 0 {
                if unstored.len() < MOST_UNUSABLE {
                    store(project, source, unstored.drain(..))?;
                } else {
                    asked.to_ask_again = unstored.len();
                }
                return Ok(asked);
            }
            let (group, outcome) = outcomes.recv().expect("this thread holds a sender");
            in_flight -= 1;
            stage.advance(1);
            match outcome {
                Ok(answer) => {
                    (most_in_flight, failures_in_a_row) = (at_once, 0);
                    let answer = answer.rsplit("</think>").next().unwrap_or_default();
                    let class = reader.class_of(answer);
                    asked.answers.add(answer, class.is_some());
                    unstored.push((group, class));
                    if asked.answers.understood > 0 {
                        store(project, source, unstored.drain(..))?;
                    } else if unstored.len() == MOST_UNUSABLE {
                        let cause = "the first answers were no labels; try another model, or ask for a bare label in the guidelines";
                        asked.stopped_by = Some(cause.into());
                    }
                }
                Err(_) if asked.stopped_by.is_some() => {}
                Err(Failure::Fatal(cause)) => asked.stopped_by = Some(cause),
                Err(Failure::Busy(cause, _) | Failure::Refused(cause)) => {
                    failures_in_a_row += 1;
                    asked.stopped_by = (failures_in_a_row == MOST_FAILURES).then(|| cause.clone());
                    asked.failures.push(cause);
                }
            }
            line.is_stopped.store(asked.stopped_by.is_some(), Ordering::Relaxed);
        }
    })
}

/// An answer that is no label is recorded too, so that it is not paid for again.
fn store<'a>(
    project: &mut Project,
    source: &str,
    answers: impl Iterator<Item = (&'a Wanted, Option<usize>)>,
) -> Result<()> {
    project.write(|project| {
        for (group, class) in answers {
            for &post in &group.posts {
                if let Some(class) = class {
                    project.add_hint(post, &Hint { source: source.into(), class, confidence: None }, None)?;
                    project.note_change()?;
                } else {
                    project.add_missing_hint(post, source)?;
                }
            }
        }
        Ok(())
    })
}
