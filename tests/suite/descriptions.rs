//! Models with a codebook: the start from descriptions, many labels, polarity in other words, and hunts.

use crate::common::{DEMO, Folder, made_up_posts, number, pick};

const CODEBOOK: &str = "label,description
bags,A suitcase is lost or missing
delays,The train is late or delayed
food & drink,\"Meals, snacks and coffee\"
other,Anything else
";
const LABELS: [&str; 4] = ["bags", "delays", "food & drink", "other"];
/// For each label. Several have a description's word only in another form.
const PHRASES: [[&str; 2]; 4] = [
    ["my suitcases vanished", "they lost my case"],
    ["another delay this morning", "trains running late"],
    ["the meal and coffee were cold", "no snack or coffee"],
    ["look at that sky", "my cousin plays the violin"],
];

/// Post `n` is of class `n % 4`, and is labelled with `label(n)`.
fn complaints(posts: usize, label: impl Fn(usize) -> &'static str) -> String {
    let row = |n: usize| format!("{n},{} {n},{}\n", PHRASES[n % 4][n / 4 % 2], label(n));
    "id,text,label\n".to_owned() + &String::from_iter((0..posts).map(row))
}

fn project(codebook: &str, posts: &str) -> Folder {
    let folder = Folder::new();
    folder.write("codebook.csv", codebook);
    folder.write("posts.csv", posts);
    folder.ok("import posts.csv --codebook codebook.csv");
    folder
}

#[test]
fn descriptions_give_the_first_guesses_and_a_catch_all_takes_the_rest() {
    let folder = project(CODEBOOK, &complaints(80, |_| ""));
    assert_eq!(folder.exported("label")[..8], [LABELS, LABELS].concat());

    folder.ok("train -o saved.model");
    folder.pipe("classify --model-file saved.model", "my suitcase is missing\n").ok().says(&["1,,bags"]);
    folder.write("gold.csv", complaints(80, |n| LABELS[n % 4]));
    assert_eq!(folder.json("simulate gold.csv --codebook codebook.csv --orders pane")["runs"][0]["start"], 1.0);
    assert_eq!(folder.json("evaluate --train gold.csv --train-size 0 --codebook codebook.csv")["accuracy"], 1.0);
}

#[test]
fn labels_overrule_descriptions_that_are_wrong() {
    let shifted = |n: usize| LABELS[(n + 1) % 4];
    let folder = project(CODEBOOK, &complaints(80, |n| if n < 24 { shifted(n) } else { "" }));
    assert_eq!(folder.exported("label"), Vec::from_iter((0..80).map(shifted)));
}

#[test]
fn a_post_that_names_its_entity_is_taken_to_have_a_stance() {
    let codebook = "label,description\nagainst,Against the entity\nfavor,In favour of the entity\nnone,No stance\n";
    let rows = |n| format!("Glorpton Bridge,saw #GlorptonNow {n}\nZeebly Park,saw #GlorptonNow {n}\n");
    let folder = project(codebook, &format!("entity,text\n{}", String::from_iter((0..20).map(rows))));
    let labels = folder.exported("label");
    assert!(labels[0] != "none" && labels[1] == "none", "{labels:?}");
}

#[test]
fn one_post_and_names_without_words_give_finite_scores() {
    for posts in ["hello\n", "hello\nhello\n", "http://a.example\nthe\n"] {
        let folder = Folder::new();
        folder.write("a.txt", posts);
        folder.ok("import a.txt --labels '?,😀,the,other'");
        let scores = &folder.rows("export")[0]["scores"];
        assert!((scores.as_object().unwrap().values().map(number).sum::<f64>() - 1.0).abs() < 0.01, "{scores}");
    }
}

#[test]
fn every_model_learns_fifty_labels() {
    let cue = |class: u8| String::from_iter(['z', char::from(b'a' + class / 10), 'o', char::from(b'k' + class % 10)]);
    let names = Vec::from_iter((0..50).map(|class| format!("Código {class} / 類")));
    let rows = (0..500).map(|n| format!("the {} {n},{}\n", cue((n % 50) as u8), names[n % 50]));
    let folder = Folder::new();
    folder.write("a.csv", format!("text,label\n{}", String::from_iter(rows)));
    for model in ["blend", "logreg", "cc --terms all"] {
        let evaluate = format!("evaluate --train a.csv --labels '{}' --model {model}", names.join(","));
        assert!(number(&folder.json(&evaluate)["accuracy"]) > 0.9, "{model}");
        folder.ok(&evaluate).says(&["50 Código 49 / 類"]);
    }
}

#[test]
fn polarity_in_other_words_and_another_order_keeps_the_starter() {
    let with_labels = |labels: &str| {
        let folder = Folder::new();
        folder.write("a.tsv", DEMO);
        folder.ok(&format!("import a.tsv --labels {labels}"));
        folder
    };
    let (usual, spanish) = (with_labels("negative,neutral,positive"), with_labels("neutro,positivo,negativo"));
    let stems = |folder: &Folder| Vec::from_iter(folder.exported("label").iter().map(|label| label[..5].to_owned()));
    assert_eq!(stems(&usual), stems(&spanish));

    let with_more = stems(&with_labels("lottery,positive,neutral,negative"));
    let same = with_more.iter().zip(stems(&usual)).filter(|(label, usual)| *label == usual).count();
    assert!(10 * same >= 9 * with_more.len(), "{same} of {}", with_more.len());

    spanish.ok("train --model cc");
    assert!(spanish.exported("label").iter().all(|label| label == "neutro"));
    spanish.write("b.csv", made_up_posts(200, 1));
    let figures = spanish.json("evaluate --train b.csv --labels neutro,positivo,negativo");
    assert!(number(&figures["polar_f1"]) > 0.8, "{figures}");
}

#[test]
fn a_hunt_does_not_make_its_label_common() {
    let things = ["window", "garden", "pencil", "river", "button", "carpet", "ladder"];
    let row = |n: usize| {
        let cue = if n.is_multiple_of(20) { "suitcase" } else { things[n % 7] };
        format!("{n},we saw a {cue} near the {} today {n}\n", things[n / 7 % 7])
    };
    let folder = project(CODEBOOK, &format!("id,text\n{}", String::from_iter((0..1000).map(row))));
    let share = || {
        let open = Vec::from_iter(folder.rows("export").into_iter().filter(|row| row["source"] == "model"));
        open.iter().map(|row| number(&row["scores"]["bags"])).sum::<f64>() / open.len() as f64
    };
    let before = share();
    let found = pick(&folder.rows("queue --find bags --limit 45"), "id");
    assert!(found.iter().all(|id| id.parse::<usize>().unwrap().is_multiple_of(20)));
    let answers = String::from_iter(found.iter().map(|id| format!("{id},bags\n")));
    folder.pipe("label --from -", &format!("id,label\n{answers}")).ok();
    assert!(share() <= before, "{} after {before}", share());
    assert_eq!(folder.exported("label").iter().filter(|label| *label == "bags").count(), 50);
}
