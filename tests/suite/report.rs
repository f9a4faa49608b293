//! Reports: periods, topics, and the page.

use crate::common::{Folder, made_up_posts, number, pick};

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

/// Acme's negative share goes from a quarter to three quarters on 8 March. Zenith's stays at a half.
fn two_weeks() -> Folder {
    let row = |n: usize| {
        let (entity, day) = (["Acme", "Zenith"][n % 2], 1 + n / 8 % 14);
        let negative_in_four = if n % 2 == 1 {
            2
        } else if day < 8 {
            1
        } else {
            3
        };
        let label = if n / 2 % 4 < negative_in_four { "negative" } else { "positive" };
        format!("{entity},post {n},{label},2024-03-{day:02} 23:30\n")
    };
    let others = "Acme,no date,neutral,\nAcme,a recipe,irrelevant,2024-03-02\n";
    Folder::with("a.csv", format!("entity,text,label,date\n{}{others}", String::from_iter((0..112).map(row))))
}

#[test]
fn a_period_includes_both_its_days_and_an_entity_is_found_in_any_case() {
    let folder = two_weeks();
    let report = folder.json("report --since 2024-03-08 --until 2024-03-09 --entity acme");
    assert_eq!((&report["posts"], &report["undated"]), (&8.into(), &1.into()));
    assert_eq!(report["shares"]["negative"]["estimate"], 0.75);
    assert_eq!(report["title"], "Sentiment in 8 posts about Acme");
    folder.ok("report --until 2024-03-07").says(&["leave out 1 irrelevant post", "1 post with no usable time"]);

    folder.fails("report --entity Acne", &["no entity \"Acne\"", "Acme, Zenith"]);
    folder.fails("report --since 2025-01-01", &["no post is in that period"]);
    folder.fails("report --since 2024-03-05 --until 2024-03-04", &["--until is before --since"]);
    folder.fails("report --compare 2024-01-01", &["no relevant posts before 2024-01-01"]);
    folder.run("report --since 03/04/2024").says(&["write it as 2024-03-04"]);
}

#[test]
fn a_comparison_gives_the_change_overall_and_by_entity() {
    let folder = two_weeks();
    let report = folder.json("report --compare 2024-03-08");
    let change = |part: &serde_json::Value| number(&part["comparison"]["change"]["shares"]["negative"]["low"]);
    assert_eq!([&report, &report["entities"]["Acme"], &report["entities"]["Zenith"]].map(change), [0.25, 0.5, 0.0]);
    folder.ok("report --compare 2024-03-08").says(&["Change by entity at 8 Mar 2024", "+50.0"]);
}

#[test]
fn agreement_is_given_by_label_and_the_export_says_who_decided() {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(5, 1));
    folder.ok("import a.csv --ignore-labels");
    folder.pipe("label --reviewer ann --from -", "id,label\n1,negative\n2,neutral\n3,positive\n4,positive\n").ok();
    let second = "id,label\n1,neutral\n2,neutral\n3,positive\n4,positive\n";
    folder.pipe("label --reviewer bo --second-opinion --from -", second).ok();

    let report = folder.json("report");
    let agreement = &report["status"]["agreement"];
    let by_label = agreement["by_label"].as_array().unwrap();
    assert_eq!(pick(by_label, "label posts agreed"), ["negative|1|0", "neutral|2|1", "positive|2|2"]);
    assert!(by_label[2]["alpha"]["estimate"] == 1.0 && number(&by_label[2]["alpha"]["low"]) < 0.5);
    assert_eq!(agreement["confusion"], serde_json::json!([{"labels": ["negative", "neutral"], "posts": 1}]));
    let methods = report["methods"].as_str().unwrap();
    assert!(
        [env!("CARGO_PKG_VERSION"), "4 labelled one by one by 2 reviewers", "No audit", "alpha"]
            .iter()
            .all(|part| methods.contains(part))
    );

    let posts = folder.rows("export");
    assert_eq!(pick(&posts[3..], "decided_by decided_how"), ["ann|file", "null|null"]);
    assert_eq!(pick(&posts[..1], "decided_at"), folder.query("SELECT min(at) FROM decisions"));
}
