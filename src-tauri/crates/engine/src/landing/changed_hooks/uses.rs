//! Tells from their text which files hooks may run or read. In doubt, a file counts as used.

use std::collections::{BTreeMap, BTreeSet};

use darner_domain::{FileMode, SourceTree, file_name, folder_of};
use darner_git::InstalledHooks;
use darner_syntax::{FileRole, Language};

const CONFIG_EXTENSIONS: [&str; 6] = ["toml", "yaml", "yml", "ini", "cfg", "conf"];
const SHELL_EXTENSIONS: [&str; 3] = ["sh", "bash", "zsh"];
/// What may follow a tool's name in the name of its configuration, as in `.lintstagedrc` or `Makefile`.
const CONFIG_SUFFIXES: [&str; 5] = ["", "rc", "config", "local", "file"];
/// On a line with one of these words, a source file is code to run, not text to format or check.
const RUNNERS: &str = "python pypy executable node nodejs deno bun tsx ts-node uv poetry java go \
    import from require include source exec";
const PACKAGE_MANAGERS: [&str; 5] = ["npm", "npx", "yarn", "pnpm", "bun"];

/// Those of `changed` that are hooks, or that the hooks may use.
pub(super) fn used_by_hooks(
    hooks: &InstalledHooks,
    trees: &[&dyn SourceTree],
    changed: &[String],
) -> Vec<String> {
    let mut search = Search::new(trees, changed);
    for (name, text) in &hooks.scripts {
        // Hook managers look for a script or a folder with the hook's name.
        search.pending.extend([name.clone(), text.clone()]);
    }
    search.finish();
    let is_hook = |path: &String| {
        let mut folders = hooks.folder.iter();
        hooks.paths.contains(path) || folders.any(|it| path.starts_with(&format!("{it}/")))
    };
    // A tool finds its configuration and plug-ins without being told, so any of these may be read.
    let is_used = |path: &String| {
        !hooks.scripts.is_empty() && (search.used.contains(path) || search.is_tooling(path))
    };
    let found = changed.iter().filter(|it| is_hook(it) || is_used(it));
    found.cloned().collect()
}

struct Search<'a> {
    trees: &'a [&'a dyn SourceTree],
    /// Paths by the `key` of their file's name, and of each of their folders' names.
    by_name: BTreeMap<String, BTreeSet<String>>,
    used: BTreeSet<String>,
    words: BTreeSet<String>,
    /// Texts that are yet to be read.
    pending: Vec<String>,
}

