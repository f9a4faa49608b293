//! What closecall prints about itself. Completions and the manual page come from the same definitions as the help.

use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::jobs::Output;

pub fn completions(mut whole: Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole, "closecall", &mut script);
    Output::open(None, &[])?.fill(&script)
}

pub fn licences() -> Result<()> {
    Output::open(None, &[])?
        .fill(concat!(include_str!("../../LICENSE"), "\n", include_str!("../../NOTICE.md")).as_bytes())
}

/// One page, with a section for each command.
pub fn page(whole: Command) -> Result<()> {
    let whole = whole.disable_help_subcommand(true);
    let overview = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
        Man::render_extra_section,
    ];
    let mut page = render(whole.clone(), &overview)?.replace(".SH EXTRA", ".SH USE");
    for command in whole.get_subcommands() {
        let name = format!("closecall {}", command.get_name());
        let parts = [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section];
        let section = render(command.clone().bin_name(&name), &parts)?.replace("\n.SH", "\n.SS");
        page += &section.replacen(".SS SYNOPSIS", &format!(".SH \"{}\"", name.to_uppercase()), 1);
    }
    Output::open(None, &[])?.fill(page.as_bytes())
}

type Part = fn(&Man, &mut dyn Write) -> io::Result<()>;

fn render(command: Command, parts: &[Part]) -> Result<String> {
    let (man, mut roff) = (Man::new(command), Vec::new());
    parts.iter().try_for_each(|part| part(&man, &mut roff))?;
    Ok(String::from_utf8(roff)?)
}
