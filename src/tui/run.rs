//! The loop: draw, wait for a key, handle it.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::app::App;
use super::config::Config;
use super::events::Flow;
use super::keyboard::Keyboard;
use super::screen::{Screen, Signal};
use super::shown::Shown;
use crate::review::session::Session;

/// How long a finished retraining or a signal may go unnoticed.
const TICK: Duration = Duration::from_millis(40);
/// If the pane freezes for longer than this, waiting keys may be meant for the old post.
const NOTICEABLE: Duration = Duration::from_millis(750);
/// After such a freeze, deciding keys are ignored for this long, while the reviewer notices the new post.
const REACTION: Duration = Duration::from_millis(150);

/// Runs the pane until the reviewer quits.
pub fn run(session: Session, config: Config) -> Result<Session> {
    let mut app = App::new(session, config);
    app.offer_encoder()?;
    let mut screen = Screen::open()?;
    let mut keyboard = Keyboard::open()?;
    let mut is_stale = true;
    loop {
        if is_stale {
            screen.draw(|frame| app.draw(frame))?;
        }
        // Nothing changes between a frame and the key that follows it.
        let stroke = keyboard.next(TICK)?;
        let start = Instant::now();
        let flow = match (screen.signal(), &stroke) {
            (Some(Signal::Terminate), _) => Flow::Quit,
            (Some(Signal::Suspend), _) => Flow::Suspend,
            (None, Some(stroke)) if app.would_decide(&stroke.event) && !keyboard.is_deliberate(stroke)? => {
                app.has_ignored_key = true;
                Flow::Stay
            }
            (None, Some(stroke)) => app.handle(&stroke.event, stroke.at),
            (None, None) => Flow::Stay,
        };
        let has_worked = match flow {
            Flow::Stay => stroke.is_some(),
            Flow::Quit => {
                if app.must_reviewing_wait() {
                    app.remark("closecall quits when this step is done");
                    screen.draw(|frame| app.draw(frame))?;
                }
                return Ok(app.into_session());
            }
            Flow::Suspend => {
                screen.suspend()?;
                app.shown = Shown::default();
                true
            }
        };
        is_stale = app.refresh()? || has_worked;
        if start.elapsed() > NOTICEABLE {
            app.shown.hold_next_until(Instant::now() + REACTION);
        }
    }
}
