//! Whole screens, on a terminal in memory.

use std::time::{Duration, Instant};

use closecall::review::session::{Mode, Session};
use closecall::store::Project;
use closecall::tui::{App, Config};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use ratatui::backend::TestBackend;

use crate::common::{AWKWARD_TEXT, Folder, LABELS, made_up_posts, pick, seeded};

/// `cc` keeps these screens the same when the built-in weights change.
const POSTS: &str = "id,entity,author,time,text,label
1,Acme Air,ann,2015-02-24,Lost bag and rude staff,negative
2,Acme Air,bo,2015-02-24,Lost bag again,negative
3,Acme Air,cy,2015-02-24,Lovely crew and a free night,positive
4,Acme Air,di,2015-02-24,Lovely crew,positive
5,Acme Air,ed,2015-02-24,Which gate for Denver,neutral
6,Acme Air,flyer_17,2015-02-24,Thanks for the free night in Denver. It would have been nicer with my bag and my skis.,
7,Acme Air,gil,2015-02-25,RT @flyer_17: Thanks for the free night in Denver. It would have been nicer with my bag and my skis.,
8,Zenith,hal,2015-02-25,Rude staff lost my bag,
";

const TWO_POSTS: &str = "id,text\n1,first\n2,second\n";

fn key(sign: char) -> Event {
    let named = [('\t', KeyCode::Tab), ('\r', KeyCode::Enter), ('\x1b', KeyCode::Esc)];
    Event::Key(named.into_iter().find(|named| named.0 == sign).map_or(KeyCode::Char(sign), |named| named.1).into())
}

struct Pane {
    app: App,
    folder: Folder,
}

impl Pane {
    fn new(posts: &str, config: &str) -> Self {
        let folder = Folder::with("posts", posts);
        folder.ok("train --model cc --terms all --margin 2");
        let session =
            Session::open(Project::open(&folder.path("closecall.db")).unwrap(), "tester", Mode::default()).unwrap();
        let mut pane = Pane { app: App::new(session, Config::parse(config).unwrap()), folder };
        pane.settle();
        pane
    }

    fn settle(&mut self) {
        while self.app.refresh().map(|_| self.app.is_busy()).unwrap() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Sends an event to the pane as it has been drawn, and does not wait for the background.
    fn send(&mut self, event: Event) -> &mut Self {
        self.screen(80, 24);
        self.app.handle(&event, Instant::now());
        self
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|pressed| self.send(key(pressed)).settle());
        self
    }

    fn screen(&mut self, width: u16, height: u16) -> String {
        let mut terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| self.app.draw(frame)).unwrap();
        let buffer = terminal.backend().buffer();
        String::from_iter(
            (0..height)
                .map(|y| String::from_iter((0..width).map(|x| buffer[(x, y)].symbol())).trim_end().to_owned() + "\n"),
        )
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen(80, 24);
        assert!(screen.contains(text), "no {text:?} in:\n{screen}");
        self
    }
}

#[test]
fn each_screen_at_80x24_tiny_and_empty() {
    let screens = [
        ("review", ""),
        ("help", "?"),
        ("similar", "d"),
        ("guidelines", "i"),
        ("browse", "\t"),
        ("stats", "\t\t"),
        ("audit", "Ay"),
    ];
    for (name, keys) in screens {
        let mut full = Pane::new(if name == "audit" { "id,text\n1,Which way to the gate?\n" } else { POSTS }, "");
        let mut empty = Pane::new("id,text,label\n1,Done,neutral\n", "");
        full.press(keys);
        empty.press(if name == "audit" {
            "A"
        } else if name == "browse" {
            "/nothing\r"
        } else if name == "similar" {
            "\td"
        } else {
            keys
        });
        insta::assert_snapshot!(name, [full.screen(80, 24), full.screen(30, 7), empty.screen(80, 24)].join("\n"));
    }
}

