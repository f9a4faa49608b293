//! Completions and the manual page, from the same definitions as the help.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use super::output::Output;

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "closecall", &mut script);
    Output::open(None, &[])?.fill(&script)
}

/// One page, with a section for each command.
pub fn page() -> Result<()> {
    let (mut page, whole) = (Vec::new(), Cli::command().disable_help_subcommand(true));
    let overview = Man::new(whole.clone());
    [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
        Man::render_extra_section,
    ]
    .iter()
    .try_for_each(|render| render(&overview, &mut page))?;
    for command in whole.get_subcommands().map(Command::clone) {
        let (name, mut section) = (command.get_name().to_uppercase(), Vec::new());
        let man = Man::new(command);
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let section = String::from_utf8(section)?.replace("\n.SH", "\n.SS").replacen(
            ".SS DESCRIPTION",
            &format!(".SH \"CLOSECALL {name}\""),
            1,
        );
        page.extend(section.bytes());
    }
    Output::open(None, &[])?.fill(&page)
}
