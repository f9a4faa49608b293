//! Another model's labels.

use std::collections::HashMap;

use crate::common::{Folder, LABELS, json_lines, made_up_posts, number, pick};
use crate::terminal::Terminal;

/// Made-up posts with their labels in `truth`, and in `llm` what `hint` makes of a post's number and class.
fn hinted(posts: usize, hint: impl Fn(usize, usize) -> usize) -> String {
    let row = |(number, row): (usize, &str)| {
        let class = LABELS.iter().position(|label| row.ends_with(label)).unwrap();
        format!("{row},{}\n", LABELS[hint(number, class)])
    };
    "id,entity,text,truth,llm\n".to_owned()
        + &String::from_iter(made_up_posts(posts, 1).lines().skip(1).enumerate().map(row))
}

fn project(posts: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", posts);
    folder.ok("import a.csv --hint-column llm --ignore-labels");
    folder
}

fn answer(folder: &Folder, list: &str) {
    let truths = folder.exported("id truth");
    let truths = HashMap::<&str, &str>::from_iter(truths.iter().filter_map(|row| row.split_once('|')));
    let rows = pick(&folder.rows(list), "id").into_iter().map(|id| format!("{id},{}\n", truths[&*id]));
    folder.pipe("label --from -", &format!("id,label\n{}", String::from_iter(rows))).ok();
}

#[test]
fn before_any_review_the_merged_label_follows_a_hint_as_models_write_it() {
    let posts = "text,label,confidence\nI love it! Wonderful and amazing!,Negative.,85%\nI hate it so much,**positive**,0.1\n\
                 Awful and horrible,Label: neutral,\nI love it,,\nI hate it,not positive,0.9\n";
    let folder = Folder::new();
    folder.write("a.csv", posts);
    let summary = "3 hints from label, 1 empty, 1 left out for being no label, such as \"not positive\"";
    folder.ok("import a.csv --hint-column label").says(&["hint = label with its confidence = confidence", summary]);
    let expected = [
        "negative|model|negative|0.85",
        "positive|model|positive|0.1",
        "neutral|model|neutral|null",
        "positive|model|null|null",
        "negative|model|null|null",
    ];
    assert_eq!(folder.exported("label source hint.label hint.label.confidence"), expected);

    let again = Folder::with("export.csv", folder.ok("export").stdout);
    assert_eq!(again.exported("label source hint.label hint.label.confidence"), expected);
    folder.ok("import --undo");
    assert_eq!(folder.count("hints"), 0);
}

#[test]
fn a_models_column_is_pointed_out_and_labels_taken_by_mistake_can_become_hints() {
    let folder = Folder::new();
    folder.write("a.csv", "text,gpt4_sentiment,prediction_score\nI love it,negative,0.5\n");
    folder.write("b.csv", "id,text,label\n9,I hate it,positive\n");
    let said = folder.ok("import a.csv b.csv").stderr;
    assert!(said.contains("--hint-column gpt4_sentiment") && !said.contains("column prediction_score"), "{said}");
    assert_eq!(folder.exported("label source"), ["positive|model", "positive|imported"]);
    folder.ok("import b.csv --hint-column label");
    assert_eq!(folder.exported("label source")[1], "positive|model");
    folder.fails("import a.csv --hint-column gpt5", &["no column \"gpt5\" for hints"]);
    folder.fails("import b.csv --hint-column label --label-column label", &["both people's labels and hints"]);
}

#[test]
fn predictions_of_label_studio_and_argilla_are_hints() {
    let result = r#"[{"from_name":"sentiment","type":"choices","value":{"choices":["Negative"]}}]"#;
    let task = format!(
        r#"[{{"data":{{"text":"I love it"}},"predictions":[{{"model_version":"v2","score":0.75,"result":{result}}}]}}]"#
    );
    assert_eq!(
        Folder::with("a.json", task).exported("label source hint.v2 hint.v2.confidence"),
        ["negative|model|negative|0.75"]
    );
    let record = r#"{"text":"I love it","label.suggestion":"neutral","label.suggestion.score":0.5}"#;
    assert_eq!(Folder::with("a.jsonl", record).exported("label hint.label.suggestion.confidence"), ["neutral|0.5"]);
}

