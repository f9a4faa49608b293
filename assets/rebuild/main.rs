//! Rebuilds the weights in `assets/` from public data. The same data gives the same bytes.
//!
//!     cargo run --release --example rebuild-assets -- DATA starter
//!
//! The other assets are `meanings`, `multilingual`, `clusters` and `tagger`. The tagger is trained on the
//! built-in clusters, so rebuild it in a later run than those.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use closecall::encoder::{ENGLISH, MULTILINGUAL};
use closecall::formats::LabelMap;
use closecall::formats::{Input, ReadOptions, Record};
use closecall::label::Labels;
use closecall::model::Example;
use closecall::model::blend::lessons::Lessons;
use closecall::model::blend::{heads, meanings, starter};
use closecall::numbers::dot;
use closecall::progress::Reporter;
use closecall::review::encode::{Vectors, obtain};
use closecall::text::clusters::Corpus;
use closecall::text::tagger;
use closecall::trial::labelled;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

const TRAIN_SPLITS: [&str; 3] = ["tweeteval_sentiment/train.tsv", "umsab_spanish/train.tsv", "replab2013/train.tsv"];
const BACKGROUND: [&str; 2] = ["background/tweets_en.tsv", "background/sentiment140.tsv"];
/// One background post in this many is a lesson. The others only add their words.
const BACKGROUND_STEP: usize = 4;

const LANGUAGES: [&str; 5] =
    ["tweeteval_sentiment", "umsab_spanish", "umsab_arabic", "umsab_italian", "umsab_portuguese"];
/// Of each label in each language. Only English has more, and would drown the others.
const MOST_OF_LABEL: usize = 1500;
/// Chosen by each language's training posts, with that language left out.
const PRIOR_SCALE: f32 = 1.0;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (data, names) = arguments.split_first().context("give the data folder, then the assets to rebuild")?;
    let data = Path::new(data);
    for name in names {
        let (file, bytes) = match name.as_str() {
            "starter" => ("starter.bin", build_starter(data)?),
            "meanings" => ("meanings.bin", meanings::build(&lessons(data)?)?),
            "multilingual" => ("multilingual.safetensors", build_multilingual(data)?),
            "clusters" => ("clusters.paths", build_clusters(data)?),
            "tagger" => (
                "tagger.bin",
                tagger::train(tagger::read_conll(&fs::read_to_string(data.join("resources/ark_pos/oct27.conll"))?))?,
            ),
            _ => bail!("unknown asset {name:?}"),
        };
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(file), &bytes)?;
        println!("assets/{file}: {} bytes", bytes.len());
    }
    Ok(())
}

fn build_starter(data: &Path) -> Result<Vec<u8>> {
    let examples = |file| labelled::examples(records(data, file)?, file, &Labels::default(), &LabelMap::default());
    let [english, spanish, reputation] = TRAIN_SPLITS.map(examples);
    starter::build([english?, spanish?].concat(), reputation?, &lessons(data)?)
}

fn build_clusters(data: &Path) -> Result<Vec<u8>> {
    let mut corpus = Corpus::default();
    for file in BACKGROUND.into_iter().chain(TRAIN_SPLITS) {
        records(data, file)?.iter().for_each(|(_, record)| corpus.add(&record.post.text));
    }
    Ok(corpus.induce(800, 5, |_| ()).into())
}

/// With their vectors. Those take about a quarter of an hour the first time, and are then kept.
fn lessons(data: &Path) -> Result<Lessons> {
    let english = |files: &[&str]| {
        let records = files.iter().map(|file| records(data, file)).collect::<Result<Vec<_>>>()?;
        let posts = records.into_iter().flatten().map(|(_, record)| record.post);
        anyhow::Ok(Vec::from_iter(posts.filter(|post| post.lang == "en")))
    };
    let (labelled, background) = (english(&TRAIN_SPLITS)?, english(&BACKGROUND)?);
    let (sample, rest): (Vec<_>, Vec<_>) = background.iter().enumerate().partition(|(at, _)| at % BACKGROUND_STEP == 0);
    let posts = Vec::from_iter(labelled.iter().chain(sample.into_iter().map(|(_, post)| post)));
    let rest = Vec::from_iter(rest.into_iter().map(|(_, post)| post));

    let vectors = Vectors::new(&obtain(ENGLISH.name, &Reporter::default())?);
    let mut lessons = Lessons::new(&posts, &rest, vectors.encoder()?);
    let mut all = Vec::from_iter(lessons.words.iter_mut().chain(&mut lessons.posts));
    vectors.attach_without_project(&mut all, &Reporter::default())?;
    Ok(lessons)
}

/// Also prints how a head does on each language's test posts, if it is fitted without that language.
fn build_multilingual(data: &Path) -> Result<Vec<u8>> {
    let vectors = Vectors::new(&obtain(MULTILINGUAL.name, &Reporter::default())?);
    let encoded = |file: String| {
        let mut examples = labelled::examples(records(data, &file)?, &file, &Labels::default(), &LabelMap::default())?;
        let mut kept = [0; 3];
        fastrand::Rng::with_seed(0).shuffle(&mut examples);
        examples.retain(|example| {
            kept[example.class] += 1;
            kept[example.class] <= MOST_OF_LABEL
        });
        let mut posts = Vec::from_iter(examples.iter_mut().map(|example| &mut example.post));
        vectors.attach_without_project(&mut posts, &Reporter::default())?;
        anyhow::Ok(examples)
    };
    let training = LANGUAGES.iter().map(|set| encoded(format!("{set}/train.tsv"))).collect::<Result<Vec<_>>>()?;
    for (left_out, set) in LANGUAGES.iter().enumerate().skip(1) {
        let others = training
            .iter()
            .enumerate()
            .filter(|&(language, _)| language != left_out)
            .flat_map(|(_, examples)| examples);
        let head = heads::fit(&Vec::from_iter(others), PRIOR_SCALE);
        println!("{set}, left out: {:.3}", accuracy(&head, &encoded(format!("{set}/test.tsv"))?));
    }

    let (weights, biases): (Vec<_>, Vec<_>) =
        heads::fit(&Vec::from_iter(training.iter().flatten()), PRIOR_SCALE).into_iter().unzip();
    let shapes = [vec![3, weights[0].len()], vec![3]];
    let bytes = [weights.concat(), biases].map(|values| Vec::from_iter(values.into_iter().flat_map(f32::to_le_bytes)));
    let tensor = |at: usize| TensorView::new(Dtype::F32, shapes[at].clone(), &bytes[at]);
    Ok(safetensors::serialize([("heads.weight", tensor(0)?), ("heads.bias", tensor(1)?)], None)?)
}

fn accuracy(head: &[(Vec<f32>, f32)], examples: &[Example]) -> f64 {
    let is_right = |example: &&Example| {
        let score = |(weights, bias): &(Vec<f32>, f32)| dot(weights, &example.post.vector) + bias;
        head.iter().all(|other| score(other) <= score(&head[example.class]))
    };
    examples.iter().filter(is_right).count() as f64 / examples.len() as f64
}

fn records(data: &Path, file: &str) -> Result<Vec<(usize, Record<'static>)>> {
    let rows = Input::open(&data.join(file), &ReadOptions::default(), &Reporter::default())?.all()?;
    Ok(rows.into_iter().filter_map(|(line, row)| Some((line, row.ok()?))).collect())
}
