//! The user's commit hooks. They run in a copy that holds only what is being committed, so that
//! a formatter among them cannot touch uncommitted work, or sweep it into the commit.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use darner_domain::{Cancel, Error, ErrorCode, File, IoContext, Remedy, Result};
use darner_process::{Output, Supervisor};

use crate::command::{Git, INHERITED_LOCATIONS};
use crate::working_files::on_disk;
use crate::{Checkout, Head, Tree};

const BEFORE_A_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
const LINES_SHOWN: usize = 20;

/// The hooks' folder, for running them elsewhere.
pub struct HookFiles {
    /// Its path in the working tree. Empty if it lies outside.
    pub place: String,
    pub files: BTreeMap<String, File>,
}

/// A working tree that shares the repository, but that the repository knows nothing of.
struct Copy<'a> {
    hooks: &'a Path,
    folder: PathBuf,
    git_folder: PathBuf,
    cancel: &'a Cancel,
}

impl Checkout {
    /// `None` when no hook has a say in a commit.
    pub fn hook_files(&self) -> Result<Option<HookFiles>> {
        let Some(folder) = self.commit_hooks()? else {
            return Ok(None);
        };
        let inside = folder.strip_prefix(self.root()).ok();
        let inside = inside.filter(|it| !it.starts_with(".git") && !it.starts_with(".."));
        let read = |entry: fs::DirEntry| {
            Some((
                entry.file_name().into_string().ok()?,
                on_disk(&entry.path().canonicalize().ok()?)?,
            ))
        };
        Ok(Some(HookFiles {
            place: inside
                .map(|it| it.display().to_string())
                .unwrap_or_default(),
            files: fs::read_dir(&folder)
                .at(&folder)?
                .flatten()
                .filter_map(read)
                .collect(),
        }))
    }

    /// The tree and the message as the hooks leave them.
    pub fn run_hooks(
        &self,
        parent: &Head,
        patched: &Tree,
        message: &str,
        cancel: &Cancel,
    ) -> Result<(Tree, String)> {
        let Some(hooks) = self.commit_hooks()? else {
            return Ok((patched.clone(), message.to_owned()));
        };
        let scratch = patched.objects().scratch()?;
        let copy = Copy {
            hooks: &hooks,
            folder: scratch
                .path()
                .join("tree")
                .join(self.root().file_name().unwrap_or_default()),
            git_folder: scratch.path().join("git"),
            cancel,
        };
        copy.fill(self, parent, patched)?;
        if let Err(refusal) = copy.run("pre-commit", &[]) {
            // A formatter rewrites files and fails, and its user then stages them and commits again.
            if refusal.code != ErrorCode::HookRefused
                || copy.git().args(["diff", "--quiet"]).bytes().is_ok()
            {
                return Err(refusal);
            }
            copy.git().args(["add", "--update"]).bytes()?;
            copy.run("pre-commit", &[])?;
        }
        let file = copy.git_folder.join("COMMIT_EDITMSG");
        fs::write(&file, message).at(&file)?;
        copy.run("prepare-commit-msg", &[&file, Path::new("message")])?;
        copy.run("commit-msg", &[&file])?;
        let tree = patched
            .objects()
            .copy_in(self, &copy.git().args(["write-tree"]).line()?)?;
        Ok((tree, fs::read_to_string(&file).at(&file)?))
    }

    /// As in git, its failure changes nothing.
    pub fn run_post_commit_hook(&self, cancel: &Cancel) {
        if !self.runs_hooks() {
            return;
        }
        let ran = self
            .git_path("hooks/post-commit")
            .and_then(|hook| run(&hook, &[], self.root(), None, cancel));
        if let Err(error) = ran {
            tracing::warn!(%error, "the post-commit hook failed");
        }
    }

    fn commit_hooks(&self) -> Result<Option<PathBuf>> {
        let folder = self.git_path("hooks")?;
        Ok(BEFORE_A_COMMIT
            .iter()
            .any(|name| self.runs_hooks() && is_executable(&folder.join(name)))
            .then_some(folder))
    }
}

