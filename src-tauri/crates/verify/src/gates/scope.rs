//! Chooses the tests that a patch could break.

use std::collections::BTreeSet;

use darner_domain::Result;
use darner_toolchains::Selection;

use crate::Prover;
use crate::runs::{BASE_LIMIT, Plan};

/// In seconds.
const CHEAP_SUITE: u64 = 60;

#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) plan: Plan,
    pub(crate) description: &'static str,
}

impl Scope {
    pub(super) fn whole(prover: &Prover) -> Self {
        Self {
            plan: prover.whole_suite(),
            description: "the whole suite",
        }
    }
}

impl Prover {
    /// Everything, unless `darner.toml` asks for less: a build's graph misses tests that run a
    /// program or read a file of another module. Then it is the changed modules and all that depend
    /// on them, with the smoke tests and `also`, where the suite is slow and the graph is known.
    pub(crate) fn scope(&self, changed: &[String], also: &[String]) -> Result<Scope> {
        let packages = &self.project.packages;
        if !self.may_narrow() {
            return Ok(Scope::whole(self));
        }
        let known: Option<Vec<_>> = self
            .whole_suite()
            .iter()
            .map(|step| self.known.get(step))
            .collect();
        let cheap = self.config.whole_suite_under.unwrap_or(CHEAP_SUITE) as f64;
        let is_cheap =
            known.is_some_and(|runs| runs.iter().map(|run| run.seconds).sum::<f64>() < cheap);
        let is_owned = |path: &String| {
            packages
                .iter()
                .any(|package| path.starts_with(&package.folder))
        };
        if is_cheap || !changed.iter().all(is_owned) {
            return Ok(Scope::whole(self));
        }
        let affected = self.affected_folders(changed);
        let mut plan = Plan::new();
        for (position, package) in packages
            .iter()
            .enumerate()
            .filter(|(_, package)| affected.contains(package.folder.as_str()))
        {
            let share = package.share_of(changed);
            let modules = match share.len() == changed.len() {
                true => self.with_tree(self.base(), |workspace| {
                    package
                        .toolchain
                        .dependents(&self.shell(workspace, package, BASE_LIMIT), &share)
                })?,
                false => None,
            };
            plan.push((
                position,
                modules
                    .filter(|modules| !modules.is_empty())
                    .map_or(Selection::All, Selection::Modules),
            ));
        }
        if plan == self.whole_suite() {
            return Ok(Scope::whole(self));
        }
        let mut singles = self.plan_for(&[&self.config.smoke, also].concat());
        singles.retain(|(position, _)| !plan.contains(&(*position, Selection::All)));
        plan.extend(singles);
        Ok(Scope {
            plan,
            description: "the changed modules and all that depend on them",
        })
    }

    pub(crate) fn may_narrow(&self) -> bool {
        self.config.whole_suite_under.is_some()
            || !self.config.smoke.is_empty()
            || (self.project.packages.iter()).any(|package| package.depends_on.is_some())
    }

    /// The packages that hold a change, or depend on one that does, or do not say what they need.
    fn affected_folders(&self, changed: &[String]) -> BTreeSet<&str> {
        let packages = &self.project.packages;
        let mut affected = BTreeSet::new();
        loop {
            let next = packages
                .iter()
                .filter(|package| !affected.contains(package.folder.as_str()))
                .find(|package| {
                    !package.share_of(changed).is_empty()
                        || package.depends_on.as_ref().is_none_or(|needed| {
                            needed
                                .iter()
                                .any(|folder| affected.contains(folder.as_str()))
                        })
                });
            match next {
                Some(package) => affected.insert(package.folder.as_str()),
                None => return affected,
            };
        }
    }
}
