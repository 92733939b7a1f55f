//! The files and folders that the strings of some code name.

use std::collections::{HashMap, HashSet};

use darner_domain::{file_name, folder_of, pattern};

use super::stem_of;

pattern!(STRING = r#""([^"\n]{1,300})"|'([^'\n]{1,300})'|`([^`\n]{1,300})`|//go:embed (.+)"#);

/// A part of a path that has one of these is filled in at run time.
const PLACEHOLDERS: [char; 5] = ['*', '{', '%', '$', '?'];

/// The strings of `text` that could be paths, and the paths within its other strings.
pub(super) fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let strings = STRING.captures_iter(text).map(|found| {
        let (_, [string]) = found.extract();
        string
    });
    strings.flat_map(|string| {
        let words = string.split([' ', '=', ':', ',', '"', '\'']);
        words.filter(move |word| word.len() == string.len() || word.contains(['/', '.']))
    })
}

#[derive(Clone, Default)]
pub(super) struct Mentions {
    /// By the last part of a path: the folders that were written before it.
    endings: HashMap<String, HashSet<String>>,
    /// Each path, as seen from the folder of the file that names it.
    neighbours: HashSet<String>,
}

/// How exactly some code names one file. More is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mention {
    /// How many parts of its path were written out, from its name upwards.
    parts: usize,
    /// Greatest for its name without the extension, and less for each folder further up.
    hint: usize,
}

impl Mention {
    pub(super) fn is_named(self) -> bool {
        self.parts > 0
    }

    pub(super) fn is_hinted(self) -> bool {
        self.hint > 0
    }
}

impl Mentions {
    pub(super) fn add(&mut self, file: &str, text: &str) {
        for path in paths_in(text) {
            let mut parts: Vec<_> = path.split(['/', '\\']).collect();
            // `cases/*.txt` names its folder, and `{root}/cases/a.txt` the end of a path.
            while parts
                .pop_if(|it| it.contains(PLACEHOLDERS) || it.is_empty())
                .is_some()
            {}
            let is_open =
                |part: &&str| part.contains(PLACEHOLDERS) || matches!(*part, "" | "." | "..");
            let parts = &parts[parts.iter().rposition(is_open).map_or(0, |at| at + 1)..];
            let Some((last, folders)) = parts.split_last() else {
                continue;
            };
            let ending = self.endings.entry((*last).to_owned()).or_default();
            ending.insert(folders.join("/"));
            let folder = &file[..file.len() - file_name(file).len()];
            (self.neighbours).insert(format!("{folder}{}", parts.join("/")));
        }
    }

    /// Snapshot libraries name a file or a folder after the test that it belongs to.
    pub(super) fn add_namesakes_of(&mut self, test: &str) {
        for name in [file_name(test), stem_of(test)] {
            let ending = self.endings.entry(name.to_owned()).or_default();
            ending.insert(String::new());
        }
    }

    pub(super) fn of(&self, path: &str) -> Mention {
        let name = file_name(path);
        let stems = [stem_of(path), name.split('.').next().unwrap_or(name)];
        let has_stem = |stem: &&str| self.parts_written(folder_of(path), stem) > 0;
        let mut folders = std::iter::successors(Some(folder_of(path)), |it| Some(folder_of(it)))
            .take_while(|folder| !folder.is_empty());
        let nearest = folders.position(|it| self.parts_written(folder_of(it), file_name(it)) > 0);
        Mention {
            parts: match self.neighbours.contains(path) {
                true => usize::MAX,
                false => self.parts_written(folder_of(path), name),
            },
            hint: match stems.iter().any(has_stem) {
                true => usize::MAX,
                false => nearest.map_or(0, |steps| usize::MAX - 1 - steps),
            },
        }
    }

    /// Of the longest mention that fits `name` in `folder`.
    fn parts_written(&self, folder: &str, name: &str) -> usize {
        let written = self.endings.get(name).into_iter().flatten();
        let fitting = written.filter_map(|before| match before.as_str() {
            "" => Some(1),
            _ => (format!("/{folder}").ends_with(&format!("/{before}")))
                .then(|| before.split('/').count() + 1),
        });
        fitting.max().unwrap_or(0)
    }
}
