//! Decides what a Makefile's `test` means for one package.

use darner_domain::SourceTree;
use darner_git::Tree;

use super::makefile::{self, Makefile};
use super::{Followed, Step, Steps};
use crate::adapter::{Detected, Ecosystem};
use crate::ecosystems::ECOSYSTEMS;
use crate::site::Site;
use crate::words::{is_assignment, plain_words};

const USUAL_TARGET: &str = "test";

/// The target of a command such as `make check`.
pub(crate) fn target_of(site: &Site<'_>, command: &str) -> Option<String> {
    let [make, target] = <[String; 2]>::try_from(plain_words(command)?).ok()?;
    let (_, text) = makefile::find(site.tree, site.package)?;
    // That one is written for Darner's custom commands.
    let is_ours = make == "make" && !is_assignment(&target) && !text.contains("DARNER_JUNIT");
    (is_ours && Makefile::read(site.tree, site.package)?.has(&target)).then_some(target)
}

pub(crate) fn declares_tests(site: &Site<'_>) -> bool {
    Makefile::read(site.tree, site.package).is_some_and(|it| it.has(USUAL_TARGET))
}

/// The ecosystem's toolchain for the package, by way of the nearest Makefile that tests it.
/// A `site.command` that is no call of make goes to the adapter as it is.
pub(crate) fn detect_through_make(ecosystem: &'static Ecosystem, site: &Site<'_>) -> Detected {
    let named = site.command.and_then(|command| target_of(site, command));
    let has_target = |package: &&str| declares_tests(&Site { package, ..*site });
    let folder = match (&named, site.command) {
        (Some(_), _) => Some(site.package),
        (None, None) if (ecosystem.follows_makefile)(site) => site.upwards().find(has_target),
        (None, _) => None,
    };
    let Some(folder) = folder.map(str::to_owned) else {
        return (ecosystem.detect)(site);
    };
    let site = &Site {
        command: None,
        ..*site
    };
    let (is_named, is_own) = (named.is_some(), folder == site.package);
    let target = named.unwrap_or_else(|| USUAL_TARGET.to_owned());
    let up = "../".repeat(site.package[folder.len()..].matches('/').count());
    let shown = match up.strip_suffix('/') {
        Some(up) => format!("make -C {up} {target}"),
        None => format!("make {target}"),
    };
    let steps = read(site.tree, &folder, &target);
    let (runners, mut others): (Vec<_>, Vec<_>) = (steps.iter().flatten())
        .filter(|step| !step.is_idle())
        .cloned()
        .partition(|step| ECOSYSTEMS.iter().any(|it| starts_runner(it, step)));
    let has_runners = !runners.is_empty();
    let mut own = runners;
    own.retain(|it| starts_runner(ecosystem, it) && owner(ecosystem, site, it) == site.package);
    others.retain(|step| is_own || step.folder.starts_with(site.package));

    let followed = match own.is_empty() {
        true => None,
        false => {
            let mut all = steps.clone().unwrap_or_default();
            all.retain(|step| own.contains(step) || others.contains(step));
            Followed::of(ecosystem, site, &shown, &all, &|step| own.contains(step))?
        }
    };
    let is_obscure = steps.is_err() || !has_runners && others.iter().any(|it| !it.is_linter());
    let followed = match followed {
        Some(followed) => followed,
        None if own.is_empty() && !(is_obscure && is_own) => {
            return match is_named {
                true => Ok(None),
                false => (ecosystem.detect)(site),
            };
        }
        None => match in_make(ecosystem, site, &shown)? {
            Some(followed) => followed,
            None => return Ok(None),
        },
    };
    let text = makefile::find(site.tree, &folder);
    Ok(Some(Box::new(followed.unless(move |patched: &Tree| {
        read(patched, &folder, &target) != steps
            || steps.is_err() && makefile::find(patched, &folder) != text
    }))))
}

fn read(tree: &dyn SourceTree, folder: &str, target: &str) -> Steps {
    Makefile::read(tree, folder).map_or(Ok(Vec::new()), |it| it.steps(target))
}

/// For a recipe whose runner cannot be started apart from make.
fn in_make(
    ecosystem: &'static Ecosystem,
    site: &Site<'_>,
    shown: &str,
) -> darner_domain::Result<Option<Followed>> {
    let Some(usual) = (ecosystem.detect)(site)? else {
        return Ok(None);
    };
    let is_there = |other: &Ecosystem| other.manifests.iter().any(|name| site.has(name));
    let is_alone = (ECOSYSTEMS.iter()).all(|it| it.name == ecosystem.name || !is_there(it));
    if !(ecosystem.follows_scripts && is_alone) {
        return Ok(Some(Followed::beside(usual, site, shown)));
    }
    let command = Some(shown);
    let script = (ecosystem.detect)(&Site { command, ..*site })?;
    Ok(script.map(|it| Followed::around(vec![it], site, shown)))
}

fn starts_runner(ecosystem: &Ecosystem, step: &Step) -> bool {
    // A package's script may be any task.
    let is_other_script = ["npm", "pnpm", "yarn"].contains(&step.call().0.as_str())
        && !["test", "jest", "mocha"]
            .iter()
            .any(|it| step.shown().contains(it));
    !step.is_linter() && !is_other_script && (ecosystem.recognises)(&step.bare_line())
}

/// The innermost package of the ecosystem that holds the step's folder.
fn owner(ecosystem: &Ecosystem, site: &Site<'_>, step: &Step) -> String {
    let inner = Site {
        package: &step.folder,
        ..*site
    };
    let is_package = |package: &&str| {
        let site = Site { package, ..*site };
        ecosystem.manifests.iter().any(|name| site.has(name))
    };
    let found = inner.upwards().find(is_package);
    found.unwrap_or_default().to_owned()
}
