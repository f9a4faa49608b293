//! What each command does to the pane.

use anyhow::Result;

use super::app::{App, Notice, Overlay, Tab};
use super::browser::Browser;
use super::chore::Reviewing;
use super::keys::Command;
use super::picker::{Picker, Purpose};
use super::prompt::Prompt;
use super::stats::{OfLabels, Stats};
use crate::label::Label;
use crate::review::decide::Step;
use crate::review::session::{Card, Mode};
use crate::review::{relevance, similar};
use crate::store::{Action, Project, Seq, StoredPost};
use crate::text::display::count;

const SIMILAR_POSTS: usize = 5;
/// These would show a guess or another person's label.
const REVEALING: [Command; 9] = [
    Command::Suspects,
    Command::NextTab,
    Command::PreviousTab,
    Command::Search,
    Command::Similar,
    Command::Audit,
    Command::Accept,
    Command::Hunt,
    Command::Question,
];

impl App {
    pub(super) fn label_of(&self, command: Command) -> Option<Label> {
        let labels = self.session.labels();
        match command {
            Command::Label(key) => (0..labels.classes()).find(|&class| labels.key(class) == key).map(Label::of_class),
            Command::Irrelevant => Some(Label::Irrelevant),
            _ => None,
        }
    }

    /// `card` is the one that was on screen when the key was pressed.
    pub(super) fn run(&mut self, command: Command, card: Option<Card>) -> Result<()> {
        self.scroll = 0;
        let is_blind = matches!(self.session.mode(), Mode::Blind { .. }) && self.session.dealt().is_some();
        match (command, self.tab, card) {
            (Command::Undo, ..) => self.undo(),
            (Command::Redo, ..) => self.redo(),
            (Command::Help, ..) => self.overlay = Some(Overlay::Help),
            (Command::Guidelines, ..) => self.overlay = Some(Overlay::Guidelines(self.session.project().guidelines()?)),
            (Command::Back, ..) if is_blind => self.session.go_on()?,
            (command, ..) if is_blind && REVEALING.contains(&command) => {
                self.remark(format!(
                    "These posts are labelled blind; {} leaves them for later",
                    self.keys.hint(Command::Back).0
                ));
            }
            (Command::Audit, ..) if self.session.counts().unread() == 0 => {
                self.remark("Every post has a person's label, so there is nothing to audit")
            }
            (Command::Audit, ..) => self.prompt = Some(Prompt::Audit),
            (Command::Encoder, ..) => self.accept_encoder()?,
            (Command::Type, _, Some(_)) => self.prompt = Some(Prompt::Pick(Picker::new(Purpose::Decide))),
            (Command::Hunt, ..) => self.prompt = Some(Prompt::Pick(Picker::new(Purpose::Hunt))),
            (Command::Codebook, ..) => self.prompt = Some(Prompt::Codebook(0)),
            (Command::Question, ..) if self.session.project().questions()?.len() == 1 => {
                self.remark("This project has one question; `closecall question add` adds another")
            }
            (Command::Question, ..) => self.next_question()?,
            (Command::Back, Tab::Review, _) if matches!(self.session.mode(), Mode::Hunt(_)) => self.session.go_on()?,
            (Command::NextTab, tab, _) => self.show(tab.next())?,
            (Command::PreviousTab, tab, _) => self.show(tab.previous())?,
            (Command::Suspects, ..) => {
                self.session.forget_suspects();
                self.tab = Tab::Browse;
                self.browser = Browser::of_suspects();
                self.notice = None;
            }
            (Command::Search, ..) => {
                self.show(Tab::Browse)?;
                self.prompt = Some(Prompt::Search(self.browser.query.search.as_str().into()));
            }
            (Command::Note, _, Some(card)) => {
                self.prompt = Some(Prompt::Note(
                    card.stored.seq,
                    if card.reason.is_blind() { "".into() } else { card.note.into() },
                ))
            }
            (Command::Similar, _, Some(card)) => self.show_similar(card.stored),
            (Command::Accept, Tab::Browse, _) if !self.browser.is_open() => self.browser.by_card = true,
            (Command::Skip, Tab::Browse, _) if self.browser.is_open() => self.browser.go_on(),
            (Command::Accept, _, Some(card)) => self.decide(&card, Action::Label(card.prediction.label()))?,
            (Command::Skip, Tab::Review, Some(card)) => self.decide(&card, Action::Skip)?,
            (Command::Label(_) | Command::Irrelevant, _, Some(card)) => match self.label_of(command) {
                Some(label) => self.decide(&card, Action::Label(label))?,
                None => self.remark("No label has that key"),
            },
            (Command::GoOn, Tab::Review, None) => self.session.go_on()?,
            (Command::Bulk, Tab::Browse, _) if !self.browser.has_all() => {
                self.remark("Press it again once all posts are found")
            }
            (Command::Bulk, Tab::Browse, Some(_)) if !self.browser.is_open() => self.prompt = Some(Prompt::Bulk),
            (Command::Back, Tab::Browse, _) if self.browser.by_card => self.browser.by_card = false,
            (Command::Back, Tab::Browse, _) if self.browser.is_filtered() => self.browser = Browser::default(),
            (Command::Back, ..) => self.show(Tab::Review)?,
            (_, Tab::Browse, _) => self.browser.cycle(command, &mut self.session)?,
            (Command::Left, Tab::Stats, _) => self.stats.step(-1.0, &self.session),
            (Command::Right, Tab::Stats, _) => self.stats.step(1.0, &self.session),
            (Command::Accept, Tab::Stats, _) => {
                self.session.set_threshold(self.stats.threshold)?;
                self.remark(format!("The threshold is now {}", self.stats.threshold));
            }
            _ => {}
        }
        Ok(())
    }

