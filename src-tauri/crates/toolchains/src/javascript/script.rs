//! Follows a script of `package.json` down to the commands that it runs.

use globset::Glob;

use super::manifest::Manifest;
use crate::words::{self, is_assignment, program, unquoted};

/// Scripts that call each other in a circle end here.
const MOST_NESTED: usize = 8;

pub(super) const MANAGERS: [&str; 3] = ["npm", "pnpm", "yarn"];
const SEQUENCERS: [&str; 5] = [
    "run-s",
    "run-p",
    "npm-run-all",
    "npm-run-all2",
    "concurrently",
];

/// Programs that take options of their own and then a command.
const WRAPPERS: [&str; 7] = [
    "nyc", "c8", "istanbul", "dotenv", "dotenvx", "env-cmd", "xvfb-run",
];
const WRAPPED: [&str; 19] = [
    "ava",
    "borp",
    "tap",
    "tape",
    "jest",
    "vitest",
    "mocha",
    "_mocha",
    "ts-mocha",
    "node",
    "tsx",
    "npm",
    "pnpm",
    "yarn",
    "npx",
    "cross-env",
    "env",
    "run-s",
    "npm-run-all",
];

/// nyc stays even where coverage is not wanted, since its configuration may load a compiler.
const QUIET_NYC: [&str; 3] = ["--check-coverage=false", "--instrument=false", "--silent"];

const ISTANBUL_VALUED: &str = "--config --root -x -i --report --dir --print --post-require-hook";

/// One simple command, with what surrounds it.
#[derive(Clone, Debug, Default)]
pub(super) struct Call {
    /// Earlier `cd` and `export` commands that hold for it.
    context: Vec<String>,
    /// Variables and wrappers in front of it.
    prefix: Vec<String>,
    /// The same, with the wrappers that measure coverage as the script has them.
    measuring_prefix: Vec<String>,
    /// Whether the project's own coverage thresholds apply.
    pub(super) measures: bool,
    pub(super) words: Vec<String>,
}