impl Copy<'_> {
    fn fill(&self, checkout: &Checkout, parent: &Head, patched: &Tree) -> Result<()> {
        let common = checkout.common_folder()?;
        let head = parent
            .branch
            .as_ref()
            .map_or(parent.commit.clone(), |it| format!("ref: refs/heads/{it}"));
        for (folder, name, content) in [
            (&self.git_folder, "commondir", common.display().to_string()),
            (&self.git_folder, "HEAD", head),
            (
                &self.folder,
                ".git",
                format!("gitdir: {}", self.git_folder.display()),
            ),
        ] {
            fs::create_dir_all(folder).at(folder)?;
            fs::write(folder.join(name), content + "\n").at(folder)?;
        }
        checkout.stage(|| self.git(), parent, patched)?;
        self.git()
            .args(["checkout-index", "--all", "--index"])
            .bytes()?;
        // Hooks find their tools in `node_modules` and the like. A linked folder would not be ignored.
        for ignored in checkout.ignored()? {
            let theirs = checkout.root().join(&ignored);
            let names = match ignored.ends_with('/') {
                true => fs::read_dir(&theirs)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.path())
                    .collect(),
                false => vec![theirs],
            };
            for original in names {
                let link = self
                    .folder
                    .join(original.strip_prefix(checkout.root()).unwrap_or(&original));
                // Nothing may be made through a link, which could lead into the checkout.
                let is_free = !link
                    .ancestors()
                    .take_while(|it| *it != self.folder)
                    .any(Path::is_symlink)
                    && !link.exists();
                if is_free && fs::create_dir_all(link.parent().unwrap_or(&link)).is_ok() {
                    // Git reads no `.gitignore` through a link, and some folders ignore themselves.
                    match original.ends_with(".gitignore") {
                        true => fs::copy(&original, &link).map(drop).at(&link)?,
                        false => symlink(&original, &link).at(&link)?,
                    }
                }
            }
        }
        Ok(())
    }

    fn git(&self) -> Git {
        Git::at(&self.folder).private_index(&self.git_folder.join("index"))
    }

    fn run(&self, name: &str, arguments: &[&Path]) -> Result<()> {
        let index = self.git_folder.join("index");
        run(
            &self.hooks.join(name),
            arguments,
            &self.folder,
            Some(&index),
            self.cancel,
        )
    }
}

pub(crate) fn is_executable(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

fn run(
    hook: &Path,
    arguments: &[&Path],
    folder: &Path,
    index: Option<&Path>,
    cancel: &Cancel,
) -> Result<()> {
    if !is_executable(hook) {
        return Ok(());
    }
    let log = tempfile::NamedTempFile::new().at(hook)?;
    // Through the shell, which like git takes a script without a first line for its own.
    let mut command = darner_process::users_program("sh");
    for name in INHERITED_LOCATIONS {
        command.env_remove(name);
    }
    command
        .args(["-c", r#"exec "$0" "$@" 2>&1"#])
        .arg(hook)
        .args(arguments)
        .current_dir(folder)
        .env("GIT_EDITOR", ":")
        .envs(index.map(|it| ("GIT_INDEX_FILE", it)));
    let supervisor = Supervisor {
        name: "hook",
        // What it starts in the background can go on writing to a file, and not to a closed pipe.
        output: Output::StdoutTo(log.reopen().at(hook)?.into()),
        cancel: Some(cancel),
        ..Supervisor::default()
    };
    let exit = supervisor.run(command).at(hook)?;
    cancel.check()?;
    if exit.status.success() {
        return Ok(());
    }
    let output = fs::read(log.path()).at(hook)?;
    let output = String::from_utf8_lossy(&output);
    let lines: Vec<_> = output.trim().lines().collect();
    let name = hook.file_name().unwrap_or_default().display();
    let said = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
    Err(Error::new(
        ErrorCode::HookRefused,
        format!("The {name} hook refused the commit. Nothing was written.\n{said}").trim_end(),
        (
            "Mend what it reports, give the commit another subject, or skip the hooks.",
            Remedy::SkipHooks,
        ),
    ))
}
