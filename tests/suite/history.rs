//! The store against a simple reference.

use std::collections::BTreeMap;

use closecall::formats::{Input, ReadOptions};
use closecall::import::{ImportOptions, import};
use closecall::label::{Label, Source};
use closecall::model::{Classifier, ModelName, Options, Training};
use closecall::review::decide::{Desk, Entry};
use closecall::review::lookup::find;
use closecall::review::merge::scan;
use closecall::review::team::{self, Opinions};
use closecall::store::{Action, Project, Reason};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::common::{Folder, LABELS, seeded};

const REVIEWERS: [&str; 2] = ["ann", "bo"];

/// A post's id decides its text, and posts 0, 4 and 8 are duplicates, as are the others four apart.
type Id = usize;
/// Each row's id, and its class if it has one.
type File = BTreeMap<Id, Option<usize>>;

#[derive(Clone, Debug)]
enum Step {
    Import(File),
    TakeBack(Index),
    Decide(usize, Vec<Index>, Choice),
    Undo(usize),
    Redo(usize),
    Reopen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Choice {
    Label(usize),
    SecondOpinion(usize),
    Skip,
}

#[derive(Clone)]
struct Decision {
    reviewer: usize,
    posts: Vec<Id>,
    choice: Choice,
}

#[derive(Default)]
struct Reference {
    /// In import order.
    posts: Vec<Id>,
    /// Those that have not been taken back, with their names.
    files: Vec<(String, File)>,
    done: Vec<Decision>,
    undone: [Vec<Decision>; 2],
    ever_decided: Vec<Id>,
}

impl Reference {
    fn imported(&self, post: Id) -> Option<usize> {
        *self.files.iter().find_map(|(_, file)| file.get(&post))?
    }

    /// The standing decisions on a post, oldest first, with their places in the history.
    fn on(&self, post: Id) -> impl DoubleEndedIterator<Item = (usize, &Decision)> {
        self.done.iter().enumerate().filter(move |(_, decision)| decision.posts.contains(&post))
    }

    /// The place in the history of the decision that gives a post its label, and that label.
    fn decided(&self, post: Id) -> Option<(usize, usize)> {
        let latest = |is_second: bool| {
            self.on(post).rev().find_map(|(at, decision)| match decision.choice {
                Choice::Label(class) if !is_second => Some((at, class)),
                Choice::SecondOpinion(class) if is_second => Some((at, class)),
                _ => None,
            })
        };
        latest(false).or(latest(true).filter(|_| self.imported(post).is_none()))
    }

    fn merged(&self, post: Id) -> Option<(usize, Source)> {
        let twins = || self.posts.iter().copied().filter(move |twin| twin % 4 == post % 4);
        let decided_twin = twins().filter_map(|twin| self.decided(twin)).max().map(|(_, class)| class);
        // Of two imported labels, the first leads; no group has more, where one post has none.
        let imported_twin = twins().find_map(|twin| self.imported(twin));
        let human = self.decided(post).map(|(_, class)| (class, Source::Human));
        let imported = self.imported(post).map(|class| (class, Source::Imported));
        human.or(imported).or(decided_twin.or(imported_twin).map(|class| (class, Source::Duplicate)))
    }

    fn is_skipped(&self, post: Id) -> bool {
        self.on(post).next().is_some() && self.on(post).all(|(_, decision)| decision.choice == Choice::Skip)
    }