impl Call {
    pub(super) fn of(words: &[&str]) -> Self {
        Self {
            words: words.iter().map(|word| (*word).to_owned()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn program(&self) -> String {
        self.words
            .first()
            .map_or_else(String::new, |word| program(word))
    }

    /// A line for `sh` that runs `words` in its place.
    pub(super) fn line_with(&self, words: &[String]) -> String {
        let command = [&self.prefix, words].concat().join(" ");
        [self.context.as_slice(), &[command]].concat().join(" && ")
    }

    /// The same call, started by `launcher` once its variables are set.
    pub(super) fn through(&self, launcher: &str) -> Self {
        let mut call = self.clone();
        call.prefix.push(launcher.to_owned());
        call
    }

    /// The same call, with coverage as the script asks for it.
    pub(super) fn measuring(&self) -> Self {
        Self {
            prefix: self.measuring_prefix.clone(),
            measures: true,
            ..self.clone()
        }
    }

    pub(super) fn line(&self) -> String {
        self.line_with(&self.words)
    }

    pub(super) fn shown(&self) -> String {
        self.words.join(" ")
    }

    /// Moves variables and wrappers to the prefix, and drops what only finds a program or
    /// measures coverage.
    fn unwrap(&mut self, manifest: &Manifest) {
        while self.words.len() > 1 {
            let (name, second) = (self.program(), self.words[1].as_str());
            let is_manager = MANAGERS.contains(&name.as_str());
            let mut inner = self.words.iter().skip(1);
            let inner = inner.position(|word| WRAPPED.contains(&program(word).as_str()));
            let taken = match (name.as_str(), inner) {
                _ if is_assignment(&self.words[0]) => {
                    for prefix in [&mut self.prefix, &mut self.measuring_prefix] {
                        if prefix.last().is_some_and(|word| !is_assignment(word)) {
                            prefix.push("env".to_owned());
                        }
                        prefix.push(self.words[0].clone());
                    }
                    1
                }
                ("cross-env" | "env", _) if !second.starts_with('-') => 1,
                ("npx", _) => 1 + self.options_after(1),
                _ if is_manager && second == "exec" => 2 + self.options_after(2),
                ("pnpm" | "yarn", Some(0)) if manifest.script(second).is_none() => 1,
                ("istanbul", Some(inner)) => self.unwrap_istanbul(inner + 1),
                ("c8", Some(inner)) => {
                    self.measuring_prefix
                        .extend_from_slice(&self.words[..=inner]);
                    inner + 1
                }
                (wrapper, Some(inner)) if WRAPPERS.contains(&wrapper) => {
                    self.prefix.extend_from_slice(&self.words[..=inner]);
                    self.measuring_prefix
                        .extend_from_slice(&self.words[..=inner]);
                    if wrapper == "nyc" {
                        self.prefix.pop_if(|word| word == "--");
                        self.prefix.extend(QUIET_NYC.map(str::to_owned));
                    }
                    inner + 1
                }
                _ => return,
            };
            self.words.drain(..taken);
        }
    }

    /// Its options may also follow the program, up to `--`. This moves them to the front, and gives
    /// the new position of the program.
    fn unwrap_istanbul(&mut self, program: usize) -> usize {
        let end = self.words.iter().position(|word| word == "--");
        let end = end.unwrap_or(words::before_operators(&self.words).len());
        let mut rest = self.words.split_off(end);
        rest.retain(|word| word != "--");
        let mut given = self.words.split_off(program.min(end)).into_iter();
        let mut command = Vec::new();
        while let Some(word) = given.next() {
            if word.starts_with('-') {
                let has_value = ISTANBUL_VALUED.split(' ').any(|option| option == word);
                self.words.push(word);
                self.words.extend(has_value.then(|| given.next()).flatten());
            } else {
                command.push(word);
            }
        }
        self.words.push("--".to_owned());
        self.measuring_prefix.extend_from_slice(&self.words);
        let taken = self.words.len();
        self.words.extend(command.into_iter().chain(rest));
        taken
    }

    fn options_after(&self, position: usize) -> usize {
        let rest = self.words[position..].iter();
        rest.take_while(|word| word.starts_with('-')).count()
    }

    /// The package's own scripts that it runs, and the arguments that it passes to them.
    fn scripts(&self, manifest: &Manifest) -> Option<(Vec<String>, Vec<String>)> {
        if self.context.iter().any(|line| line.starts_with("cd ")) {
            return None;
        }
        let name = self.program();
        let words = words::before_operators(self.words.get(1..)?);
        let words = words::without(words, &["-s", "--silent", "--if-present"], &[]);
        if SEQUENCERS.contains(&name.as_str()) {
            let patterns = words.iter().filter(|word| !word.starts_with('-'));
            let scripts: Option<Vec<_>> = patterns.map(|word| matching(manifest, word)).collect();
            return Some((scripts?.concat(), Vec::new()));
        }
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (script, arguments) = match (name.as_str(), words.as_slice()) {
            ("node", ["--run", script, rest @ ..]) => (*script, rest),
            (name, _) if !MANAGERS.contains(&name) => return None,
            (_, ["run" | "run-script", script, rest @ ..]) => (*script, rest),
            (_, ["t" | "test", rest @ ..]) => ("test", rest),
            ("pnpm" | "yarn", [script, rest @ ..]) => (*script, rest),
            _ => return None,
        };
        // npm keeps the options before `--` for itself, and they may choose other packages.
        let arguments = match arguments {
            ["--", rest @ ..] => rest,
            [option, ..] if name == "npm" && option.starts_with('-') => return None,
            all => all,
        };
        let script = unquoted(script);
        manifest.script(&script)?;
        let arguments = arguments.iter().map(|word| (*word).to_owned());
        Some((vec![script], arguments.collect()))
    }
}

fn matching(manifest: &Manifest, word: &str) -> Option<Vec<String>> {
    let pattern = unquoted(word);
    let launchers = ["npm:", "pnpm:", "yarn:", "npm run "];
    let mut bare = launchers
        .iter()
        .filter_map(|start| pattern.strip_prefix(start));
    // `*` stops at a colon there, as it does at a slash here.
    let glob = Glob::new(&bare.next().unwrap_or(&pattern).replace(':', "/")).ok()?;
    let depth = |name: &str| name.matches([':', '/']).count();
    let names = manifest.script_names().filter(|name| {
        glob.compile_matcher().is_match(name.replace(':', "/"))
            && (pattern.contains("**") || depth(name) == depth(glob.glob()))
    });
    Some(names.map(str::to_owned).collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

/// The commands that `line` runs in the package, in order.
pub(super) fn calls(line: &str, manifest: &Manifest) -> Vec<Call> {
    expand(line, manifest, Call::default(), 0)
}

fn expand(line: &str, manifest: &Manifest, mut outer: Call, depth: usize) -> Vec<Call> {
    let mut calls = Vec::new();
    for words in words::commands(line) {
        if words::sets_context(&words) {
            outer.context.push(words.join(" "));
            continue;
        }
        let mut call = Call {
            words,
            ..outer.clone()
        };
        call.unwrap(manifest);
        let Some((scripts, arguments)) = call.scripts(manifest).filter(|_| depth < MOST_NESTED)
        else {
            calls.push(call);
            continue;
        };
        for script in scripts {
            for name in [
                format!("pre{script}"),
                script.clone(),
                format!("post{script}"),
            ] {
                let Some(body) = manifest.script(&name) else {
                    continue;
                };
                let passed = if name == script { &arguments[..] } else { &[] };
                let mut inner = call.clone();
                let event = format!("export npm_lifecycle_event={}", words::quoted(&name));
                inner.context.push(event);
                let line = format!("{body} {}", passed.join(" "));
                calls.extend(expand(&line, manifest, inner, depth + 1));
            }
        }
    }
    calls
}
