//! Checks on the public data that docs/results.md lists. They run with `--ignored`, and need the
//! folder that holds `data/` and `formats/` in `CLOSECALL_SHARED`.

use std::path::PathBuf;

use closecall::text::tagger::{Tagger, read_conll};

use crate::common::{Folder, json_lines, number};

fn shared(path: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("CLOSECALL_SHARED").expect("set CLOSECALL_SHARED"));
    folder.join(path).canonicalize().unwrap().display().to_string()
}

fn data(path: &str) -> String {
    shared(&format!("data/{path}"))
}

#[test]
#[ignore = "needs the public data"]
fn the_starter_alone_is_right_on_66_percent_of_unseen_sets() {
    let accuracy = |set| {
        let folder = Folder::new();
        folder.ok(&format!("import --ignore-labels {}", data(set))).says(&[" 0 skipped"]);
        let posts = folder.rows("export");
        posts.iter().filter(|post| post["label"] == post["original_label"]).count() as f64 / posts.len() as f64
    };
    let accuracies = ["airline/all.tsv", "brand_emotion/all.tsv", "financial/train.tsv"].map(accuracy);
    println!("{accuracies:?}");
    assert!(accuracies.iter().sum::<f64>() / 3.0 >= 0.66);
}

#[test]
#[ignore = "needs the public data"]
fn with_no_project_it_is_right_on_63_percent() {
    let accuracy = |set| {
        let table = std::fs::read_to_string(data(set)).unwrap();
        let gold = table.split_terminator('\n').skip(1).map(|row| row.split('\t').nth(3).unwrap());
        let guesses = Folder::new().rows(&format!("classify {}", data(set)));
        gold.zip(&guesses).filter(|(gold, guess)| guess["label"] == *gold).count() as f64 / guesses.len() as f64
    };
    let accuracies = ["airline/all.tsv", "brand_emotion/all.tsv", "financial/train.tsv"].map(accuracy);
    assert!(accuracies.iter().sum::<f64>() / 3.0 >= 0.63, "{accuracies:?}");
}

#[test]
#[ignore = "needs the public data"]
fn descriptions_alone_are_right_on_half_of_the_posts() {
    let accuracy = |(set, split)| {
        let (folder, codebook) = (Folder::new(), data(&format!("{set}/codebook.tsv")));
        folder.ok(&format!("import --ignore-labels --codebook {codebook} {}", data(&format!("{set}/{split}.tsv"))));
        let posts = folder.rows("export");
        posts.iter().filter(|post| post["label"] == post["original_label"]).count() as f64 / posts.len() as f64
    };
    let accuracies = [("tweeteval_emotion", "train"), ("airline_reason", "all"), ("gop_subject", "all")].map(accuracy);
    println!("{accuracies:?}");
    assert!(accuracies.iter().sum::<f64>() / 3.0 >= 0.5);
}

