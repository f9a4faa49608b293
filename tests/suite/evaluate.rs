use crate::common::{Folder, made_up_posts, number};

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("train.csv", made_up_posts(300, 1));
    folder.write("test.csv", made_up_posts(200, 2));
    folder
}

#[test]
fn a_run_written_by_classify_scores_as_the_model_does() {
    let folder = folder();
    let direct = folder.json("evaluate --train train.csv --test test.csv --model logreg");
    folder.ok("import train.csv");
    folder.ok("train --model logreg");
    folder.ok("classify test.csv -o run.dat");
    folder.ok("import test.csv --db gold.db");
    folder.ok("export --db gold.db -o gold.dat");
    assert!(folder.read("run.dat").starts_with("\"entity_id\"\t\"tweet_id\"\t\"polarity\"\n\""));
    let from_files = folder.json("evaluate --gold gold.dat --run run.dat");
    folder.ok("classify test.csv -o run.csv");
    assert_eq!(folder.json("evaluate --gold gold.dat --run run.csv"), from_files);
    for figure in ["accuracy", "macro_recall", "macro_f1", "polar_f1", "reliability", "sensitivity", "f_rs", "pearson"]
    {
        assert_eq!(number(&direct[figure]), number(&from_files[figure]), "{figure}");
    }
    assert!(number(&direct["accuracy"]) > 0.85);
    assert_eq!(direct["by_entity"].as_object().unwrap().len(), 3);
    assert_eq!(direct["by_language"]["en"]["posts"], 200);
}

#[test]
fn a_faulty_run_is_named_with_its_line() {
    let folder = Folder::new();
    let file =
        |second: &str| format!("\"entity_id\"\t\"tweet_id\"\t\"polarity\"\n\"E\"\t\"1\"\t\"POSITIVE\"\n{second}");
    folder.write("gold.dat", file("\"E\"\t\"2\"\t\"NEUTRAL\"\n"));
    for (second, cause) in
        [("\"E\"\t\"2\"\t\"GOOD\"", "line 3: unknown label"), ("\"E\"\t\"2\"", "line 3"), ("", "no label for 1")]
    {
        folder.write("run.dat", file(second));
        folder.fails("evaluate --gold gold.dat --run run.dat", &["run.dat", cause]);
    }
}

#[test]
fn review_mends_exactly_the_errors_that_it_catches() {
    let folder = folder();
    let [alone, helped] = ["", "--with-review"]
        .map(|flags| folder.json(&format!("evaluate --train train.csv --model cc --margin 12 {flags}")));
    let (errors, caught) = (1.0 - number(&alone["accuracy"]), number(&helped["errors_caught"]));
    assert!(caught > 0.0 && number(&helped["routed"]) > 0.0);
    assert!((1.0 - number(&helped["accuracy"]) - errors * (1.0 - caught)).abs() < 1e-9);
    assert_eq!(alone["posts"], 90);
}

#[test]
fn the_papers_tables_are_printed() {
    let folder = folder();
    folder.ok("evaluate --train train.csv --ablation --splits 2").says(&[
        "+ Delta tf.idf",
        "+ page title",
        "not measured",
    ]);
    folder.ok("evaluate --train train.csv --ablation --model cc").says(&["threshold 2", "human input", "Review took"]);
}

#[test]
fn simulate_agrees_with_a_script_and_beats_a_random_order() {
    let folder = folder();
    let runs = folder.json("simulate train.csv --batch 20 -o curve.csv")["runs"].clone();
    assert!(number(&runs[0]["to95"]) < number(&runs[1]["to95"]), "{runs}");
    folder.ok("import train.csv --ignore-labels");
    let right = folder.rows("export").iter().filter(|post| post["label"] == post["original_label"]).count();
    assert!(
        folder
            .read("curve.csv")
            .starts_with(&format!("model,order,reviews,accuracy\nblend,pane,0,{}\n", right as f64 / 300.0))
    );
    folder.ok("simulate train.csv --models cc,logreg --orders margin --batch 50 --target 97.5%").says(&[
        "to 90%",
        "to 97.5%",
        "logreg, margin order",
    ]);
}