impl<'a> Search<'a> {
    fn new(trees: &'a [&'a dyn SourceTree], changed: &[String]) -> Self {
        let mut by_name: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let paths = trees.iter().flat_map(|it| it.paths());
        for path in paths.chain(changed.iter().cloned()) {
            for name in path.split('/') {
                by_name.entry(key(name)).or_default().insert(path.clone());
            }
        }
        Self {
            trees,
            by_name,
            used: BTreeSet::new(),
            words: BTreeSet::new(),
            pending: Vec::new(),
        }
    }

    fn finish(&mut self) {
        let mut read = BTreeSet::new();
        while !self.pending.is_empty() {
            while let Some(text) = self.pending.pop() {
                if read.insert(text.clone()) {
                    text.replace("\\\n", " ")
                        .lines()
                        .for_each(|it| self.read_line(it));
                }
            }
            self.pending = self.named_package_scripts();
            self.pending.retain(|it| !read.contains(it));
        }
    }

    fn read_line(&mut self, line: &str) {
        if line.trim_start().starts_with('#') || line.trim_start().starts_with("//") {
            return;
        }
        let is_in_a_word = |it: char| it.is_alphanumeric() || "_-./:@+".contains(it);
        let words: Vec<_> = line
            .split(|it| !is_in_a_word(it))
            .map(|it| it.trim_end_matches([':', '.', '/']))
            .filter(|it| !it.is_empty() && !it.starts_with('-'))
            .collect();
        let runs_code = words.iter().any(|word| {
            let name = file_name(word).to_lowercase();
            let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
            RUNNERS
                .split(' ')
                .any(|it| name == it || name.ends_with(&format!(".{it}")))
        });
        for word in words {
            self.words
                .extend([word.to_owned(), file_name(word).to_owned()]);
            // What is put in a variable may be run on a later line.
            let is_assigned = line.split_once(word).is_some_and(|it| it.0.contains('='));
            let mut found = self.named_by(word, runs_code || is_assigned);
            found.extend(self.configuration_of(file_name(word)));
            if runs_code {
                found.extend(self.modules_named(word));
            }
            found.into_iter().for_each(|it| self.mark_used(it));
        }
    }

    /// The file that `word` is the path of, or the scripts in the folder that it is the path of.
    fn named_by(&self, word: &str, may_run: bool) -> Vec<String> {
        let is_named = |path: &&String| match same_ending(path, word) {
            true => may_run || Language::of(path).is_none() || self.is_script(path),
            false => same_ending(folder_of(path), word) && self.is_script(path),
        };
        self.with_name(file_name(word))
            .filter(is_named)
            .cloned()
            .collect()
    }

    /// For `tools.lint`, `./lint` or `lint.js`: a source file with that name, or the code of such a package.
    fn modules_named(&self, word: &str) -> Vec<String> {
        let spellings = [
            word.to_owned(),
            word.replace('.', "/"),
            without_extension(word).to_owned(),
        ];
        let mut found = Vec::new();
        for module in &spellings {
            let is_it = |path: &&String| {
                let is_entry = ["__init__", "__main__", "index", "main"]
                    .contains(&without_extension(file_name(path)));
                // All the files of a Go package are compiled together.
                let is_of_package =
                    is_entry || Language::of(path).is_some_and(|it| it.folder_is_module);
                Language::of(path).is_some()
                    && (same_ending(without_extension(path), module)
                        || is_of_package && same_ending(folder_of(path), module))
            };
            found.extend(self.with_name(file_name(module)).filter(is_it).cloned());
        }
        found
    }

    /// For `lefthook`: `lefthook.yml`, `lefthook-local.yml` and what is in `.lefthook/`.
    fn configuration_of(&self, tool: &str) -> Vec<String> {
        let mut found = Vec::new();
        for suffix in CONFIG_SUFFIXES {
            let name = format!("{}{suffix}", key(tool));
            let is_its = |path: &&String| {
                let mut folders = folder_of(path).split('/');
                (key(file_name(path)) == name && self.is_tooling(path))
                    || folders.any(|it| it.starts_with('.') && key(it) == name)
            };
            found.extend(self.with_name(&name).filter(is_its).cloned());
        }
        // The rest of a manifest names the project's own code, which a hook does not call.
        found.retain(|it| file_name(it) != "package.json");
        found
    }

    /// The scripts and tool settings in each `package.json` whose names have come up.
    fn named_package_scripts(&self) -> Vec<String> {
        let runs_scripts = PACKAGE_MANAGERS.iter().any(|it| self.words.contains(*it));
        let is_called = |name: &str| {
            let mut names = ["", "pre", "post"]
                .iter()
                .filter_map(|it| name.strip_prefix(it));
            runs_scripts && names.any(|it| self.words.contains(it))
        };
        let manifests = self
            .with_name("package")
            .filter(|it| file_name(it) == "package.json");
        let mut texts = Vec::new();
        for text in manifests.flat_map(|it| self.texts_of(it)) {
            let manifest: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
            let scripts = manifest["scripts"].as_object().into_iter().flatten();
            let called = scripts.filter(|(name, _)| is_called(name));
            texts.extend(called.filter_map(|(_, it)| it.as_str()).map(str::to_owned));
            for (name, settings) in manifest.as_object().into_iter().flatten() {
                let is_about_code =
                    ["scripts", "exports", "imports", "bin"].contains(&name.as_str());
                if settings.is_object() && !is_about_code && self.words.contains(name) {
                    texts.push(format!("{settings:#}"));
                }
            }
        }
        texts
    }

    fn mark_used(&mut self, path: String) {
        if self.used.insert(path.clone()) && file_name(&path) != "package.json" {
            for file in self.trees.iter().filter_map(|it| it.file(&path)) {
                let text = String::from_utf8_lossy(&file.bytes);
                match file.mode {
                    // Whatever a link leads to is used as the link is.
                    FileMode::Symlink => self.pending.push(format!("exec {text}")),
                    _ => self.pending.push(text.into_owned()),
                }
            }
        }
    }

    /// A build file, a configuration or a shell script.
    fn is_tooling(&self, path: &str) -> bool {
        let extension = file_name(path).rsplit_once('.').map_or("", |it| it.1);
        FileRole::of(path) == FileRole::Build
            || path.split('/').any(|it| it.starts_with('.'))
            || CONFIG_EXTENSIONS.contains(&extension)
            || SHELL_EXTENSIONS.contains(&extension)
            || Language::of(path).is_none() && self.is_script(path)
    }

    fn is_script(&self, path: &str) -> bool {
        let mut versions = self.trees.iter().filter_map(|it| it.file(path));
        versions.any(|it| it.mode != FileMode::Regular || it.bytes.starts_with(b"#!"))
    }

    fn with_name(&self, name: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.by_name.get(&key(name)).into_iter().flatten()
    }

    fn texts_of(&self, path: &str) -> Vec<String> {
        self.trees.iter().filter_map(|it| it.text(path)).collect()
    }
}

