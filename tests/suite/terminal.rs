//! A real pseudo-terminal. Tests wait for text, and for a fixed time only to type at a person's pace.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::common::{BINARY, Folder};

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    parser: Arc<Mutex<vt100::Parser>>,
    master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn closecall(folder: &Folder, line: &str) -> Self {
        Terminal::spawn(folder, BINARY, line)
    }

    pub fn spawn(folder: &Folder, program: &str, line: &str) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(shlex::split(line).unwrap());
        command.cwd(folder.path(""));
        command.env_remove("CLOSECALL_DB");
        command.env("TERM", "xterm-256color");
        folder.environment().into_iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = Arc::new(Mutex::new(vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0)));
        let (mut output, fed) = (pair.master.try_clone_reader().unwrap(), parser.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                fed.lock().unwrap().process(&bytes[..length]);
            }
        });
        Terminal { child, keyboard: pair.master.take_writer().unwrap(), parser, master: pair.master }
    }

    /// Types the keys one by one.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.chars().fold(self, |terminal, key| terminal.pause().burst(&key.to_string()))
    }

    /// Waits as long as a person at five keys a second does.
    pub fn pause(&mut self) -> &mut Self {
        thread::sleep(Duration::from_millis(200));
        self
    }

    /// Sends the keys at once, as a paste does.
    pub fn burst(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> String {
        self.parser.lock().unwrap().screen().contents()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(20), "waited in vain for {what}:\n{}", self.screen());
            thread::sleep(Duration::from_millis(5));
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |terminal| terminal.screen().contains(text))
    }

    /// The number in the pane's "12 decided".
    pub fn decided(&self) -> usize {
        self.screen()
            .split(" decided")
            .next()
            .and_then(|before| before.rsplit(' ').next()?.replace(',', "").parse().ok())
            .unwrap_or(0)
    }

    /// Waits for the main screen, a cursor, and typing that is echoed a line at a time.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        self.wait_until("a usable terminal", |terminal| {
            let parser = terminal.parser.lock().unwrap();
            let modes = format!("{:?}", terminal.master.get_termios().unwrap().local_flags);
            !parser.screen().alternate_screen() && !parser.screen().hide_cursor() && modes.contains("ICANON")
        })
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -s {name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    pub fn exit_code(&mut self) -> u32 {
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal("KILL").exit_code();
        }
    }
}
