//! Lists the commands by task, which clap cannot do by itself.

use clap::{Command, CommandFactory};

use crate::arguments::Arguments;

const TASKS: [(&str, &[&str]); 9] = [
    (
        "Everyday work",
        &[
            "fix", "verify", "queue", "show", "accept", "reject", "push", "review",
        ],
    ),
    (
        "Getting started",
        &[
            "demo", "add", "doctor", "prepare", "init", "allow", "models",
        ],
    ),
    (
        "Working on a patch",
        &[
            "edit", "revise", "choose", "examples", "prove", "apply", "similar", "findings",
        ],
    ),
    (
        "Finding the cause",
        &["locate", "context", "parse", "calls"],
    ),
    (
        "After accepting",
        &["undo", "revert", "landed", "keep", "auto-merge"],
    ),
    (
        "Watching for failures",
        &[
            "connect",
            "disconnect",
            "sources",
            "watch",
            "import",
            "jobs",
        ],
    ),
    (
        "Sharing and sorting the queue",
        &[
            "assign", "comment", "snooze", "dismiss", "reopen", "merge", "split", "sync", "bundle",
            "suggest", "mcp",
        ],
    ),
    ("Measuring", &["insights", "metrics", "export", "eval"]),
    (
        "Settings and upkeep",
        &["settings", "withhold", "disk", "remove", "completions"],
    ),
];

pub(crate) fn command() -> Command {
    let command = Arguments::command();
    let styles = command.get_styles();
    let (heading, name) = (styles.get_header(), styles.get_literal());
    let mut listing = String::new();
    for (task, names) in TASKS {
        listing += &format!("{heading}{task}:{heading:#}\n");
        for each in names.iter().filter_map(|it| command.find_subcommand(it)) {
            let about = each
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            listing += &format!("  {name}{:<12}{name:#} {about}\n", each.get_name());
        }
        listing.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

#[test]
fn each_command_is_listed_under_one_task() {
    let command = Arguments::command();
    let mut all = Vec::from_iter(command.get_subcommands().map(Command::get_name));
    let mut listed = TASKS.map(|(_, names)| names).concat();
    all.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, all);
}
