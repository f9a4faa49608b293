//! `--encoder`, with a tiny BERT of random weights and a hub of the test's own on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::common::{Folder, Ran, made_up_posts};
use crate::terminal::Terminal;
use crate::titles::Server;

const WIDTH: usize = 16;

/// Its words `glorp` and `twinny` have one vector, which nothing but the encoder can know.
fn tiny_model() -> [(&'static str, Vec<u8>); 3] {
    let words = ["[UNK]", "glorp", "zeebly", "twinny"];
    let mut shapes = vec![
        ("embeddings.word_embeddings".to_owned(), 4, WIDTH),
        ("embeddings.position_embeddings".into(), 32, WIDTH),
        ("embeddings.token_type_embeddings".into(), 2, WIDTH),
    ];
    let linear = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ];
    shapes.extend(linear.map(|name| (format!("encoder.layer.0.{name}"), WIDTH, WIDTH)));
    shapes.extend(
        ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]
            .map(|name| (format!("{name}.LayerNorm"), 1, WIDTH)),
    );
    let (mut random, mut tensors) = (fastrand::Rng::with_seed(1), Vec::new());
    for (name, rows, columns) in shapes {
        let size = if name.contains("word") { 1.0 } else { 0.05 };
        let mut values =
            Vec::from_iter((0..rows * columns).map(|_| if rows == 1 { 1.0 } else { size * (random.f32() - 0.5) }));
        if name.contains("word") {
            values.copy_within(WIDTH..2 * WIDTH, 3 * WIDTH);
        }
        tensors.push((
            format!("{name}.weight"),
            vec![rows, columns],
            Vec::from_iter(values.into_iter().flat_map(f32::to_le_bytes)),
        ));
        tensors.push((format!("{name}.bias"), vec![columns], vec![0; 4 * columns]));
    }
    let views =
        tensors.iter().map(|(name, shape, bytes)| (name, TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap()));
    let config = json!({"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12});
    let vocabulary = serde_json::Map::from_iter(words.into_iter().zip(0..).map(|(word, id)| (word.into(), id.into())));
    let tokenizer = json!({"pre_tokenizer": {"type": "Whitespace"}, "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}});
    [
        ("config.json", config.to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        ("model.safetensors", safetensors::serialize(views, None).unwrap()),
    ]
}

fn project() -> Folder {
    let rows =
        String::from_iter((0..60).map(|n| format!("glorp {n},negative\nzeebly {n},positive\nzeebly 0{n},positive\n")));
    Folder::with("a.csv", format!("text,label\ntwinny 1,\n{rows}"))
}

fn with_model_folder(folder: Folder) -> Folder {
    std::fs::create_dir(folder.path("tiny")).unwrap();
    tiny_model().iter().for_each(|(name, bytes)| folder.write(&format!("tiny/{name}"), bytes));
    folder
}

#[test]
fn vectors_teach_what_words_cannot_and_are_computed_once() {
    let folder = with_model_folder(project());
    assert_ne!(folder.exported("label")[0], "negative");
    folder.ok("train --encoder=tiny");
    assert_eq!(folder.exported("label")[0], "negative");
    folder.pipe("classify", "twinny 2\n").ok().says(&["1,,negative"]);

    std::fs::remove_dir_all(folder.path("tiny")).unwrap();
    assert_eq!(folder.ok("train --margin 0.4").stderr, "");
    folder.pipe("import -", "a new post\n").ok();
    folder.ok("export").says(&["is not on this machine", "a new post"]);
    assert_eq!(folder.exported("label")[0], "negative");
    folder.ok("train --no-encoder");
    assert_ne!(folder.exported("label")[0], "negative");
}

#[test]
fn descriptions_get_vectors_and_new_ones_when_they_change() {
    let folder = with_model_folder(Folder::new());
    folder.write("codebook.csv", "label,description\nfirst,glorp\nsecond,zeebly\n");
    folder.write("a.txt", String::from_iter((0..40).map(|n| format!("twinny {n}\nplonth {n}\n"))));
    folder.ok("import a.txt --codebook codebook.csv");
    folder.ok("train --encoder=tiny");
    assert_eq!(folder.exported("label")[..2], ["first", "second"]);

    folder.ok("labels describe first zeebly");
    folder.ok("labels describe second glorp");
    assert_eq!(folder.exported("label")[..2], ["second", "first"]);
    std::fs::remove_dir_all(folder.path("tiny")).unwrap();
    folder.ok("train --margin 0.4");
    assert_eq!(folder.exported("label")[..2], ["second", "first"]);
}

#[test]
fn a_cut_download_never_counts_and_a_whole_one_is_fetched_once() {
    let cuts = Arc::new(AtomicBool::new(true));
    let (files, is_cut) = (tiny_model(), cuts.clone());
    let hub = Server::start(move |path, _| {
        match files.iter().find(|file| path == format!("/acme/tiny/resolve/main/{}", file.0)) {
            Some((name, bytes)) => {
                let length = if is_cut.load(Ordering::Relaxed) && name.starts_with("model") {
                    bytes.len() / 2
                } else {
                    bytes.len()
                };
                [b"200 OK\r\nConnection: close\r\nX-Repo-Commit: abc123\r\n\r\n", &bytes[..length]].concat()
            }
            None => b"404 Not Found\r\nConnection: close\r\n\r\n".into(),
        }
    });
    let folder = project();
    let train = |name: &str| {
        let mut command = folder.command(&format!("train --encoder={name}"));
        Ran::from(
            command.env("HF_ENDPOINT", format!("http://127.0.0.1:{}", hub.port)).env("NO_PROXY", "*").output().unwrap(),
        )
    };
    train("acme/other").says(&["cannot download config.json of acme/other", "404"]);
    train("acme/tiny").says(&["cannot download model.safetensors", "cut short"]);
    assert!(folder.json("status")["encoder"].is_null());

    cuts.store(false, Ordering::Relaxed);
    train("acme/tiny").ok().says(&["encoder acme/tiny"]);
    assert!(folder.path("cache/hub/models--acme--tiny/snapshots/abc123/model.safetensors").is_file());
    hub.requests.lock().unwrap().clear();
    train("acme/tiny").ok();
    assert_eq!(hub.requests.lock().unwrap().len(), 0);
}

#[test]
fn the_pane_encodes_in_the_background_and_the_other_commands_take_the_flag() {
    let folder = with_model_folder(Folder::new());
    folder.write("a.csv", made_up_posts(300, 1));
    let mut pane = Terminal::closecall(&folder, "review a.csv --ignore-labels --encoder=tiny");
    pane.sees("0 decided").press("1").sees("1 decided");
    pane.wait_until("every vector", |_| folder.query("SELECT count(*) || '' FROM vectors") == ["300"]);
    folder.ok("evaluate --train a.csv --encoder=tiny").says(&["Overall"]);
    folder.ok("simulate a.csv --encoder=tiny --orders pane --batch 100").says(&["to 90%"]);
    folder.write("tiny/model.safetensors", "damaged");
    folder.fails("train --encoder=tiny", &["cannot load the encoder", "model.safetensors"]);
}
