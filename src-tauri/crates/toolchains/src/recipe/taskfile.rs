//! Reads a Taskfile without running Task, which would run the repository's code.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::{Step, Steps, filled};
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

pub(super) struct Taskfile(Yaml);

impl Taskfile {
    pub(super) fn parse(text: &str) -> Self {
        let documents = YamlLoader::load_from_str(text).unwrap_or_default();
        Self(documents.into_iter().next().unwrap_or(Yaml::Null))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        !self.0["tasks"][name].is_badvalue()
    }

    pub(super) fn steps(&self, start: Step, name: &str) -> Steps {
        self.run(&start, name, &mut 0)
    }

    fn run(&self, root: &Step, name: &str, calls: &mut usize) -> Steps {
        let task = &self.0["tasks"][name];
        *calls += 1;
        if task.is_badvalue() || *calls > MOST_CALLS {
            return Err(format!("task: {name}"));
        }
        let is_known = |key: &str| KNOWN_KEYS.split(' ').any(|it| it == key);
        if let Some((key, _)) = pairs(task).find(|it| !is_known(it.0)) {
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
