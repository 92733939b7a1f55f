//! The files that a test could run, read from the names in its code. When in doubt, it takes more.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use darner_domain::{Failure, SourceTree};
use darner_syntax::{Language, is_library_path};

/// These are loaded by the name of their folder.
const PACKAGE_FILES: [&str; 5] = ["__init__", "index", "mod", "lib", "conftest"];

pub(crate) struct Reach<'a> {
    tree: &'a dyn SourceTree,
    sources: Vec<String>,
    /// The sources that each name stands for.
    by_name: HashMap<String, Vec<String>>,
    /// The files that are loaded with their folder.
    by_folder: HashMap<String, Vec<String>>,
    read: RefCell<HashMap<String, Rc<Links>>>,
    reached: RefCell<HashMap<Option<String>, Rc<Reached>>>,
}

struct Links {
    files: Vec<String>,
    is_indirect: bool,
}

/// What one test could run.
pub(crate) struct Reached {
    pub(crate) files: BTreeSet<String>,
    /// Set when it could run any other file too.
    pub(crate) is_open: bool,
}

impl<'a> Reach<'a> {
    pub(crate) fn new(tree: &'a dyn SourceTree) -> Self {
        let mut sources = tree.paths();
        sources.retain(|path| Language::of(path).is_some() && !is_library_path(path));
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut by_folder: HashMap<_, Vec<_>> = HashMap::new();
        for path in &sources {
            let (folder, stem) = parts_of(path);
            by_name
                .entry(stem.to_owned())
                .or_default()
                .push(path.clone());
            if PACKAGE_FILES.contains(&stem)
                || Language::of(path).is_some_and(|it| it.folder_is_module)
            {
                let name = parts_of(folder.trim_end_matches('/')).1;
                by_name
                    .entry(name.to_owned())
                    .or_default()
                    .push(path.clone());
                by_folder
                    .entry(folder.to_owned())
                    .or_default()
                    .push(path.clone());
            }
        }
        Self {
            tree,
            sources,
            by_name,
            by_folder,
            read: RefCell::default(),
            reached: RefCell::default(),
        }
    }

    /// The file that holds a test, or that the runner was loading when it failed.
    pub(crate) fn file_of(&self, test: Option<&str>, failure: Option<&Failure>) -> Option<String> {
        let place = test.and_then(|test| test.split("::").next());
        let frames = failure.iter().flat_map(|it| it.frames.iter().rev());
        let named = (place.into_iter())
            .chain(frames.map(|frame| frame.file.as_str()))
            .chain(failure.and_then(|it| it.file.as_deref()));
        let class = place.and_then(|it| it.rsplit(['.', '/']).next()?.split('$').next());
        let mut known =
            named.filter(|name| self.sources.binary_search_by(|it| (**it).cmp(name)).is_ok());
        let of_class = || Some(self.by_name.get(class?)?.first()?.as_str());
        known.next().or_else(of_class).map(str::to_owned)
    }

    /// A test whose file is not known could run anything.
    pub(crate) fn from(&self, file: Option<&str>) -> Rc<Reached> {
        let mut known = self.reached.borrow_mut();
        let reached = known.entry(file.map(str::to_owned));
        Rc::clone(reached.or_insert_with(|| Rc::new(self.follow(file))))
    }

    fn follow(&self, file: Option<&str>) -> Reached {
        let mut reached = Reached {
            files: file.map(str::to_owned).into_iter().collect(),
            is_open: file.is_none(),
        };
        let mut pending = Vec::from_iter(reached.files.iter().cloned());
        while let Some(file) = pending.pop() {
            let links = self.links_of(&file);
            reached.is_open |= links.is_indirect;
            for linked in &links.files {
                if reached.files.insert(linked.clone()) {
                    pending.push(linked.clone());
                }
            }
        }
        reached
    }

    fn links_of(&self, file: &str) -> Rc<Links> {
        let read = || {
            let text = self.tree.text(file).unwrap_or_default();
            let names: HashSet<_> = text
                .split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '-'))
                .filter(|name| !name.is_empty())
                .collect();
            let family = |path: &str| Language::of(path).map(|language| language.family);
            // A package's root is imported by a name that no file has.
            let above = file
                .match_indices('/')
                .map(|(slash, _)| &file[..=slash])
                .chain([""]);
            let roots =
                above.flat_map(|it| ["", "src/", "lib/"].map(|inner| format!("{it}{inner}")));
            let linked = (names.iter().filter_map(|name| self.by_name.get(*name)))
                .chain(roots.filter_map(|folder| self.by_folder.get(&folder)))
                .flatten();
            Rc::new(Links {
                files: linked
                    .filter(|it| family(it) == family(file))
                    .cloned()
                    .collect(),
                is_indirect: Language::of(file)
                    .is_none_or(|it| it.masking.indirect_run.is_in(&text)),
            })
        };
        Rc::clone((self.read.borrow_mut().entry(file.to_owned())).or_insert_with(read))
    }
}

/// The folder with its trailing slash, and the name up to its first dot.
fn parts_of(path: &str) -> (&str, &str) {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    (folder, name.split('.').next().unwrap_or(name))
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;

    use super::*;

    #[test]
    fn a_test_reaches_what_its_imports_and_fixtures_name() {
        let tree = MemoryTree::of(&[
            ("conftest.py", "import database"),
            ("database.py", ""),
            ("shop/__init__.py", "from . import cart"),
            ("shop/cart.py", ""),
            ("mail.py", ""),
            ("static/cart.js", ""),
            ("tests/test_a.py", "import shop"),
            ("tests/test_b.py", "import subprocess"),
            ("src/test/java/shop/CartTest.java", ""),
        ]);
        let reach = Reach::new(&tree);
        let reached = reach.from(Some("tests/test_a.py"));
        let expected = "conftest.py database.py shop/__init__.py shop/cart.py tests/test_a.py";
        assert_eq!(Vec::from_iter(reached.files.clone()).join(" "), expected);
        assert!(!reached.is_open && reach.from(Some("tests/test_b.py")).is_open);
        let java = reach.file_of(Some("shop.CartTest$Free::empty"), None);
        assert_eq!(java.unwrap(), "src/test/java/shop/CartTest.java");
    }
}
