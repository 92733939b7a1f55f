//! One bug, as it was before anyone had fixed it.

use std::path::Path;

use darner_domain::{
    Case, Error, FailureKind, IoContext, NextStep, Overrides, Remedy, Reproduction, Result,
    Symptoms,
};
use darner_evaluate::{Bug, fix_shape};
use darner_git::{Head, Snapshot, Tree};
use darner_verify::{Prover, Setup, with_tests_of};
use tempfile::TempDir;

use super::Evaluations;
use crate::context::RepositoryContext;
use crate::{Engine, Observer};

pub(super) struct TrialSetup<'a> {
    pub(super) engine: &'a Engine,
    pub(super) repo: RepositoryContext,
    pub(super) prover: Prover,
    pub(super) symptoms: Symptoms,
    pub(super) green: Option<String>,
    pub(super) human_fix: Option<Tree>,
    /// The shapes of the patches that a person turned down.
    pub(super) turned_down: Vec<String>,
    /// How today's environment differs from the case's.
    pub(super) drift: Option<String>,
    pub(super) folder: TempDir,
}

impl Evaluations<'_> {
    pub(super) fn trial_folder(&self) -> Result<TempDir> {
        let trials = self.home.trials();
        std::fs::create_dir_all(&trials)
            .and_then(|()| tempfile::tempdir_in(&trials))
            .at(&trials)
    }
}

/// A foreign case brings code and commands that the user has not vouched for.
pub(super) fn refuse_if_foreign(repo: &RepositoryContext, is_foreign: bool) -> Result<()> {
    match is_foreign && !repo.policy.loosened().is_empty() {
        false => Ok(()),
        true => Err(cannot_run(
            "It was imported or synced, and its sandbox is loosened.".to_owned(),
            (
                "Run it only if you trust its code and commands.",
                Remedy::TrustImported,
            ),
        )),
    }
}

impl<'a> TrialSetup<'a> {
    pub(super) fn set_up(
        engine: &'a Engine,
        bug: &Bug<'_>,
        is_foreign: bool,
        observer: &Observer,
    ) -> Result<Self> {
        let case = bug.lead;
        let repo = Evaluations(engine).clone_of(
            &case.repository_id,
            &case.repository,
            case.base_commit.as_deref(),
        )?;
        refuse_if_foreign(&repo, is_foreign)?;
        let (folder, checkout) = (Evaluations(engine).trial_folder()?, &repo.checkout);
        let base = base_of(&repo, case)?;
        checkout.excerpt(&base.head.commit, folder.path())?;
        let history = checkout.history(Some(&repo.objects))?;
        let green = case
            .green_commit
            .clone()
            .filter(|it| history.leads_to(it, &base.head.commit));

        let fix =
            patched(&base.tree, case).filter(|_| case.decision == darner_domain::Label::Accepted);
        let shape = |tree: Tree| {
            Some(fix_shape(
                &base.tree,
                &tree,
                &base.tree.changed_paths(&tree).ok()?,
            ))
        };
        let turned_down = bug
            .cases
            .iter()
            .filter(|it| it.is_turned_down() && it.label_source == "person");
        let turned_down = turned_down
            .filter_map(|it| shape(patched(&base.tree, it)?))
            .collect();
        let tests_of = fix.clone().or_else(|| patched(&base.tree, case));
        let (prover, symptoms) = failing(&repo, case, base, tests_of, folder.path(), observer)?;
        let drift = case.proof.as_ref().and_then(|proof| {
            let now = darner_domain::Binding {
                unstored: proof.binding.unstored.clone(),
                base_tree: proof.binding.base_tree.clone(),
                rules: proof.binding.rules,
                ..prover.binding().clone()
            };
            Some(
                proof
                    .binding
                    .staleness(&now)?
                    .replace("this patch was proven", "the case was made"),
            )
        });
        Ok(Self {
            human_fix: fix.filter(|_| case.is_human_fix()),
            engine,
            repo,
            prover,
            symptoms,
            green,
            turned_down,
            drift,
            folder,
        })
    }
}

