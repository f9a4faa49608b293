//! `--encoder`, with a tiny BERT of random weights and a hub of the test's own on loopback.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use closecall::encoder::ENGLISH;
use closecall::numbers::dot;
use closecall::post::Post;
use closecall::progress::Reporter;
use closecall::review::encode::{Vectors, obtain};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::common::{Folder, Ran, made_up_posts};
use crate::terminal::Terminal;
use crate::titles::Server;

const WIDTH: usize = 16;

/// Its words `glorp` and `twinny` have one vector, which nothing but the encoder can know.
fn tiny_model() -> [(&'static str, Vec<u8>); 3] {
    let mut random = fastrand::Rng::with_seed(1);
    tiny_model_with(|name, length| {
        let size = if name.contains("word") { 1.0 } else { 0.05 };
        let mut values = match name {
            _ if name.ends_with("bias") => vec![0.0; length],
            _ if name.contains("LayerNorm") => vec![1.0; length],
            _ => Vec::from_iter((0..length).map(|_| size * (random.f32() - 0.5))),
        };
        if name.ends_with("word_embeddings.weight") {
            values.copy_within(WIDTH..2 * WIDTH, 3 * WIDTH);
        }
        values
    })
}

/// `values` gives the numbers of each tensor, from its name and its length.
fn tiny_model_with(mut values: impl FnMut(&str, usize) -> Vec<f32>) -> [(&'static str, Vec<u8>); 3] {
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
    let mut tensors = Vec::new();
    for (name, rows, columns) in shapes {
        for (name, shape) in [(format!("{name}.weight"), vec![rows, columns]), (format!("{name}.bias"), vec![columns])]
        {
            let bytes = Vec::from_iter(values(&name, shape.iter().product()).into_iter().flat_map(f32::to_le_bytes));
            tensors.push((name, shape, bytes));
        }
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
    let export = folder.ok("export");
    assert!(export.stdout.contains("a new post") && export.stderr.matches("is not on this machine").count() == 1);
    folder.run("train --encoder tiny").says(&["--encoder=NAME"]);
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

/// Trains with the encoder `name` from `hub`, with no proxy but those in `variables`.
fn train_online(folder: &Folder, name: &str, hub: &Server, variables: &[(&str, &str)]) -> Ran {
    let mut command = folder.command(&format!("train --encoder={name}"));
    for variable in ["HF_HUB_OFFLINE", "HF_TOKEN", "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
        command.env_remove(variable).env_remove(variable.to_lowercase());
    }
    command.env("HF_ENDPOINT", format!("http://127.0.0.1:{}", hub.port)).envs(variables.iter().copied());
    command.output().unwrap().into()
}

#[test]
fn the_token_goes_to_the_hub_and_not_to_the_host_that_stores_the_files() {
    let files = tiny_model();
    let storage = Server::start(move |path, _| {
        let (_, bytes) = files.iter().find(|file| path.ends_with(file.0)).unwrap();
        [b"200 OK\r\nConnection: close\r\n\r\n", &bytes[..]].concat()
    });
    let hub = Server::start(move |path, _| {
        let location = format!("Location: http://localhost:{}{path}", storage.port);
        format!("302 Found\r\nConnection: close\r\nContent-Length: 0\r\nX-Repo-Commit: abc\r\n{location}\r\n\r\n")
            .into()
    });
    train_online(&project(), "acme/tiny", &hub, &[("HF_TOKEN", "hf_secret")]).ok();
    let tokens_sent_to = |headers: &Mutex<Vec<String>>| {
        headers.lock().unwrap().iter().filter(|line| *line == "authorization: bearer hf_secret").count()
    };
    assert_eq!(tokens_sent_to(&hub.headers), hub.requests.lock().unwrap().len());
    assert_eq!(storage.requests.lock().unwrap().len(), 3);
    assert_eq!(tokens_sent_to(&storage.headers), 0);
}

#[test]
fn downloads_go_through_the_proxy_unless_the_host_is_exempt() {
    let [hub, proxy] = [(); 2].map(|()| Server::start(|_, _| "404 Not Found\r\nConnection: close\r\n\r\n".into()));
    let address = format!("http://127.0.0.1:{}", proxy.port);
    let requests = || [&hub, &proxy].map(|server| server.requests.lock().unwrap().len());
    train_online(&project(), "acme/tiny", &hub, &[("HTTP_PROXY", &address)]).says(&["cannot download"]);
    assert_eq!(requests(), [0, 1]);
    train_online(&project(), "acme/tiny", &hub, &[("HTTP_PROXY", &address), ("NO_PROXY", "127.0.0.1")]).says(&["404"]);
    assert_eq!(requests(), [1, 1]);
}

#[test]
fn a_cut_download_never_counts_and_a_whole_one_is_fetched_once() {
    let cuts = Arc::new(AtomicBool::new(true));
    let (files, is_cut) = (tiny_model(), cuts.clone());
    let hub = Server::start(move |path, _| {
        match files
            .iter()
            .find(|file| ["main", "abc123"].iter().any(|at| path == format!("/acme/tiny/resolve/{at}/{}", file.0)))
        {
            Some((name, bytes)) => {
                let length = if is_cut.load(Ordering::Relaxed) && name.starts_with("model") {
                    bytes.len() / 2
                } else {
                    bytes.len()
                };
                [b"200 OK\r\nConnection: close\r\nX-Repo-Commit: abc123\r\n\r\n", &bytes[..length]].concat()
            }
            None if path.starts_with("/acme/big/") => {
                b"200 OK\r\nConnection: close\r\nX-Repo-Commit: abc\r\n\r\n{\"model_type\":\"roberta\"}".into()
            }
            None => b"404 Not Found\r\nConnection: close\r\n\r\n".into(),
        }
    });
    let folder = project();
    let train = |name: &str| train_online(&folder, name, &hub, &[]);
    train("acme/other").says(&["cannot download config.json of acme/other", "404"]);
    train("acme/big").says(&["cannot use acme/big", "roberta"]);
    assert!(hub.requests.lock().unwrap().iter().all(|path| path.ends_with("config.json")));
    train("acme/tiny").says(&["cannot download model.safetensors", "cut short"]);
    assert!(folder.json("status")["encoder"].is_null());

    cuts.store(false, Ordering::Relaxed);
    train("acme/tiny").ok().says(&["encoder acme/tiny"]);
    assert!(folder.path("cache/hub/models--acme--tiny/snapshots/abc123/model.safetensors").is_file());
    assert_eq!(folder.read("cache/hub/models--acme--tiny/refs/main"), "abc123");
    hub.requests.lock().unwrap().clear();
    train("acme/tiny").ok();
    assert_eq!(hub.requests.lock().unwrap().len(), 0);
}

#[test]
fn the_pane_encodes_in_the_background_and_the_other_commands_take_the_flag() {
    let folder = with_model_folder(Folder::new());
    folder.write("a.csv", made_up_posts(300, 1));
    let mut pane = Terminal::closecall(&folder, "review a.csv --ignore-labels --margin 1 --encoder=tiny");
    pane.sees("0 decided").press("1").sees("1 decided");
    pane.wait_until("every vector", |_| folder.query("SELECT count(*) || '' FROM vectors") == ["300"]);
    folder.ok("evaluate --train a.csv --encoder=tiny").says(&["Overall"]);
    folder.ok("simulate a.csv --encoder=tiny --orders pane --batch 100").says(&["to 90%"]);
    folder.write("tiny/model.safetensors", "damaged");
    folder.fails("train --encoder=tiny", &["cannot load the encoder", "model.safetensors"]);
}

#[test]
fn a_bare_flag_picks_by_language_and_the_starter_has_no_say_on_one_that_it_does_not_know() {
    Folder::with("a.csv", made_up_posts(30, 1)).run("train --encoder").says(&["e5-small-v2", "HF_HUB_OFFLINE"]);
    let posts = (0..30).map(|n| format!("Mein Koffer wurde schon wieder nach München geschickt, super Service {n}\n"));
    let folder = Folder::with("a.txt", String::from_iter(posts) + "Mein Koffer ist weg 😡\n");
    folder.run("train --encoder").says(&["multilingual"]);
    let posts = folder.rows("export");
    assert_eq!((&posts[0]["margin"], &posts[30]["label"]), (&0.0.into(), &"negative".into()));
}

#[test]
fn other_weights_under_the_same_name_are_noticed_and_get_vectors_of_their_own() {
    let folder = with_model_folder(project());
    folder.ok("train --encoder=tiny");
    let (vectors, mut weights) =
        (folder.count("vectors"), std::fs::read(folder.path("tiny/model.safetensors")).unwrap());
    let last_number = weights.len() - 4;
    weights[last_number] ^= 1;
    folder.write("tiny/model.safetensors", weights);
    folder.pipe("classify", "twinny 2\n").ok().says(&["has other weights"]);
    folder.ok("train --encoder=tiny");
    assert_eq!(folder.count("vectors"), 2 * vectors);
}

#[test]
fn a_large_project_encodes_a_part_and_the_rest_learns_from_it() {
    let folder = with_model_folder(project());
    folder
        .pipe(
            "import -",
            &String::from_iter(
                (100..20_000).map(|n| format!("{} {n}\n", if n % 7 == 0 { "twinny" } else { "zeebly" })),
            ),
        )
        .ok();
    folder.ok("train --encoder=tiny");
    assert!((12_000..16_000).contains(&folder.count("vectors")));
    let taught = folder.exported("label");
    folder.ok("train --encode-all");
    assert_eq!(folder.count("vectors"), folder.count("posts"));
    let encoded = folder.exported("label");
    let agreeing = |labels: &[String]| labels.iter().zip(&encoded).filter(|(first, second)| first == second).count();
    folder.ok("train --no-encoder");
    let [taught, plain] = [taught, folder.exported("label")].map(|labels| agreeing(&labels));
    assert!(taught > 19_900 && plain < 18_000, "{taught} and {plain}");
}

#[test]
fn the_pane_offers_the_encoder_once_and_remembers_the_answer() {
    let folder = Folder::new();
    folder.write("a.csv", made_up_posts(600, 1));
    let mut pane = Terminal::closecall(&folder, "review a.csv --ignore-labels --margin 1");
    pane.sees("press E").sees("133 MB").press("1").sees("1 decided").sees("E: better model");
    pane.press("E").sees("HF_HUB_OFFLINE").press("2").sees("2 decided").press("q").exit_code();
    assert_eq!(folder.read("config/closecall/encoder"), "yes\n");
    Terminal::closecall(&folder, "review").sees("HF_HUB_OFFLINE");
    let screen = Terminal::closecall(&folder, "review --no-encoder").sees("q quit").screen();
    assert!(!screen.contains("press E") && !screen.contains("OFFLINE"));
}

/// Each text with what PyTorch gives it, from `assets/rebuild/reference_vectors.py`.
fn references(model: &str) -> Vec<(String, Vec<f32>)> {
    let all: serde_json::Value = serde_json::from_str(include_str!("../fixtures/reference_vectors.json")).unwrap();
    serde_json::from_value(all[model].clone()).unwrap()
}

fn vector(place: &str, text: &str) -> Vec<f32> {
    let mut post = Post::from_text(text);
    Vectors::new(&obtain(place, &Reporter::default()).unwrap()).compute(&mut [&mut post], 1).unwrap();
    post.vector
}

fn largest_gap(first: &[f32], second: &[f32]) -> f32 {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).fold(0.0, |most, (first, second)| most.max((first - second).abs()))
}

#[test]
fn the_forward_pass_gives_pytorchs_vectors() {
    let numbers = |name: &str, length: usize| {
        let start: usize = name.bytes().map(usize::from).sum();
        let centre = if name.ends_with("LayerNorm.weight") { 0.5 } else { -0.5 };
        Vec::from_iter((start..start + length).map(|at| (at * at * 31 % 1009) as f32 / 1009.0 + centre))
    };
    let folder = Folder::new();
    tiny_model_with(numbers).iter().for_each(|(name, bytes)| folder.write(name, bytes));
    for (text, expected) in references("tiny") {
        let gap = largest_gap(&vector(folder.path("").to_str().unwrap(), &text), &expected);
        assert!(gap < 0.04, "{text}: {gap}");
    }
}

#[test]
#[ignore = "downloads the English encoder"]
fn the_tuning_and_the_heads_give_pytorchs_scores() {
    for (text, expected) in references("tuned") {
        let vector = vector(ENGLISH.name, &text);
        let scores =
            Vec::from_iter(ENGLISH.heads().unwrap().iter().map(|(weights, bias)| dot(weights, &vector) + bias));
        assert!(largest_gap(&scores, &expected) < 0.3, "{text}: {scores:?}");
    }
}

#[test]
fn an_open_pane_starts_to_encode_when_the_project_gets_an_encoder() {
    let folder = with_model_folder(project());
    let mut pane = Terminal::closecall(&folder, "review --margin 1");
    pane.sees("0 decided");
    let encoder = obtain(folder.path("tiny").to_str().unwrap(), &Reporter::default()).ok();
    let options = closecall::Options { encoder, ..closecall::Options::default() };
    closecall::store::Project::open(&folder.path("closecall.db")).unwrap().set_options(&options).unwrap();
    pane.wait_until("every vector", |_| folder.count("vectors") == 181);
}
