use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};

use super::global::Global;
use super::terminal::{self, note, say};
use crate::net::chat::Chat;
use crate::review::ask::{self, Asked, Prompt, Wanted};
use crate::store::Project;
use crate::text::display::{count, defuse, thousands};

#[derive(Args)]
#[command(after_help = "The posts, the codebook, the guidelines and a few decided posts are sent to that server.\n\
    If it needs a key, put that in the environment variable CLOSECALL_API_KEY.")]
pub struct Ask {
    /// The base of a chat-completions API, such as http://localhost:8080/v1
    #[arg(long, required_unless_present = "undo")]
    url: Option<String>,
    /// The model's name on that server, which also names its hints
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    llm: String,
    /// Go on past the close calls, to every post that the model labels
    #[arg(long)]
    all: bool,
    /// Ask about at most this many posts, the closest calls first. This leaves out the test on decided posts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Show the prompt, the number of posts and the rough tokens, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Instead, remove the hints that this model has given
    #[arg(long, conflicts_with_all = ["all", "limit", "dry_run"])]
    undo: bool,
    /// How many requests to have open at a time
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Give up on a request after this long, and try it again
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
}

impl Ask {
    pub fn run(self, global: &Global) -> Result<()> {
        let Some(url) = self.url.as_deref().filter(|_| !self.undo) else { return take_back(global, &self.llm) };
        let chat = Chat::new(url, &self.llm, Duration::from_secs(self.timeout.into()))?;
        let mut project = global.open_encoded()?;
        let mut wanted = terminal::while_spinning("Retraining", || ask::choose(&mut project, &self.llm, self.all))?;
        if wanted.is_empty() {
            let (what, more) =
                if self.all { ("post", "") } else { ("close call", " --all goes on to the other posts.") };
            return say(format_args!("No {what} is left to ask {} about.{more}", defuse(&self.llm)));
        }
        let tests =
            if self.limit.is_some() { Vec::new() } else { ask::choose_tests(&project, &self.llm, wanted.len())? };
        if !tests.is_empty() {
            note(format_args!(
                "To test the language model, it is first asked about {}.",
                count(tests.len(), "decided post")
            ));
        }
        if tests.is_empty() && project.posts_answered_by(&self.llm)?.is_empty() {
            note(
                "The language model's hints will be followed before any test of them, so review some of their posts, or audit. --undo removes them.",
            );
        }
        wanted.splice(..0, tests);
        wanted.truncate(self.limit.unwrap_or(usize::MAX));
        if self.dry_run {
            return preview(&project, &wanted);
        }
        let Asked { answers, to_ask_again, failures, stopped_by } =
            ask::run(&mut project, &chat, &self.llm, &wanted, self.jobs.into(), &terminal::progress())?;
        let answered = answers.understood + answers.empty + answers.unknown;
        if answered > 0 || stopped_by.is_none() {
            say(format_args!("Stored {}.", defuse(&answers.in_words(&self.llm))))?;
        }
        let left = count(wanted.len() - answered + to_ask_again, "post");
        match (stopped_by, failures.first()) {
            (Some(cause), _) => bail!("{cause}\nStopped with {left} to go. The same command asks only about those."),
            (None, Some(cause)) if answered == 0 => bail!("{cause}"),
            (None, Some(cause)) => {
                note(format_args!("No answer for {left}: {cause}\nThe same command tries them again."))
            }
            (None, None) => {}
        }
        Ok(())
    }
}

fn take_back(global: &Global, llm: &str) -> Result<()> {
    let removed = global.open()?.take_back_answers_of(llm)?;
    ensure!(removed > 0, "no hint has come from asking {llm}; `closecall status` names the sources");
    say(format_args!("Removed {} from {llm}.", count(removed, "answer")))
}

fn preview(project: &Project, wanted: &[Wanted]) -> Result<()> {
    let (prompt, mut tokens) = (Prompt::new(project)?, 0);
    for (place, group) in wanted.iter().enumerate() {
        let post = project.sure_post(group.posts[0])?.post;
        tokens += prompt.rough_tokens(&post);
        if place == 0 {
            prompt
                .about(&post)
                .iter()
                .try_for_each(|message| say(defuse(&format!("[{}]\n{}\n", message.role, message.content))))?;
        }
    }
    say(format_args!(
        "That is the first of {}, one for each post, with roughly {} tokens in all. Nothing was sent.",
        count(wanted.len(), "request"),
        thousands(tokens)
    ))
}
