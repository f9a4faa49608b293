//! Takes over the terminal, and gives it back on every way out.

use std::io::{self, Stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use signal_hook::consts::TERM_SIGNALS;

static TAKEN: AtomicBool = AtomicBool::new(false);

pub enum Signal {
    Terminate,
    Suspend,
}

pub struct Screen {
    terminal: Terminal<CrosstermBackend<Stdout>>,
    terminated: Arc<AtomicBool>,
    suspended: Arc<AtomicBool>,
}

impl Screen {
    pub fn open() -> io::Result<Screen> {
        let screen = Screen { terminal: blank_terminal()?, terminated: Arc::default(), suspended: Arc::default() };
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register(signal, screen.terminated.clone())?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGTSTP, screen.suspended.clone())?;
        // Restore the terminal before a panic's message is printed, or it would vanish with the alternate screen.
        let print_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            print_panic(panic);
        }));
        take()?;
        Ok(screen)
    }

    pub fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // A panic on another thread has given the terminal back.
        if TAKEN.load(Ordering::Relaxed) {
            self.terminal.draw(view)?;
        }
        Ok(())
    }

    pub fn signal(&self) -> Option<Signal> {
        if self.terminated.load(Ordering::Relaxed) {
            return Some(Signal::Terminate);
        }
        self.suspended.swap(false, Ordering::Relaxed).then_some(Signal::Suspend)
    }

    /// Hands the terminal to the shell until `fg`.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        #[cfg(unix)]
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        take()?;
        self.terminal = blank_terminal()?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn blank_terminal() -> io::Result<Terminal<CrosstermBackend<Stdout>>> {
    Terminal::new(CrosstermBackend::new(io::stdout()))
}

fn take() -> io::Result<()> {
    TAKEN.store(true, Ordering::Relaxed);
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste, EnableMouseCapture)
}

fn give_back() {
    if TAKEN.swap(false, Ordering::Relaxed) {
        let _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}
