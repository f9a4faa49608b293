//! Full disks, locks and damage.

use std::fs;
use std::process::Command;

use crate::common::{BINARY, DEMO, Folder, Ran, made_up_posts};
use crate::terminal::Terminal;

fn has_hidden_files(folder: &Folder) -> bool {
    fs::read_dir(folder.path("")).unwrap().flatten().any(|file| file.file_name().to_string_lossy().starts_with('.'))
}

/// A limit on file size fails writes as a full disk does, and needs no privileges.
fn with_little_room(line: &str) -> String {
    format!("trap '' XFSZ; ulimit -f 100; exec {BINARY} {line}")
}

#[test]
fn a_full_disk_fails_cleanly_and_reading_goes_on() {
    let folder = Folder::with("a.csv", made_up_posts(2000, 1));
    folder.write("b.csv", made_up_posts(2000, 2));
    folder.write("out.csv", "the old export");
    let run = |line| {
        Ran::from(
            Command::new("sh").args(["-c", &with_little_room(line)]).current_dir(folder.path("")).output().unwrap(),
        )
    };
    for line in ["import b.csv", "export -o out.csv"] {
        assert_eq!(run(line).status, Some(1), "{line}");
    }
    run("status").ok().says(&["2,000 posts"]);
    assert_eq!(folder.read("out.csv"), "the old export");
    assert!(!has_hidden_files(&folder));
}

#[test]
fn with_no_room_at_all_a_project_can_still_be_read() {
    let folder = Folder::with("a.csv", "id,text\n1,hello\n");
    folder.ok("label 1 neutral");
    let old = rusqlite::Connection::open(folder.path("old.db")).unwrap();
    old.execute_batch(include_str!("../fixtures/format_1.sql")).unwrap();
    let run = |line| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec {BINARY} {line}");
        Ran::from(Command::new("sh").args(["-c", &script]).current_dir(folder.path("")).output().unwrap())
    };
    run("status").ok().says(&["1 human"]);
    run("export").ok().says(&["hello,neutral,human"]);
    run("export --db old.db").ok().says(&["Late again,negative,human"]);
    let refused = run("label 1 positive");
    assert_eq!(refused.status, Some(1));
    refused.says(&["disk is full"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_in_the_middle_of_a_file_leaves_no_part_of_it() {
    use std::io::Write;
    let folder = Folder::new();
    let mut child = folder.command("classify -o out.csv").spawn().unwrap();
    // This is more than a pipe holds, so it returns only once the posts are being classified.
    child.stdin.as_mut().unwrap().write_all("a post\n".repeat(200_000).as_bytes()).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!has_hidden_files(&folder) && !folder.path("out.csv").exists());
}

#[test]
fn a_decision_that_cannot_be_stored_says_so_and_the_post_stays() {
    let folder = Folder::with("a.txt", "first post\nsecond post\n");
    folder.ok("train --model cc");
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("first post");
    let other_process = folder.sql();
    other_process.execute_batch("BEGIN IMMEDIATE").unwrap();
    pane.press("13").sees("Not stored").sees("first post").sees("0 decided");
    other_process.execute_batch("ROLLBACK").unwrap();
    pane.press("2").sees("second post").sees("1 decided");
    assert_eq!(folder.query("SELECT label FROM decisions"), ["neutral"]);
}

#[test]
fn keys_that_are_typed_while_the_pane_waits_decide_no_other_post() {
    let folder = Folder::with("posts.tsv", DEMO);
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("0 decided");
    let other_process = folder.sql();
    other_process.execute_batch("BEGIN IMMEDIATE").unwrap();
    pane.press("3213").pause();
    other_process.execute_batch("ROLLBACK").unwrap();
    pane.sees("key ignored").press("q").exit_code();
    assert_eq!(folder.query("SELECT label FROM decisions"), ["positive"]);
}

#[test]
fn on_a_full_disk_the_pane_counts_only_what_it_stored() {
    let folder = Folder::with("posts.tsv", DEMO);
    folder.ok("train");
    let mut pane = Terminal::spawn(&folder, "sh", &format!("-c \"{}\"", with_little_room("review")));
    pane.sees("0 decided");
    while !pane.screen().contains("Not stored") {
        pane.press("1");
    }
    pane.press("?").sees("closes this");
    assert_eq!(pane.decided(), folder.count("decisions"));
}

#[test]
fn a_dropped_terminal_ends_the_pane_with_its_decisions_stored() {
    let folder = Folder::with("posts.tsv", DEMO);
    Terminal::closecall(&folder, "review").sees("0 decided").press("1").sees("1 decided").signal("HUP").exit_code();
    assert_eq!(folder.json("status")["sources"]["human"], 1);
}

#[test]
fn a_project_in_a_read_only_folder_can_be_read_and_not_changed() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let folder = Folder::with("a.csv", "id,text\n1,hello\n");
    fs::copy(BINARY, folder.path("closecall")).unwrap();
    let set_mode = |name, mode| fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    set_mode("closecall.db", 0o444);
    set_mode("", 0o555);
    let run = |line: &str| {
        let mut command = Command::new("sh");
        // Nothing is read-only to root.
        if folder.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        // Another test's fork may hold the new copy open for a moment.
        let script = format!("until ./closecall --version >/dev/null 2>&1; do sleep 0.1; done; ./closecall {line}");
        Ran::from(command.args(["-c", &script]).current_dir(folder.path("")).output().unwrap())
    };
    let (exported, labelled) = (run("export"), run("label 1 neutral"));
    set_mode("", 0o755);
    exported.ok().says(&["hello"]);
    assert_eq!(labelled.status, Some(1));
    labelled.says(&["read-only"]);
}

#[test]
fn a_cut_or_damaged_project_is_named_and_a_damaged_model_is_made_again() {
    let folder = Folder::with("a.csv", made_up_posts(500, 1));
    let (whole, exported) = (fs::read(folder.path("closecall.db")).unwrap(), folder.ok("export").stdout);
    folder.sql().execute_batch("UPDATE derived SET value = substr(value, 1, 100)").unwrap();
    assert_eq!(folder.ok("export").stdout, exported);

    let overwritten = [&whole[..8192], &vec![0xaa; whole.len() - 8192]].concat();
    for bytes in [&whole[..whole.len() / 2], &overwritten] {
        folder.write("bad.db", bytes);
        folder.fails("export --db bad.db", &["bad.db", "damaged", ".recover"]);
    }
}