#[test]
fn any_text_draws_at_any_size_without_control_codes() {
    let mut runner = proptest::test_runner::TestRunner::new(seeded(1));
    let mut awkward = || prop::collection::vec(AWKWARD_TEXT, 4).new_tree(&mut runner).unwrap().current().concat();
    let post = |n| serde_json::json!({"text": awkward() + ".", "entity": awkward(), "author": awkward(), "time": awkward(), "title": awkward(), "label": (n % 2 == 0).then_some("neutral")});
    let pane =
        std::cell::RefCell::new(Pane::new(&String::from_iter((0..80).map(post).map(|post| format!("{post}\n"))), ""));
    let keys =
        prop::sample::select(&["s", "1", "u", "\t", "\r", "\x1b", "j", "e", "v", "d", "?", "l", "/é日", "n😀日"][..]);
    proptest!(seeded(600), |(keys in keys, width in 0..130u16, height in 0..40u16)| {
        let screen = pane.borrow_mut().press(keys).screen(width, height);
        prop_assert!(!screen.contains(|sign: char| sign.is_control() && sign != '\n' || sign == '\u{202e}'), "{}", screen);
    });
}

#[test]
fn a_release_a_repeat_or_a_paste_decides_nothing() {
    let mut pane = Pane::new(POSTS, "");
    let key = |kind| Event::Key(KeyEvent::new_with_kind(KeyCode::Char('1'), KeyModifiers::NONE, kind));
    for event in [key(KeyEventKind::Release), key(KeyEventKind::Repeat), Event::Paste("1\r".into())] {
        pane.send(event);
    }
    pane.press("\tb1").send(Event::Paste("y".into()));
    assert_eq!(pane.folder.query("SELECT action FROM decisions"), [""; 0]);
}

#[test]
fn a_key_that_came_before_its_post_was_drawn_decides_nothing() {
    let mut pane = Pane::new(TWO_POSTS, "");
    pane.send(key('1'));
    let too_soon = Instant::now();
    pane.shows("second").app.handle(&key('2'), too_soon);
    pane.shows("key ignored").send(key('3'));
    assert_eq!(pane.folder.standing(), ["1 negative", "2 positive"]);
}

#[test]
fn keys_need_not_wait_for_the_background() {
    let posts = String::from_iter((0..40).map(|id| format!("{id},post number {}\n", id / 2)));
    let mut pane = Pane::new(&format!("id,text\n{posts}"), "");
    let mut random = fastrand::Rng::with_seed(3);
    let mut standing = Vec::new();
    for _ in 0..60 {
        let screen = pane.screen(80, 24);
        let on_screen =
            screen.split_once("│  post number ").map(|(_, rest)| rest.split(' ').next().unwrap().to_owned());
        let pressed = random.choice(['1', '2', '3', 's', 'u']).unwrap();
        match (pressed, on_screen) {
            ('u', _) => drop(standing.pop()),
            (_, None) => continue,
            (_, Some(post)) => {
                assert!(standing.iter().all(|(other, _)| *other != post), "{post} is offered again");
                standing.push((post, ["negative", "neutral", "positive", "skip"]["123s".find(pressed).unwrap()]));
            }
        }
        pane.send(key(pressed)).app.refresh().unwrap();
        pane.shows(&format!(" {} decided", standing.iter().filter(|(_, label)| *label != "skip").count()));
    }
    let logged = "SELECT substr(text, 13) || ' ' || coalesce(label, action) FROM standing_decisions AS d
                  JOIN posts ON posts.seq = post ORDER BY d.seq";
    assert_eq!(
        pane.folder.query(logged),
        Vec::from_iter(standing.iter().map(|(post, label)| format!("{post} {label}")))
    );
}

#[test]
fn the_guess_follows_the_model_and_enter_accepts_the_one_that_was_on_screen() {
    for (sees_new_guess, accepted) in [(false, "1 neutral"), (true, "1 positive")] {
        let mut pane = Pane::new("id,text\n1,a zeebly day\n2,zeebly\n3,so zeebly\n4,drab\n", "");
        let marked = |screen: String| screen.lines().find(|line| line.contains(" ⏎ ")).unwrap().to_owned();
        assert!(marked(pane.screen(80, 24)).contains("2 neutral"));
        let before = Instant::now();
        pane.folder.pipe("label --from -", "id,label\n2,positive\n3,positive\n4,negative\n").ok();
        pane.settle();
        assert!(marked(pane.shows("a zeebly day").screen(80, 24)).contains("3 positive"));
        pane.app.handle(&key('\r'), if sees_new_guess { Instant::now() } else { before });
        assert_eq!(pane.folder.standing()[3], accepted);
    }
}

