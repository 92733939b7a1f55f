//! Finds the fixes in a repository's history, and has a person check a sample of them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use darner_domain::{
    CandidateSource, Case, Check, Error, ErrorCode, Gate, Label, Mined, Outcome, Overrides, Remedy,
    Repository, Result, Sample, Stage, Symptoms, content_id, now,
};
use darner_evaluate::{
    ChangedFile, LookAlike, change_is_a_fix, paths_may_be_a_fix, sounds_like_a_fix,
};
use darner_git::{History, LoggedCommit};
use darner_redact::redact;
use darner_repair::Provenance;
use darner_store::CaseLabel;
use darner_verify::with_tests_of;

use super::Evaluations;
use super::cases::start_of;
use super::decided::{case_of, remote_of};
use super::known_fix::prove_case;
use crate::Observer;
use crate::context::{RepositoryContext, actor};
use crate::queue::{picked, repository_id};

const COMMITS_FOR_A_CORE: usize = 500;

#[derive(Clone, Debug, Default, serde::Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct MineOptions {
    /// The first day, as in 2026-03-31.
    pub since: Option<String>,
    /// Stops at so many fixes.
    pub limit: Option<usize>,
    /// Leaves out the sandbox.
    pub skip_proofs: bool,
}

impl Evaluations<'_> {
    /// What it has found and proven stays when it is stopped, and is not proven again.
    pub fn mine(&self, folder: &Path, options: &MineOptions, observer: &Observer) -> Result<Mined> {
        let repo = self.connect(folder)?;
        observer.step(
            Stage::Evaluate,
            format!("Reading the history of {}", repo.repository.name),
        );
        let (mut mined, found) = self.fixes_in(&repo, options, observer)?;
        self.store.add_checkout(&repo.repository)?;
        let stored = self.store.cases()?.into_iter();
        let mut known: HashMap<_, _> = stored.map(|(it, _)| (it.id.clone(), it)).collect();
        let ids: Vec<_> = found.iter().map(|it| it.id.clone()).collect();
        let new: Vec<_> = found
            .into_iter()
            .filter(|it| !known.contains_key(&it.id))
            .collect();
        self.store.save_cases(&new, false)?;
        known.extend(new.into_iter().map(|it| (it.id.clone(), it)));
        let labels = self.store.case_labels()?;
        let to_prove = ids
            .iter()
            .filter(|id| !options.skip_proofs && labels.get(*id) != Some(&false));
        let unproven: Vec<_> = to_prove
            .filter_map(|id| known.remove(id))
            .filter(|it| it.proof.is_none())
            .collect();
        if !unproven.is_empty() {
            self.journalled(&repo.repository, observer, |journal| {
                for (number, mut case) in (1..).zip(unproven.iter().cloned()) {
                    journal.cancel().check()?;
                    let tell = || {
                        journal.step(
                            Stage::Prove,
                            format!(
                                "Proving {number} of {}: {}",
                                unproven.len(),
                                unproven[number - 1].title
                            ),
                        )
                    };
                    if let Err(error) = prove_commit(&repo, &mut case, &tell, observer) {
                        observer.cancel.check()?;
                        let why = error.in_full();
                        case.checks =
                            vec![Check::new(Gate::FailureGone, Outcome::Inconclusive, why)];
                    }
                    journal.mark_stored();
                    self.store.save_cases(&[case], false)?;
                }
                Ok(((), format!("Mined fixes: {}.", ids.len())))
            })?;
        }
        let collection = self.collection()?;
        let cases: HashMap<_, _> = collection.cases.iter().map(|it| (&it.id, it)).collect();
        mined.cases = ids
            .iter()
            .filter_map(|id| Some(cases.get(id)?.row()))
            .collect();
        Ok(mined)
    }

    /// Newest first.
    fn fixes_in(
        &self,
        repo: &RepositoryContext,
        options: &MineOptions,
        observer: &Observer,
    ) -> Result<(Mined, Vec<Case>)> {
        let since = options.since.as_deref().map(start_of).transpose()?;
        let decided = self.store.decided(Some(&repo.repository.id))?;
        let landings = decided
            .iter()
            .filter_map(|it| it.decision.landing.as_ref()?.commit());
        let landed: HashSet<_> = landings.collect();
        let mut commits = repo.checkout.log()?;
        commits.retain(|it| since <= Some(it.at));
        let (checkout, repository, remote) =
            (&repo.checkout, &repo.repository, remote_of(&repo.checkout));
        let sift = |commits: &[LoggedCommit]| -> Result<Vec<_>> {
            let history = checkout.history(None)?;
            let sifted = |commit: &LoggedCommit| {
                let diff = match landed.contains(&*commit.id) {
                    true => Err("a decision already"),
                    false => sift(&history, commit)?,
                };
                Some(diff.map(|it| Case {
                    remote: remote.clone(),
                    ..mined_case(repository, commit, it)
                }))
            };
            Ok(commits.iter().map(sifted).collect())
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (mut mined, mut cases) = (Mined::default(), Vec::new());
        for batch in commits.chunks(COMMITS_FOR_A_CORE * cores) {
            observer.cancel.check()?;
            let shares = std::thread::scope(|scope| {
                let threads = Vec::from_iter(
                    batch
                        .chunks(COMMITS_FOR_A_CORE)
                        .map(|it| scope.spawn(|| sift(it))),
                );
                let joined = threads.into_iter().map(|it| {
                    it.join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                });
                joined.collect::<Result<Vec<_>>>()
            })?;
            for sifted in shares.into_iter().flatten() {
                if options.limit == Some(cases.len()) {
                    return Ok((mined, cases));
                }
                mined.commits += 1;
                match sifted {
                    Some(Ok(case)) => cases.push(case),
                    Some(Err(reason)) => *mined.dropped.entry(reason.to_owned()).or_default() += 1,
                    None => {}
                }
            }
        }
        Ok((mined, cases))
    }

    /// Of the commits mined in the repository around `folder`, or in all.
    pub fn sample(&self, folder: Option<&Path>) -> Result<Sample> {
        let repository = repository_id(folder)?;
        let mut mined = self.mined_cases()?;
        mined.retain(|it| repository.as_ref().is_none_or(|id| *id == it.repository_id));
        Ok(darner_evaluate::sample(&mined, &self.store.case_labels()?))
    }

    /// A commit that is no fix leaves the cases, until a later label brings it back.
    pub fn label_case(&self, id: &str, is_fix: bool) -> Result<()> {
        let case = picked(
            self.mined_cases()?,
            |it| &it.id,
            id,
            ("cases", Remedy::ListCases),
        )
        .map_err(|_| {
            Error::new(
                ErrorCode::NotFound,
                format!("`{id}` is not the id of exactly one mined case."),
                (
                    "Choose one of those that wait to be checked.",
                    Remedy::ListSample,
                ),
            )
        })?;
        let checkout = self
            .checkouts_of(&case.repository_id, None)
            .into_iter()
            .next();
        let label = CaseLabel {
            is_fix,
            actor: actor(checkout.as_ref()),
        };
        self.store.label_case(&case.id, &label, now())
    }

    fn mined_cases(&self) -> Result<Vec<Case>> {
        let cases = self.store.cases()?.into_iter().map(|it| it.0);
        Ok(cases.filter(|it| it.commit.is_some()).collect())
    }
}