/// The private snapshot where there is one, since that outlives a rebase.
fn base_of(repo: &RepositoryContext, case: &Case) -> Result<Snapshot> {
    let commit = case.base_commit.clone().unwrap_or_default();
    let kept = case
        .proof
        .as_ref()
        .and_then(|it| Some(repo.objects.whole_change(it.trees())?.0));
    let lacks_work = case.base_patch.is_none()
        && case.withheld.is_some()
        && case.proof.as_ref().is_some_and(|it| it.uncommitted);
    match (repo.checkout.at_commit(&repo.objects, &commit)?, kept) {
        (Some(committed), Some(tree)) => Ok(Snapshot { tree, ..committed }),
        (None, Some(tree)) => Ok(Snapshot::detached(commit, tree)),
        (None, None) => Err(super::clones::no_commit(case)),
        (Some(_), None) if lacks_work => Err(cannot_run(
            "It needs uncommitted work, which was not exported.".to_owned(),
            "Run it where it was made.",
        )),
        (Some(committed), None) => with_base_patch(committed, case.base_patch.as_deref()),
    }
}

fn patched(base: &Tree, case: &Case) -> Option<Tree> {
    let kept = case
        .proof
        .as_ref()
        .and_then(|it| base.objects().whole_change(it.trees()));
    let kept = kept.filter(|(before, _)| before == base).map(|it| it.1);
    kept.or_else(|| applied(base, case.diff.as_ref()?).ok())
}

pub(super) fn applied(tree: &Tree, diff: &str) -> Result<Tree> {
    tree.patched(&darner_patch::from_diff(diff.as_bytes(), tree)?)
}

/// The base on which the case fails: as it was, or else with the tests that its patch brought.
fn failing(
    repo: &RepositoryContext,
    case: &Case,
    base: Snapshot,
    fix: Option<Tree>,
    history: &Path,
    observer: &Observer,
) -> Result<(Prover, Symptoms)> {
    let with_tests = fix
        .map(|it| {
            with_tests_of(
                &base.tree,
                &it,
                &darner_syntax::TestFiles::of(&it, &Default::default()),
            )
        })
        .transpose()?
        .filter(|it| *it != base.tree);
    let with_tests = with_tests.map(|tree| {
        // As if they were committed, or the search would take them for what broke it.
        let committed = if base.has_uncommitted_work() {
            base.head.tree.clone()
        } else {
            tree.id()
        };
        Snapshot::new(
            Head {
                tree: committed,
                ..base.head.clone()
            },
            tree,
        )
    });
    let overrides = Overrides {
        test_command: case.test_command.clone(),
        timeout: case.timeout,
    };
    let mut note = String::new();
    for base in [Some(base), with_tests].into_iter().flatten() {
        let prover = Prover::new(Setup {
            history: Some(history.to_owned()),
            shows_ignored: false,
            ..repo.setup(base, &overrides, &observer.cancel)
        })?;
        let mut baseline = prover.baseline(&case.symptoms())?;
        baseline.obstacle.take().map_or(Ok(()), Err)?;
        let today = Symptoms::joined(baseline.defects);
        let is_a_bare_crash = today.repro.is_none()
            && today
                .failures
                .iter()
                .all(|it| it.kind == FailureKind::Crash);
        let target = prover.reproduce(today.clone())?;
        if target.reproduction == Reproduction::Real
            && target.symptoms.tests().len() >= case.tests.len()
            || is_a_bare_crash
        {
            return Ok((prover, today));
        }
        note = target.note;
    }
    Err(cannot_run(
        format!("It does not fail here as it did. {note}"),
        "Its dependencies may have changed.",
    ))
}

pub(super) fn cannot_run(message: String, next_step: impl Into<NextStep>) -> Error {
    Error::bad_input(message, next_step)
}

pub(super) fn with_base_patch(mut base: Snapshot, diff: Option<&str>) -> Result<Snapshot> {
    if let Some(diff) = diff {
        base.tree = applied(&base.tree, diff)?;
    }
    Ok(base)
}
