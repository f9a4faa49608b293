//! Whole jobs on files, as the commands of the same names do them.
//!
//! ```
//! use closecall::jobs::{Destination, Export, Import, Reporter};
//!
//! let folder = tempfile::tempdir()?;
//! let [posts, project, labelled] = ["posts.txt", "a.db", "labelled.csv"].map(|name| folder.path().join(name));
//! std::fs::write(&posts, "Lovely crew, thank you so much!\n")?;
//!
//! let quiet = Reporter::default();
//! let (mut project, _) = Import::default().run(&project, &[posts], &quiet)?;
//! Export::default().run(&mut project, &Destination::file(&labelled), &quiet)?;
//! assert!(std::fs::read_to_string(labelled)?.contains("positive,model"));
//! # anyhow::Ok(())
//! ```

mod classify;
mod export;
mod import;
mod output;
mod split;

pub use classify::{Classify, classifier_of};
pub use export::{Export, export_log};
pub use import::{Import, Imported, take_back};
pub use output::Destination;
pub(crate) use output::{Output, protected};
pub use split::{Part, Sampling, Split, Written};

pub use crate::progress::{Progress, Reporter};