    fn is_disputed(&self, post: Id) -> bool {
        let mut opinions = [None, None, self.imported(post)];
        for (_, decision) in self.on(post) {
            match decision.choice {
                Choice::Label(class) => (opinions[decision.reviewer], opinions[2]) = (Some(class), None),
                Choice::SecondOpinion(class) => opinions[decision.reviewer] = Some(class),
                Choice::Skip => {}
            }
        }
        opinions.iter().flatten().min() != opinions.iter().flatten().max()
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let file = prop::collection::btree_map(0..12usize, prop::option::weighted(0.3, 0..3usize), 1..5);
    let choice = prop_oneof![
        3 => (0..3usize).prop_map(Choice::Label),
        2 => (0..3usize).prop_map(Choice::SecondOpinion),
        1 => Just(Choice::Skip),
    ];
    let decision = (0..2usize, prop::collection::vec(any::<Index>(), 1..3), choice);
    let step = prop_oneof![
        4 => file.prop_map(Step::Import),
        2 => any::<Index>().prop_map(Step::TakeBack),
        5 => decision.prop_map(|(reviewer, posts, choice)| Step::Decide(reviewer, posts, choice)),
        3 => (0..2usize).prop_map(Step::Undo),
        2 => (0..2usize).prop_map(Step::Redo),
        1 => Just(Step::Reopen),
    ];
    prop::collection::vec(step, 1..40)
}

/// Takes a step in both the project and the reference.
fn take(step: Step, name: String, project: &mut Project, classifier: &Classifier, reference: &mut Reference) {
    let desk = |reviewer: usize| Desk { reviewer: REVIEWERS[reviewer], classifier };
    match step {
        Step::Import(file) => {
            let row = |(id, class): (&Id, &Option<usize>)| {
                format!("{id},text {},{}\n", id % 4, class.map_or("", |class| LABELS[class]))
            };
            let csv = std::io::Cursor::new(format!("id,text,label\n{}", String::from_iter(file.iter().map(row))));
            let input = Input::from_reader("a.csv", csv, &ReadOptions::default()).unwrap();
            import(project, input, ImportOptions { path: name.clone(), ..Default::default() }, |_, _| Ok(())).unwrap();
            let new = Vec::from_iter(file.keys().filter(|id| !reference.posts.contains(id)));
            reference.posts.extend(new);
            reference.files.push((name, file));
        }
        Step::TakeBack(file) if !reference.files.is_empty() => {
            let Reference { posts, files, ever_decided, .. } = reference;
            project.take_back_import(&files.remove(file.index(files.len())).0).unwrap();
            posts.retain(|post| ever_decided.contains(post) || files.iter().any(|(_, file)| file.contains_key(post)));
        }
        Step::Decide(reviewer, posts, choice) if !reference.posts.is_empty() => {
            let posts = Vec::from_iter(posts.iter().map(|post| *post.get(&reference.posts)));
            let (action, reason) = match choice {
                Choice::Label(class) => (Action::Label(Label::of_class(class)), Reason::Bulk),
                Choice::SecondOpinion(class) => (Action::Label(Label::of_class(class)), Reason::SecondOpinion),
                Choice::Skip => (Action::Skip, Reason::CloseCall),
            };
            let entry = |id: &Id| Entry::new(find(project, &id.to_string(), "").unwrap().seq, action, reason);
            let entries = Vec::from_iter(posts.iter().map(entry));
            desk(reviewer).record(project, entries).unwrap();
            reference.ever_decided.extend(&posts);
            reference.done.push(Decision { reviewer, posts, choice });
            reference.undone[reviewer].clear();
        }
        Step::Undo(reviewer) => {
            desk(reviewer).undo(project).unwrap();
            let last = reference.done.iter().rposition(|decision| decision.reviewer == reviewer);
            reference.undone[reviewer].extend(last.map(|at| reference.done.remove(at)));
        }
        Step::Redo(reviewer) => {
            desk(reviewer).redo(project).unwrap();
            reference.done.extend(reference.undone[reviewer].pop());
        }
        Step::Reopen => *project = Project::open(project.path()).unwrap(),
        Step::TakeBack(_) | Step::Decide(..) => {}
    }
}

proptest! {
    #![proptest_config(seeded(60))]
    #[test]
    fn any_history_gives_the_labels_skips_and_disagreements_of_the_reference(steps in steps()) {
        let (folder, mut reference) = (Folder::new(), Reference::default());
        let classifier = Classifier::fit(&Training::default(), &Options { model: ModelName::Cc, ..Options::default() }).unwrap();
        let mut project = Project::open_or_create(&folder.path("a.db")).unwrap();
        for (number, step) in steps.into_iter().enumerate() {
            take(step, format!("{number}.csv"), &mut project, &classifier, &mut reference);
            let skipped = team::skipped(&project).unwrap();
            let disputed = Opinions::new(&project.standings().unwrap()).disagreements();
            let mut found = Vec::new();
            scan(&mut project, &classifier, 1, Ok, |page| {
                for post in page {
                    let label = post.label.class().filter(|_| post.source != Source::Model).map(|class| (class, post.source));
                    let (id, seq) = (post.stored.post.id.parse::<Id>().unwrap(), post.stored.seq);
                    found.push((id, label, skipped.contains(&seq), disputed.contains(&seq)));
                }
                Ok(())
            })
            .unwrap();
            let expected = |&id: &Id| (id, reference.merged(id), reference.is_skipped(id), reference.is_disputed(id));
            prop_assert_eq!(found, Vec::from_iter(reference.posts.iter().map(expected)));
        }
    }
}
