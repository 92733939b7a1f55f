//! Reads a justfile without running just, which would run the repository's code.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::pattern;

use super::{Step, Steps, filled};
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
    HARMLESS_SETTING = r"^set +(?:quiet|ignore-comments|fallback|unstable|windows-\w+|dotenv-load|positional-arguments|shell.*sh)\b"
);
pattern!(
    HARMLESS_ATTRIBUTE = r"^\[(?:group|doc|private|default|no-exit-message|unix|linux|macos)\b"
);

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
}

impl Justfile {
    pub(super) fn parse(text: &str) -> Self {
        let mut file = Self::default();
        let (mut current, mut attribute) = (None, None);
        for line in CONTINUATION.replace_all(text, " ").lines() {
            if line.starts_with([' ', '\t']) {
                let recipe = current.as_ref().and_then(|it| file.recipes.get_mut(it));
                recipe
                    .into_iter()
                    .for_each(|it| it.lines.push(line.trim().to_owned()));
            } else if line.starts_with('[') && !HARMLESS_ATTRIBUTE.is_match(line) {
                attribute = Some(line.to_owned());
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
                let attribute = attribute.take();
                current = Some(found["name"].to_owned())
                    .filter(|_| attribute.as_deref() != Some("[windows]"));
                let recipe = Recipe {
                    parameters: split(&found["parameters"]),
                    dependencies: found.name("rest").map_or("", |it| it.as_str()).to_owned(),
                    lines: Vec::new(),
                    obstacle: attribute,
                };
                file.recipes
                    .extend(current.clone().map(|name| (name, recipe)));
            }
        }
        file
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.recipes.contains_key(name)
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
        let text = "set dotenv-load\nfolder := 'tests'\nexport MODE := \"a b\"\nnow := `date`\n\n\
            # Runs all.\n[group('dev')]\ntest mark=\"a:b\" *args: generate && lint # fast\n    @pytest {{folder}} \\\n      -m {{ mark }} {{args}}\n\n\
            generate:\n  python gen.py\nlint:\n\truff check\n[windows]\ntest:\n  py -m pytest\n";
        let expected = ["python gen.py", "pytest tests -m a:b", "ruff check"];
        assert_eq!(
            lines(text),
            Ok(expected.map(|it| format!("MODE='a b' {it}")).into())
        );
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
            ("set export\ntest:\n  pytest\n", "set export"),
            ("test: (build 'fast')\n  pytest\n", "(build"),
        ] {
            assert_eq!(lines(text), Err(part.to_owned()));
        }
    }
}
