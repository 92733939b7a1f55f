//! Looks at all that Darner needs on this machine, and says how to mend what is wrong.

use std::path::{Path, PathBuf};

use darner_domain::{
    Cancel, Checkup, Error, ErrorCode, IoContext, NextStep, Remedy, Result, name_of,
};
use darner_git::{Checkout, ObjectStore};
use darner_sandbox::Policy;
use darner_verify::Prover;

use super::Configuration;
use crate::Observer;
use crate::intake::Intake;
use crate::settings::Settings;
use crate::team::Team;

const MOST_NAMED: usize = 5;

impl Configuration<'_> {
    /// For the checkout around `folder`, or else for all that were added. It asks each model in use a few
    /// short questions.
    pub fn doctor(
        &self,
        folder: Option<&Path>,
        tries_tests: bool,
        observer: &Observer,
    ) -> Result<Vec<Checkup>> {
        let cancel = &observer.cancel;
        let settings =
            Settings::read(&self.home.settings()).map(|it| it.file.display().to_string());
        let has_settings = settings.is_ok();
        let mut found = vec![
            checkup("git", darner_git::usable_git()),
            checkup("Database", self.sound_database()),
            checkup("Settings", settings),
        ];
        let has_database = !found[1].is_problem;
        found.extend(self.object_checkups());
        if !has_settings || !has_database {
            return Ok(found);
        }
        let folders = match folder {
            Some(_) if found[0].is_problem => Vec::new(),
            Some(folder) => vec![Checkout::open(folder)?.repository()?.path.into()],
            None => Vec::from_iter(
                self.repositories()?
                    .into_iter()
                    .map(|it| PathBuf::from(it.path)),
            ),
        };
        if folders.is_empty() {
            let scratch = tempfile::tempdir_in(self.home.scratch()).at(self.home.path())?;
            found.push(checkup(
                "Sandbox",
                Prover::isolation(scratch.path(), &Policy::default()).map(name_of),
            ));
            found.push(hint(
                "Toolchains",
                "No repository has been added.",
                ("Add one, to check what it needs.", Remedy::AddRepository),
            ));
        }
        for folder in &folders {
            let failed = |error| vec![checkup("Repository", Err(error))];
            let own = self.checkups_of(folder).unwrap_or_else(failed);
            let can_run = own.iter().any(|it| it.topic == "Tests");
            found.extend(own);
            if tries_tests && can_run {
                found.extend(self.try_tests(folder, observer).unwrap_or_else(failed));
                cancel.check()?;
            }
        }
        found.extend(self.model_checkups(cancel));
        for source in Intake(self)
            .sources()?
            .into_iter()
            .filter(|it| folders.contains(&PathBuf::from(&it.repository.path)))
        {
            let failure = source
                .health
                .last_error
                .filter(|_| source.health.failures_in_a_row > 0);
            found.push(match (failure, source.health.checked_at) {
                (Some(error), _) => checkup("Source", Err(about(&source.name, error))),
                (None, Some(_)) => checkup(
                    "Source",
                    Ok(format!("{}: its last reading worked.", source.name)),
                ),
                (None, None) => hint(
                    "Source",
                    &format!("{}: it has not been read yet.", source.name),
                    ("Start watching, or open the window.", Remedy::Watch),
                ),
            });
        }
        found.sort_by_key(|it| !it.is_problem);
        Ok(found)
    }

    fn sound_database(&self) -> Result<String> {
        self.store.check_integrity()?;
        self.mask_old_secrets()?;
        Ok(self.home.database().display().to_string())
    }

    fn object_checkups(&self) -> Vec<Checkup> {
        let sound = |id: &String| {
            let path = self.home.object_stores().join(id);
            let damage = ObjectStore::open(&path)
                .and_then(|it| it.damage())
                .unwrap_or_else(|it| vec![it.message]);
            damage.first().map_or(Ok(()), |first| Err(Error::new(
                ErrorCode::Storage,
                format!("Stored objects in {} are damaged. git says: {first}", path.display()),
                ("Only the patches that use them are lost. If you have a backup, copy the files of its `objects` folder over these. \
                 Then clean up, which restores what your checkout has and drops the rest. A new repair finds patches anew.", Remedy::CleanUp),
            )))
        };
        let ids = self.home.repository_ids();
        let problems = ids.iter().filter_map(|id| sound(id).err());
        let mut found: Vec<_> = problems.map(|it| checkup("Snapshots", Err(it))).collect();
        if found.is_empty() {
            found.push(checkup(
                "Snapshots",
                Ok(self.home.object_stores().display().to_string()),
            ));
        }
        found
    }

    fn checkups_of(&self, folder: &Path) -> Result<Vec<Checkup>> {
        let (detection, sync) = (self.detect(folder)?, Team(self).sync_state(folder)?);
        let name = &sync.repository.name;
        let mut found = Vec::from_iter(
            detection
                .isolation
                .map(|it| checkup("Sandbox", Ok(format!("{name}: {}", name_of(it))))),
        );
        for package in detection.packages {
            found.push(checkup(
                "Tests",
                Ok(format!(
                    "{name}: {} in {}, by `{}`",
                    package.toolchain, package.path, package.test_command
                )),
            ));
            if !package.lacking.is_empty() {
                found.push(not_installed(name, &package.path, &package.lacking));
            }
            let missing = package
                .analysers
                .iter()
                .filter_map(|it| Some((&it.name, it.missing.as_ref()?)));
            found.extend(missing.map(|(tool, advice)| {
                hint(
                    "Analyser",
                    &format!("{name}: {tool} is not connected."),
                    advice.as_str(),
                )
            }));
        }
        found.extend(
            detection
                .problems
                .into_iter()
                .map(|it| checkup("Repository", Err(about(name, it)))),
        );
        if sync.is_enabled {
            let state = sync
                .error
                .map_or(Ok(format!("{name}: through {}", sync.remote)), |it| {
                    Err(about(name, it))
                });
            found.push(checkup("Sync", state));
        }
        Ok(found)
    }

    fn model_checkups(&self, cancel: &Cancel) -> Vec<Checkup> {
        let mut profiles = match self.profiles() {
            Ok(profiles) => profiles,
            Err(error) => return vec![checkup("Model", Err(error))],
        };
        profiles.retain(|it| !it.roles.is_empty());
        if profiles.is_empty() {
            return vec![hint(
                "Model",
                "None is set, so repairs use templates only.",
                ("Connect one for larger repairs.", Remedy::AddModel),
            )];
        }
        let tested = |name: &str| {
            let answered = self
                .test_model(Some(name), cancel)
                .map(|it| format!("{name}: it answers in {:.1} s.", it.seconds));
            checkup("Model", answered.map_err(|it| about(name, it)))
        };
        profiles.iter().map(|it| tested(&it.name)).collect()
    }
}

