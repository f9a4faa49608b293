//! Finds an encoder in a folder or in the Hugging Face cache, and downloads it there when asked.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use crate::encoder::FILES;
use crate::formats::write::WholeFile;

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
pub fn download(name: &str, progress: &ProgressBar) -> Result<PathBuf> {
    let is_name = |part: &str| {
        !part.starts_with('.')
            && !part.is_empty()
            && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
    };
    ensure!(name.split('/').all(is_name), "{name} is neither a folder nor the name of a model on the Hugging Face Hub");
    let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let [patience, whole_file] = [30, 3600].map(|seconds| Some(Duration::from_secs(seconds)));
    let config = super::config()
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_recv_response(patience)
        .timeout_recv_body(whole_file);
    let (agent, repository) = (config.build().new_agent(), repository(name)?);

    let mut revision = None;
    for file in FILES {
        let mut fetch = || {
            let response =
                agent.get(format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'))).call()?;
            let commit = response
                .headers()
                .get("x-repo-commit")
                .and_then(|commit| commit.to_str().ok())
                .filter(|commit| is_name(commit));
            let snapshot =
                repository.join("snapshots").join(revision.get_or_insert_with(|| commit.unwrap_or("main").to_owned()));
            fs::create_dir_all(&snapshot)?;
            progress.reset();
            progress.set_length(response.body().content_length().unwrap_or(0));
            let mut target = WholeFile::create(&snapshot.join(file))?;
            let mut bytes = Vec::new();
            io::copy(&mut progress.wrap_read(response.into_body().into_reader()), &mut bytes)?;
            // A server that states no length can stop early without an error.
            let is_whole = if file.ends_with(".json") {
                serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok()
            } else {
                safetensors::SafeTensors::deserialize(&bytes).is_ok()
            };
            ensure!(is_whole, "it arrived cut short or damaged");
            io::Write::write_all(&mut target, &bytes)?;
            target.finish()
        };
        let way_out = "check the name and the network, or give a folder with --encoder=FOLDER";
        fetch().with_context(|| format!("cannot download {file} of {name} ({way_out})"))?;
    }
    fs::create_dir_all(repository.join("refs"))?;
    fs::write(repository.join("refs/main"), revision.unwrap_or_default())?;
    find(name).context("the download has gone from the cache")
}
