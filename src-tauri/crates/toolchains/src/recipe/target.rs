//! Decides what the `test` of a Makefile, a justfile or a Taskfile means for one package.

use std::path::Path;

use darner_domain::{Result, SourceTree};
use darner_git::Tree;
use darner_sandbox::normalized;

use super::justfile::{self, Justfile};
use super::makefile::{self, Makefile};
use super::taskfile::{self, Taskfile};
use super::{Followed, Step, Steps};
use crate::adapter::{Detected, Ecosystem};
use crate::site::Site;
use crate::words::{is_assignment, plain_words};

const USUAL_TARGET: &str = "test";

/// A program that runs named lists of commands.
struct Tool {
    program: &'static str,
    files: &'static [&'static str],
    /// The option that names another folder. Without one, the program looks upwards by itself.
    folder_option: Option<&'static str>,
    /// Takes the tree, the file's text, where steps start, and the target. `None` if it has no such target.
    read: fn(&dyn SourceTree, &str, Step, &str) -> Option<Steps>,
}

const TOOLS: [Tool; 3] = [
    Tool {
        program: "make",
        files: &makefile::NAMES,
        folder_option: Some("-C"),
        read: |tree, _, start, name| {
            let file = Makefile::read(tree, &start.folder)?;
            file.has(name).then(|| file.steps(name))
        },
    },
    Tool {
        program: "just",
        files: &justfile::NAMES,
        folder_option: None,
        read: |tree, text, start, name| {
            let file = Justfile::parse(&justfile::with_imports(tree, &start.folder, text));
            file.has(name).then(|| file.steps(start, name))
        },
    },
    Tool {
        program: "task",
        files: &taskfile::NAMES,
        folder_option: None,
        read: |_, text, start, name| {
            let file = Taskfile::parse(text);
            file.has(name).then(|| file.steps(start, name))
        },
    },
];

pub(crate) struct Target {
    tool: &'static Tool,
    /// Of the file, in the form of `Site::package`.
    folder: String,
    name: String,
}

impl Target {
    /// That of a command such as `make check`.
    pub(crate) fn named(site: &Site<'_>, command: &str) -> Option<Self> {
        let [program, name] = <[String; 2]>::try_from(plain_words(command)?).ok()?;
        let target = Self {
            tool: TOOLS.iter().find(|it| it.program == program)?,
            folder: site.package.to_owned(),
            name,
        };
        // That one is written for Darner's custom commands.
        let is_custom = target.text(site.tree)?.contains("DARNER_JUNIT");
        let is_there = !is_assignment(&target.name) && target.steps(site.tree).is_some();
        (is_there && !is_custom).then_some(target)
    }

    pub(crate) fn usual(tree: &dyn SourceTree, folder: &str) -> Option<Self> {
        let mut targets = TOOLS.iter().map(|tool| Self {
            tool,
            folder: folder.to_owned(),
            name: USUAL_TARGET.to_owned(),
        });
        targets.find(|it| it.steps(tree).is_some())
    }

    /// As one types it in `package`.
    pub(crate) fn command(&self, package: &str) -> String {
        let (program, name) = (self.tool.program, &self.name);
        let up = "../".repeat(package[self.folder.len()..].matches('/').count());
        match self.tool.folder_option.zip(up.strip_suffix('/')) {
            Some((option, up)) => format!("{program} {option} {up} {name}"),
            None => format!("{program} {name}"),
        }
    }

    fn text(&self, tree: &dyn SourceTree) -> Option<String> {
        let mut files = self.tool.files.iter();
        files.find_map(|name| tree.text(&format!("{}{name}", self.folder)))
    }

    fn steps(&self, tree: &dyn SourceTree) -> Option<Steps> {
        let start = Step {
            folder: self.folder.clone(),
            ..Step::default()
        };
        (self.tool.read)(tree, &self.text(tree)?, start, &self.name)
    }

    /// Whether steps that cannot be read may test the package, which lies below the file.
    fn may_test(&self, site: &Site<'_>, ecosystems: &[&Ecosystem]) -> bool {
        let (package, text) = (
            self.folder.as_str(),
            self.text(site.tree).unwrap_or_default(),
        );
        let has_manifest = |it: &&Ecosystem| {
            let mut manifests = it.manifests.iter();
            manifests.any(|name| Site { package, ..*site }.has(name))
        };
        let top = site.package[package.len()..]
            .split('/')
            .next()
            .unwrap_or_default();
        let mut words = text.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it));
        !ecosystems.iter().any(has_manifest) || words.any(|it| it == top)
    }
}