/// All that `doctor` can say when the home does not open.
pub fn checkup_of_a_home(error: Error) -> Checkup {
    checkup("Database", Err(error))
}

/// Only a hint, since projects also declare tools that no test needs.
fn not_installed(repository: &str, folder: &str, names: &[String]) -> Checkup {
    let (named, others) = names.split_at(names.len().min(MOST_NAMED));
    let more = (!others.is_empty()).then(|| format!(" and {} more", others.len()));
    let place = (folder != ".").then(|| format!(" in {folder}"));
    hint(
        "Packages",
        &format!(
            "{repository}: declared{}, but not installed: {}{}.",
            place.unwrap_or_default(),
            named.join(", "),
            more.unwrap_or_default()
        ),
        (
            "Tests that need them cannot run. Install them, or let Darner fetch them.",
            Remedy::Prepare,
        ),
    )
}

pub(super) fn checkup(topic: &str, found: Result<String>) -> Checkup {
    let (detail, next_step, remedy) = match found {
        Ok(detail) => (detail, None, None),
        Err(error) => (error.message, Some(error.next_step), error.remedy),
    };
    Checkup {
        topic: topic.to_owned(),
        is_problem: next_step.is_some(),
        detail: darner_redact::redact(&detail),
        next_step,
        remedy,
        wanted: None,
    }
}

pub(super) fn hint(topic: &str, detail: &str, next_step: impl Into<NextStep>) -> Checkup {
    Checkup {
        is_problem: false,
        ..checkup(
            topic,
            Err(Error::new(ErrorCode::NotFound, detail, next_step)),
        )
    }
}

pub(super) fn about(name: &str, error: Error) -> Error {
    Error {
        message: format!("{name}: {error}"),
        ..error
    }
}
