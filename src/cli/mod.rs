//! Turns arguments into calls, and results into text. No SQL and no learning.

mod ask;
mod chart;
mod choice;
mod classify;
mod clusters;
mod encoding;
mod evaluate;
mod export;
mod figures;
mod global;
mod import;
mod label;
mod labels;
mod manual;
mod question;
mod queue;
mod reading;
mod report;
mod review;
mod simulate;
mod status;
mod terminal;
mod titles;
mod train;
mod training;
mod undo;
mod wording;
mod writing;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

use self::global::Global;
use crate::formats::READER_THREAD;
use crate::store;

const ABOUT: &str = "Label tweets with few reviews: a model takes the clear cases, you take the close calls.\n\n\
    Start with:\n  closecall review tweets.csv\n  closecall export -o labelled.csv";
const AFTER_HELP: &str =
    "The exit status is 0 when done, 1 when failed with the project unchanged, and 2 for wrong usage.";

#[derive(Parser)]
#[command(version, about = ABOUT, after_help = AFTER_HELP)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Import the files, if any, and open the review pane
    Review(review::Review),
    /// Add posts: rows with a label become training examples, the rest join the queue
    Import(import::Import),
    /// Write every post, in import order, with its merged label
    Export(export::Export),
    /// Give the shares of the labels with intervals, by entity and over time, and what drives them
    Report(report::Report),
    /// Show the counts, the model in use and the expected accuracy
    Status(status::Status),
    /// Stream a file through the model, and store nothing
    Classify(classify::Classify),
    /// Retrain and rescore; the project remembers the options
    Train(train::Train),
    /// List the close calls in the order of review
    Queue(queue::Queue),
    /// Record decisions from a script
    Label(label::Label),
    /// Get hints for the close calls from a language model's server
    Ask(ask::Ask),
    /// List the codebook, or add, describe, rename or merge a label
    Labels(labels::Labels),
    /// List the questions, or add one
    Question(question::Question),
    /// Take back your last decision, bulk decision or change to the codebook
    Undo,
    /// Make again the decision that you last undid
    Redo,
    /// Try the review pane on built-in example posts, in a throw-away project
    Demo,
    /// Replay the review loop with a file's labels as the reviewer, and count the reviews
    Simulate(simulate::Simulate),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `closecall manual | man -l -`
    Manual,
    /// Print the licence, and the credits for the built-in weights and lexicon
    Licences,
    /// For the papers: judge a model on labelled posts, or a run against its gold labels
    Evaluate(Box<evaluate::Evaluate>),
    /// For the papers: fetch the titles of the pages that posts link to
    Titles(titles::Titles),
    /// For the papers: induce Brown clusters from the project's posts, in the standard paths format
    Clusters(clusters::Clusters),
}

pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::try_parse().unwrap_or_else(|error| with_tip(error).exit());
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().name() != Some(READER_THREAD) {
            print_panic(panic);
        }
    }));
    let outcome = match command {
        Command::Demo => review::demo(&global),
        Command::Review(command) => command.run(&global),
        Command::Import(command) => command.run(&global),
        Command::Export(command) => command.run(&global),
        Command::Status(command) => command.run(&global),
        Command::Train(command) => command.run(&global),
        Command::Queue(command) => command.run(&global),
        Command::Label(command) => command.run(&global),
        Command::Ask(command) => command.run(&global),
        Command::Labels(command) => command.run(&global),
        Command::Question(command) => command.run(&global),
        Command::Undo => undo::undo(&global),
        Command::Classify(command) => command.run(&global),
        Command::Evaluate(command) => command.run(),
        Command::Titles(command) => command.run(&global),
        Command::Clusters(command) => command.run(&global),
        Command::Redo => undo::redo(&global),
        Command::Report(command) => command.run(&global),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Manual => manual::page(Cli::command()),
        Command::Licences => manual::licences(),
        Command::Simulate(command) => command.run(),
    };
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) if !is_closed_pipe(&error) => {
            match store::explain(&error) {
                Some(cause) => terminal::note(format_args!("error: {}: {cause}", global.path().display())),
                None => terminal::note(format_args!("error: {error:#}")),
            }
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Adds the way out of two common slips.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let word = |kind| error.get(kind).map(ContextValue::to_string);
    let follows_encoder =
        |word: String| std::env::args_os().skip_while(|arg| arg != "--encoder").nth(1) == Some(word.into());
    let tip = if word(ContextKind::InvalidSubcommand).is_some_and(|word| Path::new(&word).is_file()) {
        "to label a file's posts, run `closecall review FILE`"
    } else if word(ContextKind::InvalidArg).is_some_and(follows_encoder) {
        "to name an encoder, write --encoder=NAME"
    } else {
        return error;
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

/// Piping into `head` is no error.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.root_cause().downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