/// The ecosystem's toolchain for the package, by way of the nearest target that tests it.
/// A `site.command` that names no target goes to the adapter as it is. The target may also start
/// the runners of other `ecosystems`.
pub(crate) fn detect_through_target(
    ecosystem: &'static Ecosystem,
    site: &Site<'_>,
    ecosystems: &[&'static Ecosystem],
) -> Detected {
    let target = match site.command {
        Some(command) => Target::named(site, command),
        None if (ecosystem.follows_targets)(site) => {
            site.upwards().find_map(|it| Target::usual(site.tree, it))
        }
        None => None,
    };
    let Some((steps, target)) = target.and_then(|it| Some((it.steps(site.tree)?, it))) else {
        return (ecosystem.detect)(site);
    };
    let (is_named, is_own) = (site.command.is_some(), target.folder == site.package);
    let site = &Site {
        command: None,
        ..*site
    };
    let shown = target.command(site.package);
    let (runners, mut others): (Vec<_>, Vec<_>) = (steps.iter().flatten())
        .filter(|step| !step.is_idle())
        .cloned()
        .partition(|step| ecosystems.iter().any(|it| starts_runner(it, step)));
    let has_runners = !runners.is_empty();
    let is_foreign = |step: &Step| {
        starts_runner(ecosystem, step) && owner(ecosystem, site, step) != site.package
    };
    // The adapter starts a runner only in its own package.
    let is_tested_from_outside =
        (runners.iter()).any(|it| is_foreign(it) && may_reach(ecosystem, site, it));
    let is_obscure = steps.is_err() || !has_runners && others.iter().any(|it| !it.is_linter());
    let mut own = runners;
    own.retain(|it| starts_runner(ecosystem, it) && owner(ecosystem, site, it) == site.package);
    others.retain(|step| is_own || step.folder.starts_with(site.package));

    let followed = match own.is_empty() || is_tested_from_outside {
        true => None,
        false => {
            let mut all = steps.clone().unwrap_or_default();
            all.retain(|step| own.contains(step) || others.contains(step));
            match ecosystem.reads_whole_recipes {
                true => as_one_command(ecosystem, site, &shown, &all)?,
                false => Followed::of(ecosystem, site, &shown, &all, &|it| own.contains(it))?,
            }
        }
    };
    let followed = match followed {
        Some(followed) => followed,
        None if own.is_empty()
            && !is_tested_from_outside
            && !(is_obscure && (is_own || target.may_test(site, ecosystems))) =>
        {
            return match is_named {
                true => Ok(None),
                false => (ecosystem.detect)(site),
            };
        }
        None => match unfollowed(ecosystem, site, &shown, ecosystems)? {
            Some(followed) => followed,
            None => return Ok(None),
        },
    };
    let text = target.text(site.tree);
    Ok(Some(Box::new(followed.unless(move |patched: &Tree| {
        target.steps(patched).as_ref() != Some(&steps)
            || steps.is_err() && target.text(patched) != text
    }))))
}

fn as_one_command(
    ecosystem: &Ecosystem,
    site: &Site<'_>,
    shown: &str,
    steps: &[Step],
) -> Result<Option<Followed>> {
    let line = Vec::from_iter(steps.iter().map(|it| it.line(site.package))).join(" && ");
    if !(ecosystem.recognises)(&line) {
        return Ok(None);
    }
    let command = Some(line.as_str());
    let runner = (ecosystem.detect)(&Site { command, ..*site })?;
    Ok(runner.map(|it| Followed::around(vec![it], site, shown)))
}

/// For a recipe whose runner cannot be started apart from it.
fn unfollowed(
    ecosystem: &'static Ecosystem,
    site: &Site<'_>,
    shown: &str,
    ecosystems: &[&Ecosystem],
) -> Result<Option<Followed>> {
    let Some(usual) = (ecosystem.detect)(site)? else {
        return Ok(None);
    };
    let is_there = |other: &Ecosystem| other.manifests.iter().any(|name| site.has(name));
    let is_alone = (ecosystems.iter()).all(|it| it.name == ecosystem.name || !is_there(it));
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

/// Whether a runner that starts outside the package names it, or starts above it in no package.
fn may_reach(ecosystem: &Ecosystem, site: &Site<'_>, step: &Step) -> bool {
    let package = &owner(ecosystem, site, step);
    let has_owner = (ecosystem.manifests.iter()).any(|it| Site { package, ..*site }.has(it));
    let mut paths = step.words.iter().flat_map(|it| it.split(['=', '\'', '"']));
    let is_inside =
        |path| normalized(&Path::new(&step.folder).join(path)).starts_with(site.package);
    let is_above = site.package.starts_with(&step.folder);
    is_above && (!has_owner || paths.any(is_inside))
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
