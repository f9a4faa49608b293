//! Every command that the README, the guide and the results show, as they show it.

use crate::common::{BINARY, DEMO, Folder, Ran, made_up_posts};
use crate::terminal::Terminal;

fn commands(page: &str) -> impl Iterator<Item = &str> {
    // These two need the network, and have tests of their own.
    let is_offline = |line: &&str| !line.contains("--encoder") && !line.contains("closecall titles");
    page.lines().filter(|line| line.starts_with("closecall ") && !line.contains('`')).filter(is_offline)
}

#[test]
fn the_documented_commands_run() {
    let guide = include_str!("../../docs/guide.md");
    let codebook = guide.split("```csv\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    for page in [include_str!("../../README.md"), guide, include_str!("../../docs/results.md")] {
        let folder = Folder::new();
        let ids = [570306133677760513_u64].into_iter().chain(2..);
        let rows = String::from_iter(
            ids.zip(DEMO.lines().skip(1)).map(|(id, row)| format!("{id}\t2024-03-{:02}\t{row}\n", 4 + id % 14)),
        );
        folder.write("tweets.csv", format!("id\tdate\tCarrier\ttext\n{rows}"));
        folder.write("week2.csv", "id\tdate\tCarrier\ttext\n900\t2024-03-18\tQuillair\tAnother week, another delay\n");
        folder.write("guessed.csv", made_up_posts(30, 1).replacen("label", "llm_label", 1));
        folder.write("answers.csv", "id,label\n2,neutral\n");
        ["codebook.csv", "reasons.csv"].iter().for_each(|name| folder.write(name, codebook));
        folder.write("posts.jsonl", "{\"text\":\"hello\"}\n");
        for (seed, name) in (1..).zip(["train.tsv", "test.tsv", "labelled.tsv", "unlabelled.tsv"]) {
            folder.write(name, made_up_posts(100, seed).replace(',', "\t"));
        }
        folder.write("lexicon.txt", "glorp\t-2\nzeebly\t2\n");
        folder.ok("import tweets.csv --entity-column Carrier --codebook codebook.csv --db bo.db");
        folder.ok("label 3 other --db bo.db --reviewer bo");
        folder.ok("export --decisions -o bo.jsonl --db bo.db");

        let mut ran = 0;
        for line in commands(page) {
            if let Some(words) = line.strip_prefix("closecall ").filter(|words| words.starts_with("review")) {
                assert_eq!(Terminal::closecall(&folder, words).sees("q quit").press("q").exit_code(), 0, "{line}");
                if words == "review --db checked.db" {
                    folder.ok("label 1 neutral --db checked.db");
                }
            } else {
                let mut shell = std::process::Command::new("sh");
                shell.args(["-c", &line.replacen("closecall", BINARY, 1)]).current_dir(folder.path(""));
                let outcome = Ran::from(shell.envs(folder.environment()).env_remove("CLOSECALL_DB").output().unwrap());
                assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
            }
            ran += 1;
        }
        assert!(ran >= 3);
    }
}

#[test]
fn the_reference_names_every_command_and_the_binary_carries_its_notices() {
    let (folder, reference) = (Folder::new(), include_str!("../../docs/commands.md"));
    let (help, manual) = (folder.ok("--help").stdout, folder.ok("manual").stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = Vec::from_iter(
        listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name)),
    );
    assert!(names.len() >= 19);
    for name in names {
        assert!(reference.contains(&format!("`{name}")), "{name}");
        assert!(manual.contains(&format!("CLOSECALL {}", name.to_uppercase())), "{name}");
    }
    folder.ok("completions bash").says(&["--accept-guesses"]);
    folder.ok("licences").says(&["C.J. Hutto", "Permission is hereby granted", "RepLab 2013"]);
}
