//! Results go to stdout; progress and warnings go to stderr. Neither carries a post's control codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::display::defuse;

pub fn say(result: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", defuse(&result.to_string()))?)
}

pub fn note(message: impl Display) {
    // With stderr gone there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", defuse(&message.to_string()));
}

/// A bar that is drawn only on a terminal, and goes when it is dropped.
pub fn bar(doing: &str) -> ProgressBar {
    progress(doing, "{msg} [{bar:30}] {percent:>3}%  {eta} left")
}

pub fn while_spinning<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let spinner = progress(doing, "{spinner} {msg} {elapsed}");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    work()
}

fn progress(doing: &str, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ");
    ProgressBar::no_length().with_style(style).with_message(defuse(doing)).with_finish(ProgressFinish::AndClear)
}

/// A bar for reading a file, or a spinner where its length cannot be known.
pub fn reading(path: &std::path::Path) -> ProgressBar {
    let doing = format!("Reading {}", path.display());
    if path.is_file() { bar(&doing) } else { progress("Reading", "{spinner} {msg} {bytes}") }
}
