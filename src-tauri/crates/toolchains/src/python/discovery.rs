//! Chooses the environment in which a package's tests run.

use std::path::Path;

use darner_domain::{Remedy, Result};
use darner_sandbox::host;

use super::environment::{Environment, Place};
use super::lock::Lock;
use super::prepare::PREPARED_FOLDER;
use super::{managers, poetry};
use crate::adapter::cannot_start;
use crate::site::Site;

const USUAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];

/// What a new environment starts with.
const INSTALLERS: [&str; 3] = ["pip", "setuptools", "wheel"];

/// The user's own, unless `darner prepare` has made a better one.
pub(super) fn environment(site: &Site<'_>, lock: &Lock) -> Result<Environment> {
    match (of_the_user(site), prepared(site)) {
        (Ok(own), Some(prepared)) if serves_as_well(&own, &prepared, lock) => Ok(own),
        (_, Some(prepared)) => Ok(prepared),
        (own, None) => own,
    }
}

fn serves_as_well(own: &Environment, prepared: &Environment, lock: &Lock) -> bool {
    let is_complete = prepared.distributions.iter().all(|wanted| {
        INSTALLERS.contains(&wanted.name.as_str()) || own.distribution(&wanted.name).is_some()
    });
    let (own, prepared) = (lock.drift(own).len(), lock.drift(prepared).len());
    own < prepared || own == prepared && is_complete
}

fn of_the_user(site: &Site<'_>) -> Result<Environment> {
    let own = in_checkout(site)
        .or_else(|| managers::pdm(site))
        .or_else(|| poetry::environment(site))
        .or_else(|| managers::conda(site));
    // A task runner's may be the only one that has what the tests need.
    let has_runner = |it: &Environment| it.has("pytest") || it.has("django");
    let own = match own {
        Some(own) if has_runner(&own) => Some(own),
        own => {
            let folders = managers::of_task_runners(site);
            let mut others = managers::hatch(site);
            others.extend(
                folders
                    .iter()
                    .filter_map(|it| untracked(site, site.package, it)),
            );
            others.retain(|it| it.interpreter.exists());
            match others.iter().position(has_runner) {
                Some(position) => Some(others.swap_remove(position)),
                None => own.or(others.into_iter().next()),
            }
        }
    };
    match own {
        Some(own) if own.interpreter.exists() => Ok(own),
        Some(broken) if !site.preparing => Err(cannot_start(
            format!(
                "{} leads to a Python that is no longer installed.",
                broken.shown
            ),
            ("Create the virtual environment again, or let Darner make one.", Remedy::Prepare),
        )),
        _ => on_path(site).ok_or_else(|| {
            cannot_start(
                "This is a Python project, but it has no virtual environment and python3 is not on PATH.",
                "Install Python, or create the project's `.venv`.",
            )
        }),
    }
}

fn prepared(site: &Site<'_>) -> Option<Environment> {
    let store = site.prepared?;
    let place = Place::Prepared(store.to_owned());
    Environment::at(&store.join(PREPARED_FOLDER), "python".to_owned(), place)
        .filter(|environment| environment.interpreter.exists())
}

fn in_checkout(site: &Site<'_>) -> Option<Environment> {
    site.upwards().find_map(|folder| {
        let others = host::names_in(&site.root.join(folder));
        let mut names = USUAL_NAMES
            .into_iter()
            .chain(others.iter().map(String::as_str));
        names.find_map(|name| untracked(site, folder, name))
    })
}

/// The environment `name` in `folder`, which is the package or lies above it.
fn untracked(site: &Site<'_>, folder: &str, name: &str) -> Option<Environment> {
    let at = format!("{folder}{name}");
    // A committed one is the repository's word, and could name any folder of the user's.
    let is_committed = |path: &String| {
        Path::new(&at).starts_with(path)
            || path
                .strip_prefix(&at)
                .is_some_and(|inner| inner == "/pyvenv.cfg" || inner.starts_with("/conda-meta"))
    };
    let up = "../".repeat(site.package[folder.len()..].matches('/').count());
    let place = Place::Checkout(site.installed(&at));
    let found = Environment::at(
        &site.root.join(&at),
        format!("{up}{name}/bin/python"),
        place,
    );
    found.filter(|_| !site.paths.iter().any(is_committed))
}

pub(super) fn on_path(site: &Site<'_>) -> Option<Environment> {
    let programs = host::programs("python3").into_iter();
    programs
        .filter(|program| !site.holds(program))
        .find_map(|program| Environment::asked(&program, &site.folder()))
}
