use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::Global;
use super::import::Importing;
use super::terminal::{self, note};
use super::train::Training;
use crate::formats::{Input, ReadOptions};
use crate::label::Source;
use crate::review::import::{ImportOptions, import};
use crate::review::session::Session;
use crate::store::Project;
use crate::text::display::count;
use crate::tui;

#[derive(Args)]
pub struct Review {
    /// Files of posts to import first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    importing: Importing,
    #[command(flatten)]
    training: Training,
}

impl Review {
    pub fn run(self, global: &Global) -> Result<()> {
        need_terminal()?;
        let mut project =
            if self.files.is_empty() { global.open()? } else { self.importing.run(global, &self.files, false)? };
        self.training.remember(&mut project)?;
        let session = open_pane(project, global)?;
        let (counts, path) = (session.counts(), global.path().display());
        let db = global.db.as_ref().map_or(String::new(), |_| format!(" --db {path}"));
        note(format_args!(
            "{path} holds {}, and {}.\nGo on with `closecall review{db}`, or finish with `closecall export{db} -o labelled.csv`.",
            count(counts.of(Source::Human), "decided post"),
            count(counts.close_calls, "close call"),
        ));
        Ok(())
    }
}

pub fn demo(global: &Global) -> Result<()> {
    need_terminal()?;
    let folder = tempfile::tempdir()?;
    let mut project = Project::open_or_create(&folder.path().join("demo.db"))?;
    let posts = Input::from_reader("demo.tsv", &include_bytes!("../../assets/demo.tsv")[..], &ReadOptions::default())?;
    import(&mut project, posts, "", &ImportOptions::default(), |_, _| Ok(()))?;
    open_pane(project, global)?;
    note("The demo kept nothing. For your own posts: closecall review FILE");
    Ok(())
}

fn need_terminal() -> Result<()> {
    let way_out = "in a script, use `closecall import`, `closecall queue` and `closecall label`";
    ensure!(io::stdout().is_terminal(), "the review pane needs a terminal; {way_out}");
    Ok(())
}

fn open_pane(project: Project, global: &Global) -> Result<Session> {
    tui::run(terminal::while_spinning("Training", || Session::open(project, &global.reviewer()))?)
}