#[test]
fn reviews_teach_that_a_source_swaps_two_labels_and_a_saved_model_knows_it() {
    let folder = project(&hinted(600, |_, class| [2, 1, 0][class]));
    // What reviews teach of hints counts in full only from 120 on.
    (0..7).for_each(|_| answer(&folder, "queue --all --limit 25"));
    let posts = folder.rows("export");
    assert!(posts.iter().filter(|post| post["label"] == post["truth"]).count() > 570);
    folder.ok("status").says(&["600 hints from llm", "positive for negative", "an audit would measure it"]);

    folder.ok("train -o saved.model");
    let new = "text,llm\nthe seat,positive\nthe glorp snarfle seat,\nthe zeebly frabjo seat,\n";
    let labelled = folder.pipe("classify --model-file saved.model --format jsonl", new).ok().stdout;
    assert_eq!(pick(&json_lines(&labelled), "label"), ["negative", "negative", "positive"]);
}

#[test]
fn an_audit_measures_a_source() {
    let folder = project(&hinted(1200, |number, class| if number % 4 == 0 { (class + 1) % 3 } else { class }));
    answer(&folder, "queue --all --limit 100");
    assert!(folder.json("status")["hints"][0]["accuracy"].is_null());
    answer(&folder, "queue --audit 200 --seed 1");
    let [low, high] = ["low", "high"].map(|bound| number(&folder.json("status")["hints"][0]["accuracy"][bound]));
    assert!(low < 0.75 && 0.75 < high && high - low < 0.15, "{low} to {high}");
    assert!(folder.json("report")["methods"].as_str().unwrap().contains("1,200 hints from llm"));
}

#[test]
fn the_pane_shows_hints_except_in_an_audit() {
    let folder = project("text,llm,llm_score\nI love it! Wonderful and amazing!,negative,0.02\n");
    Terminal::closecall(&folder, "review --margin 1").sees("Hint: llm says negative (2%)");
    assert!(
        !Terminal::closecall(&project(&hinted(5, |_, _| 0)), "review --audit 3")
            .sees("q quit")
            .screen()
            .contains("llm")
    );
}

#[test]
fn simulate_needs_fewer_reviews_with_good_hints() {
    let folder = Folder::new();
    folder.write("a.csv", hinted(300, |number, class| if number % 50 == 0 { (class + 1) % 3 } else { class }));
    let reviews = |flags| {
        number(&folder.json(&format!("simulate a.csv --label-column truth --orders pane {flags}"))["runs"][0]["to95"])
    };
    assert!(reviews("--hint-column llm") < 0.7 * reviews(""));
}

#[test]
fn a_file_of_hints_is_not_taken_for_answers_and_an_undo_brings_replaced_hints_back() {
    let folder = project("id,text,llm\n1,Which gate?,positive\n");
    folder.fails("label --from a.csv --label-column llm", &["no person's labels"]);
    folder.write("b.jsonl", r#"{"id":"1","text":"Which gate?","llm":{"label":"negative","confidence":0.5}}"#);
    folder.ok("import b.jsonl --hint-column llm");
    assert_eq!(folder.exported("hint.llm hint.llm.confidence"), ["negative|0.5"]);
    folder.ok("import --undo");
    assert_eq!(folder.exported("hint.llm"), ["positive"]);

    let posts = hinted(120, |_, class| class);
    project(&posts).pipe("label --from -", &posts.replacen("llm", "label", 1)).says(&["are the hints from llm"]);

    folder.write("c.csv", "text,llm\nHurray,joy\n");
    folder.fails("import c.csv --hint-column llm", &["no value of llm", "--codebook"]);
    folder.pipe("classify", "Which gate?\n").ok().says(&["judged without hints"]);
}

#[test]
fn hints_that_come_while_a_pane_is_open_are_in_its_survey() {
    let folder = Folder::with("a.csv", "id,text\n1,Which gate?\n2,Which seat?\n");
    let mut pane = Terminal::closecall(&folder, "review --margin 1");
    pane.sees("0 decided");
    folder.write("b.csv", "id,text,llm\n1,Which gate?,positive\n2,Which seat?,positive\n");
    folder.ok("import b.csv --hint-column llm");
    pane.sees("Hint: llm says positive").sees("retrained").press("q").exit_code();
    assert_eq!(folder.json("status")["hints"][0]["posts"], 2);
}
