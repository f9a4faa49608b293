//! Results go to stdout; progress and warnings go to stderr. Neither carries a post's control codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::jobs::Destination;
use crate::progress::{Progress, Reporter};
use crate::text::display::defuse;

pub fn say(result: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", defuse(&result.to_string()))?)
}

pub fn note(message: impl Display) {
    // With stderr gone there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", defuse(&message.to_string()));
}

/// Bars and notes on standard error. The bars are drawn only on a terminal.
pub fn progress() -> Reporter {
    Reporter::new(Bars { shown: Mutex::default(), is_hidden: false })
}

/// The same for a job that writes rows. Where they go to the terminal, a bar would get among them.
pub fn progress_beside(destination: &Destination) -> Reporter {
    Reporter::new(Bars { shown: Mutex::default(), is_hidden: destination.is_terminal() })
}

pub fn while_spinning<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    progress().during(doing, work)
}

struct Bars {
    shown: Mutex<Option<ProgressBar>>,
    is_hidden: bool,
}

impl Bars {
    fn bar(&self) -> ProgressBar {
        self.shown.lock().unwrap().clone().unwrap_or_else(ProgressBar::hidden)
    }
}

impl Progress for Bars {
    fn begin(&self, doing: &str, length: Option<u64>) {
        let (bar, template) = match length {
            _ if self.is_hidden => return,
            Some(length) => (ProgressBar::new(length), "{msg} [{bar:30}] {percent:>3}%  {eta} left"),
            None => (ProgressBar::no_length(), "{spinner} {msg} {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ");
        let bar = bar.with_style(style).with_message(defuse(doing)).with_finish(ProgressFinish::AndClear);
        if length.is_none() && !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        *self.shown.lock().unwrap() = Some(bar);
    }

    fn advance(&self, amount: u64) {
        self.bar().inc(amount);
    }

    fn end(&self) {
        *self.shown.lock().unwrap() = None;
    }

    fn note(&self, message: &str) {
        // Several steps of one command may meet the same fault, such as a missing encoder.
        static LAST: Mutex<String> = Mutex::new(String::new());
        if std::mem::replace(&mut *LAST.lock().unwrap(), message.into()) != message {
            self.bar().suspend(|| note(message));
        }
    }
}
