//! Runs the binary in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::table::Table;

pub const BINARY: &str = env!("CARGO_BIN_EXE_closecall");
pub const DEMO: &str = include_str!("../../assets/demo.tsv");
pub const LABELS: [&str; 3] = ["negative", "neutral", "positive"];

pub struct Folder(TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Folder(tempfile::tempdir().unwrap())
    }

    /// With `posts` imported from a file of that name.
    pub fn with(name: &str, posts: impl AsRef<[u8]>) -> Self {
        let folder = Folder::new();
        folder.write(name, posts);
        folder.ok(&format!("import {name}"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// What keeps a run away from the settings of whoever runs the tests.
    pub fn environment(&self) -> [(&str, PathBuf); 4] {
        [
            ("CLOSECALL_REVIEWER", "tester".into()),
            ("XDG_CONFIG_HOME", self.path("config")),
            ("HF_HOME", self.path("cache")),
            ("HF_HUB_OFFLINE", "1".into()),
        ]
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env_remove("CLOSECALL_DB").env_remove("HF_HUB_CACHE").envs(self.environment());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        // A command that fails early reads nothing.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).ok()
    }

    /// Starts all of the commands together, and checks that each succeeds.
    #[track_caller]
    pub fn all_at_once(&self, lines: impl Iterator<Item = String>) {
        for child in Vec::from_iter(lines.map(|line| self.command(&line).spawn().unwrap())) {
            Ran::from(child.wait_with_output().unwrap()).ok();
        }
    }

    /// Checks that a command fails with a message that has all of `parts`.
    #[track_caller]
    pub fn fails(&self, line: &str, parts: &[&str]) {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(1), "{line}: {}{}", ran.stdout, ran.stderr);
        ran.says(parts);
    }

    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Value> {
        json_lines(&self.ok(&format!("{line} --format jsonl")).stdout)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json")).stdout).unwrap()
    }

    /// Some columns of the export, a row to a string.
    #[track_caller]
    pub fn exported(&self, columns: &str) -> Vec<String> {
        pick(&self.rows("export"), columns)
    }

    /// What a command writes as CSV.
    #[track_caller]
    pub fn table(&self, line: &str) -> Table {
        Table::parse(&self.ok(line).stdout, ',')
    }

    /// The decisions that have not been undone, oldest first, each as its post's id and its label.
    pub fn standing(&self) -> Vec<String> {
        self.query(
            "SELECT id || ' ' || coalesce(label, action) FROM standing_decisions AS d JOIN posts ON posts.seq = post
             ORDER BY d.seq",
        )
    }

    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("closecall.db")).unwrap()
    }

    pub fn count(&self, table: &str) -> usize {
        self.sql().query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
    }

    /// The first column of a query's rows.
    pub fn query(&self, sql: &str) -> Vec<String> {
        self.sql().prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(&self, parts: &[&str]) {
        for part in parts {
            assert!(
                self.stdout.contains(part) || self.stderr.contains(part),
                "no {part:?} in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn pick(rows: &[Value], columns: &str) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    rows.iter().map(|row| Vec::from_iter(columns.split(' ').map(|column| cell(&row[column]))).join("|")).collect()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A CSV of posts whose label shows in a made-up word, which no starter can know. In one post in
/// ten, the word is that of a random label.
pub fn made_up_posts(posts: usize, seed: u64) -> String {
    let cues = [["glorp", "snarfle", "drazzit"], ["tovel", "mimsen", "plonth"], ["zeebly", "quindle", "frabjo"]];
    let things = ["train", "ticket", "seat", "coffee", "phone", "parcel", "queue", "driver", "morning", "station"];
    let mut random = fastrand::Rng::with_seed(seed);
    let post = |id| {
        let class = random.usize(..3);
        let shown = if random.u8(..10) == 0 { random.usize(..3) } else { class };
        let (cue, entity) = (cues[shown][random.usize(..3)], ["Acme", "Zenith", "Orbit"][random.usize(..3)]);
        let [first, second] = [(); 2].map(|()| things[random.usize(..things.len())]);
        format!("{id},{entity},the {cue} {first} and my {second} number {seed}{id},{}\n", LABELS[class])
    };
    "id,entity,text,label\n".to_owned() + &String::from_iter((1..=posts).map(post))
}

/// Proptest with a fixed seed, and no files left behind.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Text with the characters that break tables, spreadsheets and terminals.
pub const AWKWARD_TEXT: &str =
    "([a-c'=@+\\- ,;\"\t\r\n\\\\é日😀\u{301}\u{1b}\u{fe0f}\u{202e}]|&amp;|_x000D_|__label__|\\PC){0,24}";

pub fn zipped(files: &[(&str, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