#[test]
fn a_suspect_that_is_confirmed_leaves_the_list_for_good() {
    let mut pane = Pane::new(&made_up_posts(300, 1), "");
    let suspects = pick(&pane.folder.rows("queue --suspects"), "id label");
    let own_key = LABELS.iter().position(|label| suspects[0].ends_with(label)).unwrap() + 1;
    let (all, rest) = (format!("1 of {} posts", suspects.len()), format!("1 of {} posts", suspects.len() - 1));
    pane.press("\tvvv").shows(&all).press(&own_key.to_string()).shows(&rest);
    assert!(!pick(&pane.folder.rows("queue --suspects"), "id label").contains(&suspects[0]));
    pane.press("u").shows(&all);
}

#[test]
fn a_pane_reopens_from_its_saved_snapshot_with_the_decisions_since() {
    let Pane { app, folder } = Pane::new(TWO_POSTS, "");
    drop(app);
    folder.ok("label 1 neutral");
    let session =
        Session::open(Project::open(&folder.path("closecall.db")).unwrap(), "tester", Mode::default()).unwrap();
    assert!(session.is_retraining(), "it has not trained first");
    let mut pane = Pane { app: App::new(session, Config::default()), folder };
    pane.shows("1 decided · 1 close call left").shows("second");
}

#[test]
fn browse_searches_filters_and_corrects() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("/BAG lo").shows("1 of 3 posts").press("\ree").shows("1 of 1 post").shows("Zenith");
    pane.press("\r").shows("Margin").press("nsarcasm?\r").shows("Note: sarcasm?").press("3").shows("positive   human");
    assert_eq!(pane.folder.exported("label source note")[7], "positive|human|sarcasm?");

    pane.press("\x1bvv").shows("1 of 1 post").press("\x1boo").shows("1 of 5 posts").press("f").shows("1 of 2 posts");
    pane.send(Event::Mouse(MouseEvent {
        kind: MouseEventKind::ScrollDown,
        column: 0,
        row: 0,
        modifiers: KeyModifiers::NONE,
    }));
    pane.shows("2 of 2 posts");
}

#[test]
fn a_bulk_decision_is_confirmed_and_undone_as_one() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("/bag\rb2")
        .shows("y confirms: replace 2 labels by people, and label 5 posts neutral")
        .press("n")
        .shows("0 decided");
    pane.press("b2y").shows("5 decided").press("u").shows("0 decided").press("r").shows("5 decided");
    assert_eq!(pane.folder.query("SELECT DISTINCT reason FROM decisions"), ["bulk"]);
}

#[test]
fn the_threshold_moves_in_stats() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("\t\t")
        .shows("2 close calls under 2")
        .press(&"h".repeat(40))
        .shows("0 close calls under 0, not kept yet");
    assert_eq!(pane.folder.json("status")["margin"], 2.0);
    pane.press("\r\t").shows("0 close calls left").press("1").shows("No close calls left");
    assert_eq!(pane.folder.json("status")["margin"], 0.0);
}

#[test]
fn keys_can_be_bound_anew_and_mistakes_are_reported_by_line() {
    let mut pane = Pane::new(POSTS, "[keys]\nskip = [\"space\"]\n[colours]\nnegative = \"#ff0000\"");
    pane.shows("space skip").press("s ").shows("→ skipped").press("\tv").shows("1 of 1 post");
    let mistakes = [
        ("[keys]\nskop = \"z\"", "line 2: unknown command"),
        ("[keys]\n\nskip = \"hyper-z\"", "line 3: unknown key"),
        ("[keys]\nskip = \"u\"", "line 2: the key \"u\" is taken by undo"),
        ("[keys]\nskip = \"1\"", "line 2: the keys 1 to 9"),
        ("[colours]\n1 = \"mauveish\"", "line 2: unknown colour"),
        ("\n[kees]", "line 2: unknown field"),
        ("[keys]\nskip = ", "line 2"),
    ];
    for (config, message) in mistakes {
        let error = format!("{:#}", Config::parse(config).err().unwrap());
        assert!(error.starts_with(message), "{error}");
    }
}

