//! Audits and reports.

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

        let truth = gold.iter().filter(|post| post["original_label"] == "negative").count() as f64 / 600.0;
        let report = folder.json("report");
        let [low, high] = ["low", "high"].map(|bound| number(&report["shares"]["negative"][bound]));
        assert!(low < truth && truth < high && high - low < 0.12, "{model}: {truth} in {low} to {high}");
        assert!(number(&report["entities"]["Acme"]["net_polarity"]["high"]) <= 1.0);
        assert!(number(&folder.json("status")["expected_accuracy"]) > 0.8, "{model}");
    }
}

#[test]
fn later_decisions_and_imports_leave_an_audit_as_it_was() {
    let (folder, gold) = queue(400);
    let drawn = folder.rows("queue --audit 80 --seed 1");
    answer(&folder, &gold, &drawn[..40]);
    let before = folder.json("report")["shares"].clone();

    let is_far_down = |post: &Value| !drawn[..70].iter().any(|early| early["id"] == post["id"]);
    answer(
        &folder,
        &gold,
        &Vec::from_iter(gold.iter().filter(|post| post["original_label"] == "negative" && is_far_down(post)).cloned()),
    );
    folder.pipe("import -", "awful\nterrible\n").ok();
    let after = folder.json("report");
    assert_eq!((&after["shares"], &after["outside_audit"]), (&before, &2.into()));

    folder.ok("import --undo a.csv");
    assert!(folder.json("report")["shares"]["negative"]["low"].is_null(), "the posts that it sampled are gone");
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
        .sees("blind?")
        .press("y")
        .sees("Audit: 0 done · 49 left")
        .press("2")
        .sees("1 done")
        .press("2")
        .sees("2 done");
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

#[test]
fn topics_are_named_and_ranked_and_text_stays_text_in_the_page() {
    let post = |n: usize| match n % 20 {
        0 => ("my luggage is missing <script>alert(1)</script>", "negative"),
        1 if n > 300 => ("the wifi has stopped again", "negative"),
        _ => ("a seat on the train", "neutral"),
    };
    let rows = String::from_iter(
        (0..400).map(|n| format!("<b>Acme</b>,{} {n},{},2024-03-{:02}\n", post(n).0, post(n).1, 1 + n / 20)),
    );
    let folder = Folder::with("a.csv", format!("entity,text,label,date\n{rows}"));
    let report = folder.json("report");
    let topics = report["topics"]["negative"].as_array().unwrap();
    assert_eq!(pick(topics, "posts"), ["20", "5"]);
    assert!(topics[1]["name"].as_str().unwrap().contains("wifi") && number(&topics[1]["growth"]) > 1.5);
    assert_eq!(report["timeline"]["unit"], "day");
    assert_eq!(report["shares"]["negative"]["high"], 25.0 / 400.0);

    folder.ok("report -o page.html");
    let page = folder.read("page.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b&gt;Acme") && page.contains("<svg"));
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
    folder.ok("report").says(&["exact counts", "What drives negative posts", "By day"]);
}
