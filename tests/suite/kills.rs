//! Kills at random moments. `CLOSECALL_KILLS=1000` runs the long form.

use std::fs;
use std::time::{Duration, Instant};

use crate::common::{Folder, LABELS, made_up_posts};
use crate::terminal::Terminal;

const POSTS: usize = 600;

struct Killer {
    folder: Folder,
    random: fastrand::Rng,
    /// How long each kind of command took the first time, when it was left to finish.
    usual: std::collections::BTreeMap<String, Duration>,
    /// Exactly the decisions that the project must have.
    expected: Vec<String>,
    round: usize,
}

/// Each kind of round returns whether its command was done before the kill.
impl Killer {
    fn run(&mut self, kind: &str, line: &str) -> bool {
        let (start, mut child) = (Instant::now(), self.folder.command(line).spawn().unwrap());
        if let Some(usual) = self.usual.get(kind) {
            std::thread::sleep(usual.mul_f64(1.2 * self.random.f64()));
            child.kill().unwrap();
        }
        let status = child.wait().unwrap();
        self.usual.entry(kind.into()).or_insert(start.elapsed());
        assert!(status.code().is_none_or(|code| code == 0), "{line}: {status}");
        status.success()
    }

    fn posts(&self) -> usize {
        self.folder.count("posts")
    }

    /// A step is there whole if it was acknowledged, and otherwise whole or absent.
    fn expect_step(&mut self, step: Vec<String>, was_acknowledged: bool) {
        if was_acknowledged || self.folder.standing().len() > self.expected.len() {
            self.expected.extend(step);
        }
    }

    fn import(&mut self) -> bool {
        let (before, round) = (self.posts(), self.round);
        self.folder.write("more.txt", String::from_iter((0..500).map(|n| format!("more {round} {n}.\n"))));
        let was_done = self.run("import", "import more.txt");
        assert!([before + 500 * usize::from(was_done), before + 500].contains(&self.posts()));
        was_done
    }

    fn label(&mut self) -> bool {
        let decision = format!("{} {}", self.random.usize(1..=POSTS), LABELS[self.round % 3]);
        let was_done = self.run("label", &format!("label {decision}"));
        self.expect_step(vec![decision], was_done);
        was_done
    }

    fn hand_back(&mut self) -> bool {
        let is_undecided = |id: &usize| !self.expected.iter().any(|decision| decision.starts_with(&format!("{id} ")));
        let step = Vec::from_iter((1..=POSTS).filter(is_undecided).take(40).map(|id| format!("{id} neutral")));
        self.folder.write("answers.csv", format!("id,label\n{}", step.join("\n").replace(' ', ",")));
        let was_done = self.run("hand back", "label --from answers.csv");
        self.expect_step(step, was_done);
        was_done
    }

    fn train(&mut self) -> bool {
        self.run("train", &format!("train --margin 2.{}", 50 + self.round % 30))
    }

    fn export(&mut self) -> bool {
        let _ = fs::remove_file(self.folder.path("out.jsonl"));
        let was_done = self.run("export", "export -o out.jsonl");
        if was_done || self.folder.path("out.jsonl").exists() {
            assert_eq!(self.folder.read("out.jsonl").lines().count(), self.posts());
        }
        was_done
    }

    fn create(&mut self) -> bool {
        let line = format!("import a.csv --db new{}.db", self.round);
        let was_done = self.run("create", &line);
        self.folder.ok(&line).says(&["600 read"]);
        was_done
    }

    fn migrate(&mut self) -> bool {
        let old = crate::released::large_project_of_format_1();
        let facts = "SELECT step || ' ' || id || ' ' || action || ' ' || coalesce(d.label, '') || ' ' || text
                     FROM posts LEFT JOIN decisions AS d ON post = posts.seq WHERE step IS NOT NULL ORDER BY d.seq";
        let before = (old.query(facts), old.count("posts"));
        // The log is short, so most of this command's time is the migration's.
        let current = std::mem::replace(&mut self.folder, old);
        let was_done = self.run("migrate", "export --decisions -o log.csv");
        let old = std::mem::replace(&mut self.folder, current);
        assert_eq!((old.query(facts), old.count("posts")), before);
        old.ok("redo --reviewer ann").says(&["Restored neutral on 5"]);
        assert_eq!((old.count("holdings"), old.query("PRAGMA integrity_check")), (before.1, vec!["ok".into()]));
        was_done
    }

    /// Each decision must be on the post that was on screen, with the label of its key.
    fn pane(&mut self) -> bool {
        let mut pane = Terminal::closecall(&self.folder, "review");
        let (before, mut seen) = (pane.sees("q quit").decided(), Vec::new());
        for press in 0..2 {
            let class = (self.round + press) % 3;
            seen.push((pane.sees(&format!("{} decided", before + press)).pause().screen(), LABELS[class]));
            pane.burst(&(class + 1).to_string());
        }
        std::thread::sleep(Duration::from_micros(self.random.u64(..5000)));
        pane.signal("KILL").exit_code();
        let added = self.folder.standing().split_off(self.expected.len());
        assert!((pane.decided() - before..=seen.len()).contains(&added.len()), "{added:?}");
        for (decision, (screen, label)) in added.iter().zip(seen) {
            let id = decision.strip_suffix(&format!(" {label}")).unwrap();
            let text = &self.folder.query(&format!("SELECT text FROM posts WHERE id = '{id}'"))[0];
            assert!(screen.contains(&format!("│  {text} ")), "{text} is not in:\n{screen}");
        }
        self.expected.extend(added);
        false
    }
}

#[test]
fn no_kill_loses_or_invents_a_decision_or_leaves_half_a_file() {
    use Killer as K;
    let kinds = [K::import, K::label, K::hand_back, K::train, K::export, K::create, K::migrate, K::pane];
    let kills = std::env::var("CLOSECALL_KILLS").map_or(24, |kills| kills.parse().unwrap());
    let (random, usual) = (fastrand::Rng::with_seed(1), Default::default());
    let (mut killer, mut landed) = (Killer { folder: Folder::new(), random, usual, expected: Vec::new(), round: 0 }, 0);
    while landed < kills {
        if killer.round % 40 == 0 {
            (killer.folder, killer.expected) = (Folder::new(), Vec::new());
            killer.folder.write("a.csv", made_up_posts(POSTS, 1));
            killer.folder.ok("import a.csv --ignore-labels");
            killer.folder.ok("train --margin 2");
        }
        let was_done = kinds[killer.round % kinds.len()](&mut killer);
        assert_eq!(killer.folder.standing(), killer.expected, "round {}", killer.round);
        assert_eq!(killer.folder.query("PRAGMA integrity_check"), ["ok"]);
        landed += usize::from(!was_done);
        killer.round += 1;
    }
}
