//! Decides what the tests see of the checkout's files that no snapshot holds: ignored ones, untracked
//! ones that nothing seems to need, and empty folders.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use darner_domain::content_id;
use darner_redact::detect::is_secret_file;
use darner_sandbox::{Beside, Needs};
use darner_syntax::Language;
use darner_toolchains::{is_local_state, is_rebuilt};
use walkdir::WalkDir;

/// What is more than this is mounted, and not copied into each workspace.
const MOST_COPIED: Size = Size {
    bytes: 32 << 20,
    files: 2_000,
};
/// A folder with more cannot be searched for secrets in good time.
const MOST_ENTRIES: usize = 200_000;
/// Each mount makes every command start later.
const MOST_MOUNTS: usize = 100;
const LARGEST_SETTINGS: u64 = 64 << 10;
/// Of the files of one folder that are read to find secrets.
const MOST_READ: usize = 50;

/// Editors' settings, which can hold passwords, and reports that a tool would merge into its new ones.
const NEVER_SHOWN: &str = ".idea .vscode .claude .codex .gemini .DS_Store .coverage .nyc_output \
    coverage htmlcov .eslintcache .direnv .terraform";
const SECRET_FOLDERS: &str = ".ssh .aws .gnupg .kube .docker";
const SETTINGS: &str = "json yml yaml toml ini cfg conf properties xml";
/// They change with every run of the application, and no test's result rests on them.
const SCRIBBLES: &str = "log pid tmp swp swo";
const COMPILED: &str = "o obj so dylib class pyc";
/// A test that names one of these most likely writes it, or runs after a build that does.
pub(crate) const OUTPUTS: &str = "dist build lib target out bin coverage htmlcov tmp temp log logs";

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|it| it == name)
}

pub(crate) fn name_of(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn extension_of(path: &str) -> &str {
    name_of(path).rsplit_once('.').map_or("", |it| it.1)
}

/// The name up to its first dot, or to the `$` of an inner class.
pub(crate) fn stem_of(path: &str) -> &str {
    name_of(path).split(['.', '$']).next().unwrap_or_default()
}

#[derive(Clone, Copy, Default)]
struct Size {
    bytes: u64,
    files: usize,
}

/// One file, or one folder with all that it holds.
#[derive(Default)]
struct Entry {
    path: String,
    files: Vec<(String, Metadata)>,
    folders: Vec<String>,
    secrets: Vec<String>,
    /// Sockets, pipes and repositories.
    special: Vec<String>,
    size: Size,
}

pub(crate) struct Checked<'a> {
    pub(crate) root: &'a Path,
    pub(crate) tracked: &'a [String],
    /// Folders end in a slash.
    pub(crate) ignored: &'a [String],
    pub(crate) untracked: &'a [String],
    /// Folders that hold no tracked file.
    pub(crate) untracked_folders: &'a [String],
    /// What it shows or keeps itself is not shown again.
    pub(crate) needs: &'a Needs,
    /// Darner's home may lie in the checkout.
    pub(crate) cache: &'a Path,
    pub(crate) can_mount: bool,
}

#[derive(Default)]
pub(crate) struct Sorted {
    pub(crate) shown: Beside,
    /// It looks secret, is a build product of the tracked code, or is too large.
    pub(crate) left_out: Vec<String>,
    /// Each ignored file or folder that is shown and holds code, with its source files.
    pub(crate) generated: BTreeMap<String, Vec<String>>,
    /// The others that are shown.
    pub(crate) data: Vec<String>,
    /// For a proof's binding, since a test may read any of them.
    pub(crate) digest: Option<String>,
}

