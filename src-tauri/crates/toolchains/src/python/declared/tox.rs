//! The commands of tox's environment for the Python at hand.

use std::collections::BTreeMap;

use darner_domain::pattern;
use toml::Value;

use super::{Declared, Files, TEMPORARY, assignment, strings, word};
use crate::recipe::Steps;
use crate::words::quoted;

const FOR_TESTS: [&str; 4] = ["test", "tests", "unit", "py"];
const COMMANDS: [&str; 3] = ["commands_pre", "commands", "commands_post"];
const SOURCE_FOLDERS: [&str; 3] = ["src/", "lib/", ""];
/// Substitutions that lead in a circle end here.
const MOST_SUBSTITUTIONS: usize = 200;

pattern!(CONDITION = r"^([\w!{},.-]+):\s+(.*)$");
pattern!(INNERMOST = r"\{([^{}]*)\}");
pattern!(LEADS_UP = r"(?:^|[=:])\.\.(?:/|$)");
pattern!(INSTALLED = r"\{env_?site_?packages_?dir\}(?:/|\{/\})([\w.-]+)");
pattern!(CONTINUATION = r"\\\r?\n\s*");
pattern!(COMMENT = r"(?m)^\s*[#;].*\n?|\s#\s.*");

/// By section, the lines of each key. Keys have no underscores, since tox takes both spellings.
type Sections = BTreeMap<String, BTreeMap<String, Vec<String>>>;

struct Settings<'a> {
    sections: Sections,
    /// The environment's own section, and then the one that all share.
    searched: [String; 2],
    factors: Vec<String>,
    files: Files<'a>,
}

pub(super) fn read(files: Files<'_>, name: Option<&str>) -> Option<Declared> {
    let in_toml = || {
        let table = files.toml("pyproject.toml", &["tool", "tox"]);
        let table = table.or_else(|| files.toml("tox.toml", &[]))?;
        let legacy = table.get("legacy_tox_ini").and_then(Value::as_str);
        Some(legacy.map_or_else(|| from_toml(&table), from_ini))
    };
    let sections = files
        .text("tox.ini")
        .map(|it| from_ini(&it))
        .or_else(in_toml)?;
    let usual = format!("py{}", files.python.replace('.', ""));
    let has_commands = |name: &&str| {
        let section = sections.get(&format!("testenv:{name}"));
        section.is_some_and(|it| it.contains_key("commands"))
    };
    let mut names = [usual.as_str()].into_iter().chain(FOR_TESTS);
    let chosen = name.or_else(|| names.find(has_commands)).unwrap_or(&usual);
    let mut factors = Vec::from_iter(chosen.split('-').map(str::to_owned));
    if name.is_none_or(|name| name == "py") {
        factors.extend(FOR_TESTS.map(str::to_owned));
        factors.extend(["py3", &usual, files.python].map(str::to_owned));
    }
    let settings = Settings {
        searched: [format!("testenv:{chosen}"), "testenv".to_owned()],
        sections: sections.clone(),
        factors,
        files,
    };
    (!settings.lines("commands").is_empty()).then(|| Declared {
        shown: format!("tox -e {chosen}"),
        steps: settings.steps(),
    })
}

fn from_ini(text: &str) -> Sections {
    let text = COMMENT.replace_all(text, "");
    let (mut sections, mut section, mut key) = (Sections::new(), String::new(), String::new());
    for line in CONTINUATION.replace_all(&text, " ").lines() {
        let value = match line.split_once('=') {
            _ if line.starts_with([' ', '\t']) => line,
            _ if line.starts_with('[') => {
                section = line.trim().trim_matches(['[', ']']).to_owned();
                continue;
            }
            Some((name, value)) => {
                key = name.trim().replace('_', "");
                value
            }
            None => continue,
        };
        let keys = sections.entry(section.clone()).or_default();
        let lines = keys.entry(key.clone()).or_default();
        lines.extend(Some(value.trim().to_owned()).filter(|it| !it.is_empty()));
    }
    sections
}

fn from_toml(table: &Value) -> Sections {
    let argument =
        |value: &Value| match (value.as_str(), value.get("replace").and_then(Value::as_str)) {
            (Some(text), _) if text.starts_with("{posargs") => text.to_owned(),
            (Some(text), _) => quoted(text),
            (_, Some("posargs")) => {
                Vec::from_iter(strings(value.get("default")).into_iter().map(quoted)).join(" ")
            }
            // No substitution has this name, so it is reported.
            _ => "{replace}".to_owned(),
        };
    let lines = |value: &Value| match value {
        Value::Array(commands) => Vec::from_iter(commands.iter().map(|it| match it {
            Value::Array(words) => Vec::from_iter(words.iter().map(argument)).join(" "),
            other => argument(other),
        })),
        Value::Table(variables) => Vec::from_iter(
            variables
                .iter()
                .map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or("{replace}"))),
        ),
        other => Vec::from_iter(other.as_str().map(str::to_owned)),
    };
    let named = table
        .get("env")
        .and_then(Value::as_table)
        .into_iter()
        .flatten();
    let named = named.map(|(name, it)| (format!("testenv:{name}"), it));
    let shared = table
        .get("env_run_base")
        .map(|it| ("testenv".to_owned(), it));
    let section = |(name, keys): (String, &Value)| {
        let keys = keys.as_table().into_iter().flatten();
        (
            name,
            keys.map(|(key, it)| (key.replace('_', ""), lines(it)))
                .collect(),
        )
    };
    named.chain(shared).map(section).collect()
}

