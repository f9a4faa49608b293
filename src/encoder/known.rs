//! The encoders that closecall has tuned weights for, and the names that tell one model's weights from another's.

use super::weights::Weights;

pub struct Known {
    pub name: &'static str,
    /// Its commit on the Hub, and the SHA-256 of its `model.safetensors`.
    pub revision: &'static str,
    pub checksum: &'static str,
    pub megabytes: usize,
    /// The shares of negative, neutral and positive in the posts that its heads were fitted on.
    pub shares: [f32; 3],
    /// Heads on its vectors, and for some layers a low-rank difference, from public labels.
    pub(super) tuning: &'static [u8],
}

pub static ENGLISH: Known = Known {
    name: "intfloat/e5-small-v2",
    revision: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    checksum: "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    megabytes: 133,
    shares: [0.17, 0.43, 0.40],
    tuning: include_bytes!("../../assets/e5-small-v2.safetensors"),
};

pub static MULTILINGUAL: Known = Known {
    name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    checksum: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    megabytes: 480,
    shares: [1.0 / 3.0; 3],
    tuning: include_bytes!("../../assets/multilingual.safetensors"),
};

/// How many hex digits of the weights' checksum a name keeps.
const DIGITS: usize = 16;

/// An encoder as a project and a model file name it: where it is, and after `#` the start of its weights' checksum. The
/// known ones need none, because their names are pinned.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    /// A model on the Hub, or a folder.
    pub place: &'a str,
    checksum: Option<&'a str>,
}

impl<'a> Name<'a> {
    pub fn new(lasting: &'a str) -> Self {
        let is_checksum =
            |digits: &str| digits.len() == DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match lasting.rsplit_once('#') {
            Some((place, checksum)) if is_checksum(checksum) => Name { place, checksum: Some(checksum) },
            _ => Name { place: lasting, checksum: None },
        }
    }

    pub fn lasting(place: &str, weights: &[u8]) -> String {
        match Name::new(place).known() {
            Some(_) => place.into(),
            None => format!("{place}#{}", &checksum(weights)[..DIGITS]),
        }
    }

    pub fn known(self) -> Option<&'static Known> {
        let is_it =
            |known: &&Known| self.checksum.map_or(self.place == known.name, |start| known.checksum.starts_with(start));
        [&ENGLISH, &MULTILINGUAL].into_iter().find(is_it)
    }

    /// Whether these are the weights that it names, as far as it says.
    pub fn fits(self, weights: &[u8]) -> bool {
        self.known()
            .map(|known| known.checksum)
            .or(self.checksum)
            .is_none_or(|start| checksum(weights).starts_with(start))
    }
}

fn checksum(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Known {
    /// The starter's weights on its vectors: for sentiment and then any for reputation, each class's weights and bias.
    pub fn heads(&self) -> Option<Vec<(Vec<f32>, f32)>> {
        let tuning = Weights::parse(self.tuning).ok()?;
        let weights = tuning.matrix("heads.weight").ok()?;
        let biases = tuning.matrix("heads.bias").ok()?;
        Some(weights.values.chunks(weights.columns).map(Vec::from).zip(biases.values).collect())
    }
}
