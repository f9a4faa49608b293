//! Rebuilds the weights in `assets/` from public data. The same data gives the same bytes.
//!
//!     cargo run --release --example rebuild-assets -- DATA starter
//!
//! The other assets are `meanings`, `clusters` and `tagger`. The starter is trained on the built-in
//! meanings and the tagger on the built-in clusters, so rebuild each in a later run than those.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use closecall::encoder::{self, Encoder};
use closecall::formats::LabelMap;
use closecall::formats::{Input, ReadOptions, Record};
use closecall::label::Labels;
use closecall::model::blend::{meanings, starter};
use closecall::net::hub;
use closecall::progress::Reporter;
use closecall::text::clusters::Corpus;
use closecall::text::tagger;
use closecall::trial::labelled;

const TRAIN_SPLITS: [&str; 3] = ["tweeteval_sentiment/train.tsv", "umsab_spanish/train.tsv", "replab2013/train.tsv"];
const BACKGROUND: [&str; 2] = ["background/tweets_en.tsv", "background/sentiment140.tsv"];

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (data, names) = arguments.split_first().context("give the data folder, then the assets to rebuild")?;
    let data = Path::new(data);
    for name in names {
        let (file, bytes) = match name.as_str() {
            "starter" => ("starter.bin", build_starter(data)?),
            "meanings" => ("meanings.bin", build_meanings(data)?),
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
    starter::build([english?, spanish?].concat(), reputation?)
}

fn build_clusters(data: &Path) -> Result<Vec<u8>> {
    let mut corpus = Corpus::default();
    for file in BACKGROUND.into_iter().chain(TRAIN_SPLITS) {
        records(data, file)?.iter().for_each(|(_, record)| corpus.add(&record.post.text));
    }
    Ok(corpus.induce(800, 5, |_| ()).into())
}

fn build_meanings(data: &Path) -> Result<Vec<u8>> {
    let folder =
        hub::find(encoder::DEFAULT).map_or_else(|| hub::download(encoder::DEFAULT, &Reporter::default()), Ok)?;
    let files =
        BACKGROUND.into_iter().chain(TRAIN_SPLITS).map(|file| records(data, file)).collect::<Result<Vec<_>>>()?;
    let english = files.iter().flatten().map(|(_, record)| &record.post).filter(|post| post.lang == "en");
    meanings::build(english.map(|post| &*post.text), &Encoder::load(encoder::DEFAULT, &folder)?)
}

fn records(data: &Path, file: &str) -> Result<Vec<(usize, Record<'static>)>> {
    let rows = Input::open(&data.join(file), &ReadOptions::default(), &Reporter::default())?.all()?;
    Ok(rows.into_iter().filter_map(|(line, row)| Some((line, row.ok()?))).collect())
}
