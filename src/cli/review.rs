use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::global::Global;
use super::import::Importing;
use super::terminal::{self, note};
use super::training::Training;
use crate::formats::{Input, ReadOptions, resources};
use crate::import::{ImportOptions, import};
use crate::label::Source;
use crate::review::session::{Mode, Session};
use crate::review::{audit, encode, hunt};
use crate::store::{Project, Reason};
use crate::text::display::count;
use crate::tui::{self, Config};

#[derive(Args)]
#[command(mut_group("Reading", |group| group.requires("files")), mut_arg("ignore_labels", |flag| flag.requires("files")))]
pub struct Review {
    /// Files of posts to import first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Label a random sample of the queue without the model's guess, or go on with an unfinished one
    #[arg(long, value_name = "N")]
    audit: Option<NonZeroUsize>,
    /// Seeds the audit's draw [default: random]
    #[arg(long, value_name = "N", requires = "audit")]
    seed: Option<u64>,
    /// Label the posts that others have labelled, without seeing their labels
    #[arg(long, conflicts_with = "audit")]
    second_opinion: bool,
    /// Hunt for one label: review the queued posts that most likely have it
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["audit", "second_opinion"])]
    find: Option<String>,
    /// Keep this text file in the project, to show on one key
    #[arg(long, value_name = "FILE")]
    guidelines: Option<PathBuf>,
    #[command(flatten)]
    importing: Importing,
    #[command(flatten)]
    training: Training,
}

impl Review {
    pub fn run(self, global: &Global) -> Result<()> {
        let config = prepare()?;
        let guidelines = self.guidelines.as_deref().map(resources::guidelines).transpose()?;
        let mut project = if self.files.is_empty() {
            global.open()?
        } else {
            global.at_question(self.importing.run(global, &self.files, false)?)?
        };
        self.training.remember(&mut project)?;
        guidelines.map(|text| project.set_guidelines(&text)).transpose()?;
        let mode = match self.audit {
            Some(size) => {
                encode::complete(&mut project, &terminal::progress());
                terminal::while_spinning("Drawing", || Mode::audit(&mut project, size.get(), self.seed))?
            }
            None if self.second_opinion => Mode::second_opinion(&project, &global.reviewer())?,
            None => match &self.find {
                Some(label) => Mode::Hunt(hunt::class_of(&project, label)?),
                None => Mode::default(),
            },
        };
        say_how_to_go_on(&open_pane(project, global, mode, config)?, global)
    }
}

fn say_how_to_go_on(session: &Session, global: &Global) -> Result<()> {
    let flag = |name: &str, value: Option<&str>| {
        anyhow::Ok(value.map(shlex::try_quote).transpose()?.map_or(String::new(), |value| format!(" --{name} {value}")))
    };
    let question = session.project().question();
    let db = flag("db", global.db.as_deref().map(Path::to_string_lossy).as_deref())?;
    let asked = flag("question", question.further().map(|_| &*question.name))?;
    let reviewer = flag("reviewer", global.reviewer.as_deref())?;
    let review = format!("closecall review{db}{asked}{reviewer}");

    let counts = session.counts();
    let held =
        format!("{}, and {}", count(counts.of(Source::Human), "decided post"), count(counts.close_calls, "close call"));
    let held = if session.has_counts() { &held } else { "all of your decisions" };
    note(format_args!("{} holds {held}.", global.path().display()));
    if let Some((audit, open)) = audit::unfinished(session.project())? {
        let size = audit.drawn.len();
        note(format_args!("  To finish the audit, with {} to go: {review} --audit {size}", count(open.len(), "post")));
    }
    let mode = match session.mode() {
        Mode::Blind { reason: Reason::SecondOpinion, .. } if session.dealt().is_some() => " --second-opinion".into(),
        Mode::Hunt(class) => flag("find", Some(&session.labels().names()[*class]))?,
        _ => String::new(),
    };
    note(format_args!("  To go on:  {review}{mode}"));
    note(format_args!("  To finish: closecall export{db} -o labelled.csv"));
    Ok(())
}

pub fn demo(global: &Global) -> Result<()> {
    let config = prepare()?;
    let folder = tempfile::tempdir()?;
    let mut project = Project::open_or_create(&folder.path().join("demo.db"))?;
    let posts = Input::from_reader("demo.tsv", &include_bytes!("../../assets/demo.tsv")[..], &ReadOptions::default())?;
    import(&mut project, posts, ImportOptions::default(), |_, _| Ok(()))?;
    open_pane(project, global, Mode::default(), config)?;
    note("The demo kept nothing. For your own posts: closecall review FILE");
    Ok(())
}

/// What could keep the pane from opening is found before anything is imported.
fn prepare() -> Result<Config> {
    let way_out = "in a script, use `closecall import`, `closecall queue` and `closecall label`";
    ensure!(io::stdout().is_terminal(), "the review pane needs a terminal; {way_out}");
    Config::load()
}

fn open_pane(project: Project, global: &Global, mode: Mode, config: Config) -> Result<Session> {
    crate::memory::give_back_large_blocks();
    tui::run(terminal::while_spinning("Training", || Session::open(project, &global.reviewer(), mode))?, config)
}