/// The commit's diff, or why it is dropped. `None` when it does not speak of a fix.
fn sift(
    history: &History,
    commit: &LoggedCommit,
) -> Option<std::result::Result<String, &'static str>> {
    Some(
        match (
            sounds_like_a_fix(&commit.message)?,
            commit.parents.as_slice(),
        ) {
            (_, []) => return None,
            (_, [_, _, ..]) => Err(LookAlike::Merge.words()),
            (Err(kind), _) => Err(kind.words()),
            // A partial clone lacks objects.
            (Ok(()), [parent]) => fix_in(history, parent, &commit.id)
                .map_or(Err("not fetched"), |it| it.map_err(LookAlike::words)),
        },
    )
}

fn fix_in(
    history: &History,
    parent: &str,
    commit: &str,
) -> Result<std::result::Result<String, LookAlike>> {
    if let Err(kind) = paths_may_be_a_fix(&history.changed_paths(parent, commit)?) {
        return Ok(Err(kind));
    }
    let diffs = history.file_diffs(parent, commit)?;
    let files: Vec<_> = diffs
        .iter()
        .map(|(path, diff)| ChangedFile { path, diff })
        .collect();
    let versions = |path: &str| {
        Some([
            history.file_at(parent, path)?,
            history.file_at(commit, path)?,
        ])
    };
    Ok(change_is_a_fix(&files, &versions).map(|()| files.iter().map(|it| it.diff).collect()))
}

fn mined_case(repository: &Repository, commit: &LoggedCommit, diff: String) -> Case {
    let id = content_id([&repository.id, &commit.id]);
    let subject = commit
        .message
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned();
    let provenance = Provenance::new(
        CandidateSource::External,
        format!("commit {}", &commit.id[..8]),
        subject,
    );
    let mut candidate = provenance.candidate(id.clone().into(), &id.clone().into(), Vec::new());
    candidate.diff = Some(diff);
    let label = (Label::Accepted, commit.author.clone(), commit.at);
    Case {
        reason: Some(redact(commit.message.trim())),
        label_source: "rule".to_owned(),
        set: "mined".to_owned(),
        bug_id: id,
        commit: Some(commit.id.clone()),
        base_commit: commit.parents.first().cloned(),
        ..case_of(repository, Symptoms::default(), candidate, label)
    }
}

fn prove_commit(
    repo: &RepositoryContext,
    case: &mut Case,
    tell: &dyn Fn(),
    observer: &Observer,
) -> Result<()> {
    let snapshot =
        |commit: &Option<String>| repo.named_commit(commit.as_deref().unwrap_or_default());
    let (base, fixed) = (snapshot(&case.base_commit)?, snapshot(&case.commit)?.tree);
    if with_tests_of(&base.tree, &fixed, &Default::default())? == base.tree {
        case.checks = vec![Check::new(
            Gate::FailureGone,
            Outcome::Skipped,
            "The commit brings no test.",
        )];
        return Ok(());
    }
    tell();
    let prover = repo.prover_of_a_case(base, &Overrides::default(), &observer.cancel)?;
    prove_case(case, &prover, fixed)
}
