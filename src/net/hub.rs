//! Finds an encoder in a folder or in the Hugging Face cache, and downloads it there when asked.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use ureq::config::RedirectAuthHeaders;
use ureq::typestate::WithoutBody;
use ureq::{Agent, RequestBuilder};

use crate::encoder::{FILES, Name, check_config};
use crate::formats::write::whole_file;
use crate::progress::Reporter;

const MOST_RENAMES: usize = 5;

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
pub fn find(name: Name) -> Option<PathBuf> {
    if Path::new(name.place).is_absolute() {
        return Path::new(name.place).is_dir().then(|| name.place.into());
    }
    let repository = repository(name.place).ok()?;
    let main = fs::read_to_string(repository.join("refs/main")).ok();
    let revisions = name.known().map(|known| known.revision).into_iter().chain(main.as_deref().map(str::trim));
    let mut snapshots = revisions.map(|revision| repository.join("snapshots").join(revision));
    snapshots.find(|snapshot| FILES.iter().all(|file| snapshot.join(file).is_file()))
}

/// Each file gets its name only once it is whole, so a cut download never counts as a model.
pub fn download(name: Name, progress: &Reporter) -> Result<PathBuf> {
    let model = name.place;
    ensure!(
        model.split('/').all(is_name),
        "{model} is neither a folder nor the name of a model on the Hugging Face Hub"
    );
    let is_offline =
        env::var("HF_HUB_OFFLINE").is_ok_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()));
    ensure!(
        !is_offline,
        "{model} is not on this machine, and HF_HUB_OFFLINE forbids a download; check the name, or unset that"
    );
    let (hub, repository) = (Hub::new(model), repository(model)?);
    let failure = |file: &str| {
        format!(
            "cannot download {file} of {model} (check the name and the network, or give a folder with --encoder=FOLDER)"
        )
    };

    let pinned = name.known().map(|known| known.revision.to_owned());
    let revision = pinned.clone().map_or_else(|| hub.latest_commit().with_context(|| failure(FILES[0])), Ok)?;
    let snapshot = repository.join("snapshots").join(&revision);
    for file in FILES {
        let bytes = hub.fetch(&revision, file, progress).with_context(|| failure(file))?;
        // The small file that says what the model is comes first.
        if file == FILES[0] {
            check_config(&bytes).with_context(|| format!("cannot use {model}"))?;
        }
        ensure!(file != FILES[2] || name.fits(&bytes), "{file} of {model} arrived with the wrong checksum");
        fs::create_dir_all(&snapshot).with_context(|| format!("cannot write {}", snapshot.display()))?;
        write(&snapshot.join(file), &bytes)?;
    }
    // Other programs take this for the latest commit, which a pinned one may not be.
    if pinned.is_none() {
        fs::create_dir_all(repository.join("refs"))?;
        write(&repository.join("refs/main"), revision.as_bytes())?;
    }
    Ok(snapshot)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = whole_file(path)?;
    file.write_all(bytes)?;
    Ok(file.commit()?)
}

fn is_name(part: &str) -> bool {
    !part.starts_with('.')
        && !part.is_empty()
        && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
}

/// One model's files on the Hub.
struct Hub<'a> {
    agent: Agent,
    endpoint: String,
    model: &'a str,
    token: Option<String>,
}

impl<'a> Hub<'a> {
    fn new(model: &'a str) -> Self {
        let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let is_private = endpoint.parse().is_ok_and(|uri| super::is_private_line(&uri));
        let token = env::var("HF_TOKEN").or_else(|_| fs::read_to_string(home().unwrap_or_default().join("token")));
        let token = token.ok().map(|token| token.trim().to_owned()).filter(|token| is_private && !token.is_empty());
        let [timeout, long_timeout] = [30, 3600].map(|seconds| Some(Duration::from_secs(seconds)));
        let config = super::config()
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_recv_response(timeout)
            .timeout_recv_body(long_timeout);
        Hub { agent: config.build().new_agent(), endpoint: endpoint.trim_end_matches('/').into(), model, token }
    }

    fn with_token(&self, request: RequestBuilder<WithoutBody>) -> RequestBuilder<WithoutBody> {
        match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    /// The Hub names it in a header, which is lost if its redirect to another host is followed. A model that has been
    /// renamed redirects within the Hub first.
    fn latest_commit(&self) -> Result<String> {
        let mut path = format!("/{}/resolve/main/{}", self.model, FILES[0]);
        for _ in 0..MOST_RENAMES {
            // As in huggingface_hub. Some mirrors name the commit only in the answer to HEAD.
            let request = self.with_token(self.agent.head(format!("{}{path}", self.endpoint)));
            let response = request.config().max_redirects(0).build().call()?;
            let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
            match (header("x-repo-commit").filter(|commit| is_name(commit)), header("location")) {
                (Some(commit), _) => return Ok(commit.into()),
                (None, Some(moved)) if moved.starts_with('/') => path = moved.into(),
                _ => break,
            }
        }
        bail!("the server does not say which commit it has")
    }

    fn fetch(&self, revision: &str, file: &str, progress: &Reporter) -> Result<Vec<u8>> {
        let address = format!("{}/{}/resolve/{revision}/{file}", self.endpoint, self.model);
        let response = self.with_token(self.agent.get(address)).call()?;
        let mut bytes = Vec::new();
        let stage = progress.stage(&format!("Downloading {}", self.model), response.body().content_length());
        stage.following(response.into_body().into_reader()).read_to_end(&mut bytes)?;
        // A server that states no length can stop early without an error.
        let is_whole = match file.ends_with(".json") {
            true => serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok(),
            false => safetensors::SafeTensors::deserialize(&bytes).is_ok(),
        };
        ensure!(is_whole, "it arrived cut short or damaged");
        Ok(bytes)
    }
}
