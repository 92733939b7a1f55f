//! Getting a repository ready to be run.

use std::io::Write;
use std::path::{Path, PathBuf};

use darner_domain::{
    BranchName, Cancel, Detection, Error, ErrorCode, IoContext, MemoryTree, Overrides, Remedy,
    Repository, Result, Stage,
};
use darner_git::Checkout;
use darner_locate::Withheld;
use darner_verify::{Prover, Setup, draft_config};

use super::Configuration;
use crate::intake::Intake;
use crate::landing::Landings;
use crate::maintenance::Maintenance;
use crate::queue::Queue;
use crate::settings::{WITHHOLD, add_to_list, edit_repository};
use crate::{Allowance, Observer};

const CI_FILES: [(&str, &str); 7] = [
    (".github/workflows", "GitHub Actions"),
    (".gitlab-ci.yml", "GitLab CI"),
    (".circleci", "CircleCI"),
    (".buildkite", "Buildkite"),
    ("Jenkinsfile", "Jenkins"),
    ("azure-pipelines.yml", "Azure Pipelines"),
    (".travis.yml", "Travis CI"),
];

impl Configuration<'_> {
    /// The latest first.
    pub fn branches(&self, folder: &Path) -> Result<Vec<BranchName>> {
        let checkout = self.look_at(folder)?.checkout;
        let (current, default) = (checkout.head()?.branch, checkout.default_branch());
        let branch = |name: String| BranchName {
            is_checked_out: current.as_ref() == Some(&name),
            is_default: default.as_ref() == Some(&name),
            name,
        };
        Ok(checkout.branch_names()?.into_iter().map(branch).collect())
    }

    pub fn add_repository(&self, folder: &Path) -> Result<Repository> {
        let repository = Checkout::open(folder)?.repository()?;
        self.store.add_checkout(&repository)?;
        Ok(repository)
    }

    /// Stops watching and listing the checkout at `path`, which may be gone. Its snapshots are freed, unless a
    /// decision cites them. Its record stays, and adding it brings that back.
    pub fn remove_repository(&self, path: &Path) -> Result<Repository> {
        let root = Checkout::open(path).map_or(path.to_owned(), |it| it.root().to_owned());
        let repository = self
            .repositories()?
            .into_iter()
            .find(|it| Path::new(&it.path) == root)
            .ok_or_else(|| {
                Error::new(
                    ErrorCode::NotFound,
                    format!("{} has not been added.", root.display()),
                    ("Give its whole path.", Remedy::NameRepository),
                )
            })?;
        for source in Intake(self)
            .sources()?
            .iter()
            .filter(|it| it.repository.path == repository.path)
        {
            Intake(self).disconnect(&source.id)?;
        }
        for job in Queue(self)
            .jobs()?
            .iter()
            .filter(|it| it.repository.path == repository.path && !it.state.is_over())
        {
            Queue(self).cancel_job(&job.id)?;
        }
        for run in self.runs()? {
            if run.repository_path == repository.path && run.ended_at.is_none() {
                self.cancel_run(&run.id)?;
            }
        }
        Landings(self).switch_auto_merge_off(&repository)?;
        self.store.set_removed(&repository.path, true)?;
        Maintenance(self)
            .clean_up_after(&repository)
            .map_err(|error| Error {
                code: ErrorCode::Unfinished,
                message: format!(
                    "{} is no longer listed, but its snapshots are still stored. {error}",
                    repository.name
                ),
                ..error
            })?;
        Ok(repository)
    }

    /// What would be run there. None of the project's code runs.
    pub fn detect(&self, folder: &Path) -> Result<Detection> {
        let repo = self.look_at(folder)?;
        let mut problems = Vec::new();
        let mut or_noted = |error: Error| {
            if !problems.contains(&error) {
                problems.push(error);
            }
        };
        let prover = repo.prover(repo.snapshot()?, &Overrides::default(), &Cancel::default());
        let prover = prover.map_err(&mut or_noted).ok();
        let isolation = Prover::isolation(&repo.cache, &repo.policy);
        let isolation = isolation.map_err(&mut or_noted).ok();
        let model = repo.settings.model_name().map_err(&mut or_noted).ok();
        prover.iter().flat_map(Prover::problems).for_each(or_noted);
        Ok(Detection {
            packages: prover.as_ref().map(Prover::packages).unwrap_or_default(),
            isolation,
            loosened: repo.policy.loosened(),
            model: model.flatten(),
            ci: CI_FILES
                .into_iter()
                .filter(|(file, _)| repo.checkout.root().join(file).exists())
                .map(|(_, name)| name.to_owned())
                .collect(),
            problems,
        })
    }

    /// Fetches the project's dependencies into Darner's cache, and gives the log.
    pub fn prepare(&self, folder: &Path, observer: &Observer) -> Result<String> {
        let repo = self.look_at(folder)?;
        let prover = Prover::new(Setup {
            preparing: true,
            ..repo.setup(repo.snapshot()?, &Overrides::default(), &observer.cancel)
        })?;
        self.journalled(&repo.repository, observer, |journal| {
            let log = prover.prepare(&|package| {
                journal.step(
                    Stage::Prepare,
                    format!("Fetching the dependencies of {package}"),
                );
            });
            self.bindings.forget();
            Ok((log?.text, "The dependencies are fetched.".to_owned()))
        })
    }

    /// Writes a first `darner.toml` from what is detected, and gives its path.
    pub fn init(&self, folder: &Path) -> Result<PathBuf> {
        let (name, text) = draft_config(&self.detect(folder)?.packages);
        let path = Checkout::open(folder)?.root().join(name);
        if path.symlink_metadata().is_ok() {
            return Err(Error::bad_input(
                format!("{} exists already, and was left as it is.", path.display()),
                "Edit it, or move it away to get a new draft.",
            ));
        }
        let mut file = std::fs::File::create_new(&path).at(&path)?;
        file.write_all(text.as_bytes()).at(&path)?;
        Ok(path)
    }

    /// Changes which of one checkout's paths are kept from models, and gives all the patterns that hold there.
    pub fn withhold(
        &self,
        folder: &Path,
        add: &[String],
        remove: &[String],
    ) -> Result<Vec<String>> {
        let repo = self.connect(folder)?;
        let root = format!("{}/", repo.repository.path);
        let inside = |typed: &String| match typed.trim().strip_prefix(&root) {
            Some(path) => format!("/{path}"),
            None => typed.trim().to_owned(),
        };
        let (add, remove): (Vec<_>, Vec<_>) = (
            add.iter().map(inside).collect(),
            remove.iter().map(inside).collect(),
        );
        Withheld::new(&MemoryTree::default(), &add)?;
        let _editing = self.home.lock("settings")?;
        edit_repository(&self.home.settings(), &repo.repository, |table| {
            add_to_list(table, WITHHOLD, &add);
            for pattern in &remove {
                let list = table
                    .get_mut(WITHHOLD)
                    .and_then(toml_edit::Item::as_array_mut);
                let position = list
                    .as_ref()
                    .and_then(|it| it.iter().position(|it| it.as_str() == Some(pattern)));
                let (list, position) = list.zip(position).ok_or_else(|| {
                    Error::bad_input(
                        format!("`{pattern}` is not among this checkout's own patterns."),
                        "If it stands in darner.toml or under [model] in your settings, remove it there.",
                    )
                })?;
                list.remove(position);
            }
            Ok(())
        })?;
        self.connect(folder)?.withheld()
    }

    /// Loosens one checkout's sandbox, and gives all that is now allowed there.
    pub fn allow(&self, folder: &Path, allowance: &Allowance) -> Result<Vec<String>> {
        let repository = Checkout::open(folder)?.repository()?;
        let _editing = self.home.lock("settings")?;
        allowance.write(&self.home.settings(), &repository)?;
        self.bindings.forget();
        Ok(self.connect(folder)?.policy.loosened())
    }
}