impl Settings<'_> {
    fn steps(&self) -> Steps {
        let mut start = self.files.start();
        let folder = self.values("changedir", ".")?.pop().unwrap_or_default();
        let cannot_enter = || format!("changedir = {folder}");
        if !folder.contains(TEMPORARY) {
            start.enter(&folder)?;
        }
        // tox makes an empty folder, so that tests import the installed copy and not the sources.
        // Here the sources are what must be tested, so the commands stay in the package.
        let is_made = folder.contains(TEMPORARY) || !self.files.has_folder(&start.folder);
        if is_made {
            start = self.files.start();
        }
        let inner = start.folder.strip_prefix(self.files.package);
        let depth = inner.ok_or_else(cannot_enter)?.matches('/').count();
        let root = if depth == 0 {
            ".".to_owned()
        } else {
            vec![".."; depth].join("/")
        };
        for line in self.values("setenv", &root)? {
            let (name, value) = line.split_once('=').ok_or(line.clone())?;
            start.variables.push(assignment(name, value));
        }
        let mut steps = Vec::new();
        for key in COMMANDS {
            for line in self.values(key, &root)? {
                let words = shlex::split(line.trim_start_matches('-')).ok_or(line.clone())?;
                if is_made && words.iter().any(|it| LEADS_UP.is_match(it)) {
                    return Err(cannot_enter());
                }
                let mut words = Vec::from_iter(words.iter().map(|it| word(it)));
                words.extend(line.starts_with('-').then(|| "|| true".to_owned()));
                steps.extend(start.followed_by(&words.join(" "))?);
            }
        }
        Ok(steps)
    }

    fn lines(&self, key: &str) -> Vec<String> {
        let mut sections = self.searched.iter();
        (sections.find_map(|section| self.lines_in(section, key))).unwrap_or_default()
    }

    /// Those whose condition holds.
    fn lines_in(&self, section: &str, key: &str) -> Option<Vec<String>> {
        let lines = self.sections.get(section)?.get(&key.replace('_', ""))?;
        let kept = lines
            .iter()
            .filter_map(|line| match CONDITION.captures(line) {
                Some(found) => self.holds(&found[1]).then(|| found[2].to_owned()),
                None => Some(line.clone()),
            });
        Some(kept.collect())
    }

    fn holds(&self, condition: &str) -> bool {
        if let Some(group) = INNERMOST.captures(condition) {
            let mut choices = group[1].split(',');
            return choices.any(|it| self.holds(&condition.replacen(&group[0], it, 1)));
        }
        let has = |factor: &str| self.factors.iter().any(|it| it == factor);
        let is_met = |it: &str| it.strip_prefix('!').map_or_else(|| has(it), |it| !has(it));
        condition.split(',').any(|all| all.split('-').all(is_met))
    }

    /// The lines of a key after substitution. `root` is the way to the package.
    fn values(&self, key: &str, root: &str) -> Result<Vec<String>, String> {
        let mut text = self.lines(key).join("\n");
        for _ in 0..MOST_SUBSTITUTIONS {
            text = self.with_sources(&text);
            let Some(found) = INNERMOST.captures(&text) else {
                return Ok(text.replace(" []", "").lines().map(str::to_owned).collect());
            };
            let value = self.substitute(&found[1], root).ok_or(&found[0])?;
            text.replace_range(found.get_match().range(), &value);
        }
        Err(key.to_owned())
    }

    /// Names the project's own sources in place of the copy that tox would install.
    fn with_sources(&self, text: &str) -> String {
        let source = |found: &regex::Captures<'_>| {
            let mut places = SOURCE_FOLDERS.iter().map(|it| format!("{it}{}", &found[1]));
            let place = places.find(|place| {
                let path = format!("{}{place}", self.files.package);
                self.files.tree.file(&path).is_some() || self.files.has_folder(&(path + "/"))
            });
            place.map_or_else(|| found[0].to_owned(), |it| format!("{{toxinidir}}/{it}"))
        };
        INSTALLED.replace_all(text, source).into_owned()
    }

    fn substitute(&self, reference: &str, root: &str) -> Option<String> {
        if let Some((section, key)) = reference
            .strip_prefix('[')
            .and_then(|it| it.split_once(']'))
        {
            return Some(self.lines_in(section, key)?.join("\n"));
        }
        let (name, rest) = reference.split_once(':').unwrap_or((reference, ""));
        let value = match name.replace('_', "").as_str() {
            "" if reference == ":" => ":",
            "/" => "/",
            "posargs" => rest,
            "env" => {
                let (name, default) = rest.split_once(':').unwrap_or((rest, ""));
                let set = self.lines("setenv").into_iter().find_map(|line| {
                    let (known, value) = line.split_once('=')?;
                    (known.trim() == name && !value.contains(name)).then(|| value.trim().to_owned())
                });
                return Some(set.unwrap_or_else(|| default.to_owned()));
            }
            "tty" => rest.split_once(':').map_or("", |it| it.1),
            "toxinidir" | "toxroot" => root,
            "envpython" | "basepython" => "python",
            "envname" => &self.factors[0],
            "envtmpdir" | "envlogdir" | "envdir" | "tempdir" | "toxworkdir" | "workdir" => {
                TEMPORARY
            }
            _ => return None,
        };
        Some(value.to_owned())
    }
}
