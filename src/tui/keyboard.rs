//! Reads the terminal's events as they come, and tells a person's key press from auto-repeat or a paste.
//!
//! Most terminals send all three as the same bytes, so only their timing sets them apart.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEventKind};

/// Keys that come closer together than this are taken for a paste.
const PASTE_GAP: Duration = Duration::from_millis(35);
/// A held key repeats every 15 to 90 ms, over the usual systems' settings. Five presses a second are 200 ms apart.
const REPEAT_GAP: Range<Duration> = Duration::from_millis(8)..Duration::from_millis(110);
/// How long a key is held before it starts to repeat, over the usual systems' settings.
const REPEAT_DELAY: Range<Duration> = Duration::from_millis(220)..Duration::from_millis(1100);

pub struct Stroke {
    pub event: Event,
    /// When it came, which may be long before it is handled.
    pub at: Instant,
    timing: Timing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Timing {
    Alone,
    /// It came too soon after the key before.
    Hasty,
    /// A second press, or a held key's first repeat. Only what follows can tell.
    MayBeHeld,
}

/// The last key that was pressed, and when. Before the first, any key may be one that is being held.
struct LastPress(Option<KeyCode>, Instant);

impl LastPress {
    fn follow(&mut self, event: &Event, at: Instant) -> Timing {
        let Event::Key(key) = event else { return Timing::Alone };
        if key.kind == KeyEventKind::Release {
            // Windows reports key releases. After one, the next press cannot be an auto-repeat.
            self.0 = Some(KeyCode::Null);
            return Timing::Alone;
        }
        let LastPress(before, then) = std::mem::replace(self, LastPress(Some(key.code), at));
        let (gap, is_same) = (at - then, before == Some(key.code));
        match before {
            None if gap < REPEAT_DELAY.end => Timing::MayBeHeld,
            _ if gap < if is_same { REPEAT_GAP.end } else { PASTE_GAP } => Timing::Hasty,
            _ if is_same && REPEAT_DELAY.contains(&gap) => Timing::MayBeHeld,
            _ => Timing::Alone,
        }
    }
}

/// Has a thread of its own, so that a key's time is right however long the pane is busy.
pub struct Keyboard {
    strokes: Receiver<io::Result<Stroke>>,
    /// Those that have been looked at ahead of their turn.
    ahead: VecDeque<Stroke>,
    is_closed: Arc<AtomicBool>,
}

impl Keyboard {
    /// What has been typed so far is dropped: it was not meant for a screen that nobody had seen.
    pub fn open() -> io::Result<Keyboard> {
        while event::poll(Duration::ZERO)? {
            event::read()?;
        }
        let (sender, strokes) = mpsc::channel();
        let is_closed = Arc::<AtomicBool>::default();
        let keyboard = Keyboard { strokes, ahead: VecDeque::new(), is_closed: is_closed.clone() };
        let mut last = LastPress(None, Instant::now());
        let mut read = move || {
            let event = event::poll(Duration::from_millis(100))?.then(event::read).transpose()?;
            let at = Instant::now();
            Ok(event.map(|event| Stroke { timing: last.follow(&event, at), event, at }))
        };
        std::thread::spawn(move || {
            while !is_closed.load(Ordering::Relaxed) {
                let Some(stroke) = read().transpose() else { continue };
                if stroke.is_err() | sender.send(stroke).is_err() {
                    return;
                }
            }
        });
        Ok(keyboard)
    }

    pub fn next(&mut self, timeout: Duration) -> io::Result<Option<Stroke>> {
        self.ahead.pop_front().map(Ok).or_else(|| self.strokes.recv_timeout(timeout).ok()).transpose()
    }

    /// Whether a person pressed the key just for this. Where it may be held, this waits a moment for its next repeat.
    pub fn is_deliberate(&mut self, stroke: &Stroke) -> io::Result<bool> {
        if stroke.timing != Timing::MayBeHeld {
            return Ok(stroke.timing == Timing::Alone);
        }
        let Some(next) = self.next((stroke.at + REPEAT_GAP.end).saturating_duration_since(Instant::now()))? else {
            return Ok(true);
        };
        let is_repeat = next.event == stroke.event && REPEAT_GAP.contains(&(next.at - stroke.at));
        self.ahead.push_front(next);
        Ok(!is_repeat)
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timings(presses: &[(char, u64)]) -> Vec<Timing> {
        let start = Instant::now();
        let mut last = LastPress(Some(KeyCode::Null), start);
        let timing = |&(key, at): &(char, u64)| {
            last.follow(&Event::Key(KeyCode::Char(key).into()), start + Duration::from_millis(5000 + at))
        };
        presses.iter().map(timing).collect()
    }

    #[test]
    fn a_second_press_is_a_held_key_only_if_a_repeat_follows() {
        for (gap, is_deliberate) in [(Some(33), false), (Some(90), false), (Some(200), true), (None, true)] {
            let ((sender, strokes), start) = (mpsc::channel(), Instant::now());
            let mut keyboard = Keyboard { strokes, ahead: VecDeque::new(), is_closed: Arc::default() };
            let event = Event::Key(KeyCode::Enter.into());
            let stroke =
                |at| Stroke { event: event.clone(), at: start + Duration::from_millis(at), timing: Timing::MayBeHeld };
            gap.into_iter().for_each(|gap| sender.send(Ok(stroke(gap))).unwrap());
            assert_eq!(keyboard.is_deliberate(&stroke(0)).unwrap(), is_deliberate);
            assert_eq!(keyboard.next(Duration::ZERO).unwrap().is_some(), gap.is_some(), "the next key is not lost");
        }
    }

    #[test]
    fn timing_tells_a_person_from_a_held_key_and_a_paste() {
        use Timing::*;
        assert_eq!(timings(&[('1', 0), ('1', 200), ('1', 370), ('2', 450), ('2', 2000)]), [Alone; 5]);
        assert_eq!(timings(&[('1', 0), ('1', 500), ('1', 590), ('1', 680)]), [Alone, MayBeHeld, Hasty, Hasty]);
        assert_eq!(timings(&[('a', 0), ('1', 10), ('2', 20), ('3', 40)]), [Alone, Hasty, Hasty, Hasty]);
    }
}
