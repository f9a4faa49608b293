//! The review pane. A key becomes a command, a command changes the state, and the state is drawn.

mod app;
mod browser;
mod commands;
mod config;
mod keys;
mod prompt;
mod screen;
mod stats;
mod theme;
mod view;
mod wrap;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use app::App;
use app::Flow;
pub use config::Config;
use crossterm::event;
pub use screen::Screen;
use screen::Signal;

use crate::review::session::Session;

/// How long a finished retraining or a signal may go unnoticed.
const TICK: Duration = Duration::from_millis(40);
/// Keys typed during a longer wait were not meant for the screen that follows it.
const NOTICEABLE: Duration = Duration::from_millis(750);

/// Runs the pane until the reviewer quits.
pub fn run(session: Session, config: Config) -> Result<Session> {
    let mut app = App::new(session, config);
    let mut screen = Screen::open()?;
    let mut is_stale = true;
    loop {
        if is_stale {
            screen.draw(|frame| app.draw(frame))?;
        }
        let start = Instant::now();
        if app.do_chore() {
            if start.elapsed() > NOTICEABLE {
                screen::drop_typed_keys()?;
            }
            continue;
        }
        let has_event = event::poll(TICK)?;
        // What is drawn must not change between a key press and its handling.
        is_stale = has_event || app.refresh()?;
        let flow = match screen.signal() {
            Some(Signal::Terminate) => Flow::Quit,
            Some(Signal::Suspend) => Flow::Suspend,
            None if has_event => app.handle(&event::read()?),
            None => Flow::Stay,
        };
        match flow {
            Flow::Stay if has_event => drop(app.refresh()?),
            Flow::Stay => {}
            Flow::Quit => return Ok(app.into_session()),
            Flow::Suspend => {
                screen.suspend()?;
                is_stale = true;
            }
        }
    }
}
