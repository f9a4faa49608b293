//! Turns arguments into calls, and results into text. No SQL and no learning.

mod choice;
mod classify;
mod clusters;
mod encoding;
mod evaluate;
mod export;
mod figures;
mod import;
mod label;
mod manual;
mod output;
mod queue;
mod reading;
mod report;
mod review;
mod simulate;
mod status;
mod terminal;
mod titles;
mod train;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::store::Project;

/// Label tweets with few reviews: a model takes the clear cases, you take the close calls.
#[derive(Parser)]
#[command(version, after_help = "Start with:\n  closecall review tweets.csv\n  closecall export -o labelled.csv")]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Project")]
struct Global {
    /// The project file [default: closecall.db]
    #[arg(long, global = true, env = "CLOSECALL_DB", value_name = "FILE")]
    db: Option<PathBuf>,
    /// Who is deciding [default: your login name]
    #[arg(long, global = true, env = "CLOSECALL_REVIEWER", value_name = "NAME")]
    reviewer: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Try the review pane on built-in example posts, in a throw-away project
    Demo,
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
    /// Retrain and rescore; the project remembers the options
    Train(train::Train),
    /// List the close calls in the order of review
    Queue(queue::Queue),
    /// Record decisions from a script
    Label(label::Label),
    /// Take back your last decision or bulk decision
    Undo,
    /// Take back your last undo
    Redo,
    /// Stream a file through the model, and store nothing
    Classify(classify::Classify),
    /// Judge a model on labelled posts, or a run against its gold labels
    Evaluate(Box<evaluate::Evaluate>),
    /// Fetch the titles of the pages that posts link to
    Titles(titles::Titles),
    /// Induce Brown clusters from the project's posts, in the standard paths format
    Clusters(clusters::Clusters),
    /// Replay the review loop with a file's labels as the reviewer, and count the reviews
    Simulate(simulate::Simulate),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `closecall manual | man -l -`
    Manual,
}

impl Global {
    fn path(&self) -> &Path {
        self.db.as_deref().unwrap_or(Path::new("closecall.db"))
    }

    fn open(&self) -> Result<Project> {
        Project::open(self.path())
    }

    /// For a command that answers from the model.
    fn open_encoded(&self) -> Result<Project> {
        let mut project = self.open()?;
        encoding::complete(&mut project);
        Ok(project)
    }

    fn reviewer(&self) -> String {
        self.reviewer.clone().or_else(|| whoami::username().ok()).unwrap_or_else(|| "reviewer".into())
    }
}

pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().name() != Some(crate::formats::READER_THREAD) {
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
        Command::Undo => label::undo(&global),
        Command::Classify(command) => command.run(&global),
        Command::Evaluate(command) => command.run(),
        Command::Titles(command) => command.run(&global),
        Command::Clusters(command) => command.run(&global),
        Command::Redo => label::redo(&global),
        Command::Report(command) => command.run(&global),
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual => manual::page(),
        Command::Simulate(command) => command.run(),
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            match crate::store::explain(&error) {
                Some(cause) => terminal::note(format_args!("error: {}: {cause}", global.path().display())),
                None => terminal::note(format_args!("error: {error:#}")),
            }
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Piping into `head` is no error.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.root_cause().downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
