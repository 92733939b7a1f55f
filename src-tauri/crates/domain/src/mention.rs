//! Darner's own commands, as a note names them.
//!
//! An error has a typed `Remedy`. A note is stored as text, and is also read where no front end
//! runs: in a pull request, an export or a teammate's record. So it names the command, and the
//! window turns that into an action (`ui/src/actions/remedies.ts`).

use std::fmt;
use std::path::Path;

/// It is displayed as code, between backticks.
#[derive(Clone, Copy)]
pub enum Mention<'a> {
    Prepare,
    Fix,
    Verify,
    Calls,
    /// With a candidate's id.
    Revert(&'a str),
    Allow(Permission<'a>),
    TestCommand,
    Reproducer,
    Budget,
    AllowFork,
}

/// What the user can let the sandbox do.
#[derive(Clone, Copy)]
pub enum Permission<'a> {
    Any,
    Network,
    Loopback,
    Experiments,
    Port(u16),
    AnyPort,
    Variable(&'a str),
    Read(&'a Path),
    ReadAnyFolder,
    Include(&'a [&'a str]),
}

impl fmt::Display for Mention<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prepare => write!(out, "`darner prepare`"),
            Self::Fix => write!(out, "`darner fix`"),
            Self::Verify => write!(out, "`darner verify`"),
            Self::Calls => write!(out, "`darner calls`"),
            Self::Revert(id) => write!(out, "`darner revert {id}`"),
            Self::Allow(permission) => write!(out, "`darner allow{}`", permission.options()),
            Self::TestCommand => write!(out, "`--test CMD`"),
            Self::Reproducer => write!(out, "`--repro CMD`"),
            Self::Budget => write!(out, "`--budget`"),
            Self::AllowFork => write!(out, "`--allow-fork`"),
        }
    }
}

impl Permission<'_> {
    fn options(self) -> String {
        match self {
            Self::Any => String::new(),
            Self::Network => " --network".to_owned(),
            Self::Loopback => " --loopback".to_owned(),
            Self::Experiments => " --experiments".to_owned(),
            Self::Port(port) => format!(" --port {port}"),
            Self::AnyPort => " --port NUMBER".to_owned(),
            Self::Variable(name) => option("env", name),
            Self::Read(path) => option("read", &path.to_string_lossy()),
            Self::ReadAnyFolder => " --read DIR".to_owned(),
            Self::Include(paths) => paths.iter().map(|it| option("include", it)).collect(),
        }
    }
}

/// People paste these commands, and a value may come from a test's output. So it stays one word.
fn option(name: &str, value: &str) -> String {
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    let word = shlex::try_quote(value).unwrap_or_default();
    format!(" --{name}{joint}{word}")
}
