//! Reads a Taskfile without running Task, which would run the repository's code.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::{Step, Steps, filled, is_among};
use crate::words::quoted;

pub(super) const NAMES: [&str; 4] = [
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
];
/// Tasks that call each other in a circle end here.
const MOST_CALLS: usize = 50;
/// The other keys of a task change what runs.
const KNOWN_KEYS: &str = "cmd cmds deps dir env vars desc summary aliases label silent internal sources generates method run";

const KNOWN_TOP_KEYS: &str =
    "version vars env tasks includes silent output method run interval set shopt";

pub(super) struct Taskfile(Yaml);

impl Taskfile {
    pub(super) fn parse(text: &str) -> Self {
        let documents = YamlLoader::load_from_str(text).unwrap_or_default();
        Self(documents.into_iter().next().unwrap_or(Yaml::Null))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        let may_bring_it = |(included, how): (&str, &Yaml)| {
            included == name || how["flatten"].as_bool() == Some(true)
        };
        self.task(name).is_some() || pairs(&self.0["includes"]).any(may_bring_it)
    }

    fn task(&self, name: &str) -> Option<&Yaml> {
        let tasks = || pairs(&self.0["tasks"]);
        let has_alias = |task: &Yaml| {
            items(&task["aliases"])
                .iter()
                .any(|it| it.as_str() == Some(name))
        };
        let found = tasks().find(|it| it.0 == name);
        Some(found.or_else(|| tasks().find(|it| has_alias(it.1)))?.1)
    }

    pub(super) fn steps(&self, start: Step, name: &str) -> Steps {
        match pairs(&self.0).find(|it| !is_among(KNOWN_TOP_KEYS, it.0)) {
            Some((key, _)) => Err(format!("{key}:")),
            None => self.run(&start, name, &mut 0),
        }
    }

    fn run(&self, root: &Step, name: &str, calls: &mut usize) -> Steps {
        *calls += 1;
        let task = self.task(name).filter(|_| *calls <= MOST_CALLS);
        let task = task.ok_or(format!("task: {name}"))?;
        if let Some((key, _)) = pairs(task).find(|it| !is_among(KNOWN_KEYS, it.0)) {
            return Err(format!("{key}:"));
        }
        let mut values = BTreeMap::from([("CLI_ARGS", Some(String::new()))]);
        let variables = pairs(&self.0["vars"]).chain(pairs(&task["vars"]));
        values.extend(variables.map(|(name, value)| (name, plain(value))));
        let fill = |text: &str| filled(text, |it| values.get(it.strip_prefix('.')?).cloned()?);
        let mut start = root.clone();
        if let Some(folder) = task["dir"].as_str() {
            start.enter(&fill(folder)?)?;
        }
        for (name, value) in pairs(&self.0["env"]).chain(pairs(&task["env"])) {
            let value = fill(&plain(value).ok_or(format!("env: {name}"))?)?;
            start.variables.push(format!("{name}={}", quoted(&value)));
        }
        let mut steps = Vec::new();
        for other in items(&task["deps"]) {
            let name = other.as_str().or(only(other, "task")).ok_or("deps:")?;
            steps.extend(self.run(root, name, calls)?);
        }
        let short = Some(task).filter(|it| it.as_hash().is_none());
        for command in short
            .into_iter()
            .chain([&task["cmd"], &task["cmds"]])
            .flat_map(items)
        {
            match (
                command.as_str().or(only(command, "cmd")),
                only(command, "task"),
            ) {
                (Some(line), _) => steps.extend(start.followed_by(&fill(line)?)?),
                (_, Some(other)) => steps.extend(self.run(root, other, calls)?),
                _ => return Err("cmds:".to_owned()),
            }
        }
        Ok(steps)
    }
}

fn pairs(table: &Yaml) -> impl Iterator<Item = (&str, &Yaml)> {
    let all = table.as_hash().into_iter().flatten();
    all.filter_map(|(key, value)| Some((key.as_str()?, value)))
}

fn items(value: &Yaml) -> &[Yaml] {
    match value {
        Yaml::Array(items) => items,
        Yaml::BadValue | Yaml::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// The text under `key`, if nothing beside it changes how it runs.
fn only<'a>(table: &'a Yaml, key: &str) -> Option<&'a str> {
    let is_alone = pairs(table).all(|it| [key, "silent"].contains(&it.0));
    table[key].as_str().filter(|_| is_alone)
}

fn plain(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(it) => Some(it.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Result<Vec<String>, String> {
        let steps = Taskfile::parse(text).steps(Step::default(), "test")?;
        Ok(steps.iter().map(|it| it.runner_line("")).collect())
    }

    #[test]
    fn a_task_brings_its_dependencies_folder_and_variables() {
        let text = "version: '3'\nvars: {TAGS: db}\ntasks:\n  generate: go generate ./...\n  lint: [go vet ./...]\n  \
            test:\n    deps: [generate]\n    dir: api\n    env: {MODE: a b}\n    cmds:\n      - go test -tags {{.TAGS}} ./... {{.CLI_ARGS}}\n      - task: lint\n";
        let tests = "cd api && MODE='a b' go test -tags db ./...";
        assert_eq!(
            lines(text).unwrap(),
            ["go generate ./...", tests, "go vet ./..."]
        );
    }

    #[test]
    fn an_alias_is_followed_and_what_comes_from_other_files_is_named() {
        for (text, expected) in [
            (
                "tasks: {unit: {aliases: [test], cmd: pytest}}",
                Ok(vec!["pytest".to_owned()]),
            ),
            (
                "{dotenv: [a.env], tasks: {test: pytest}}",
                Err("dotenv:".to_owned()),
            ),
            (
                "includes: {dev: {taskfile: dev.yml, flatten: true}}",
                Err("task: test".to_owned()),
            ),
        ] {
            assert!(Taskfile::parse(text).has("test"), "{text}");
            assert_eq!(lines(text), expected);
        }
    }

    #[test]
    fn what_only_task_could_tell_is_named() {
        for (task, part) in [
            ("{vars: {A: {sh: date}}, cmd: 'echo {{.A}}'}", "{{.A}}"),
            (
                "{preconditions: [test -f a], cmd: pytest}",
                "preconditions:",
            ),
            ("{cmds: [{cmd: pytest, ignore_error: true}]}", "cmds:"),
            ("{deps: [test]}", "task: test"),
        ] {
            assert_eq!(
                lines(&format!("tasks: {{test: {task}}}")),
                Err(part.to_owned())
            );
        }
    }
}
