//! Which of today's lines earlier commits changed. What cannot be read, as in a shallow clone,
//! counts as unchanged.

use std::collections::{BTreeMap, BinaryHeap, HashSet};
use std::path::Path;

use darner_domain::{LinesByFile, Result, Revision, SourceTree};
use git2::{Commit, DiffOptions, Odb, Oid, Repository, TreeWalkMode, TreeWalkResult};

use crate::command::failure;
use crate::{Checkout, ObjectStore};

const COMMITS_READ: usize = 500;
/// A larger change points nowhere in particular.
const MOST_CHANGED_FILES: usize = 200;

pub struct History {
    pub(crate) repository: Repository,
}

/// An earlier version of a file, with the place today of each of its lines.
struct Version {
    bytes: Vec<u8>,
    today: Vec<u32>,
}

/// One commit's change to one file.
pub struct FileChange {
    pub commit: String,
    pub subject: String,
    /// The file before the commit. `None` when a shallow clone lacks that.
    pub before: Option<Vec<u8>>,
}

impl Checkout {
    /// The changes to `path` in the `days` before the commit `head`, newest first and across renames.
    /// A file's creation is none.
    pub fn recent_changes(
        &self,
        objects: &ObjectStore,
        head: &str,
        path: &str,
        (days, most): (i64, usize),
    ) -> Result<Vec<FileChange>> {
        let history = self.history(Some(objects))?;
        let last = history.commit(head);
        let last = last.ok_or_else(|| failure(format!("the commit {head} is missing.")))?;
        let since = (last.time().seconds() - days * 24 * 60 * 60).max(0);
        let log = objects
            .writing_here(self)?
            .args(["--literal-pathspecs", "log", "--follow", "--root", "--raw"])
            .args(["--no-abbrev", "--no-show-signature", "--no-color"])
            .args([format!("--max-count={most}"), format!("--max-age={since}")])
            .args(["--format=%x00%H", head, "--", path])
            .line()?;
        let change = |entry: &str| {
            let id = entry.lines().next()?;
            let commit = history.commit(id)?;
            let raw = entry.lines().find(|line| line.starts_with(':'))?;
            let blob = Oid::from_str(raw.split(' ').nth(2)?).ok()?;
            let is_cut_off = commit
                .parent_ids()
                .next()
                .is_some_and(|parent| history.repository.find_commit(parent).is_err());
            (!blob.is_zero() || is_cut_off).then(|| FileChange {
                commit: id.to_owned(),
                subject: subject(&commit),
                before: history.bytes(blob),
            })
        };
        Ok(log.split('\0').filter_map(change).collect())
    }

    /// `objects` holds the commits that were fetched for CI's failures.
    pub fn history(&self, objects: Option<&ObjectStore>) -> Result<History> {
        let odb = Odb::new().map_err(failure)?;
        let folders = [
            Some(self.git_path("objects")?),
            objects.map(ObjectStore::objects_folder),
        ];
        for folder in folders.into_iter().flatten() {
            let folder = folder.to_string_lossy();
            odb.add_disk_alternate(&folder).map_err(failure)?;
        }
        let repository = Repository::from_odb(odb).map_err(failure)?;
        Ok(History { repository })
    }

    /// The paths and texts of those files of the last commit that are wanted, and not too large.
    pub fn committed_texts(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        largest: u64,
    ) -> Result<Vec<(String, String)>> {
        let (history, mut texts) = (self.history(None)?, Vec::new());
        let tree =
            Oid::from_str(&self.tree_of("HEAD")?).and_then(|id| history.repository.find_tree(id));
        let walked = tree
            .map_err(failure)?
            .walk(TreeWalkMode::PreOrder, |folder, entry| {
                let path = format!("{folder}{}", entry.name().unwrap_or_default());
                let is_small = || {
                    let header = history
                        .repository
                        .odb()
                        .and_then(|it| it.read_header(entry.id()));
                    header.is_ok_and(|(size, _)| size as u64 <= largest)
                };
                if is_wanted(&path)
                    && is_small()
                    && let Some(bytes) = history.bytes(entry.id())
                {
                    texts.push((path, String::from_utf8_lossy(&bytes).into_owned()));
                }
                TreeWalkResult::Ok
            });
        walked.map(|()| texts).map_err(failure)
    }

