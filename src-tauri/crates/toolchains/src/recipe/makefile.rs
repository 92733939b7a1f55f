//! Reads a Makefile without running make, which would run the repository's code.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use darner_domain::{SourceTree, pattern};

use super::make_variables::{ASSIGNMENT, MOST_NESTED, Variables};
use super::{Step, Steps};
use crate::words::{program, unquoted};

/// In the order in which make looks for them.
pub(super) const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MOST_STEPS: usize = 200;

pattern!(RULE = r"^(?<targets>(?:\$\([^)]*\)|[^:=])+?)\s*::?(?<rest>.*)$");
pattern!(COMPARISON = r#"^(?:\((.*?),\s*(.*)\)|["'](.*?)["']\s+["'](.*?)["'])$"#);
pattern!(CONTINUATION = r"[ \t]*\\\r?\n\s*");
pattern!(COMMENT = r"(?:^|[^\\])(#.*)");

#[derive(Default)]
struct Rule {
    prerequisites: String,
    assignments: Vec<String>,
    lines: Vec<String>,
    /// The condition on which it depends, if that cannot be decided.
    doubt: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Branch {
    Taken,
    NotYet,
    Over,
    Unknown(String),
}

pub(super) struct Makefile<'a> {
    tree: &'a dyn SourceTree,
    start: Step,
    variables: Variables,
    rules: BTreeMap<String, Rule>,
    /// An included file that is not there to read.
    unread: Option<String>,
}

/// The path and the text of the Makefile in `folder`.
pub(super) fn find(tree: &dyn SourceTree, folder: &str) -> Option<(String, String)> {
    let mut paths = NAMES.iter().map(|name| format!("{folder}{name}"));
    paths.find_map(|path| tree.text(&path).map(|text| (path, text)))
}

impl<'a> Makefile<'a> {
    pub(super) fn read(tree: &'a dyn SourceTree, folder: &str) -> Option<Self> {
        let start = Step {
            folder: folder.to_owned(),
            ..Step::default()
        };
        Self::started(tree, start, Variables::default())
    }

    fn started(tree: &'a dyn SourceTree, start: Step, variables: Variables) -> Option<Self> {
        let (_, text) = find(tree, &start.folder)?;
        let mut makefile = Self {
            tree,
            start,
            variables,
            rules: BTreeMap::new(),
            unread: None,
        };
        makefile.parse(&text, 0);
        Some(makefile)
    }

    pub(super) fn has(&self, target: &str) -> bool {
        self.rules.contains_key(target)
    }

    pub(super) fn steps(&self, target: &str) -> Steps {
        self.make(target, &self.variables, &mut BTreeSet::new(), 0)
    }

    fn parse(&mut self, text: &str, depth: usize) {
        let text = CONTINUATION.replace_all(text, " ");
        let (mut branches, mut targets) = (Vec::new(), Vec::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let is_active = |it: &Branch| matches!(it, Branch::Taken | Branch::Unknown(_));
            let is_active = branches.iter().all(is_active);
            let doubt = branches.iter().find_map(|it| match it {
                Branch::Unknown(condition) => Some(condition.clone()),
                _ => None,
            });
            if let Some(command) = line.strip_prefix('\t').filter(|_| !targets.is_empty()) {
                if is_active {
                    self.extend_rules(&targets, doubt, |it| it.lines.push(command.to_owned()));
                }
                continue;
            }
            let comment = COMMENT.captures(line).and_then(|it| it.get(1));
            let line = line[..comment.map_or(line.len(), |it| it.start())].trim();
            let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => branches.push(self.decide(line)),
                "else" => {
                    if let Some(last) = branches.last_mut() {
                        *last = match last {
                            Branch::NotYet if rest.is_empty() => Branch::Taken,
                            Branch::NotYet => self.decide(rest.trim()),
                            Branch::Taken | Branch::Over => Branch::Over,
                            Branch::Unknown(_) => last.clone(),
                        };
                    }
                }
                "endif" => drop(branches.pop()),
                "define" => {
                    lines.find(|line| line.trim() == "endef");
                    let name = rest.split([' ', '=', ':']).next().unwrap_or(rest);
                    (self.variables.values).insert(name.to_owned(), Err(line.to_owned()));
                }
                _ if !is_active || line.is_empty() => {}
                _ if self.variables.assign(line, doubt.as_ref()) => targets.clear(),
                "export" => {
                    self.variables.exports_all |= rest.is_empty();
                    (self.variables.exported).extend(rest.split_whitespace().map(str::to_owned));
                }
                "include" | "-include" | "sinclude" => self.include(line, rest, doubt, depth),
                _ => targets = self.add_rule(line, doubt),
            }
        }
    }

    fn decide(&self, condition: &str) -> Branch {
        let (word, rest) = condition.split_once([' ', '\t']).unwrap_or_default();
        let rest = rest.trim();
        let sides = match COMPARISON.captures(rest) {
            Some(found) => found.extract::<2>().1.map(str::to_owned),
            None => [format!("$({rest})"), String::new()],
        };
        let [Ok(left), Ok(right)] = sides.map(|it| self.variables.literal(&it)) else {
            return Branch::Unknown(condition.to_owned());
        };
        match (left.trim() == right.trim()) == ["ifeq", "ifndef"].contains(&word) {
            true => Branch::Taken,
            false => Branch::NotYet,
        }
    }

    fn include(&mut self, line: &str, files: &str, doubt: Option<String>, depth: usize) {
        let files = self.variables.literal(files);
        let Some(files) = files
            .ok()
            .filter(|_| doubt.is_none() && depth < MOST_NESTED)
        else {
            return self.unread = Some(line.to_owned());
        };
        for file in files.split_whitespace() {
            let path = format!("{}{}", self.start.folder, file.trim_start_matches("./"));
            match self.tree.text(&path) {
                Some(text) => self.parse(&text, depth + 1),
                // An optional file holds a developer's own settings.
                None if !line.starts_with("include") && !file.contains('*') => {}
                None => self.unread = Some(line.to_owned()),
            }
        }
    }

    /// Gives the rule's targets, to which the recipe that follows belongs.
    fn add_rule(&mut self, line: &str, doubt: Option<String>) -> Vec<String> {
        let Some(found) = RULE.captures(line) else {
            return Vec::new();
        };
        let names = self.variables.expand(&found["targets"], 0);
        let names = names.unwrap_or_else(|_| found["targets"].to_owned());
        let targets = Vec::from_iter(names.split_whitespace().map(str::to_owned));
        let rest = found["rest"].trim();
        self.extend_rules(&targets, doubt, |rule| match rest.split_once(';') {
            _ if ASSIGNMENT.is_match(rest) => rule.assignments.push(rest.to_owned()),
            Some((prerequisites, command)) => {
                rule.prerequisites += &format!(" {prerequisites}");
                rule.lines.push(command.to_owned());
            }
            None => rule.prerequisites += &format!(" {rest}"),
        });
        targets
    }

    fn extend_rules(&mut self, targets: &[String], doubt: Option<String>, add: impl Fn(&mut Rule)) {
        for target in targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.doubt = rule.doubt.take().or(doubt.clone());
            add(rule);
        }
    }

    fn make(
        &self,
        target: &str,
        variables: &Variables,
        made: &mut BTreeSet<String>,
        depth: usize,
    ) -> Steps {
        let is_file = self.tree.file(&format!("{}{target}", self.start.folder));
        let rule = match self.rules.get(target) {
            _ if !made.insert(target.to_owned()) || target == "|" => return Ok(Vec::new()),
            None if is_file.is_some() => return Ok(Vec::new()),
            Some(rule) if depth < MOST_NESTED => rule,
            _ => return Err(format!("the target {target}")),
        };
        if let Some(doubt) = rule.doubt.as_ref().or(self.unread.as_ref()) {
            return Err(doubt.clone());
        }
        let mut variables = variables.clone();
        for assignment in &rule.assignments {
            variables.assign(assignment, None);
        }
        let prerequisites = variables.literal(&rule.prerequisites)?;
        let mut steps = Vec::new();
        for prerequisite in prerequisites.split_whitespace() {
            let needed = self.make(prerequisite, &variables, made, depth + 1)?;
            // It makes the environment, which is there already.
            if !needed.iter().any(Step::installs) || self.is_phony(prerequisite) {
                steps.extend(needed);
            }
        }
        let first = prerequisites.split_whitespace().next().unwrap_or_default();
        for (name, value) in [("@", target), ("<", first), ("^", prerequisites.trim())] {
            (variables.values).insert(name.to_owned(), Ok(value.to_owned()));
        }
        let mut start = self.start.clone();
        start.variables.extend(variables.environment()?);
        for line in self.commands(rule, &variables)? {
            for step in start.followed_by(&line)? {
                match step.words.first().map(|it| program(it)).as_deref() {
                    Some("make" | "gmake") => steps.extend(self.call(step, depth + 1)?),
                    _ => steps.push(step),
                }
            }
        }
        match steps.len() > MOST_STEPS {
            true => Err(format!("the target {target}")),
            false => Ok(steps),
        }
    }

    fn is_phony(&self, target: &str) -> bool {
        let phony = self.rules.get(".PHONY");
        phony.is_some_and(|rule| rule.prerequisites.split_whitespace().any(|it| it == target))
            || !target.contains(['/', '.']) && !["venv", "node_modules"].contains(&target)
    }

    /// The lines that each get a shell of their own.
    fn commands(&self, rule: &Rule, variables: &Variables) -> Result<Vec<String>, String> {
        let mut lines = Vec::new();
        for line in &rule.lines {
            let line = variables.expand(line, 0)?;
            let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
            let may_fail = line[..line.len() - command.len()].contains('-');
            if !command.is_empty() && !command.starts_with('#') {
                lines.push(command.to_owned() + if may_fail { " || true" } else { "" });
            }
        }
        Ok(match self.has(".ONESHELL") {
            true => vec![lines.join("\n")],
            false => lines,
        })
    }

    /// The steps of a make that a recipe starts.
    fn call(&self, mut step: Step, depth: usize) -> Steps {
        let shown = step.shown();
        let mut given = Vec::new();
        let (words, mut targets) = (std::mem::take(&mut step.words), Vec::new());
        let mut words = words.iter().skip(1).map(|word| unquoted(word));
        while let Some(word) = words.next() {
            match word.as_str() {
                "-C" => step.enter(&words.next().unwrap_or_default())?,
                "-s" | "--silent" | "--no-print-directory" => {}
                _ if word.contains('=') && !word.starts_with('-') => {
                    given.push(word);
                }
                _ if word.starts_with(['-', '|', '>']) => return Err(shown),
                _ => targets.push(word),
            }
        }
        let mut variables = Variables {
            expansions: Rc::clone(&self.variables.expansions),
            ..Variables::default()
        };
        let inherited = std::mem::take(&mut step.variables);
        let inherited = inherited.iter().map(|it| (unquoted(it), false));
        for (assignment, is_fixed) in inherited.chain(given.into_iter().map(|it| (it, true))) {
            let (name, value) = assignment.split_once('=').unwrap_or_default();
            variables.assign(&format!("export {name}={}", value.replace('$', "$$")), None);
            variables.fixed.extend(is_fixed.then(|| name.to_owned()));
        }
        let inner = Self::started(self.tree, step, variables);
        let inner = inner.filter(|_| !targets.is_empty()).ok_or(shown)?;
        let mut made = BTreeSet::new();
        let each = (targets.iter()).map(|it| inner.make(it, &inner.variables, &mut made, depth));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    fn lines(makefile: &str) -> Result<Vec<String>, String> {
        let tree = MemoryTree::of(&[
            ("Makefile", makefile),
            ("common.mk", "GO ?= go\n"),
            ("schema.sql", ""),
            ("api/Makefile", "FLAGS = -q\ntest:\n\tpytest $(FLAGS)\n"),
        ]);
        let steps = Makefile::read(&tree, "").unwrap().steps("test")?;
        Ok(steps.iter().map(|step| step.line("")).collect())
    }

    #[test]
    fn a_target_comes_down_to_the_commands_that_make_would_run() {
        let cases: [(&str, &[&str]); 8] = [
            (
                "include common.mk\nF := -race\nF += $(MORE)\ntest: ## Run\n\t@$(GO) test $(F) \\\n\t  ./...\n",
                &["go test -race ./..."],
            ),
            (
                "test: gen lint\n\trun $@\ngen: schema.sql\n\t-sqlc $<\nlint: gen ; vet\n",
                &["sqlc schema.sql || true", "vet", "run test"],
            ),
            (
                "export A = 1\ntest: export B := x y\ntest:\n\tcd api && run\n\tlast $$B\n",
                &[
                    "cd api && export A=1 && export B='x y' && run",
                    "export A=1 && export B='x y' && last $B",
                ],
            ),
            (
                "ifdef V\nF = -v\nelse ifeq ($(V),)\nF = -q\nelse\nF = -x\nendif\ntest:\n\trun $(F)\n",
                &["run -q"],
            ),
            (
                "test:\n\t$(MAKE) -C api test FLAGS=-x\n",
                &["cd api && export FLAGS=-x && pytest -x"],
            ),
            (
                "P = $(shell ls)\nU = $(wildcard *)\ntest:\n\trun $(P)\n",
                &["run $(ls)"],
            ),
            (
                "test: .venv/ok\n\tpytest\n.venv/ok:\n\tpip install .\n\ttouch $@\n",
                &["pytest"],
            ),
            (".ONESHELL:\ntest:\n\tcd api\n\trun\n", &["cd api && run"]),
        ];
        for (makefile, expected) in cases {
            assert_eq!(lines(makefile).unwrap(), expected, "{makefile}");
        }
    }

    #[test]
    fn variables_that_multiply_are_given_up() {
        let level = |n: usize| format!("V{n} = {}\n", format!("$(V{})", n + 1).repeat(50));
        let makefile = String::from_iter((0..10).map(level)) + "test:\n\trun $(V0)\n";
        assert!(lines(&makefile).is_err());
    }

    #[test]
    fn what_only_make_could_tell_is_named() {
        for (makefile, expected) in [
            ("test:\n\trun $(wildcard *.t)\n", "$(wildcard *.t)"),
            (
                "ifeq ($(shell uname),Linux)\nF = -race\nendif\ntest:\n\trun $(F)\n",
                "ifeq ($(shell uname),Linux)",
            ),
            ("include absent.mk\ntest:\n\trun\n", "include absent.mk"),
            ("test: a.o\n\trun\n%.o: %.c\n\tcc $<\n", "the target a.o"),
            ("A = $(A)\ntest:\n\trun $(A)\n", "$(A)"),
            ("test:\n\t$(MAKE) test\n", "the target test"),
        ] {
            assert_eq!(lines(makefile).unwrap_err(), expected, "{makefile}");
        }
    }
}
