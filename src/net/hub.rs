//! Finds an encoder in a folder or in the Hugging Face cache, and downloads it there when asked.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use ureq::Agent;

use crate::encoder::FILES;
use crate::formats::write::whole_file;
use crate::progress::Reporter;

/// Where Hugging Face's own libraries keep what they fetch.
pub fn home() -> Result<PathBuf> {
    let cache = || env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    env::var_os("HF_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(cache()?.join("huggingface")))
        .context("no home folder: set HF_HOME")
}

fn repository(name: &str) -> Result<PathBuf> {
    let hub =
        env::var_os("HF_HUB_CACHE").map_or_else(|| home().map(|home| home.join("hub")), |path| Ok(path.into()))?;
    Ok(hub.join(format!("models--{}", name.replace('/', "--"))))
}

/// The folder with all of a model's files, if this machine has one.
pub fn find(name: &str) -> Option<PathBuf> {
    if Path::new(name).is_absolute() {
        return Path::new(name).is_dir().then(|| name.into());
    }
    let repository = repository(name).ok()?;
    let snapshot = repository.join("snapshots").join(fs::read_to_string(repository.join("refs/main")).ok()?.trim());
    FILES.iter().all(|file| snapshot.join(file).is_file()).then_some(snapshot)
}

/// Each file gets its name only once it is whole, so a cut download never counts as a model.
pub fn download(name: &str, progress: &Reporter) -> Result<PathBuf> {
    ensure!(name.split('/').all(is_name), "{name} is neither a folder nor the name of a model on the Hugging Face Hub");
    let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let [patience, long_patience] = [30, 3600].map(|seconds| Some(Duration::from_secs(seconds)));
    let config = super::config()
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_recv_response(patience)
        .timeout_recv_body(long_patience);
    let (agent, repository) = (config.build().new_agent(), repository(name)?);

    let mut revision = None;
    for file in FILES {
        let address = format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'));
        let way_out = "check the name and the network, or give a folder with --encoder=FOLDER";
        let (commit, bytes) = fetch(&agent, name, &address, progress)
            .with_context(|| format!("cannot download {file} of {name} ({way_out})"))?;
        let snapshot = repository.join("snapshots").join(revision.get_or_insert(commit));
        fs::create_dir_all(&snapshot).with_context(|| format!("cannot write {}", snapshot.display()))?;
        let mut target = whole_file(&snapshot.join(file))?;
        target.write_all(&bytes)?;
        target.commit()?;
    }
    fs::create_dir_all(repository.join("refs"))?;
    fs::write(repository.join("refs/main"), revision.unwrap_or_default())?;
    find(name).context("the download has gone from the cache")
}

fn is_name(part: &str) -> bool {
    !part.starts_with('.')
        && !part.is_empty()
        && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
}

/// The commit that a file is from, and its bytes.
fn fetch(agent: &Agent, name: &str, address: &str, progress: &Reporter) -> Result<(String, Vec<u8>)> {
    let response = agent.get(address).call()?;
    let commit = response.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
    let (commit, mut bytes) = (commit.filter(|commit| is_name(commit)).unwrap_or("main").to_owned(), Vec::new());
    let stage = progress.stage(&format!("Downloading {name}"), response.body().content_length());
    stage.following(response.into_body().into_reader()).read_to_end(&mut bytes)?;
    // A server that states no length can stop early without an error.
    let is_whole = match address.ends_with(".json") {
        true => serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok(),
        false => safetensors::SafeTensors::deserialize(&bytes).is_ok(),
    };
    ensure!(is_whole, "it arrived cut short or damaged");
    Ok((commit, bytes))
}
