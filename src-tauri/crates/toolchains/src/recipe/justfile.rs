//! Reads a justfile without running just, which would run the repository's code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use darner_domain::{SourceTree, pattern};
use darner_sandbox::normalized;

use super::{Step, Steps, filled, is_among};
use crate::words::{quoted, split, unquoted};

pub(super) const NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

pattern!(VARIABLE = r"^(?<export>export +)?(?<name>[\w-]+) *:= *(?<value>.*)$");
pattern!(LITERAL = r#"^(?:"([^"\\]*)"|'([^']*)')\s*(?:#.*)?$"#);
pattern!(
    RECIPE = r#"^@?(?<name>[\w-]+)(?<parameters>(?:[^:'"]|'[^']*'|"[^"]*")*):(?<rest>[^=#][^#]*)?(?:#.*)?$"#
);
pattern!(ALIAS = r"^alias +([\w-]+) *:= *([\w-]+)");
pattern!(CONTINUATION = r"\\\r?\n\s*");
pattern!(
    HARMLESS_SETTING = r"^set +(?:quiet|ignore-comments|fallback|unstable|windows-\w+|positional-arguments|shell.*sh)\b"
);
pattern!(ATTRIBUTE = r#"([\w-]+)(?:\s*\([^)]*\)|\s*:\s*(?:"[^"]*"|'[^']*'))?"#);
pattern!(IMPORT = r#"(?m)^import(?<optional>\?)? +["'](?<path>[^"']*)["'].*$"#);
pattern!(MODULE = r"^mod\?? +([\w-]+)");

const HARMLESS_ATTRIBUTES: &str = "group doc private default no-exit-message";
const SYSTEMS: &str = "unix linux macos windows openbsd freebsd netbsd dragonfly";
/// Files that import each other in a circle end here.
const DEEPEST_IMPORT: usize = 4;

#[derive(Default)]
struct Recipe {
    parameters: Vec<String>,
    dependencies: String,
    lines: Vec<String>,
    /// An attribute that changes how it runs.
    obstacle: Option<String>,
}

#[derive(Default)]
pub(super) struct Justfile {
    /// Those whose value is plain text.
    variables: BTreeMap<String, String>,
    exported: Vec<String>,
    recipes: BTreeMap<String, Recipe>,
    /// A setting that changes how every recipe runs.
    obstacle: Option<String>,
    /// It imports a file that could not be read, and that may hold any recipe.
    is_partial: bool,
}

/// The text with each imported file in place of its line. The line of a missing file stays.
pub(super) fn with_imports(tree: &dyn SourceTree, folder: &str, text: &str) -> String {
    fn expand(tree: &dyn SourceTree, folder: &Path, text: &str, depth: usize) -> String {
        let imported = |found: &regex::Captures<'_>| {
            let path = normalized(&folder.join(&found["path"]));
            match tree.text(&path.to_string_lossy()) {
                Some(text) if depth < DEEPEST_IMPORT => {
                    expand(tree, path.parent().unwrap_or(folder), &text, depth + 1)
                }
                None if found.name("optional").is_some() => String::new(),
                _ => found[0].to_owned(),
            }
        };
        IMPORT.replace_all(text, imported).into_owned()
    }
    expand(tree, Path::new(folder), text, 0)
}

impl Justfile {
    pub(super) fn parse(text: &str) -> Self {
        let mut file = Self::default();
        let (mut current, mut attributes) = (None, Vec::new());
        for line in CONTINUATION.replace_all(text, " ").lines() {
            if line.starts_with([' ', '\t']) {
                let recipe = current.as_ref().and_then(|it| file.recipes.get_mut(it));
                recipe
                    .into_iter()
                    .for_each(|it| it.lines.push(line.trim().to_owned()));
            } else if line.starts_with('[') {
                let list = line.rsplit_once(']').map_or(line, |it| it.0);
                attributes.extend(ATTRIBUTE.captures_iter(list).map(|it| it[1].to_owned()));
            } else if IMPORT.is_match(line) {
                (file.obstacle, file.is_partial) = (Some(line.to_owned()), true);
            } else if let Some(module) = MODULE.captures(line) {
                let recipe = file.recipes.entry(module[1].to_owned()).or_default();
                recipe.obstacle = Some(line.to_owned());
                attributes.clear();
            } else if line.starts_with("set ") && !HARMLESS_SETTING.is_match(line) {
                file.obstacle = Some(line.to_owned());
            } else if let Some(alias) = ALIAS.captures(line) {
                let recipe = file.recipes.entry(alias[1].to_owned()).or_default();
                recipe.dependencies = alias[2].to_owned();
            } else if let Some(found) = VARIABLE.captures(line) {
                let (name, value) = (found["name"].to_owned(), LITERAL.captures(&found["value"]));
                let value = value.and_then(|it| Some(it.get(1).or(it.get(2))?.as_str().to_owned()));
                file.exported
                    .extend(found.name("export").map(|_| name.clone()));
                file.variables.extend(value.map(|value| (name, value)));
            } else if let Some(found) = RECIPE.captures(line) {
                let (systems, mut others): (Vec<_>, Vec<_>) =
                    attributes.drain(..).partition(|it| is_among(SYSTEMS, it));
                others.retain(|it| !is_among(HARMLESS_ATTRIBUTES, it));
                let is_ours = |it: &String| it == "unix" || it == std::env::consts::OS;
                current = Some(found["name"].to_owned())
                    .filter(|_| systems.is_empty() || systems.iter().any(is_ours));
                let recipe = Recipe {
                    parameters: split(&found["parameters"]),
                    dependencies: found.name("rest").map_or("", |it| it.as_str()).to_owned(),
                    lines: Vec::new(),
                    obstacle: others.first().map(|it| format!("[{it}]")),
                };
                file.recipes
                    .extend(current.clone().map(|name| (name, recipe)));
            }
        }
        file
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.is_partial || self.recipes.contains_key(name)
    }

    pub(super) fn steps(&self, mut start: Step, name: &str) -> Steps {
        self.obstacle.clone().map_or(Ok(()), Err)?;
        for name in &self.exported {
            let value = self.variables.get(name).ok_or(format!("export {name}"))?;
            start.variables.push(format!("{name}={}", quoted(value)));
        }
        self.run(&start, name, &mut BTreeSet::new())
    }

    fn run(&self, start: &Step, name: &str, done: &mut BTreeSet<String>) -> Steps {
        let recipe = self.recipes.get(name).ok_or(name)?;
        recipe.obstacle.clone().map_or(Ok(()), Err)?;
        if !done.insert(name.to_owned()) {
            return Ok(Vec::new());
        }
        let mut values = self.variables.clone();
        for parameter in &recipe.parameters {
            let (name, value) = match parameter.trim_start_matches(['*', '+']).split_once('=') {
                Some((name, value)) if LITERAL.is_match(value) => (name, unquoted(value)),
                None if parameter.starts_with('*') => (&parameter[1..], String::new()),
                _ => return Err(parameter.clone()),
            };
            match name.starts_with('$') {
                true => return Err(parameter.clone()),
                false => values.insert(name.to_owned(), value),
            };
        }
        let dependencies = &recipe.dependencies;
        let (before, after) = dependencies.split_once("&&").unwrap_or((dependencies, ""));
        let mut steps = Vec::new();
        for other in before.split_whitespace() {
            steps.extend(self.run(start, other, done)?);
        }
        for line in &recipe.lines {
            // A script of its own, or a line whose failure does not count.
            if line.starts_with("#!") || line.trim_start_matches('@').starts_with('-') {
                return Err(line.clone());
            }
            let line = filled(line.trim_start_matches('@'), |it| values.get(it).cloned())?;
            steps.extend(start.followed_by(&line)?);
        }
        for other in after.split_whitespace() {
            steps.extend(self.run(start, other, done)?);
        }
        Ok(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Result<Vec<String>, String> {
        let steps = Justfile::parse(text).steps(Step::default(), "test")?;
        Ok(steps.iter().map(|it| it.runner_line("")).collect())
    }

    #[test]
    fn a_recipe_brings_its_dependencies_and_variables() {
        let text = "set quiet\nfolder := 'tests'\nexport MODE := \"a b\"\nnow := `date`\n\n\
            # Runs all.\n[group('dev')]\ntest mark=\"a:b\" *args: generate && lint # fast\n    @pytest {{folder}} \\\n      -m {{ mark }} {{args}}\n\n\
            generate:\n  python gen.py\nlint:\n\truff check\n[windows]\ntest:\n  py -m pytest\n[private, openbsd]\ntest:\n  true\n";
        let expected = ["python gen.py", "pytest tests -m a:b", "ruff check"];
        assert_eq!(
            lines(text),
            Ok(expected.map(|it| format!("MODE='a b' {it}")).into())
        );
    }

    #[test]
    fn an_imported_file_brings_its_recipes() {
        let files = [
            ("api/just/all.just", "import 'test.just'\n"),
            ("api/just/test.just", "test:\n  pytest -q\n"),
        ];
        let text = "import 'just/all.just'\nimport? 'local.just'\n";
        let whole = with_imports(&darner_domain::MemoryTree::of(&files), "api/", text);
        assert_eq!(lines(&whole), Ok(vec!["pytest -q".to_owned()]));
    }

    #[test]
    fn what_only_just_could_tell_is_named() {
        for (text, part) in [
            ("now := `date`\ntest:\n  pytest {{now}}\n", "{{now}}"),
            (
                "test:\n  #!/usr/bin/env bash\n  pytest\n",
                "#!/usr/bin/env bash",
            ),
            ("test name:\n  pytest\n", "name"),
            ("[no-cd]\ntest:\n  pytest\n", "[no-cd]"),
            ("[private, no-cd]\ntest:\n  pytest\n", "[no-cd]"),
            ("set dotenv-load\ntest:\n  pytest\n", "set dotenv-load"),
            ("import 'gone.just'\n", "import 'gone.just'"),
            ("mod test\n", "mod test"),
            ("set export\ntest:\n  pytest\n", "set export"),
            ("test: (build 'fast')\n  pytest\n", "(build"),
        ] {
            assert_eq!(lines(text), Err(part.to_owned()));
        }
    }
}
