//! RepLab 2013, the POPSTAR system: logistic regression, with one classifier for each language.

mod features;
mod fit;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::features::{Feature, Reader, Resources, add_entity, sum_repeats};
use self::fit::OneLanguage;
use super::{Example, Model, Options, Scorer, Steps, Term, Training, softmax, zeros};
use crate::post::Post;
use crate::text::clusters::Clusters;
use crate::text::language::{Detector, Language};
use crate::text::lexicon::Lexicon;
use crate::text::memo::{Cued, cued};

/// A language with fewer labelled posts goes with the commonest one.
const FEWEST_EXAMPLES: usize = 30;

#[derive(Serialize, Deserialize)]
pub struct Logreg {
    steps: Steps,
    resources: Resources,
    /// The commonest first.
    languages: Vec<OneLanguage>,
}

impl Model for Logreg {
    fn fit(training: &Training, options: &Options) -> Self {
        let resources = Resources {
            clusters: options.clusters.as_ref().unwrap_or_else(|| Clusters::built_in()).clone(),
            lexicon: options.lexicon.clone().unwrap_or_else(Lexicon::vader),
        };
        let fit = |(language, examples): (Language, Vec<&Example>)| {
            fit::fit(language, &examples, training.labels.classes(), options.steps, &resources)
        };
        Logreg {
            languages: by_language(&training.examples).into_iter().map(fit).collect(),
            steps: options.steps,
            resources,
        }
    }

    fn scorer(&self) -> Scorer<'_> {
        let mut readers =
            Vec::from_iter(self.languages.iter().map(|model| Reader::new(&model.language, &self.resources)));
        let (mut detector, mut cells) = (Detector::default(), Vec::new());
        Box::new(move |post| {
            let text = cued(&post.text);
            let at = self.classifier_for(post, &text, &mut detector);
            cells.clear();
            readers[at].read(post, &text, |key, value, _| cells.push((key, value)));
            add_entity(post, &mut cells);
            sum_repeats(&mut cells, self.steps);
            let mut scores = self.languages[at].bias.clone();
            cells.iter().for_each(|&(key, value)| self.languages[at].weights.add_into(&mut scores, key, value));
            softmax(scores)
        })
    }

    fn explain(&self, post: &Post) -> Vec<Term> {
        let text = cued(&post.text);
        let model = &self.languages[self.classifier_for(post, &text, &mut Detector::default())];
        let (mut terms, mut clusters) = (Vec::new(), Vec::new());
        Reader::new(&model.language, &self.resources).read(post, &text, |key, value, token| {
            if Feature::of(key) != Feature::Cluster || !clusters.contains(&key) {
                clusters.push(key);
                let mut pull = zeros(model.bias.len());
                model.weights.add_into(&mut pull, key, value);
                terms.push(Term::new(post, token, pull, model.correlations.scores(key)));
            }
        });
        terms
    }

    fn gives_probabilities(&self) -> bool {
        true
    }
}

impl Logreg {
    fn classifier_for(&self, post: &Post, text: &[Cued], detector: &mut Detector) -> usize {
        if self.languages.len() == 1 {
            return 0;
        }
        let language = detector.language_with(post, text);
        self.languages.iter().position(|model| model.language == language).unwrap_or(0)
    }
}

fn by_language(examples: &[Example]) -> Vec<(Language, Vec<&Example>)> {
    let (mut detector, mut groups) = (Detector::default(), BTreeMap::<Language, Vec<&Example>>::new());
    examples.iter().for_each(|example| groups.entry(detector.language(&example.post)).or_default().push(example));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|group| Reverse(group.1.len()));
    let mut groups = groups.into_iter();
    let mut commonest = groups.next().unwrap_or_default();
    let (large, small): (Vec<_>, Vec<_>) = groups.partition(|group| group.1.len() >= FEWEST_EXAMPLES);
    commonest.1.extend(small.into_iter().flat_map(|group| group.1));
    [commonest].into_iter().chain(large).collect()
}
