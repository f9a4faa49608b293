//! The flags that every command takes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::error::ErrorKind;

use super::terminal;
use crate::review::{encode, questions};
use crate::store::Project;

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct Global {
    /// The project file [default: closecall.db]
    #[arg(long, global = true, env = "CLOSECALL_DB", value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// The question to work on [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    pub question: Option<String>,
    /// Who is deciding [default: your login name]
    #[arg(long, global = true, env = "CLOSECALL_REVIEWER", value_name = "NAME")]
    pub reviewer: Option<String>,
}

impl Global {
    pub fn path(&self) -> &Path {
        self.db.as_deref().unwrap_or(Path::new("closecall.db"))
    }

    pub fn open(&self) -> Result<Project> {
        self.at_question(Project::open(self.path())?)
    }

    pub fn at_question(&self, mut project: Project) -> Result<Project> {
        if let Some(name) = &self.question {
            let question = questions::find(&project, name)?;
            terminal::while_spinning("Finding its posts", || questions::select(&mut project, &question))?;
        }
        Ok(project)
    }

    /// Opens the project, and first computes any missing sentence vectors. For commands that use the model's
    /// predictions.
    pub fn open_encoded(&self) -> Result<Project> {
        let mut project = Project::open(self.path())?;
        encode::complete(&mut project, &terminal::progress());
        let mut project = self.at_question(project)?;
        encode::complete(&mut project, &terminal::progress());
        Ok(project)
    }

    pub fn reviewer(&self) -> String {
        self.reviewer.clone().or_else(|| whoami::username().ok()).unwrap_or_else(|| "reviewer".into())
    }
}

/// Wrong usage that clap's rules cannot see.
pub fn usage(message: &str) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}
