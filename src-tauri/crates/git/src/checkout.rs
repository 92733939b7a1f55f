use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, Remedy, Repository, Result, content_id};

use crate::command::Git;

/// A working tree of the user's, with at least one commit.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: PathBuf,
    runs_hooks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub commit: String,
    pub tree: String,
    /// `None` when detached.
    pub branch: Option<String>,
}

impl Checkout {
    /// The checkout that contains `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let found = Git::at(folder)
            .env("LC_ALL", "C")
            .args(["rev-parse", "--show-toplevel"])
            .output()?;
        if !found.status.success() {
            return Err(not_a_checkout(
                folder,
                &String::from_utf8_lossy(&found.output),
            ));
        }
        let root = String::from_utf8_lossy(&found.captured);
        let root = Path::new(root.trim_end_matches('\n'));
        let checkout = Self {
            root: root.canonicalize().at(root)?,
            runs_hooks: true,
        };
        match checkout.commit_of("HEAD") {
            None => Err(Error::new(
                ErrorCode::NoCommits,
                format!("{} has no commits yet.", root.display()),
                "Make a first commit (`git add -A && git commit`), then try again.",
            )),
            Some(commit) if commit.len() != 40 => Err(Error::new(
                ErrorCode::Git,
                format!(
                    "{} uses SHA-256 object ids, which Darner cannot read.",
                    root.display()
                ),
                "Use a clone with git's default object format.",
            )),
            Some(_) => Ok(checkout),
        }
    }

    /// Makes a repository of the files in `folder`, with one commit.
    pub fn create(folder: &Path, message: &str) -> Result<Self> {
        let git = || Git::at(folder);
        git().args(["init", "--initial-branch=main"]).bytes()?;
        if git().args(["var", "GIT_COMMITTER_IDENT"]).bytes().is_err() {
            git().args(["config", "user.name", "Darner"]).bytes()?;
            git()
                .args(["config", "user.email", "darner@example.invalid"])
                .bytes()?;
        }
        git().args(["add", "--all"]).bytes()?;
        git()
            .args([
                "commit",
                "--no-verify",
                "--no-gpg-sign",
                "--message",
                message,
            ])
            .bytes()?;
        Self::open(folder)
    }

    /// The same checkout, in which git starts none of the repository's hooks.
    pub fn without_hooks(&self) -> Self {
        Self {
            runs_hooks: false,
            ..self.clone()
        }
    }

    pub(crate) fn runs_hooks(&self) -> bool {
        self.runs_hooks
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The id comes from the first commit, which every full clone shares.
    pub fn repository(&self) -> Result<Repository> {
        let first_commit = self
            .git()
            .args([
                "rev-list",
                "--max-parents=0",
                "--first-parent",
                "HEAD",
                "--",
            ])
            .line()?;
        let name = self.root.file_name().unwrap_or(self.root.as_os_str());
        Ok(Repository {
            id: content_id(["repository", &first_commit]).into(),
            name: name.to_string_lossy().into_owned(),
            path: self.root.to_string_lossy().into_owned(),
        })
    }

    pub fn head(&self) -> Result<Head> {
        let commit = self.git().args(["rev-parse", "HEAD"]).line()?;
        let branch = self.git().args(["symbolic-ref", "--short", "HEAD"]).line();
        Ok(Head {
            tree: self.tree_of(&commit)?,
            commit,
            branch: branch.ok(),
        })
    }

    /// Whom git would name as the committer here.
    pub fn user(&self) -> Option<String> {
        let ident = self
            .git()
            .args(["var", "GIT_COMMITTER_IDENT"])
            .line()
            .ok()?;
        ident.split_inclusive('>').next().map(str::to_owned)
    }

    /// Ignored files, and ignored folders with a trailing `/` and without their content.
    pub fn ignored(&self) -> Result<Vec<String>> {
        self.git()
            .args(["ls-files", "-z", "--others", "--ignored"])
            .args(["--exclude-standard", "--directory"])
            .entries()
    }

    /// The outermost folders that are not ignored and hold no tracked file. They may be empty.
    pub fn untracked_folders(&self) -> Result<Vec<String>> {
        let listing = self.git().args([
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
            "--directory",
        ]);
        Ok(Vec::from_iter(
            listing
                .entries()?
                .into_iter()
                .filter(|it| it.ends_with('/')),
        ))
    }

    /// The full names of its branches, its remotes' branches and its tags, each with its object's id.
    pub fn references(&self) -> Result<Vec<(String, String)>> {
        let listing = self
            .git()
            .args(["for-each-ref", "--format=%(refname) %(objectname)"]);
        let listed = listing
            .args(["refs/heads", "refs/remotes", "refs/tags"])
            .bytes()?;
        let listed = String::from_utf8_lossy(&listed);
        let pairs = listed.lines().filter_map(|it| it.split_once(' '));
        Ok(Vec::from_iter(
            pairs.map(|(name, id)| (name.to_owned(), id.to_owned())),
        ))
    }

    /// All files, tracked or not. A folder with no tracked file has a trailing `/`, and stands for its content.
    pub fn entries(&self) -> Result<Vec<String>> {
        self.git()
            .args(["ls-files", "-z", "--cached", "--others", "--directory"])
            .entries()
    }

    /// Where git keeps `name`, such as `index` or `objects`.
    pub fn git_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.git().args(["rev-parse", "--git-path", name]).line()?;
        Ok(self.root.join(path))
    }

    /// The full id of the commit that `revision` names.
    pub fn commit_of(&self, revision: &str) -> Option<String> {
        self.git()
            .args(["rev-parse", "--verify", "--quiet", "--end-of-options"])
            .args([format!("{revision}^{{commit}}")])
            .line()
            .ok()
    }

    /// Where the history of `commit` leaves that of its upstream, or else of the main branch.
    pub fn fork_point(&self, commit: &str) -> Option<String> {
        let shared = |branch: &str| self.git().args(["merge-base", commit, branch]).line().ok();
        [
            "@{upstream}",
            "refs/remotes/origin/HEAD",
            "refs/heads/main",
            "refs/heads/master",
        ]
        .into_iter()
        .filter_map(shared)
        .find(|it| it != commit)
    }

    pub(crate) fn tree_of(&self, commit: &str) -> Result<String> {
        self.git()
            .args(["rev-parse", &format!("{commit}^{{tree}}")])
            .line()
    }

    /// git here, reading these objects but writing new ones to the store at `objects`.
    pub(crate) fn writing_to(&self, objects: &Path) -> Result<Git> {
        let theirs = self.git_path("objects")?.display().to_string();
        // Quoted, because a colon separates alternates.
        let quoted = format!("\"{}\"", theirs.replace('\\', "\\\\").replace('"', "\\\""));
        Ok(self
            .git()
            .env("GIT_OBJECT_DIRECTORY", objects)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted))
    }

    pub(crate) fn git(&self) -> Git {
        let git = Git::at(&self.root);
        match self.runs_hooks {
            true => git,
            false => git.args(["-c", "core.hooksPath=/dev/null"]),
        }
    }
}

fn not_a_checkout(folder: &Path, git_said: &str) -> Error {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let cause = if !folder.exists() {
        "does not exist.".to_owned()
    } else if git_said.contains("not a git repository") {
        "is not a git repository.".to_owned()
    } else {
        format!(
            "is not a git working tree that can be used: {}",
            git_said.trim()
        )
    };
    Error::new(
        ErrorCode::NotARepository,
        format!("{} {cause}", folder.display()),
        (
            "Choose a folder inside a git repository, or run `git init` and commit.",
            Remedy::NameRepository,
        ),
    )
}