fn with_twelve_labels() -> Pane {
    let mut pane = Pane::new(TWO_POSTS, "");
    for name in ["bags", "food", "seats", "crew", "refunds", "booking", "wifi", "late flight", "cancelled flight"] {
        pane.folder.ok(&format!("labels add '{name}' --description 'All about {name}'"));
    }
    pane.app.refresh().unwrap();
    pane.settle();
    pane
}

#[test]
fn a_label_past_the_ninth_is_picked_by_typing_and_no_key_moves() {
    let mut pane = with_twelve_labels();
    assert!(pane.screen(80, 23).contains("1 more: press t"));
    pane.press("tfli").shows("first").shows("All about late flight").press("\x1b");
    pane.press("tcanc\r").shows("1 decided");
    pane.folder.ok("labels merge neutral bags");
    pane.settle();
    pane.press("2").shows("1 decided").press("5").shows("2 decided");
    assert_eq!(pane.folder.standing(), ["1 cancelled flight", "2 food"]);
}

#[test]
fn the_codebook_changes_in_the_pane_and_each_change_is_undone() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("Lagates\rWhich gate to go to\r").shows("may be gates").shows("Which gate for Denver");
    pane.press("Lr!\r").shows("negative to negative!").press("mgat\r").shows("negative! into gates");
    assert_eq!(pane.folder.exported("label")[0], "gates");
    pane.press("u\x1buu");
    assert_eq!(pick(pane.folder.json("labels").as_array().unwrap(), "label"), LABELS);
}

#[test]
fn a_hunt_offers_the_likeliest_post_of_its_label_and_is_logged_as_one() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("Fneg\r").shows("Rude staff lost my bag").press("1\x1b").shows("Thanks for the free night").press("2");
    assert_eq!(pane.folder.query("SELECT reason FROM decisions ORDER BY seq"), ["hunt", "close call"]);
}

#[test]
fn one_key_goes_to_the_next_question_and_its_answers_go_to_no_other() {
    let mut pane = Pane::new("id,text,label\n1,Lost bag,negative\n2,Lovely crew,positive\n", "");
    pane.folder.ok("question add reason --labels bags,delays --when negative");
    pane.press("Q").shows("reason").shows("Lost bag").press("1").press("Q").shows("0 decided");
    assert_eq!(pane.folder.exported("label source reason"), ["negative|imported|bags", "positive|imported|null"]);
}

#[test]
fn a_colleagues_change_to_the_labels_closes_nothing_that_is_being_typed() {
    let mut pane = Pane::new(TWO_POSTS, "");
    pane.press("nab").folder.ok("labels rename negative bad");
    pane.settle();
    pane.shows("The labels have changed").press("x\rtpos").folder.ok("labels merge bad neutral");
    pane.settle();
    pane.press("\r");
    assert_eq!(pane.folder.standing(), ["1 positive"]);
    assert_eq!(pane.folder.exported("note")[0], "abx");
}

#[test]
fn browse_sorts_by_a_labels_score_and_knows_a_duplicates_label() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("/lost OR gate -staff\r").shows("1 of 2 posts").press("SS");
    let screen = pane.shows("most neutral").screen(80, 24);
    assert!(screen.find("Which gate").unwrap() < screen.find("Lost bag").unwrap(), "{screen}");
    pane.press("\x1b/skis\r1").shows("negative   duplicate").press("ooo").shows("1 of 1 post");
}

