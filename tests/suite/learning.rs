//! What the loop learns besides polarity: relevance, labels of one's own, and which labels to doubt.

use crate::common::{Folder, LABELS, made_up_posts, number, pick};

#[test]
fn relevance_is_learned_predicted_and_routed() {
    let off_topic = String::from_iter((0..40).map(|n| format!("x{n},Acme,a wuggly recipe for soup {n},irrelevant\n")));
    let queued = "q1,Acme,wuggly soup recipe,\nq2,Acme,the zeebly train and my seat,\n";
    let folder = Folder::with("a.csv", made_up_posts(200, 1) + &off_topic + queued);
    let rows = folder.rows("export --source model");
    assert_eq!(pick(&rows, "label"), ["irrelevant", "positive"]);
    assert!((number(&rows[0]["margin"]) - (1.0 - 2.0 * number(&rows[0]["relevance"]))).abs() < 1e-6);
    folder.ok("export -o out.csv");
    assert_eq!(Folder::with("b.csv", folder.read("out.csv")).json("status")["sources"]["imported"], 240);
}

#[test]
fn relevance_leaves_ccs_margins_unbounded() {
    let off_topic = String::from_iter((0..40).map(|n| format!("x{n},Acme,a wuggly recipe for soup {n},irrelevant\n")));
    let queued = "q1,Acme,wuggly soup recipe,\nq2,Acme,the zeebly train and my seat,\n";
    let folder = Folder::with("a.csv", made_up_posts(200, 1) + &off_topic + queued);
    folder.ok("train --model cc --terms all --margin 1.5");
    let rows = folder.rows("export --source model");
    assert_eq!(pick(&rows, "label close_call"), ["irrelevant|false", "positive|false"]);
    let score = |label| number(&rows[1]["scores"][label]);
    assert!((number(&rows[1]["margin"]) - (score("positive") - score("negative").max(score("neutral")))).abs() < 1e-4);
}

#[test]
fn a_project_may_have_labels_of_its_own() {
    let folder = Folder::new();
    let names = ["anger", "joy", "calm", "awe", "dread"];
    let rows = String::from_iter(
        (0..100).map(|n| format!("{n},so very {}ish {n},{}\n", names[n % 5], names[n % 5].to_uppercase())),
    );
    folder.write("a.csv", format!("id,text,label\n{rows}q,a dreadish day,\n"));
    folder.fails("import a.csv", &["--labels"]);
    folder.ok("import a.csv --labels anger,joy,calm,awe,dread");
    for model in ["blend", "cc --terms all", "logreg"] {
        folder.ok(&format!("train --model {model}"));
        assert_eq!(folder.exported("label")[100], "dread", "{model}");
    }
    assert!(folder.json("report")["net_polarity"].is_null());
    assert!(folder.json("evaluate --train a.csv --labels anger,joy,calm,awe,dread")["polar_f1"].is_null());
    folder.fails("import a.csv --labels yes,no", &["start a new one"]);
    assert_eq!(folder.run("import a.csv --labels one").status, Some(2));
}

#[test]
fn a_flipped_label_is_a_suspect() {
    let folder = Folder::with("a.csv", made_up_posts(300, 1) + "slip,Acme,zeebly quindle frabjo,negative\n");
    assert_eq!(pick(&folder.rows("queue --suspects --limit 1"), "id label model_label"), ["slip|negative|positive"]);
}

#[test]
fn near_identical_posts_do_not_come_in_a_run() {
    let folder = Folder::with("a.txt", "big red tovel sale today one\nbig red tovel sale today two\nsomething else\n");
    folder.ok("train --model cc");
    assert_eq!(pick(&folder.rows("queue"), "text")[1], "something else");
}

#[test]
fn a_saved_model_needs_no_project_and_a_damaged_one_is_refused() {
    let folder = Folder::with("a.csv", made_up_posts(100, 1));
    folder.ok("train -o saved.model");
    let with_project = folder.ok("classify a.csv").stdout;
    std::fs::remove_file(folder.path("closecall.db")).unwrap();
    assert_eq!(folder.ok("classify a.csv --model-file saved.model").stdout, with_project);

    let saved = std::fs::read(folder.path("saved.model")).unwrap();
    let changed = |at: usize| [&saved[..at], &[saved[at] ^ 0x40], &saved[at + 1..]].concat();
    for (bytes, cause) in [
        (changed(5000), "damaged"),
        (saved[..9000].to_vec(), "cut short"),
        (changed(16), "newer"),
        (changed(0), "not a closecall model"),
    ] {
        folder.write("bad.model", bytes);
        folder.fails("classify a.csv --model-file bad.model", &["bad.model", cause]);
    }
}

#[test]
fn background_posts_do_not_change_what_the_model_sees_of_the_queue() {
    let [plain, crowded] = [(); 2].map(|()| Folder::new());
    crowded.write("background.txt", String::from_iter((0..30_000).map(|n| format!("lovely {n}\n"))));
    crowded.ok("import background.txt --background");
    for folder in [&plain, &crowded] {
        folder.write("a.txt", String::from_iter((0..300).map(|n| format!("awful service, late again {n}\n"))));
        folder.ok("import a.txt");
    }
    assert_eq!(crowded.exported("scores"), plain.exported("scores"));
}

#[test]
fn the_starter_reads_emoji_look_alike_signs_and_tags() {
    let scores = |text: &str| {
        crate::common::json_lines(&Folder::new().pipe("classify --format jsonl", text).ok().stdout)[0]["scores"].clone()
    };
    let lean = |text: &str| {
        let scores = scores(text);
        scores["positive"].as_f64().unwrap() - scores["negative"].as_f64().unwrap()
    };
    let plain = lean("the ferry today 🚢");
    assert!(lean("the ferry today 😡") < plain - 0.3 && lean("the ferry today 👍") > plain + 0.3);
    for spelling in ["I don`t like this ferry", "I don´t like this ferry", "I don‘t 𝐥𝐢𝐤𝐞 this ｆｅｒｒｙ"]
    {
        assert_eq!(scores(spelling), scores("I don't like this ferry"));
    }
    assert!(lean("the crossing was #WorstServiceEver") < lean("the crossing was #worstserviceever") - 0.1);
}

#[test]
fn a_queue_of_complaints_overturns_no_plain_post() {
    let plain = ["thanks!", "thank you", "nice one", "good job", "👍"];
    let complaints =
        String::from_iter((0..2000).map(|n| format!("The worst service, my bag {n} is lost and I hate it\n")));
    let folder = Folder::with("a.txt", plain.join("\n") + "\n" + &complaints);
    assert_eq!(folder.exported("label")[..plain.len()], ["positive"; 5]);
}

/// Balanced data sets are often stored so.
#[test]
fn labels_that_take_turns_in_a_file_do_not_spoil_the_expected_accuracy() {
    let cues = ["glorp", "tovel", "zeebly"];
    let folder = Folder::with(
        "a.csv",
        "id,text\n".to_owned() + &String::from_iter((0..900).map(|n| format!("{n},the {} train {n}\n", cues[n % 3]))),
    );
    let answers = String::from_iter((0..300).map(|n| format!("{n},{}\n", LABELS[n % 3])));
    folder.pipe("label --from -", &format!("id,label\n{answers}")).ok();
    for model in ["blend", "logreg"] {
        folder.ok(&format!("train --model {model}"));
        let status = folder.json("status");
        assert_eq!(status["labels"]["neutral"], 300);
        assert!(number(&status["expected_accuracy"]) > 0.95 && status["close_calls"] == 0, "{status}");
    }
}