    fn show(&mut self, tab: Tab) -> Result<()> {
        self.notice.take_if(|notice| matches!(notice, Notice::Remark(_)));
        match tab {
            Tab::Browse if self.tab != tab => {
                self.browser.by_card = false;
                self.session.forget_suspects();
                self.browser.find_again_in_place();
            }
            Tab::Stats => {
                self.stats = Stats::new(&self.session)?;
                self.start("Counting the labels…", Reviewing::GoesOn, OfLabels::count, |app, counted| {
                    app.stats.of_labels = Some(counted);
                    Ok(())
                });
            }
            _ => self.browser.by_card = false,
        }
        self.tab = tab;
        Ok(())
    }

    fn show_similar(&mut self, post: StoredPost) {
        let asked_at = self.dealt();
        let compare = move |project: &mut Project| similar::nearest(project, &post, SIMILAR_POSTS);
        self.start("Comparing posts…", Reviewing::GoesOn, compare, move |app, posts| {
            if app.dealt() == asked_at && app.prompt.is_none() {
                app.overlay = Some(Overlay::Similar(posts));
            }
            Ok(())
        });
    }

    fn undo(&mut self) {
        let clerk = self.session.clerk();
        self.start(
            "Undoing…",
            Reviewing::Waits,
            move |project| clerk.undo(project),
            |app, step| {
                step.iter().try_for_each(|step| app.session.follow_undo(step))?;
                app.follow_in_list(&step, Browser::return_to);
                app.report("Undone", "Nothing to undo", step)
            },
        );
    }

    fn redo(&mut self) {
        let clerk = self.session.clerk();
        self.start(
            "Redoing…",
            Reviewing::Waits,
            move |project| clerk.redo(project),
            |app, step| {
                if let Some(Step::Decisions(verdicts)) = &step {
                    app.session.follow_decisions(&Vec::from_iter(verdicts.iter().map(|verdict| verdict.post)))?;
                }
                app.follow_in_list(&step, Browser::pass_again);
                app.report("Redone", "Nothing to redo", step)
            },
        );
    }

    pub(super) fn decide(&mut self, card: &Card, action: Action) -> Result<()> {
        self.session.decide(card, action)?;
        self.count_decision_against_offer();
        self.notice = Some(Notice::Step("Last", card.stored.post.text.to_string(), action.label()));
        if action == Action::Label(Label::Irrelevant) && !self.session.knows_relevance() {
            let count = |project: &mut Project| {
                Ok(relevance::answers_wanted(project.persons_labels()?.values().map(|given| given.label)))
            };
            self.start("Counting the labels…", Reviewing::GoesOn, count, App::say_when_relevance_is_learned);
        }
        if self.tab == Tab::Browse {
            self.browser.pass_decided();
        }
        Ok(())
    }

    fn say_when_relevance_is_learned(&mut self, answers_wanted: [usize; 2]) -> Result<()> {
        let wanted = match answers_wanted {
            [0, 0] => return Ok(()),
            [0, relevant] => format!("{} with a label", count(relevant, "more post")),
            [irrelevant, 0] => format!("{irrelevant} more"),
            [irrelevant, relevant] => format!("{irrelevant} more, and {relevant} with a label"),
        };
        self.remark(format!("→ irrelevant. The model learns relevance after {wanted}"));
        Ok(())
    }

    /// Lets Browse follow the undo or redo of a decision on one of its posts.
    fn follow_in_list(&mut self, step: &Option<Step>, follow: fn(&mut Browser, Seq)) {
        if let Some(Step::Decisions(verdicts)) = step
            && let [only] = &verdicts[..]
            && self.tab == Tab::Browse
        {
            follow(&mut self.browser, only.post);
        }
    }

    fn report(&mut self, done: &'static str, otherwise: &str, step: Option<Step>) -> Result<()> {
        self.notice = Some(match step {
            None => Notice::Remark(otherwise.into()),
            Some(Step::Change(change)) => Notice::Remark(format!("{done}: {change}")),
            Some(Step::Decisions(verdicts)) => match &verdicts[..] {
                [only] => Notice::Step(
                    done,
                    self.session.project().sure_post(only.post)?.post.text.into(),
                    only.action.label(),
                ),
                all => {
                    let keys = [Command::Undo, Command::Redo].map(|command| self.keys.hint(command).0);
                    Notice::Remark(format!(
                        "{done}: {}. {} undoes, {} redoes",
                        count(all.len(), "decision"),
                        keys[0],
                        keys[1]
                    ))
                }
            },
        });
        Ok(())
    }
}
