//! The real binary in a real terminal.

use crate::common::{BINARY, DEMO, Folder, pick};
use crate::terminal::Terminal;

fn reviewing() -> (Folder, Terminal) {
    let folder = Folder::new();
    folder.write("posts.tsv", DEMO);
    let mut pane = Terminal::closecall(&folder, "review posts.tsv");
    pane.sees("0 decided");
    (folder, pane)
}

#[test]
fn every_decision_outlives_kill_9() {
    let (folder, mut pane) = reviewing();
    pane.press("1").sees("1 decided").press("3").sees("2 decided").press("2").sees("3 decided");
    pane.press("u").sees("Undone").sees("2 decided").press("x").sees("3 decided");
    pane.press("s").sees("→ skipped").sees("retrained").press("3").sees("4 decided");
    pane.signal("KILL").exit_code();

    let log = folder.query("SELECT action || ' ' || coalesce(label, '-') FROM decisions ORDER BY seq");
    let expected =
        ["label negative", "label positive", "label neutral", "undo -", "label irrelevant", "skip -", "label positive"];
    assert_eq!(log, expected);
    assert_eq!(
        folder.query("SELECT DISTINCT reviewer || ', ' || reason || ', ' || model FROM decisions"),
        ["tester, close call, blend"]
    );

    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("4 decided").press("1").sees("5 decided").press("q").is_restored();
    assert_eq!(pane.exit_code(), 0);
    let mut decided = folder.query("SELECT id || '|' || d.label || '|human' FROM standing_decisions d JOIN posts p ON p.seq = post WHERE action = 'label'");
    let mut exported = folder.exported("id label source");
    exported.retain(|row| row.ends_with("human"));
    decided.sort();
    exported.sort();
    assert_eq!((exported.len(), exported), (5, decided));
}

#[test]
fn the_pane_starts_with_the_head_of_the_queue() {
    let folder = Folder::with("posts.tsv", DEMO);
    let first = pick(&folder.rows("queue --limit 1"), "text").remove(0);
    Terminal::closecall(&folder, "review").sees(&first[..20]);
}

#[test]
fn a_paste_decides_nothing() {
    let (folder, mut pane) = reviewing();
    pane.pause().burst("\x1b[200~1 2 3\r\x1b[201~").press("?").sees("closes this");
    assert_eq!(folder.query("SELECT action FROM decisions"), [""; 0]);
}

#[test]
fn a_paste_that_is_not_bracketed_decides_no_post_that_was_not_on_screen() {
    let (folder, mut pane) = reviewing();
    pane.pause().burst(&"2131 was a\r".repeat(10)).sees("key ignored").press("?").sees("closes this");
    assert_eq!(folder.query("SELECT label FROM decisions"), ["neutral"]);
}

#[test]
fn a_post_that_is_taken_back_leaves_the_screen_and_its_key_goes_to_no_other() {
    let folder = Folder::with("wrong.csv", "id,text\n1,The soup came at noon\n");
    folder.write("right.csv", "id,text\n900,The ferry came at noon\n");
    folder.ok("train --model cc");
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("The soup");
    folder.ok("import --undo");
    folder.ok("import right.csv");
    pane.sees("has been taken out").sees("The ferry").press("1").sees("1 decided");
    assert_eq!(folder.standing(), ["900 negative"]);
}

#[test]
fn sigterm_and_ctrl_c_restore_the_terminal() {
    reviewing().1.signal("TERM").is_restored().exit_code();
    reviewing().1.press("\x03").is_restored().exit_code();
}

#[test]
fn ctrl_z_hands_the_terminal_to_the_shell_and_fg_takes_it_back() {
    let folder = Folder::with("posts.tsv", DEMO);
    let mut shell = Terminal::spawn(&folder, "sh", &format!("-m -c '{BINARY} review; echo stopped; read go; fg'"));
    shell.sees("0 decided").press("\x1a").sees("stopped").is_restored();
    shell.press("\r").sees("0 decided").press("1").sees("1 decided").press("q").is_restored();
}

#[test]
fn an_error_restores_the_terminal_and_is_printed() {
    let (folder, mut pane) = reviewing();
    pane.press("2").sees("retrained");
    folder.sql().execute_batch("REPLACE INTO settings VALUES ('training', 'damaged')").unwrap();
    pane.press("1").sees("error:").is_restored();
    assert_eq!(pane.exit_code(), 1);
}

#[test]
fn a_panic_restores_the_terminal_and_is_printed() {
    if std::env::var("CLOSECALL_REVIEWER").is_ok_and(|name| name == "tester") {
        let _screen = closecall::tui::Screen::open().unwrap();
        panic!("on purpose");
    }
    let this_test = "--nocapture --exact pane::a_panic_restores_the_terminal_and_is_printed";
    Terminal::spawn(&Folder::new(), std::env::current_exe().unwrap().to_str().unwrap(), this_test)
        .sees("on purpose")
        .is_restored();
}

#[test]
fn the_demo_keeps_nothing() {
    let folder = Folder::new();
    let mut pane = Terminal::closecall(&folder, "demo");
    assert_eq!(pane.sees("0 decided").press("\r").sees("1 decided").press("q").exit_code(), 0);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn skipped_posts_come_back_when_the_rest_are_done() {
    let folder = Folder::with("posts.txt", "first post\nsecond post\n");
    folder.ok("train --model cc");
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("first post").press("s").sees("second post").press("1").sees("Only skipped posts are left");
    pane.press("c").sees("first post").press("1").sees("No close calls left").sees("2 decided by people");
}
