//! Audits and the expected accuracy, whatever the order of work.

use std::collections::BTreeSet;

use closecall::store::Project;
use serde_json::Value;

use crate::common::{Folder, made_up_posts, number, pick};
use crate::terminal::Terminal;

/// A queue whose right labels are in `original_label`.
fn queue(posts: usize) -> (Folder, Vec<Value>) {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(posts, 1));
    folder.ok("import a.csv --ignore-labels");
    let gold = folder.rows("export");
    (folder, gold)
}

fn answer(folder: &Folder, gold: &[Value], posts: &[Value]) {
    let row = |post: &Value| {
        pick(&gold[post["id"].as_str().unwrap().parse::<usize>().unwrap() - 1..][..1], "id original_label")[0]
            .replace('|', ",")
            + "\n"
    };
    folder.pipe("label --from -", &("id,label\n".to_owned() + &String::from_iter(posts.iter().map(row)))).ok();
}

#[test]
fn only_an_audit_gives_intervals_and_it_works_with_every_model() {
    for model in ["blend", "cc", "logreg"] {
        let (folder, gold) = queue(600);
        folder.ok(&format!("train --model {model}"));
        answer(&folder, &gold, &gold[..100]);
        assert!(folder.json("report")["shares"]["negative"]["low"].is_null());

        let drawn = folder.rows("queue --audit 150 --seed 1");
        assert!(drawn.iter().all(|post| post.as_object().unwrap().keys().eq(["entity", "id", "text"])));
        answer(&folder, &gold, &drawn[..60]);
        assert_eq!(folder.rows("queue --audit 150"), drawn[60..], "it is resumed");
        answer(&folder, &gold, &drawn[60..]);

        let truth = share_of("negative", &gold);
        let report = folder.json("report");
        let [low, high] = ["low", "high"].map(|bound| number(&report["shares"]["negative"][bound]));
        assert!(low < truth && truth < high && high - low < 0.12, "{model}: {truth} in {low} to {high}");
        assert!(number(&report["entities"]["Acme"]["net_polarity"]["high"]) <= 1.0);
        assert!(number(&folder.json("status")["expected_accuracy"]) > 0.8, "{model}");
    }
}

fn share_of(label: &str, gold: &[Value]) -> f64 {
    gold.iter().filter(|post| post["original_label"] == label).count() as f64 / gold.len() as f64
}

/// Checks that the interval holds `truth`, and returns its width.
#[track_caller]
fn holds(figure: &Value, truth: f64) -> f64 {
    let [low, high] = ["low", "high"].map(|bound| number(&figure[bound]));
    assert!(low <= truth && truth <= high, "{truth} is not in {figure}");
    high - low
}

fn audit(folder: &Folder, gold: &[Value], size: usize) {
    answer(folder, gold, &folder.rows(&format!("queue --audit {size} --seed 2")));
}

fn true_accuracy(folder: &Folder) -> f64 {
    let posts = folder.rows("export");
    posts.iter().filter(|post| post["label"] == post["original_label"]).count() as f64 / posts.len() as f64
}

#[test]
fn reviews_that_seek_one_label_do_not_move_an_audited_share() {
    let (folder, gold) = queue(1200);
    audit(&folder, &gold, 200);
    answer(&folder, &gold, &Vec::from_iter(gold.iter().filter(|post| post["original_label"] == "negative").cloned()));
    let (share, truth) = (&folder.json("report")["shares"]["negative"], share_of("negative", &gold));
    assert!(holds(share, truth) < 0.16, "{share}");

    folder.pipe("import -", "awful\nterrible\n").ok();
    assert_eq!(folder.json("report")["outside_audit"], 2);
    folder.ok("import --undo a.csv");
    assert!(folder.json("report")["shares"]["negative"]["low"].is_null(), "the posts that it sampled are gone");
}

#[test]
fn there_is_no_expected_accuracy_until_reviews_have_tested_the_model() {
    let (folder, gold) = queue(1200);
    answer(&folder, &gold, &folder.rows("queue --all --limit 60"));
    let status = folder.json("status");
    assert!(status["expected_accuracy"].is_null() && status["reviews_to_target"].is_null());
    assert!(!folder.ok("status").stdout.contains("reached"));

    audit(&folder, &gold, 100);
    answer(&folder, &gold, &folder.rows("queue --all --limit 100"));
    let status = folder.json("status");
    let interval = serde_json::json!({"low": status["accuracy_interval"][0], "high": status["accuracy_interval"][1]});
    assert!(holds(&interval, true_accuracy(&folder)) < 0.15);
}