/// A name without its extensions, case and punctuation: `.lint-staged.json` gives `lintstaged`.
fn key(name: &str) -> String {
    let stem = name
        .trim_start_matches('.')
        .split('.')
        .next()
        .unwrap_or_default();
    stem.to_lowercase().replace(['-', '_'], "")
}

/// Whether `mention`, which may start at any folder or with a variable, can mean `path`.
fn same_ending(path: &str, mention: &str) -> bool {
    let names = mention
        .rsplit('/')
        .take_while(|it| !["", ".", ".."].contains(it));
    let mut pairs = path.rsplit('/').zip(names);
    let is_variable = |name: &str| !name.contains(|it: char| it.is_lowercase());
    pairs.next().is_some_and(|(own, named)| own == named)
        && pairs.all(|(own, named)| own == named || is_variable(named))
}

fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((rest, extension)) if !extension.contains('/') => rest,
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    const PACKAGE: &str = r#"{
        "main": "src/cart.js",
        "scripts": {"check": "npm run inner", "inner": "node tools/inner.js", "start": "node src/cart.js"},
        "lint-staged": {"*.js": "node tools/staged.js"}
    }"#;

    const FILES: &[(&str, &str)] = &[
        ("package.json", PACKAGE),
        (".husky/pre-push", "node tools/pushing.js"),
        (
            ".pre-commit-config.yaml",
            "- id: own\n  entry: python -m tools.lint\n",
        ),
        ("lefthook.yml", "run: go run ./tools/vet\n"),
        ("Makefile", "check:\n\t$(PYTHON) tools/make.py\n"),
        ("tools/lint.py", "from . import rules\nopen('words.txt')\n"),
        ("tools/inner.js", "const helper = require('./helper')\n"),
        ("tools/vet/checks.go", ""),
        ("tools/rules.py", ""),
        ("tools/make.py", ""),
        ("tools/helper.js", ""),
        ("tools/staged.js", ""),
        ("tools/pushing.js", ""),
        ("tools/direct.py", "#!/usr/bin/env python3\n"),
        ("words.txt", ""),
        ("rates.json", "{}"),
        ("src/cart.js", ""),
        ("shop.py", ""),
    ];

    /// The files that count as used, apart from those that count for any hook.
    fn used(name: &str, script: &str) -> String {
        let tree = MemoryTree::of(FILES);
        let used_by = |name: &str, script: &str| {
            let hooks = InstalledHooks {
                scripts: vec![(name.to_owned(), script.to_owned())],
                ..InstalledHooks::default()
            };
            used_by_hooks(&hooks, &[&tree], &tree.paths())
        };
        let (mut found, always) = (used_by(name, script), used_by("post-commit", "true"));
        assert_eq!(
            always.join(" "),
            ".husky/pre-push .pre-commit-config.yaml Makefile lefthook.yml package.json"
        );
        found.retain(|it| !always.contains(it));
        found.join(" ")
    }

    #[test]
    fn what_a_hook_calls_is_followed_through_managers_scripts_and_imports() {
        for (name, script, files) in [
            (
                "pre-commit",
                "exec pre-commit run",
                "tools/lint.py tools/rules.py words.txt",
            ),
            ("pre-push", ". \"$(dirname \"$0\")/h\"", "tools/pushing.js"),
            (
                "commit-msg",
                "lefthook run commit-msg",
                "tools/vet/checks.go",
            ),
            ("commit-msg", "npx lint-staged", "tools/staged.js"),
            (
                "commit-msg",
                "npm run check",
                "tools/helper.js tools/inner.js",
            ),
            ("commit-msg", "make check", "tools/make.py"),
            (
                "post-commit",
                "\"$ROOT/tools/direct.py\" --all",
                "tools/direct.py",
            ),
            (
                "post-commit",
                "for it in tools/*; do $it; done",
                "tools/direct.py",
            ),
            (
                "post-commit",
                "python3.12 \\\n /home/me/shop/tools/rules.py",
                "tools/rules.py",
            ),
        ] {
            assert_eq!(used(name, script), files, "{script}");
        }
    }

    #[test]
    fn code_that_a_hook_only_formats_is_not_part_of_the_hook() {
        assert_eq!(
            used("commit-msg", "ruff format shop.py; prettier -w src"),
            ""
        );
    }

    #[test]
    fn without_a_hook_only_a_new_hook_counts() {
        let hooks = InstalledHooks {
            folder: Some("hooks".to_owned()),
            ..InstalledHooks::default()
        };
        let changed = ["Makefile", "hooks/post-commit", "hooks.py"].map(str::to_owned);
        assert_eq!(used_by_hooks(&hooks, &[], &changed), ["hooks/post-commit"]);
    }
}
