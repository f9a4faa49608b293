//! The user's keys and colours. Their file holds only what differs from the defaults.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::Spanned;

use super::keys::Keys;
use super::theme::Theme;

#[derive(Default)]
pub struct Config {
    pub(super) keys: Keys,
    pub(super) theme: Theme,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    keys: BTreeMap<String, Spanned<OneOrMore>>,
    #[serde(alias = "colors")]
    colours: BTreeMap<String, Spanned<String>>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a key in quotes, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

pub(super) fn folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("closecall"))
}

impl Config {
    pub fn load() -> Result<Config> {
        let Some(path) = folder().map(|folder| folder.join("config.toml")) else { return Ok(Config::default()) };
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Config::default()),
            text => text
                .map_err(Into::into)
                .and_then(|text| Config::parse(&text))
                .with_context(|| path.display().to_string()),
        }
    }

    pub fn parse(text: &str) -> Result<Config> {
        let line = |at: usize| format!("line {}", text[..at].matches('\n').count() + 1);
        let written: Written = toml::from_str(text)
            .map_err(|error| anyhow!("{}: {}", line(error.span().map_or(0, |span| span.start)), error.message()))?;
        let mut config = Config::default();
        for (command, keys) in &written.keys {
            let list = match keys.get_ref().clone() {
                OneOrMore::One(key) => vec![key],
                OneOrMore::More(keys) => keys,
            };
            config.keys.bind(command, list).with_context(|| line(keys.span().start))?;
        }
        written
            .keys
            .iter()
            .try_for_each(|(command, keys)| config.keys.check(command).with_context(|| line(keys.span().start)))?;
        for (label, colour) in &written.colours {
            config.theme.set(label, colour.get_ref()).with_context(|| line(colour.span().start))?;
        }
        Ok(config)
    }
}