#[test]
fn an_audit_that_nobody_answers_gives_no_interval() {
    let (folder, gold) = queue(1200);
    folder.ok("queue --audit 200 --seed 1");
    answer(&folder, &gold, &folder.rows("queue --all --limit 300"));
    let share = &folder.json("report")["shares"]["negative"];
    assert!(
        share["low"].is_null() && (number(&share["estimate"]) - share_of("negative", &gold)).abs() < 0.1,
        "{share}"
    );
}

#[test]
fn a_bulk_label_answers_no_audit_and_an_audit_finds_it_out() {
    let (folder, gold) = queue(1200);
    let drawn = folder.rows("queue --audit 200 --seed 2");
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("0 decided").press("/").press("number 1\r").sees("1,200 posts");
    pane.press("b").press("1").sees("Label 1,200 posts").press("y").sees("1,200 decided").press("q").exit_code();
    assert_eq!(folder.json("status")["unread_decisions"], 1200);
    assert_eq!(folder.rows("queue --audit 200"), drawn);

    answer(&folder, &gold, &drawn);
    holds(&folder.json("report")["shares"]["negative"], share_of("negative", &gold));
    let status = folder.json("status");
    assert!((number(&status["expected_accuracy"]) - true_accuracy(&folder)).abs() < 0.07, "{status}");
    folder.ok("status").says(&["out of reach"]);
}

#[test]
fn a_bulk_label_over_an_audits_answers_is_tested_by_them() {
    let (folder, gold) = queue(1200);
    audit(&folder, &gold, 200);
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("200 decided")
        .press("/")
        .press("train\r")
        .sees("Browse")
        .press("b")
        .press("1")
        .sees("y confirms")
        .sees("posts negative");
    pane.press("y").sees("Labelled").press("q").exit_code();
    let status = folder.json("status");
    assert!((number(&status["expected_accuracy"]) - true_accuracy(&folder)).abs() < 0.06, "{status}");

    folder.ok("labels add mixed");
    folder.ok("queue --audit 50");
    folder.ok("status").says(&["a draw of 50 posts has no answers yet; 1 audit from before a label was added"]);
}

#[test]
fn accepted_guesses_are_not_taken_to_be_right_and_can_be_audited() {
    let (folder, gold) = queue(800);
    folder.pipe("label --from - --accept-guesses", &folder.ok("export").stdout).ok();
    assert!(folder.json("status")["expected_accuracy"].is_null());
    assert!(folder.json("report")["shares"]["neutral"]["low"].is_null());
    let before = true_accuracy(&folder);
    audit(&folder, &gold, 200);
    holds(&folder.json("status")["audit"]["accuracy"], before);
    holds(&folder.json("report")["shares"]["neutral"], share_of("neutral", &gold));
}

#[test]
fn a_second_audit_goes_mostly_to_new_posts_and_the_first_still_counts() {
    let (folder, gold) = queue(800);
    audit(&folder, &gold, 150);
    let more = made_up_posts(1600, 2);
    let lines = more.lines().enumerate().filter(|(line, _)| *line == 0 || *line > 800);
    folder.write("b.csv", String::from_iter(lines.map(|(_, line)| format!("{line}\n"))));
    folder.ok("import b.csv").says(&["has the columns of", "Its labels are ignored"]);
    let gold = folder.rows("export");
    assert!(folder.json("report")["shares"]["negative"]["low"].is_null(), "half of the posts are in no audit");

    let drawn = folder.rows("queue --audit 150 --seed 2");
    let new = pick(&drawn, "id").iter().filter(|id| id.parse::<usize>().unwrap() > 800).count();
    assert!((125..150).contains(&new), "{new}");
    answer(&folder, &gold, &drawn);
    let report = folder.json("report");
    assert_eq!([&report["status"]["audit"]["answered"], &report["outside_audit"]], [300, 0]);
    holds(&report["shares"]["negative"], share_of("negative", &gold));
}

