//! The store against a simple reference.

use closecall::formats::{Input, ReadOptions};
use closecall::import::{ImportOptions, import};
use closecall::label::{Label, Source};
use closecall::model::{Classifier, ModelName, Options, Training};
use closecall::review::decide::{Desk, Entry};
use closecall::review::merge::scan;
use closecall::store::{Action, Project, Reason};
use proptest::prelude::*;

use crate::common::{Folder, LABELS, seeded};

#[derive(Clone, Debug)]
enum Step {
    /// A post's id decides its text, and posts 0, 4 and 8 are duplicates, as are the others four apart.
    Import(usize, Option<usize>),
    Label(Vec<prop::sample::Index>, usize),
    Undo,
    Redo,
    Reopen,
}

#[derive(Default)]
struct Reference {
    posts: Vec<(usize, Option<usize>)>,
    done: Vec<(Vec<usize>, usize)>,
    undone: Vec<(Vec<usize>, usize)>,
}

impl Reference {
    fn merged(&self, at: usize) -> Option<(usize, Source)> {
        let is_twin = |other: usize| self.posts[other].0 % 4 == self.posts[at].0 % 4;
        let own = |at| self.done.iter().rposition(|step| step.0.contains(&at));
        let decided_twin =
            (0..self.posts.len()).filter(|&other| is_twin(other)).filter_map(own).max().map(|step| self.done[step].1);
        // Of two imported labels, the first leads; no group has more, where one post has none.
        let imported_twin = (0..self.posts.len()).filter(|&other| is_twin(other)).find_map(|other| self.posts[other].1);
        let human = own(at).map(|step| (self.done[step].1, Source::Human));
        human
            .or(self.posts[at].1.map(|class| (class, Source::Imported)))
            .or(decided_twin.or(imported_twin).map(|class| (class, Source::Duplicate)))
    }
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        3 => (0..12usize, prop::option::weighted(0.3, 0..3usize)).prop_map(|(id, class)| Step::Import(id, class)),
        3 => (prop::collection::vec(any::<prop::sample::Index>(), 1..4), 0..3usize).prop_map(|(posts, class)| Step::Label(posts, class)),
        3 => Just(Step::Undo),
        2 => Just(Step::Redo),
        1 => Just(Step::Reopen),
    ];
    prop::collection::vec(step, 1..40)
}

proptest! {
    #![proptest_config(seeded(40))]
    #[test]
    fn any_history_gives_the_merged_labels_of_the_reference(steps in steps()) {
        let (folder, mut reference) = (Folder::new(), Reference::default());
        let open = || Project::open_or_create(&folder.path("a.db")).unwrap();
        let classifier = Classifier::fit(&Training::default(), &Options { model: ModelName::Cc, ..Options::default() });
        let (mut project, desk) = (open(), Desk { reviewer: "tester", classifier: &classifier });
        for step in steps {
            match step {
                Step::Import(id, class) => {
                    let file = format!("id,text,label\n{id},text {},{}\n", id % 4, class.map_or("", |class| LABELS[class]));
                    let input = Input::from_reader("a.csv", std::io::Cursor::new(file), &ReadOptions::default()).unwrap();
                    import(&mut project, input, ImportOptions::default(), |_, _| Ok(())).unwrap();
                    if reference.posts.iter().all(|post| post.0 != id) {
                        reference.posts.push((id, class));
                    }
                }
                Step::Label(posts, class) if !reference.posts.is_empty() => {
                    let posts = Vec::from_iter(posts.iter().map(|post| post.index(reference.posts.len())));
                    let actions = posts.iter().map(|&at| Entry::new(at as i64 + 1, Action::Label(Label::of_class(class)), Reason::Bulk));
                    desk.record(&mut project, actions).unwrap();
                    reference.done.push((posts, class));
                    reference.undone.clear();
                }
                Step::Label(..) => {}
                Step::Undo => {
                    desk.undo(&mut project).unwrap();
                    reference.undone.extend(reference.done.pop());
                }
                Step::Redo => {
                    desk.redo(&mut project).unwrap();
                    reference.done.extend(reference.undone.pop());
                }
                Step::Reopen => project = open(),
            }
            let mut merged = Vec::new();
            scan(&mut project, &classifier, 1, Ok, |page| {
                merged.extend(page.iter().map(|post| post.label.class().filter(|_| post.source != Source::Model).map(|class| (class, post.source))));
                Ok(())
            })
            .unwrap();
            prop_assert_eq!(merged, Vec::from_iter((0..reference.posts.len()).map(|at| reference.merged(at))));
        }
    }
}
