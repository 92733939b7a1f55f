//! Maps paths from CI machines, containers and Java packages onto a repository's files.

use std::collections::{HashMap, HashSet};

use darner_domain::{Failure, SourceTree, pattern};

use crate::trace::is_library_path;

const INSTALLED: [&str; 2] = ["site-packages/", "dist-packages/"];
const MOST_NAMED: usize = 4;
const MANIFESTS: [&str; 12] = [
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "manage.py",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "Makefile",
];

pub struct RepositoryPaths<'a> {
    by_name: HashMap<&'a str, Vec<&'a str>>,
    folders: HashSet<&'a str>,
    /// The folder of each npm package, by the name that a log knows it by.
    packages: HashMap<String, &'a str>,
}

pub(crate) fn is_relative(path: &str) -> bool {
    !pattern!(r"^(?:[/\\]|[A-Za-z]+:)").is_match(path)
}

/// Its parts, with `.` and `..` worked out.
fn parts_of(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|it| *it != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

impl<'a> RepositoryPaths<'a> {
    pub fn new(paths: &'a [String]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut folders = HashSet::new();
        for path in paths {
            let name = path.rsplit('/').next().unwrap_or(path);
            by_name.entry(name).or_default().push(path.as_str());
            let above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
            above.take_while(|it| folders.insert(*it)).for_each(drop);
        }
        Self {
            by_name,
            folders,
            packages: HashMap::new(),
        }
    }

    /// Reads the names of the packages of `tree`, whose paths these are.
    pub fn with_packages_of(mut self, tree: &dyn SourceTree) -> Self {
        for path in self.by_name.get("package.json").into_iter().flatten() {
            let manifest = tree.text(path).unwrap_or_default();
            let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let name = manifest["name"].as_str();
            self.packages.extend(name.map(|it| (it.to_owned(), folder)));
        }
        self
    }

    /// Rewrites its paths, and places it at the innermost frame that is the repository's. Gives a
    /// note for each path that fits several files, and leaves that path as it is.
    pub fn localize(&self, failure: &mut Failure) -> Vec<String> {
        let mut notes = Vec::new();
        let folder = failure.folder.take();
        let folder = folder.and_then(|it| self.folder_meant_by(&it));
        if let Some(test) = &mut failure.test
            && let Some((file, name)) = test.split_once("::")
            && (folder.is_some() || !is_relative(file))
            && let [file] = self.meanings_from(folder, file)[..]
        {
            *test = format!("{file}::{name}");
        }
        let mut own = |path: &mut String| match self.meanings_from(folder, path).as_slice() {
            [] => false,
            [only] => {
                (*only).clone_into(path);
                true
            }
            several => {
                let named = several[..several.len().min(MOST_NAMED)].join(" or ");
                let note = format!("{path} fits {} files, such as {named}.", several.len());
                if !notes.contains(&note) {
                    notes.push(note);
                }
                false
            }
        };
        let is_placed = failure.file.as_mut().is_some_and(&mut own);
        let mut innermost = None;
        for frame in &mut failure.frames {
            if own(&mut frame.file) {
                innermost.get_or_insert((frame.file.clone(), frame.line));
            } else if !frame.file.starts_with('/') {
                frame.file.insert(0, '/');
            }
        }
        if let Some((file, line)) = innermost.filter(|_| !is_placed) {
            (failure.file, failure.line) = (Some(file), Some(line));
        }
        notes
    }

    /// `None` for the root, and for a folder that the repository does not have.
    fn folder_meant_by(&self, named: &str) -> Option<&'a str> {
        if let Some(folder) = self.packages.get(named) {
            return Some(*folder).filter(|it| !it.is_empty());
        }
        let parts = parts_of(named);
        let folder = |parts: &[&str]| self.folders.get(parts.join("/").as_str()).copied();
        if is_relative(named) {
            return folder(&parts);
        }
        // GitHub's checkout is `work/NAME/NAME`.
        let is_the_checkout = |it: &[&str]| ["work", "a", "__w"].contains(&it[0]) && it[1] == it[2];
        if let Some(start) = parts.windows(3).position(is_the_checkout) {
            return folder(&parts[start + 3..]);
        }
        // A checkout is often named as a folder of its sources is, which is then no package.
        let is_a_package = |it: &str| {
            MANIFESTS
                .iter()
                .any(|name| self.file_in(it, name).is_some())
        };
        let mut endings = (0..parts.len()).filter_map(|start| folder(&parts[start..]));
        endings.find(|it| it.contains('/') || is_a_package(it))
    }

    fn file_in(&self, folder: &str, path: &str) -> Option<&'a str> {
        let joined = is_relative(path).then(|| format!("{folder}/{path}"))?;
        let parts = parts_of(&joined);
        let (namesakes, wanted) = (self.by_name.get(parts.last()?)?, parts.join("/"));
        namesakes.iter().copied().find(|it| *it == wanted)
    }

    /// The same as `meanings`, for a path from a tool that ran in `folder`.
    fn meanings_from(&self, folder: Option<&str>, foreign: &str) -> Vec<&'a str> {
        if let Some(file) = folder.and_then(|it| self.file_in(it, foreign)) {
            return vec![file];
        }
        let mut meanings = self.meanings(foreign);
        let folder = folder.map(|it| format!("{it}/"));
        let is_inside = |path: &&str| folder.as_ref().is_some_and(|it| path.starts_with(it));
        if meanings.iter().any(is_inside) {
            meanings.retain(is_inside);
        }
        meanings
    }

    /// The files that end most like `foreign`.
    pub(crate) fn meanings(&self, foreign: &str) -> Vec<&'a str> {
        let foreign = foreign.replace('\\', "/");
        // The project itself may be installed, under its package's name.
        let installed = INSTALLED
            .iter()
            .find_map(|folder| Some(foreign.rsplit_once(folder)?.1));
        let parts: Vec<_> = installed
            .unwrap_or(&foreign)
            .split('/')
            .filter(|part| *part != ".")
            .collect();
        let is_library = installed.is_none() && is_library_path(&foreign);
        let fit = |path: &str| {
            let shared = path
                .rsplit('/')
                .zip(parts.iter().rev())
                .take_while(|(own, part)| own == *part)
                .count();
            let is_whole = shared == path.split('/').count();
            let fits = match shared == parts.len() {
                true => is_whole || installed.is_none() || shared > 1,
                false => installed.is_none() && !is_library && (is_whole || shared > 1),
            };
            fits.then_some((shared, is_whole))
        };
        let namesakes = parts.last().and_then(|name| self.by_name.get(name));
        let namesakes = namesakes.into_iter().flatten().copied();
        let best = namesakes.clone().filter_map(fit).max();
        namesakes
            .filter(|path| best.is_some() && fit(path) == best)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use darner_domain::Frame;

    use super::*;

    fn paths() -> Vec<String> {
        let all = "app.py a/util.py b/util.py src/shop/cart.py src/main/java/shop/Cart.java";
        all.split(' ').map(String::from).collect()
    }

    #[test]
    fn paths_of_other_machines_find_their_file() {
        let paths = paths();
        let repository = RepositoryPaths::new(&paths);
        for (foreign, own) in [
            ("D:\\ci\\repo\\a\\util.py", "a/util.py"),
            ("/app/shop/cart.py", "src/shop/cart.py"),
            (
                "/venv/lib/python3.12/site-packages/shop/cart.py",
                "src/shop/cart.py",
            ),
            ("shop/Cart.java", "src/main/java/shop/Cart.java"),
            ("/srv/app.py", "app.py"),
        ] {
            assert_eq!(repository.meanings(foreign), [own]);
        }
        for library in [
            "/venv/site-packages/flask/app.py",
            "/usr/lib/python3.12/app.py",
            "other/Cart.java",
        ] {
            assert!(repository.meanings(library).is_empty(), "{library}");
        }
    }

    #[test]
    fn an_ambiguous_path_is_named_and_the_next_frame_gives_the_place() {
        let frame = |file: &str| Frame {
            file: file.into(),
            line: 7,
            function: None,
        };
        let mut failure = Failure {
            file: Some("util.py".into()),
            frames: vec![frame("util.py"), frame("/srv/app.py")],
            ..Failure::default()
        };
        let notes = RepositoryPaths::new(&paths()).localize(&mut failure);
        assert_eq!(
            notes,
            ["util.py fits 2 files, such as a/util.py or b/util.py."]
        );
        assert_eq!(failure.file.as_deref(), Some("app.py"));
        assert_eq!(failure.frames[0].file, "/util.py");
    }
}
