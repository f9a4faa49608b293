//! The contract that every model keeps, and what is particular to each.

use closecall::model::{Classifier, Example, ModelName, Options, Terms, Thresholds, Training};
use closecall::post::{Post, Prediction};
use closecall::text::clusters::Clusters;
use proptest::prelude::*;

use crate::common::{AWKWARD_TEXT, Folder, LABELS, made_up_posts, seeded};

fn examples(posts: usize, seed: u64) -> Vec<Example> {
    let example = |line: &str| {
        let [_, entity, text, label] = Vec::from_iter(line.split(','))[..] else { unreachable!() };
        let post = Post { entity: entity.into(), ..Post::from_text(text) }.into_owned();
        Example { post, class: LABELS.iter().position(|name| *name == label).unwrap() }
    };
    made_up_posts(posts, seed).lines().skip(1).map(example).collect()
}

fn fit(examples: &[Example], options: &Options) -> Classifier {
    Classifier::fit(&Training { examples: examples.to_vec(), ..Training::default() }, options).unwrap()
}

fn every_model() -> [Options; 3] {
    [ModelName::Blend, ModelName::Cc, ModelName::Logreg].map(|model| Options { model, ..Options::default() })
}

fn predict(classifier: &Classifier, text: &str) -> Prediction {
    classifier.predictor()(&Post::from_text(text))
}

