//! Maps paths from CI machines, containers and Java packages onto a repository's files.

use std::collections::HashMap;

use darner_domain::Failure;

use crate::trace::is_library_path;

const INSTALLED: [&str; 2] = ["site-packages/", "dist-packages/"];
const MOST_NAMED: usize = 4;

pub struct RepositoryPaths<'a> {
    by_name: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> RepositoryPaths<'a> {
    pub fn new(paths: &'a [String]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths {
            let name = path.rsplit('/').next().unwrap_or(path);
            by_name.entry(name).or_default().push(path.as_str());
        }
        Self { by_name }
    }

    /// Rewrites its paths, and places it at the innermost frame that is the repository's. Gives a
    /// note for each path that fits several files, and leaves that path as it is.
    pub fn localize(&self, failure: &mut Failure) -> Vec<String> {
        let mut notes = Vec::new();
        let mut own = |path: &mut String| match self.meanings(path).as_slice() {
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