    /// The commits that may have broken `bad`, the one that halves them best first.
    pub fn between(
        &self,
        objects: &ObjectStore,
        good: &[String],
        bad: &str,
    ) -> Result<Vec<String>> {
        let listing = objects
            .writing_here(self)?
            .args(["rev-list", "--bisect-all", bad, "--not"])
            .args(good)
            .args(["--"])
            .line()?;
        let commits = listing.lines().filter_map(|line| line.split(' ').next());
        Ok(commits.map(str::to_owned).collect())
    }
}

impl History {
    pub fn subject(&self, commit: &str) -> String {
        self.commit(commit)
            .map(|it| subject(&it))
            .unwrap_or_default()
    }

    pub fn parent(&self, commit: &str) -> Option<String> {
        Some(self.commit(commit)?.parent_id(0).ok()?.to_string())
    }

    /// Whether `earlier` is `commit` or in its history.
    pub fn leads_to(&self, earlier: &str, commit: &str) -> bool {
        // Newest first, and by hand: libgit2's walks give up at the edge of a shallow clone.
        let entry = |it: Commit<'_>| (it.time().seconds(), it.id());
        let (Some(goal), Some(start)) = (self.commit(earlier), self.commit(commit)) else {
            return false;
        };
        let (mut pending, mut seen) = (BinaryHeap::from([entry(start)]), HashSet::new());
        while let Some((_, id)) = pending.pop() {
            if id == goal.id() {
                return true;
            }
            for commit in self.repository.find_commit(id).iter() {
                let parents = commit.parent_ids().filter(|it| seen.insert(*it));
                pending.extend(
                    parents
                        .filter_map(|it| self.repository.find_commit(it).ok())
                        .map(entry),
                );
            }
        }
        false
    }

    pub fn tree_id(&self, commit: &str) -> Option<String> {
        Some(self.commit(commit)?.tree_id().to_string())
    }

    /// The latest changes to each of `paths`, newest first. A file's creation is none.
    pub fn revisions(
        &self,
        head: &str,
        files: &dyn SourceTree,
        paths: &[String],
    ) -> BTreeMap<String, Vec<Revision>> {
        let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let Some(mut commit) = self.commit(head) else {
            return found;
        };
        let start = |path: &String| {
            let blob = blob_in(&commit.tree().ok()?, path)?;
            let mut version = Version::today(files, path)?;
            version.go_back(self.bytes(blob)?);
            Some((path.clone(), blob, version))
        };
        let mut followed: Vec<_> = paths.iter().filter_map(start).collect();
        for _ in 0..COMMITS_READ {
            let Some(parent) = commit.parent(0).ok().filter(|_| !followed.is_empty()) else {
                break;
            };
            let Ok(tree) = parent.tree() else { break };
            followed.retain_mut(|(path, blob, version)| {
                let Some(earlier) = blob_in(&tree, path) else {
                    return false;
                };
                if earlier != *blob
                    && let Some(bytes) = self.bytes(earlier)
                {
                    *blob = earlier;
                    found.entry(path.clone()).or_default().push(Revision {
                        subject: subject(&commit),
                        lines: version.go_back(bytes),
                    });
                }
                true
            });
            commit = parent;
        }
        found
    }