fn repeated(texts: &[(&'static str, usize, usize)]) -> Vec<Example> {
    texts.iter().flat_map(|&(text, class, times)| vec![Example { post: Post::from_text(text), class }; times]).collect()
}

#[test]
fn each_model_learns_repeats_itself_and_survives_saving() {
    let (train, test) = (examples(300, 1), examples(200, 2));
    for options in every_model() {
        let classifier = fit(&train, &options);
        let bytes = classifier.to_bytes().unwrap();
        assert!(bytes == fit(&train, &options).to_bytes().unwrap(), "{:?}", options.model);

        let loaded = Classifier::from_bytes(&bytes).unwrap();
        let (mut in_a_batch, mut right) = (classifier.predictor(), 0);
        for Example { post, class } in &test {
            let prediction = in_a_batch(post);
            assert_eq!(prediction, loaded.predictor()(post));
            right += usize::from(prediction.class == *class);
        }
        assert!(right >= 170, "{:?} has {right} of 200 right", options.model);

        let term = classifier.explain(&Post::from_text("RT @a: the Glorp seat")).remove(0);
        assert_eq!((term.word.as_str(), term.strongest().0, term.spans[0].clone()), ("glorp", 0, 11..16));
    }
}

#[test]
fn no_labels_one_class_and_empty_text_give_finite_scores() {
    let one_class = repeated(&[("a glorp", 2, 3), ("", 2, 1)]);
    for options in every_model() {
        for thresholds in [Thresholds::None, Thresholds::Proportions, Thresholds::Cv] {
            for train in [&[][..], &one_class] {
                let classifier = fit(train, &Options { thresholds, self_train: true, ..options.clone() });
                for Prediction { scores, .. } in ["", "a glorp"].map(|text| predict(&classifier, text)) {
                    assert!(scores.len() == 3 && scores.iter().all(|score| score.is_finite()));
                }
            }
        }
    }
}

#[test]
fn any_text_is_scored_and_explained_within_its_bounds() {
    let classifiers = every_model().map(|options| fit(&examples(60, 1), &options));
    proptest!(seeded(300), |(text in AWKWARD_TEXT)| {
        for classifier in &classifiers {
            prop_assert!(predict(classifier, &text).margin >= 0.0);
            let terms = classifier.explain(&Post::from_text(&text));
            prop_assert!(terms.iter().flat_map(|term| &term.spans).all(|span| text.get(span.clone()).is_some()));
        }
    });
}

#[test]
fn every_model_reads_link_titles() {
    for options in every_model() {
        let titled = Post { title: "the glorp train".into(), ..Post::from_text("see http://a.example") };
        assert_eq!(fit(&examples(300, 1), &options).predictor()(&titled).class, 0, "{:?}", options.model);
    }
}

#[test]
fn cc_sums_the_papers_coefficient_over_distinct_terms() {
    let train = repeated(&[("bag", 0, 8), ("bag", 2, 2), ("", 0, 32), ("", 1, 58)]);
    let classifier = fit(&train, &Options { model: ModelName::Cc, terms: Terms::All, ..Options::default() });
    assert!((predict(&classifier, "Bag bag unknown").scores[0] - 2.721655).abs() < 1e-6);
}

#[test]
fn cc_takes_nouns_and_adjectives_in_english_and_all_but_stop_words_elsewhere() {
    let [english, spanish] =
        ["They quickly lost my expensive bag at the airport", "Ellos perdieron la maleta en el aeropuerto"];
    let classifier = fit(
        &repeated(&[(english, 0, 1), (spanish, 0, 1), ("", 2, 1)]),
        &Options { model: ModelName::Cc, ..Options::default() },
    );
    let terms = |text| Vec::from_iter(classifier.explain(&Post::from_text(text)).into_iter().map(|term| term.word));
    assert_eq!(terms(english), ["expensive", "bag", "airport"]);
    assert_eq!(terms(spanish), ["perdieron", "maleta", "aeropuerto"]);
}

#[test]
fn the_proportions_threshold_gives_the_queue_the_training_shares() {
    let mut examples = examples(400, 1);
    examples.sort_by_key(|example| example.class);
    let queued = Vec::from_iter(self::examples(600, 2).into_iter().map(|example| example.post));
    let training = Training { examples: examples.split_off(100), queued, ..Training::default() };
    let options = Options { model: ModelName::Cc, thresholds: Thresholds::Proportions, ..Options::default() };
    let classifier = Classifier::fit(&training, &options).unwrap();
    let predicted =
        training.queued.iter().map(classifier.predictor()).filter(|prediction| prediction.class == 0).count();
    let in_training = training.examples.iter().filter(|example| example.class == 0).count();
    assert!(predicted.abs_diff(2 * in_training) <= 12 && predicted < 150, "{predicted} against {in_training}");
}

#[test]
fn logreg_marks_negation_and_keeps_languages_apart() {
    let mut train = repeated(&[("so zeebly", 2, 40), ("not zeebly", 0, 40), ("not", 2, 40)]);
    let spanish = |example: Example| Example { post: Post { lang: "es".into(), ..example.post }, ..example };
    train.extend(repeated(&[("zeebly", 1, 40)]).into_iter().map(spanish));
    let classifier = fit(&train, &Options { model: ModelName::Logreg, ..Options::default() });
    let classes = ["it is not zeebly", "it is not, it is zeebly", "el zeebly de la casa"]
        .map(|text| predict(&classifier, text).class);
    assert_eq!(classes, [0, 2, 1]);
}

#[test]
fn a_project_keeps_the_lexicon_and_clusters_that_it_is_given() {
    let rows = String::from_iter((0..40).map(|n| format!("the glorp {n},negative\nthe zeebly {n},positive\n")));
    let files = [("negative-words.txt", "; comment\nglorp\nsnarfle\n"), ("positive-words.txt", "zeebly\nquindle\n")];
    let resources = [
        ("--lexicon positive-words.txt negative-words.txt", &files[..]),
        ("--lexicon a.csv", &[("a.csv", "word,score\nglorp,-2\nsnarfle,-2\nzeebly,2\nquindle,2\n")]),
        ("--clusters paths", &[("paths", "0\tglorp\t5\n0\tsnarfle\t5\n1\tzeebly\t5\n1\tquindle\t5\n")]),
    ];
    for (flags, files) in resources {
        let folder = Folder::with("posts.csv", format!("text,label\nthe snarfle,\nthe quindle,\n{rows}"));
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder.ok(&format!("train --model logreg {flags}"));
        files.iter().for_each(|(name, _)| std::fs::remove_file(folder.path(name)).unwrap());
        folder.ok("train --margin 0.4");
        assert_eq!(folder.exported("label")[..2], ["negative", "positive"], "{flags}");
    }
}

#[test]
fn induced_clusters_join_words_that_keep_the_same_company() {
    let mut random = fastrand::Rng::with_seed(1);
    let slots = [["my", "our"], ["red", "blue"], ["bag", "seat"], ["broke", "vanished"]];
    let posts = String::from_iter((0..300).map(|_| slots.map(|words| words[random.usize(..2)]).join(" ") + "\n"));
    let clusters = Clusters::parse(&Folder::with("a.txt", posts).ok("clusters --count 4").stdout).unwrap();
    let paths = slots.map(|words| words.map(|word| clusters.path(word).unwrap()));
    assert!(paths.iter().all(|[first, second]| first == second));
    assert_eq!(std::collections::BTreeSet::from(paths).len(), 4);
}

#[test]
fn self_training_learns_words_that_only_the_background_has() {
    let folder = Folder::with("a.csv", made_up_posts(90, 1) + "0,,so wuggly,\n");
    folder.write("b.txt", String::from_iter((0..200).map(|n| format!("the zeebly quindle wuggly {n}\n"))));
    folder.ok("import --background b.txt");
    let score = |flags| {
        folder.ok(&format!("train --model cc --terms all {flags}"));
        crate::common::number(&folder.rows("export")[90]["scores"]["positive"])
    };
    assert_eq!(score(""), 0.0);
    assert!(score("--self-train") > 1.0);
}

#[test]
fn an_unknown_class_is_an_error() {
    let post = Post::from_text("a post");
    let hinted =
        Post { hints: vec![closecall::Hint { source: "llm".into(), class: 7, confidence: None }], ..post.clone() };
    for (example, cause) in
        [(Example { post, class: 3 }, "example 0 has the class 3"), (Example { post: hinted, class: 0 }, "llm")]
    {
        let error =
            Classifier::fit(&Training { examples: vec![example], ..Training::default() }, &Options::default()).err();
        assert!(error.unwrap().to_string().contains(cause));
    }
}
