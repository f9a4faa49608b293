//! The columns that show where a row's label came from: closecall's own, and those of labelling programs.

use super::LABEL_NAME;
use crate::formats::{Mark, ReadOptions, Ref, Skip, Value, reference};

#[derive(Clone, Debug, Default)]
pub struct Marks {
    reference: Option<usize>,
    source: Option<usize>,
    /// The `close_call` or `margin` column, which is filled only in rows that the model labelled.
    of_model: Option<usize>,
    /// In Label Studio's flat exports: the columns of the annotation's number and of its annotator's.
    annotation: Option<(usize, Option<usize>)>,
    is_from_doccano: bool,
    /// Whether the labels are in a column that was added beside closecall's.
    pub is_chosen: bool,
    /// The column that was taken for the labels, if it only has a likely name and is not closecall's.
    likely_label: Option<usize>,
    needs_label: bool,
    label_name: Option<usize>,
}

impl Marks {
    pub fn find(names: &[String], label: Option<usize>, is_label_named: bool, options: &ReadOptions) -> Self {
        let named = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let has_scores = names.iter().any(|name| name.to_lowercase().starts_with("scores"));
        let of_model = named("close_call").or(named("margin").filter(|_| has_scores));
        let annotation = named("annotation_id").map(|annotation| (annotation, named("annotator")));
        let other_label = label.filter(|&label| Some(label) != named("label"));
        Marks {
            // A merge in pandas leaves it as `ref_x`. Whether it is ours, only its cells can show.
            reference: named(reference::COLUMN)
                .or_else(|| names.iter().rposition(|name| name.to_lowercase().starts_with(reference::COLUMN))),
            source: named("source"),
            of_model: of_model
                .or_else(|| ["scores.negative", "scores.neutral", "scores.positive"].into_iter().find_map(named)),
            annotation,
            is_from_doccano: names.iter().any(|name| name == "Comments") && named("tweet_id").is_some(),
            is_chosen: is_label_named && other_label.is_some() && named("label").is_some(),
            likely_label: other_label.filter(|_| !is_label_named && annotation.is_none()),
            needs_label: options.text_optional,
            label_name: named(LABEL_NAME).filter(|_| !is_label_named && !options.ignore_labels),
        }
    }

    #[inline]
    pub fn of_row(&self, row: &[Value]) -> Mark {
        if (self.reference, self.source, self.of_model) == (None, None, None) {
            return Mark::None;
        }
        let written = cell(row, self.reference);
        if let Some(reference) = Ref::parse(written) {
            return Mark::Ref(reference);
        }
        let source_is = |name: &str| cell(row, self.source).eq_ignore_ascii_case(name);
        if source_is("model")
            || source_is("duplicate")
            || Ref::is_begun_by(written)
            || !cell(row, self.of_model).is_empty()
        {
            Mark::LostRef { is_persons: source_is("human") || source_is("imported") || self.annotation.is_some() }
        } else {
            Mark::None
        }
    }

    /// A Parquet export has each label twice, and someone may edit its name and leave its number.
    #[inline]
    pub fn edited_label_name(&self, row: &[Value], mark: Mark) -> Option<usize> {
        let name = cell(row, self.label_name);
        self.label_name.filter(|_| !name.is_empty() && matches!(mark, Mark::Ref(reference) if !reference.had(name)))
    }

    pub fn is_ref(&self, column: usize, mark: Mark) -> bool {
        self.reference == Some(column) && matches!(mark, Mark::Ref(_))
    }

    /// False where the column taken for labels has none for this row: a task that nobody has answered, or an export
    /// that has lost its `label`, and whose other columns are as they were imported.
    #[inline]
    pub fn has_label(&self, row: &[Value], mark: Mark) -> Result<bool, Skip> {
        let is_other = matches!(mark, Mark::Ref(reference) if reference.sent.has_label())
            && !cell(row, self.likely_label).is_empty();
        if is_other && self.needs_label {
            return Err(Skip::fault("the export's label column is gone; name the one to use with --label-column"));
        }
        Ok(!is_other && self.annotation.is_none_or(|(number, _)| !cell(row, Some(number)).is_empty()))
    }

    #[inline]
    pub fn annotator(&self, row: &[Value]) -> Option<String> {
        match self.annotation {
            Some((_, annotator)) => Some(label_studio_user(cell(row, annotator))),
            None => self.is_from_doccano.then(String::new),
        }
    }
}

/// Label Studio's exports name most users by a number alone.
pub fn label_studio_user(written: &str) -> String {
    if written.parse::<u64>().is_ok() { format!("annotator {written}") } else { written.into() }
}

#[inline]
fn cell<'a>(row: &'a [Value], column: Option<usize>) -> &'a str {
    column.and_then(|at| row.get(at)).map_or("", |value| value.as_str().trim())
}