impl Checked<'_> {
    pub(crate) fn sort(&self) -> Sorted {
        let (mut sorted, mut versions) = (Sorted::default(), Vec::new());
        let sources = self.tracked.iter().filter(|it| Language::of(it).is_some());
        let stems = HashSet::from_iter(sources.map(|it| stem_of(it)));
        let ignored: HashSet<_> = self.ignored.iter().map(|it| Path::new(it)).collect();
        // Many untracked files are mounted by their folders.
        let is_untracked = |folder: &&String| {
            let next = self
                .tracked
                .get(self.tracked.partition_point(|it| it < *folder));
            self.untracked.len() > MOST_COPIED.files
                && !next.is_some_and(|it| it.starts_with(*folder))
        };
        let folders = self.untracked_folders.iter().filter(is_untracked);
        let paths = BTreeSet::from_iter(self.ignored.iter().chain(self.untracked).chain(folders));
        let all: HashSet<_> = paths.iter().map(Path::new).collect();
        let is_outermost = |path: &&String| {
            !Path::new(path)
                .ancestors()
                .skip(1)
                .any(|it| all.contains(it))
        };
        let mut entries = Vec::new();
        for path in paths.iter().copied().filter(is_outermost) {
            if self.is_passed_over(path.trim_end_matches('/')) {
                continue;
            }
            match self.read(path).filter(|it| !self.is_compiled(it, &stems)) {
                Some(entry) => entries.push(entry),
                None => sorted.left_out.push(path.clone()),
            }
        }
        entries.sort_by_key(|it| it.size.bytes + 4096 * it.size.files as u64);
        let mut copied = Size::default();
        for mut entry in entries {
            let (bytes, files) = (
                copied.bytes + entry.size.bytes,
                copied.files + entry.size.files,
            );
            let is_ignored = ignored.contains(Path::new(&entry.path));
            let shown = &mut sorted.shown;
            if bytes <= MOST_COPIED.bytes && files <= MOST_COPIED.files {
                copied = Size { bytes, files };
                shown.copied.extend(
                    entry
                        .files
                        .iter()
                        .map(|it| (it.0.clone(), version_of(&it.1))),
                );
                shown.folders.append(&mut entry.folders);
            } else if self.can_mount
                && !self.root.join(&entry.path).is_symlink()
                && shown.mounted.len()
                    + shown.hidden.len()
                    + entry.secrets.len()
                    + entry.special.len()
                    < MOST_MOUNTS
            {
                shown.mounted.push(entry.path.clone());
                shown
                    .hidden
                    .extend(entry.secrets.iter().cloned().chain(entry.special));
            } else {
                sorted.left_out.push(entry.path);
                continue;
            }
            sorted.left_out.append(&mut entry.secrets);
            if entry.files.is_empty() {
                continue;
            }
            let lasting = entry
                .files
                .iter()
                .filter(|it| !is_listed(SCRIBBLES, extension_of(&it.0)));
            for (path, found) in lasting {
                versions.push(format!("{path} {}", version_of(found)));
                let made = found.modified().ok().map(|it| it.min(SystemTime::now()));
                shown.newest = shown.newest.max(made.filter(|_| is_ignored));
            }
            let paths = entry.files.into_iter().map(|it| it.0);
            let code = Vec::from_iter(paths.filter(|it| Language::of(it).is_some()));
            match code.is_empty() {
                true => sorted.data.push(entry.path),
                false => drop(sorted.generated.insert(entry.path, code)),
            }
        }
        for folder in self.untracked_folders {
            sorted
                .shown
                .folders
                .extend(self.folders_in(folder, &ignored));
        }
        versions.extend(sorted.left_out.iter().cloned());
        versions.sort();
        sorted.digest = (!versions.is_empty()).then(|| content_id(versions));
        sorted
    }

    /// It belongs to a tool, or comes in by another way.
    fn is_passed_over(&self, path: &str) -> bool {
        let installed = self.needs.installed.iter().map(|it| &it.at);
        let mut others = installed.chain(self.needs.caches.iter().flat_map(|it| &it.at));
        let whole = self.root.join(path);
        is_listed(NEVER_SHOWN, name_of(path))
            || others.any(|at| Path::new(path).starts_with(at))
            || self.cache.starts_with(&whole) && whole.join("vaults").exists()
            || !is_secret_file(path) && is_local_state(self.root, &format!("{path}/."))
            || is_rebuilt(self.root, path)
    }

    /// `None` for one that is too large.
    fn read(&self, path: &str) -> Option<Entry> {
        let mut entry = Entry {
            path: path.trim_end_matches('/').to_owned(),
            ..Entry::default()
        };
        let mut walk = WalkDir::new(self.root.join(&entry.path))
            .follow_root_links(false)
            .sort_by_file_name()
            .into_iter();
        let mut unread = MOST_READ;
        while let Some(found) = walk.next() {
            // What cannot be read here cannot be read by the tests.
            let Some((found, metadata)) = found
                .ok()
                .and_then(|it| it.metadata().ok().map(|known| (it, known)))
            else {
                continue;
            };
            let Some(path) = self.relative(found.path()) else {
                continue;
            };
            let is_special = !(metadata.is_file() || metadata.is_dir() || metadata.is_symlink());
            let mut may_be_read = || {
                let is_settings = is_listed(SETTINGS, extension_of(&path));
                let may = metadata.is_file()
                    && metadata.len() <= LARGEST_SETTINGS
                    && unread > 0
                    && (found.depth() == 0 || is_settings);
                unread -= usize::from(may);
                may
            };
            if is_special
                || found.file_name() == ".git"
                || metadata.is_dir() && self.is_passed_over(&path)
            {
                if metadata.is_dir() {
                    walk.skip_current_dir();
                }
                // Python's compiled files are checked against their sources, and there are many.
                entry
                    .special
                    .extend((found.file_name() != "__pycache__").then_some(path));
            } else if metadata.is_dir()
                && (is_secret_file(&path) || is_listed(SECRET_FOLDERS, name_of(&path)))
            {
                walk.skip_current_dir();
                entry.secrets.push(path);
            } else if metadata.is_dir() {
                entry.folders.push(path);
            } else if is_secret_file(&path) || may_be_read() && holds_a_secret(found.path()) {
                entry.secrets.push(path);
            } else {
                entry.size.bytes += metadata.len();
                entry.size.files += 1;
                entry.files.push((path, metadata));
            }
            if entry.size.files + entry.folders.len() > MOST_ENTRIES {
                return None;
            }
        }
        Some(entry)
    }

    /// Whether it was compiled from the tracked code. It would stand in for the patched code.
    fn is_compiled(&self, entry: &Entry, stems: &HashSet<&str>) -> bool {
        let is_compiled = |path: &str| is_listed(COMPILED, extension_of(path));
        let paths = entry.files.iter().map(|it| it.0.as_str());
        let code = Vec::from_iter(paths.filter(|it| Language::of(it).is_some() || is_compiled(it)));
        let namesakes = code.iter().filter(|it| stems.contains(stem_of(it)));
        let has_its_source_beside = |path: &str| {
            let start = format!(
                "{}{}.",
                &path[..path.len() - name_of(path).len()],
                stem_of(path)
            );
            let beside = &self.tracked[self.tracked.partition_point(|it| *it < start)..];
            let mut beside = beside.iter().take_while(|it| it.starts_with(&start));
            // One with the same extension is its sibling, as `settings.local.py` is.
            beside.any(|it| Language::of(it).is_some() && extension_of(it) != extension_of(path))
        };
        match code[..] {
            [only] if only == entry.path => has_its_source_beside(only),
            _ if is_listed(OUTPUTS, name_of(&entry.path)) => 2 * namesakes.count() > code.len(),
            _ => 2 * namesakes.filter(|it| is_compiled(it)).count() > code.len(),
        }
    }

    fn folders_in(&self, folder: &str, ignored: &HashSet<&Path>) -> Vec<String> {
        let is_shown = |found: &walkdir::DirEntry| {
            let path = self
                .relative(found.path())
                .filter(|_| found.file_type().is_dir());
            path.is_some_and(|it| {
                found.file_name() != ".git"
                    && !ignored.contains(Path::new(&it))
                    && !self.is_passed_over(&it)
            })
        };
        let folders = WalkDir::new(self.root.join(folder.trim_end_matches('/')))
            .into_iter()
            .filter_entry(is_shown)
            .flatten();
        Vec::from_iter(
            folders
                .take(MOST_COPIED.files)
                .filter_map(|it| self.relative(it.path())),
        )
    }

    fn relative(&self, path: &Path) -> Option<String> {
        Some(path.strip_prefix(self.root).ok()?.to_str()?.to_owned())
    }
}

