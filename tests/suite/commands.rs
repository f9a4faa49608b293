//! The loop from a script: `train`, `queue`, `label`, `undo`, `classify` and `status`.

use std::io::{BufRead, BufReader, Write};

use crate::common::{DEMO, Folder, json_lines, made_up_posts, number, pick};

#[test]
fn with_no_project_the_starter_classifies_english_and_spanish() {
    let posts = "I love this, thank you so much!\nWorst service ever, I hate it\nQué maravilla, me encanta\nQué asco, odio esto\n";
    let ran = Folder::new().pipe("classify --format jsonl", posts).ok();
    ran.says(&["starter"]);
    assert_eq!(pick(&json_lines(&ran.stdout), "id label"), ["1|positive", "2|negative", "3|positive", "4|negative"]);
}

#[test]
fn the_queue_holds_the_close_calls_and_the_margin_is_remembered() {
    let folder = Folder::with("posts.tsv", DEMO);
    for (flags, threshold) in [("", 0.5), ("--margin 0.1", 0.1), ("", 0.1)] {
        folder.ok(&format!("train {flags}"));
        let posts = folder.rows("export");
        assert!(posts.iter().all(|post| post["close_call"] == (number(&post["margin"]) < threshold)));
        let close_calls = posts.iter().filter(|post| post["close_call"] == true).count();
        assert!((1..posts.len()).contains(&close_calls));
        assert_eq!(folder.json("status")["close_calls"], close_calls);
        assert_eq!(folder.rows("queue").iter().map(|post| number(&post["covers"])).sum::<f64>(), close_calls as f64);
    }
}

#[test]
fn no_command_answers_from_a_stale_model() {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(150, 1));
    folder.ok("import a.csv --ignore-labels");
    let classified =
        || pick(&json_lines(&folder.pipe("classify --format jsonl", "a glorp seat\na zeebly seat").stdout), "label");
    let before = classified();
    folder.ok("label --from a.csv").says(&["150 decisions"]);
    assert_eq!(classified(), ["negative", "positive"]);
    folder.ok("undo").says(&["150 decisions"]);
    assert_ne!(before, ["negative", "positive"]);
    assert_eq!(classified(), before);
}

#[test]
fn undo_goes_back_step_by_step_and_the_log_only_grows() {
    let folder = Folder::with("a.csv", "id,text,label\n1,hello,neutral\n");
    folder.ok("label 1 positive");
    folder.ok("label 1 irrelevant");
    for expected in ["irrelevant|human", "positive|human"] {
        assert_eq!(folder.exported("label source"), [expected]);
        folder.ok("undo");
    }
    assert_eq!(folder.exported("label source"), ["neutral|imported"]);
    folder.fails("undo", &["no decision"]);
    assert_eq!(folder.query("SELECT action FROM decisions"), ["label", "label", "undo", "undo"]);
    assert!(folder.sql().execute("DELETE FROM decisions", []).is_err());
    assert!(folder.sql().execute("UPDATE decisions SET reviewer = ''", []).is_err());
}

#[test]
fn one_decision_covers_a_group_and_a_posts_own_wins() {
    let file = "id,entity,text\n1,A,a tovel http://a.example\n2,A,RT @x: A  TOVEL http://b.example\n3,A,a tovel www.c.example\n\
                4,B,a tovel http://a.example\n5,A,http://a.example\n6,A,http://b.example\n";
    let folder = Folder::with("a.csv", file);
    folder.ok("train --margin 2");
    assert_eq!(pick(&folder.rows("queue"), "covers"), ["3", "1", "1", "1"]);
    ["2 positive", "1 negative", "5 neutral"].iter().for_each(|decision| drop(folder.ok(&format!("label {decision}"))));
    assert_eq!(folder.exported("label source")[..3], ["negative|human", "positive|human", "negative|duplicate"]);
    assert_eq!(folder.exported("source")[3..], ["model", "human", "model"]);
}

#[test]
fn classify_answers_a_slow_pipe_line_by_line() {
    let conversations = [("", "good\n"), ("", "{\"text\":\"good\"}\n"), ("id,text\n", "1,\"good, very\"\n")];
    for (header, post) in conversations {
        let folder = Folder::new();
        let mut child = folder.command("classify --format jsonl").spawn().unwrap();
        let (mut input, mut answers) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        input.write_all(header.as_bytes()).unwrap();
        for _ in 0..3 {
            input.write_all(post.as_bytes()).unwrap();
            assert!(answers.next().unwrap().unwrap().contains("\"label\":\"positive\""));
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn classify_answers_an_empty_pipe_with_nothing() {
    assert_eq!(Folder::new().pipe("classify --format jsonl", "").ok().stdout, "");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with("a.csv", made_up_posts(50, 1));
    for line in ["export", "status", "classify a.csv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = crate::common::Ran::from(folder.command(line).stdout(writer).output().unwrap()).ok();
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn the_project_is_named_before_or_after_the_command_or_in_the_environment() {
    let folder = Folder::new();
    folder.pipe("--db p.db import -", "hello\n").ok();
    assert_eq!(folder.json("status --db p.db")["posts"], 1);
    assert!(folder.command("status").env("CLOSECALL_DB", "p.db").status().unwrap().success());
}