#[test]
#[ignore = "needs the public data"]
fn blend_reaches_its_figures_with_labels() {
    for (set, figure, least) in [("replab2013", "accuracy", 0.715), ("tweeteval_sentiment", "macro_recall", 0.66)] {
        let [train, test] = ["train", "test"].map(|split| data(&format!("{set}/{split}.tsv")));
        let found = number(&Folder::new().json(&format!("evaluate --train {train} --test {test}"))[figure]);
        assert!(found >= least, "{set}: {found}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn evaluate_leaves_the_starter_out_on_posts_that_it_has_seen() {
    let [seen, unseen] = ["train", "val"]
        .map(|split| Folder::new().ok(&format!("evaluate --train {}", data(&format!("umsab_spanish/{split}.tsv")))));
    seen.says(&["The starter is left out"]);
    assert_eq!(unseen.stderr, "");
}

#[test]
#[ignore = "needs the public data"]
fn the_tagger_gets_88_percent_of_daily547() {
    let text = std::fs::read_to_string(data("resources/ark_pos/daily547.conll")).unwrap();
    let accuracy = Tagger::default().accuracy(&read_conll(&text));
    println!("{accuracy}");
    assert!(accuracy >= 0.88);
}

#[test]
#[ignore = "needs the public data"]
fn logreg_reaches_the_papers_figures() {
    let figures =
        Folder::new().json(&format!("evaluate --model logreg --splits 5 --train {}", data("replab2013/train.tsv")));
    let [english, spanish] = ["en", "es"].map(|language| number(&figures["by_language"][language]["accuracy"]));
    assert!(english >= 0.735 && spanish >= 0.723, "{english}, {spanish}");
}

#[test]
#[ignore = "needs the public data"]
fn published_clusters_and_lexicons_are_read() {
    let evaluate = format!("evaluate --model logreg --train {}", data("tweeteval_sentiment/val.tsv"));
    for resource in
        ["--clusters brown_clusters/6mpaths", "--lexicon opinion_lexicon", "--lexicon vader/vader_lexicon.txt"]
    {
        let (flag, file) = resource.split_once(' ').unwrap();
        let figures = Folder::new().json(&format!("{evaluate} {flag} {}", data(&format!("resources/{file}"))));
        assert!(number(&figures["accuracy"]) > 0.55, "{resource}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn every_format_sample_gives_its_expected_posts() {
    let files = Vec::from_iter(std::fs::read_dir(shared("formats/samples")).unwrap().map(|file| file.unwrap().path()));
    let samples = Vec::from_iter(files.iter().filter(|file| !file.to_string_lossy().contains(".expected.")));
    assert!(samples.len() >= 27);
    for sample in samples {
        let (folder, expected) =
            (Folder::new(), json_lines(&std::fs::read_to_string(sample.with_extension("expected.jsonl")).unwrap()));
        if expected[0]["text"].is_null() {
            assert_eq!(
                folder.json(&format!("evaluate --gold {0} --run {0}", sample.display()))["posts"],
                expected.len()
            );
            continue;
        }
        folder.ok(&format!("import {}", sample.display()));
        let expected = expected
            .iter()
            .map(|post| ["id", "text", "label"].map(|field| post[field].as_str().unwrap_or("-")).join("|"));
        assert_eq!(crate::formats::posts(&folder), Vec::from_iter(expected), "{}", sample.display());
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_original_files_import_as_published() {
    let folder = Folder::new();
    let counts =
        ["14,640 read, 14,485 added, 155 already there, 0 skipped", "18 posts repeated with conflicting labels"];
    folder.ok(&format!("import {}", data("airline/original.csv"))).says(&counts);
    // Each of these reasons is the commonest that the file's labellers gave for the posts of some topic.
    let (report, posts) = (folder.json("report"), folder.rows("export"));
    let commonest_reason = |topic: &serde_json::Value| {
        let words = Vec::from_iter(topic["name"].as_str().unwrap().split(", "));
        let has_word = |text: &str| words.iter().any(|word| text.to_lowercase().contains(word));
        let mut reasons = std::collections::BTreeMap::<&str, usize>::new();
        for post in posts.iter().filter(|post| post["label"] == "negative" && has_word(post["text"].as_str().unwrap()))
        {
            *reasons.entry(post["negativereason"].as_str().unwrap_or_default()).or_default() += 1;
        }
        reasons.into_iter().max_by_key(|reason| reason.1).unwrap().0
    };
    let found = Vec::from_iter(report["topics"]["negative"].as_array().unwrap().iter().map(commonest_reason));
    let wanted = ["Late Flight", "Cancelled Flight", "Lost Luggage", "Customer Service Issue"];
    assert!(wanted.iter().all(|reason| found.contains(reason)), "{found:?}");

    let import = format!("import {}", data("brand_emotion/original.csv"));
    folder.fails(&import, &["--label-map", "I can't tell=?"]);
    let map = "I can't tell=none,Negative emotion=negative,No emotion toward brand or product=neutral,Positive emotion=positive";
    folder
        .ok(&format!("{import} --label-map \"{map}\""))
        .says(&["9,093 read, 9,092 added, 0 already there, 1 skipped"]);
}

#[test]
#[ignore = "needs the public data"]
fn published_hints_save_reviews() {
    let read = |file: &str| std::fs::read_to_string(data(&format!("tweeteval_emotion/{file}"))).unwrap();
    let (posts, hints, folder) = (read("test.tsv"), read("test.hints.tsv"), Folder::new());
    let joined =
        posts.lines().zip(hints.lines()).map(|(post, hint)| format!("{}\t{post}\n", hint.split_once('\t').unwrap().1));
    folder.write("a.tsv", String::from_iter(joined));
    let simulate = format!("simulate a.tsv --orders pane --codebook {}", data("tweeteval_emotion/codebook.tsv"));
    let [without, with] =
        ["", "--hint-column hint"].map(|flag| number(&folder.json(&format!("{simulate} {flag}"))["runs"][0]["to90"]));
    assert!(1.7 * with < without, "{with} and {without}");

    // The hints are 83% right, and no early round of reviews may leave the labels much worse.
    folder.ok(
        "simulate a.tsv --orders pane --labels anger,joy,optimism,sadness --hint-column hint --batch 8 -o curve.csv",
    );
    let curve = folder.read("curve.csv");
    let accuracies = curve.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    assert!(accuracies.fold(1.0, f64::min) > 0.8, "{curve}");
}

#[test]
#[ignore = "needs the public data"]
fn airline_takes_far_fewer_reviews_than_tf_idf_does() {
    let runs = Folder::new().json(&format!("simulate {} --orders pane", data("airline/all.tsv")));
    // TF-IDF takes 1,285.
    assert!(number(&runs["runs"][0]["to90"]) < 850.0, "{runs}");
}