#[test]
fn a_small_entity_gets_its_part_of_an_audit_and_its_shares_add_up() {
    let folder = Folder::new();
    let small = (2001..2021).map(|id| format!("{id},Tiny,a glorp of kind {id},negative\n"));
    folder.write("a.csv", made_up_posts(2000, 1) + &String::from_iter(small));
    folder.ok("import a.csv --ignore-labels");
    let drawn = folder.rows("queue --audit 120 --seed 1");
    assert!(drawn.iter().filter(|post| post["entity"] == "Tiny").count() >= 8);
    answer(&folder, &folder.rows("export"), &drawn);
    let shares = &folder.json("report")["entities"]["Tiny"]["shares"];
    assert!(holds(&shares["negative"], 1.0) < 0.4);
    let sum: f64 = shares.as_object().unwrap().values().map(|share| number(&share["estimate"])).sum();
    assert!((sum - 1.0).abs() < 1e-9);
}

#[test]
fn audits_and_notes_travel_in_the_log() {
    let (folder, gold) = queue(3000);
    audit(&folder, &gold, 100);
    Project::open(&folder.path("closecall.db")).unwrap().add_note(7, "ann", "=odd, \"this\" one").unwrap();
    let intervals = |folder: &Folder| number(&folder.json("report")["shares"]["negative"]["high"]);
    for log in ["log.csv", "log.jsonl", "log.xlsx"] {
        folder.ok(&format!("export --decisions -o {log}"));
        // The colleague's posts have other places.
        let other = Folder::new();
        let posts = folder.read("a.csv");
        let (header, rows) = posts.split_once('\n').unwrap();
        other.write("a.csv", format!("{header}\n{}", Vec::from_iter(rows.lines().rev()).join("\n")));
        other.ok("import a.csv --ignore-labels");
        let merge = format!("label --from {}", folder.path(log).display());
        other.ok(&merge).says(&["Recorded 1 audit and 1 note", "100 decisions"]);
        assert!(!other.ok(&merge).stdout.contains("audit"));
        assert!((intervals(&other) - intervals(&folder)).abs() < 0.01);
        assert_eq!(other.exported("id note")[2993], "7|=odd, \"this\" one");
        let log_of =
            |folder: &Folder| BTreeSet::from_iter(folder.ok("export --decisions").stdout.lines().map(String::from));
        assert!(log_of(&other) == log_of(&folder), "both copies have one log");
    }

    let log = folder.read("log.csv");
    let cut_short = Vec::from_iter(log.lines().filter(|line| !line.contains("[1,2,"))).join("\n");
    folder.pipe("label --from -", &cut_short).says(&["line 102", "has 2 rows, and the file has 1"]);
    let at = log.find("[1,2,").unwrap() + 100;
    folder.pipe("label --from -", &format!("{}AAAA{}", &log[..at], &log[at + 4..])).says(&["the audit is damaged"]);
}

#[test]
fn the_pane_hides_its_guess_in_an_audit_and_resumes_it() {
    let (folder, _) = queue(50);
    let mut pane = Terminal::closecall(&folder, "review --audit 3");
    assert!(!pane.sees("Audit: 0 done · 3 left").sees("q quit").screen().contains("Margin"));
    pane.press("1").sees("1 done").press("s").sees("2 done").press("q").exit_code();
    Terminal::closecall(&folder, "review --audit 3").sees("1 left").press("2").sees("The audit is done");
    let audit = &folder.json("status")["audit"];
    assert_eq!((&audit["answered"], &audit["skipped"]), (&2.into(), &1.into()));
}

#[test]
fn an_audit_from_the_pane_starts_at_its_first_post_and_can_be_left() {
    let (folder, _) = queue(50);
    let mut pane = Terminal::closecall(&folder, "review");
    pane.sees("0 decided")
        .press("1")
        .sees("1 decided")
        .press("A")
        .sees("y starts an audit")
        .press("y")
        .sees("Audit: 0 done · 49 left");
    // If the draw took a while, keys count as meant for the post that it replaced.
    std::thread::sleep(std::time::Duration::from_millis(750));
    pane.press("2").sees("1 done").press("2").sees("2 done");
    pane.press("u")
        .sees("1 done · 48 left")
        .press("u")
        .sees("0 done")
        .press("u")
        .sees("Margin")
        .sees("0 done · 49 left");
    pane.press("1").sees("no guess is shown").press("3").sees("1 done · 48 left").press("\x1b").sees("2 decided");
    assert_eq!(folder.json("status")["audit"]["answered"], 1);
}