    /// The lines that changed after `from`, up to and including `to`.
    pub fn changed(&self, files: &dyn SourceTree, from: &str, to: Until<'_>) -> LinesByFile {
        let read = || {
            let (Until::Commit(end) | Until::Files { head: end, .. }) = to;
            let (old, new) = (
                self.commit(from)?.tree().ok()?,
                self.commit(end)?.tree().ok()?,
            );
            let diff = self
                .repository
                .diff_tree_to_tree(Some(&old), Some(&new), None)
                .ok()?;
            let paths = diff
                .deltas()
                .filter_map(|delta| delta.new_file().path()?.to_str());
            let mut paths: Vec<_> = paths.map(str::to_owned).collect();
            if let Until::Files { edited, .. } = to {
                paths.extend_from_slice(edited);
            }
            let lines_of = |path: String| {
                let at = |tree| blob_in(tree, &path).and_then(|blob| self.bytes(blob));
                let mut version = Version::today(files, &path)?;
                if matches!(to, Until::Commit(_)) {
                    version.go_back(at(&new)?);
                }
                let lines = version.go_back(at(&old).unwrap_or_default());
                (!lines.is_empty()).then_some((path, lines))
            };
            (paths.len() <= MOST_CHANGED_FILES)
                .then(|| paths.into_iter().filter_map(lines_of).collect())
        };
        read().unwrap_or_default()
    }

    fn commit(&self, id: &str) -> Option<Commit<'_>> {
        self.repository.find_commit(Oid::from_str(id).ok()?).ok()
    }

    pub(crate) fn bytes(&self, blob: Oid) -> Option<Vec<u8>> {
        Some(self.repository.find_blob(blob).ok()?.content().to_vec())
    }
}

/// The end of a span of history.
#[derive(Clone, Copy)]
pub enum Until<'a> {
    Commit(&'a str),
    /// The files as they are, which differ from `head` in the `edited` paths.
    Files {
        head: &'a str,
        edited: &'a [String],
    },
}

impl Version {
    fn today(files: &dyn SourceTree, path: &str) -> Option<Self> {
        let bytes = files.file(path)?.bytes;
        let today = (1..=line_count(&bytes) as u32).collect();
        Some(Self { bytes, today })
    }

    /// Becomes `earlier`, and gives the places today of the lines that differ.
    fn go_back(&mut self, earlier: Vec<u8>) -> Vec<u32> {
        let (mut changed, mut today, mut done) = (Vec::new(), Vec::new(), 0);
        for (removed, added) in hunks(&earlier, &self.bytes).unwrap_or_default() {
            let place = |index: usize| self.today.get(index).or(self.today.last()).copied();
            // Lines that were only removed count as the line before them.
            let anchor = place(added.start.saturating_sub(usize::from(added.is_empty())));
            today.extend((done..added.start).filter_map(place));
            today.extend(anchor.into_iter().cycle().take(removed));
            changed.extend(anchor.into_iter().chain(added.clone().filter_map(place)));
            done = added.end;
        }
        today.extend(self.today.iter().skip(done));
        changed.dedup();
        (self.bytes, self.today) = (earlier, today);
        changed
    }
}

/// For each difference, how many lines went, and the indices of those that came.
fn hunks(old: &[u8], new: &[u8]) -> Option<Vec<(usize, std::ops::Range<usize>)>> {
    let mut options = DiffOptions::new();
    options.context_lines(0).ignore_whitespace_eol(true);
    let patch = git2::Patch::from_buffers(old, None, new, None, Some(&mut options)).ok()?;
    let hunk = |position| {
        let (hunk, _) = patch.hunk(position).ok()?;
        let (start, count) = (hunk.new_start() as usize, hunk.new_lines() as usize);
        let first = if count == 0 { start } else { start - 1 };
        Some((hunk.old_lines() as usize, first..first + count))
    };
    (0..patch.num_hunks()).map(hunk).collect()
}

fn line_count(bytes: &[u8]) -> usize {
    bytes.split_inclusive(|byte| *byte == b'\n').count()
}

pub(crate) fn blob_in(tree: &git2::Tree<'_>, path: &str) -> Option<Oid> {
    Some(tree.get_path(Path::new(path)).ok()?.id())
}

fn subject(commit: &Commit<'_>) -> String {
    String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned()
}
