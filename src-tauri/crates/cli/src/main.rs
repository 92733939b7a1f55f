//! The `darner` command: arguments in, text or JSON out, and an exit status.

mod answer;
mod arguments;
mod commands;
mod decisions;
mod evaluation;
mod figures;
mod help;
mod housekeeping;
mod intake;
mod mcp;
mod models;
mod progress;
#[cfg(test)]
mod reference;
mod render;
mod review;
mod stderr;
mod team;
mod values;

use std::io::Write;
use std::process::ExitCode;

use answer::Answer;
use arguments::{Arguments, Command};
use clap::FromArgMatches;
use darner_engine::{
    Engine, Error, ErrorCode, Redacted, Result, checkup_of_a_home, home_folder, start_logging,
};
use housekeeping::HousekeepingCommand;

const NEGATIVE: u8 = 1;
/// Nothing was decided, and nothing was written to a checkout.
const COULD_NOT_RUN: u8 = 2;
const UNFINISHED: u8 = 3;

fn main() -> ExitCode {
    if let Some(status) = darner_engine::attend_if_asked() {
        return status;
    }
    let matches = help::command().try_get_matches();
    let arguments = match matches.and_then(|it| Arguments::from_arg_matches(&it)) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            let message = error.render().to_string();
            return fail(
                Error::bad_input(message.trim(), "See `darner --help`."),
                true,
            );
        }
        Err(error) => error.exit(),
    };
    match run(&arguments) {
        Ok(answer) => {
            let text = match &answer.json {
                Some(json) if arguments.json => format!("{json:#}\n"),
                _ => answer.text,
            };
            match print(&text) {
                Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                    let note = format!("The output could not be written: {error}");
                    stderr::note(&Redacted::text(&note));
                    ExitCode::from(if answer.has_written {
                        UNFINISHED
                    } else {
                        COULD_NOT_RUN
                    })
                }
                _ => ExitCode::from(if answer.is_negative { NEGATIVE } else { 0 }),
            }
        }
        Err(error) => fail(error, arguments.json),
    }
}

fn run(arguments: &Arguments) -> Result<Answer> {
    let home = home_folder()?;
    start_logging(&home);
    let engine = match (Engine::open(&home), &arguments.command) {
        (Err(error), Command::Housekeeping(HousekeepingCommand::Doctor { .. })) => {
            return Ok(housekeeping::checked(&[checkup_of_a_home(error)]));
        }
        (opened, _) => opened?,
    };
    let display = progress::Display::start();
    commands::run(&engine, arguments, &display.observer())
}

fn fail(error: Error, as_json: bool) -> ExitCode {
    let error = stderr::error(error);
    if as_json {
        drop(print(&format!(
            "{:#}\n",
            serde_json::json!({ "error": error })
        )));
    }
    ExitCode::from(match error.code {
        ErrorCode::Unfinished => UNFINISHED,
        _ if error.is_refusal() => NEGATIVE,
        _ => COULD_NOT_RUN,
    })
}

/// `print!` would panic when the reader has gone, as `head` does.
fn print(text: &str) -> std::io::Result<()> {
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_bytes())?;
    output.flush()
}