fn holds_a_secret(file: &Path) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| darner_redact::holds_secret(&text))
}

fn version_of(file: &Metadata) -> String {
    format!("{} {} {}", file.len(), file.mtime(), file.mtime_nsec())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACKED: [&str; 4] = ["pom.xml", "settings.py", "src/cart.ts", "src/index.ts"];

    fn sorted(root: &Path, ignored: &[&str]) -> Sorted {
        let checked = Checked {
            root,
            tracked: &TRACKED.map(str::to_owned),
            ignored: &Vec::from_iter(ignored.iter().map(|it| (*it).to_owned())),
            untracked: &[],
            untracked_folders: &["var/".to_owned()],
            needs: &Needs::default(),
            cache: Path::new("/cache"),
            can_mount: true,
        };
        checked.sort()
    }

    fn write(root: &Path, path: &str, text: &str) {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }

    #[test]
    fn secrets_and_copies_of_the_tracked_code_stay_out() {
        let root = tempfile::tempdir().unwrap();
        let (shown, left_out) = (
            [
                "gen/client.js",
                "gen/index.js",
                "settings.local.py",
                "web/dist/index-3fa.js",
            ],
            [".env", "dist/", "gen/tls.key", "local.toml", "src/cart.js"],
        );
        let others = [
            "dist/cart.js",
            "gen/.git/config",
            "target/a.txt",
            ".idea/a.xml",
            "pom.xml",
        ];
        for path in shown
            .iter()
            .chain(&left_out)
            .chain(&others)
            .filter(|it| !it.ends_with('/'))
        {
            write(root.path(), path, "");
        }
        write(root.path(), "local.toml", "db_password = 'Xk29fLq81zPw'");
        std::fs::create_dir_all(root.path().join("var/log")).unwrap();
        let ignored = ".env .idea/ dist/ gen/ gen/index.js local.toml settings.local.py src/cart.js target/ web/dist/";
        let mut found = sorted(root.path(), &Vec::from_iter(ignored.split(' ')));
        found.left_out.sort();
        assert_eq!(Vec::from_iter(found.shown.copied.keys()), shown);
        assert_eq!(found.left_out, left_out);
        assert!(found.shown.folders.contains(&"var/log".to_owned()));
    }

    #[test]
    fn a_large_folder_is_mounted_and_only_lasting_files_bind_a_proof() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "data/deep/.env", "");
        let large = std::fs::File::create(root.path().join("data/model.bin")).unwrap();
        large.set_len(1 << 30).unwrap();
        let first = sorted(root.path(), &["data/"]);
        assert!(first.shown.copied.is_empty());
        assert_eq!(
            [first.shown.mounted, first.shown.hidden],
            [["data"], ["data/deep/.env"]]
        );
        write(root.path(), "data/run.log", "started");
        assert_eq!(sorted(root.path(), &["data/"]).digest, first.digest);
        write(root.path(), "data/prices.csv", "1");
        assert_ne!(sorted(root.path(), &["data/"]).digest, first.digest);
    }
}
