//! Keeps the commands of `docs/reference.md` equal to what `--help` says.

use std::collections::{BTreeMap, HashMap};

use clap::{Arg, Command, CommandFactory};

use crate::arguments::Arguments;

/// What stands before it is written by hand.
const FIRST_HEADING: &str = "\n## darner\n";

/// The command under which each option's line was given first.
type Given = HashMap<String, String>;

fn option(argument: &Arg) -> String {
    let mut about = argument
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    if argument.get_action().takes_values() {
        let values = Vec::from_iter(
            argument
                .get_possible_values()
                .iter()
                .map(|it| it.get_name().to_owned()),
        );
        about.extend((!values.is_empty()).then(|| format!(" [{}]", values.join(", "))));
        about.extend(
            argument
                .get_default_values()
                .iter()
                .map(|it| format!(" [default: {}]", it.display())),
        );
    }
    let about = Some(about.trim()).filter(|it| !it.is_empty());
    format!(
        "- `{argument}`{}\n",
        about.map(|it| format!(": {it}")).unwrap_or_default()
    )
}

fn section(command: &Command, given: &mut Given) -> String {
    let name = command.get_bin_name().unwrap_or("darner");
    let is_own = |it: &&Arg| {
        (name == "darner" || !it.is_global_set()) && it.get_id() != "help" && !it.is_hide_set()
    };
    let (mut options, mut repeated) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    for argument in command.get_arguments().filter(is_own) {
        let line = option(argument);
        let first = given.entry(line.clone()).or_insert(name.to_owned());
        match argument
            .get_long()
            .filter(|_| first != name && argument.get_help().is_some())
        {
            Some(long) => repeated
                .entry(first.clone())
                .or_default()
                .push(format!("`--{long}`")),
            None => options += &line,
        }
    }
    for (first, flags) in repeated {
        options += &format!("- {}: as for `{first}`\n", flags.join(", "));
    }
    let own = format!(
        "\n## {name}\n\n{}\n\n{options}",
        command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default()
    );
    let inner = command
        .get_subcommands()
        .filter(|it| it.get_name() != "help");
    format!(
        "{}\n{}",
        own.trim_end(),
        String::from_iter(inner.map(|it| section(it, given)))
    )
}

#[test]
fn the_reference_lists_every_command_and_option() {
    let mut command = Arguments::command();
    command.build();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/reference.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (opening, _) = page.split_once(FIRST_HEADING).unwrap();
    let made = opening.to_owned() + &section(&command, &mut Given::new());
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(path, &made).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == made,
        "It is out of date. Its opening says how to make it."
    );
}