#[test]
fn the_pane_answers_while_a_bulk_label_waits_and_then_decides_nothing_else() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("/skis\rb1");
    let other_writer = pane.folder.sql();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    pane.send(key('y')).shows("Labelling…").send(key('j')).shows("2 of 2 posts").send(key('3')).shows("key ignored");
    other_writer.execute_batch("COMMIT").unwrap();
    pane.settle();
    pane.shows("Labelled 2 posts negative");
    assert_eq!(pane.folder.standing(), ["6 negative", "7 negative"]);
}

#[test]
fn a_tall_window_shows_similar_and_latest_decisions_but_not_in_an_audit() {
    let mut pane = Pane::new(
        &format!("{POSTS}9,Zenith,io,2015-02-26,Bag and crew,\n10,Zenith,jo,2015-02-26,A bag and a gate,\n"),
        "",
    );
    let screen = pane.press("1").screen(120, 36);
    let (similar, latest) =
        screen.split_once("Similar labelled posts").unwrap().1.split_once("Latest decisions").unwrap();
    assert!(similar.contains("Lost bag and rude staff") && latest.contains("negative  "), "{screen}");
    assert!(pane.press("u").screen(120, 36).contains("None yet."));
    assert!(!pane.screen(80, 24).contains("Latest decisions"));
    assert!(!pane.press("Ay").screen(120, 36).contains("labelled posts"));
}

#[test]
fn a_list_is_reviewed_card_by_card() {
    let mut pane = Pane::new(POSTS, "");
    pane.press("/lovely OR gate\r\r").shows("1 of 3 listed posts").press("2").shows("2 of 3 listed posts");
    pane.press("ur")
        .shows("2 of 3 listed posts")
        .press("u")
        .shows("1 of 3 listed posts")
        .press("s1")
        .shows("3 of 3 listed posts")
        .press("3")
        .shows("3 of 3 posts");
    assert_eq!(pane.folder.standing(), ["4 negative", "5 positive"]);
}

#[test]
fn the_pane_says_when_suspects_are_worth_a_look_and_one_key_opens_them() {
    let mut pane = Pane::new(&made_up_posts(300, 1), "");
    pane.shows("D: check suspect labels");
    let suspects = pane.folder.rows("queue --suspects");
    pane.press("D").shows(&format!("{} suspects left", suspects.len())).shows(suspects[0]["text"].as_str().unwrap());
    pane.shows(&format!("Labelled {}, but:", suspects[0]["label"].as_str().unwrap()));
    pane.press("x").shows(&format!("{} suspects left", suspects.len() - 1));
    pane.press("u")
        .shows(suspects[0]["text"].as_str().unwrap())
        .press("r")
        .shows(suspects[1]["text"].as_str().unwrap());
    assert!(!pane.press("\x1b\x1b\x1b").screen(80, 24).contains("check suspect"));
}

#[test]
fn flags_and_skin_tones_are_drawn_as_single_characters() {
    let screen = Pane::new("id,text\n1,from 🇫🇷 with 👍🏽 and 👨‍👩‍👧 too\n", "").screen(80, 24);
    assert!(screen.contains("from FR with 👍  and 👨  too"), "{screen}");
}

#[test]
fn why_has_only_words_that_mean_something_and_marks_negated_ones() {
    let terms = closecall::Classifier::starter().explain(&closecall::Post::from_text("2 of the meals were not good."));
    let reasons = Vec::from_iter(terms.iter().filter(|term| term.is_a_reason()));
    assert!(reasons.iter().all(|term| ["meals", "not", "good"].contains(&&*term.word)), "{reasons:?}");
    assert!(terms.iter().any(|term| term.word == "good" && term.is_negated) && !reasons.is_empty());
}

#[test]
fn a_bulk_label_leaves_a_reading_alone_and_undo_stops_at_a_new_question() {
    let mut pane = Pane::new(TWO_POSTS, "");
    pane.press("1\tb1y").shows("Labelled 1 post negative; the others had that label");
    assert_eq!(pane.folder.exported("decided_how"), ["read", "bulk"]);
    pane.folder.ok("question add reason --labels bags,delays");
    pane.press("u").shows("Nothing to undo");
    pane.folder.ok("question").says(&["reason"]);
}
