//! The manual page, from the command line's grammar.

use std::io::{self, Write};

/// One page, in which each command has a section with the options that are its own.
pub fn write(grammar: clap::Command, out: &mut dyn Write) -> io::Result<()> {
    let page = clap_mangen::Man::new(grammar.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    let mut pending: Vec<_> =
        grammar.get_subcommands().map(|command| (grammar.get_name().to_owned(), command)).collect();
    pending.reverse();
    while let Some((parent, command)) = pending.pop() {
        let name = format!("{parent} {}", command.get_name());
        let section = clap_mangen::Man::new(command.clone().bin_name(&name).disable_help_flag(true));
        let mut roff = Vec::new();
        section.render_synopsis_section(&mut roff)?;
        section.render_description_section(&mut roff)?;
        section.render_options_section(&mut roff)?;
        writeln!(out, ".SS \"{name}\"")?;
        String::from_utf8_lossy(&roff)
            .lines()
            .try_for_each(|line| writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line }))?;
        pending
            .extend(command.get_subcommands().collect::<Vec<_>>().into_iter().rev().map(|inner| (name.clone(), inner)));
    }
    page.render_extra_section(out)
}
