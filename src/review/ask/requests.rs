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
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// After this many posts in a row have got no answer, the fault is not theirs.
const MOST_FAILURES: usize = 3;

#[derive(Default)]
pub struct Asked {
    pub answers: HintsRead,
    /// For each post that got no answer, why.
    pub failures: Vec<String>,
    /// Why the rest were not asked.
    pub stopped_by: Option<String>,
}

/// What the requests share.
struct Line<'a> {
    chat: &'a Chat,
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
    let (prompt, reader) = (Prompt::new(project)?, HintReader::new(project.labels(), &LabelMap::default())?);
    let line = &Line { chat, quiet_until: Mutex::new(Instant::now()), is_stopped: AtomicBool::new(false) };
    let stage = progress.stage("Asking", Some(wanted.len() as u64));
    let (mut asked, mut waiting) = (Asked::default(), wanted.iter());
    thread::scope(|threads| {
        let (send, outcomes) = mpsc::channel();
        let (mut in_flight, mut most_in_flight, mut failures_in_a_row) = (0, 1, 0);
        loop {
            while in_flight < most_in_flight
                && asked.stopped_by.is_none()
                && let Some(group) = waiting.next()
            {
                let (messages, send) = (prompt.about(&project.sure_post(group.posts[0])?.post), send.clone());
                threads.spawn(move || send.send((group, line.ask(&messages))).ok());
                in_flight += 1;
            }
            if in_flight == 0 {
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
                    store(project, group, source, class)?;
                    asked.answers.add(answer, class.is_some());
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
fn store(project: &mut Project, group: &Wanted, source: &str, class: Option<usize>) -> Result<()> {
    project.write(|project| {
        for &post in &group.posts {
            if let Some(class) = class {
                project.add_hint(post, &Hint { source: source.into(), class, confidence: None }, None)?;
            } else {
                project.add_missing_hint(post, source)?;
            }
        }
        project.note_change()
    })
}
