//! How long after a decision the head of the queue is in its new order, in a small and a large project.
//!
//!     cargo bench --bench reorder -- DATA

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use closecall::formats::{Input, ReadOptions};
use closecall::import::{ImportOptions, import};
use closecall::label::Label;
use closecall::review::decide::{Desk, Entry};
use closecall::review::{order, survey, train};
use closecall::store::{Action, Project, Reason};

fn main() -> Result<()> {
    let data = std::env::args().nth(1).context("give the data folder")?;
    let pool = std::fs::read_to_string(Path::new(&data).join("background/sentiment140.tsv"))?;
    let folder = tempfile::tempdir()?;
    for posts in [2000, 1_000_000] {
        let mut file = String::new();
        for (row, line) in (0..posts).zip(pool.lines().skip(1).cycle()) {
            writeln!(file, "{} n{row}", line.rsplit('\t').next().unwrap_or_default())?;
        }
        let mut project = Project::open_or_create(&folder.path().join(posts.to_string()))?;
        let input = Input::from_reader("posts.txt", std::io::Cursor::new(file), &ReadOptions::default())?;
        import(&mut project, input, ImportOptions::default(), |_, _| Ok(()))?;
        let (mut head, classifier) = (survey::current(&mut project)?.ranking, train::current(&mut project)?.classifier);
        let answers = head.iter().take(200).map(|candidate| {
            Entry::new(candidate.seq, Action::Label(Label::of_class(candidate.seq as usize % 3)), Reason::Script)
        });
        Desk { reviewer: "bench", classifier: &classifier }.record(&mut project, answers)?;

        let mut reorder = || {
            let (start, classifier) = (Instant::now(), train::fit(&mut project)?.classifier);
            project.read(|project| order::rescore(project, &classifier, &mut head)).map(|()| start.elapsed())
        };
        let best = (0..9).map(|_| reorder()).collect::<Result<Vec<_>>>()?.into_iter().min();
        println!("{posts} posts: {:.0?}", best.unwrap_or_default());
    }
    Ok(())
}
