//! Holds new failures against the landed patches. No patch is blamed before the cause is found.

use std::time::{Duration, Instant};

use darner_domain::{
    Alarm, Cancel, Decider, DecisionId, Failure, Landing, Mention, Occasion, Omen, Result,
    Symptoms, is_same_test,
};
use darner_redact::redact;
use darner_store::{LandingRecord, Seen};
use darner_syntax::is_test_of;

use super::Landings;
use super::blame::{Blame, Inquiry};
use super::observe::branch_of;
use super::take_back::{has_held, trees};
use crate::context::RepositoryContext;
use crate::queue::Queue;

/// No further failure of one arrival is run after this long.
const TIME_TO_EXAMINE: Duration = Duration::from_secs(5 * 60);

/// Where a failure was seen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Witness {
    FinishedWork,
    /// It breaks things, so only the return of the patch's own failure counts.
    WorkInProgress,
    /// The same. A record is not trusted to name code that may run here.
    Teammate,
}

/// A failure that may be a landed patch's doing, and what running it showed.
pub(crate) struct Examined {
    acceptance_id: DecisionId,
    /// `Recurred` or `NewFailure`.
    omen: Omen,
    /// What fails, and where it was seen.
    event: String,
    /// It is the failure of the alarm that stands already.
    is_of_the_alarm: bool,
    blame: Blame,
}

impl Landings<'_> {
    /// Runs the failures that concern a patch under observation. It stores nothing, and may take
    /// minutes. `seen` is called only if there is such a patch.
    pub(crate) fn examine_landings(
        &self,
        repo: &RepositoryContext,
        occasion: &Occasion,
        witness: Witness,
        seen: &dyn Fn() -> Result<Vec<Seen>>,
        cancel: &Cancel,
    ) -> Result<Vec<Examined>> {
        let mut records = self.observed(Some(&repo.repository.id))?;
        records.retain(|it| is_concerned(it, occasion));
        let mut seen = if records.is_empty() {
            Vec::new()
        } else {
            seen()?
        };
        seen.retain(|it| it.is_news);
        let (deadline, mut examined) = (Instant::now() + TIME_TO_EXAMINE, Vec::new());
        for record in records {
            let [from, to] = trees(repo, &record)?;
            let touched = from.changed_paths(&to)?;
            let signs = seen
                .iter()
                .flat_map(|it| signs_in(it, &record, &touched, witness));
            let signs: Vec<_> = signs.collect();
            let state = (!signs.is_empty()).then(|| self.state_of(repo, occasion, cancel));
            let Some(Ok(state)) = state else {
                continue;
            };
            let landing = record.acceptance.landing.as_ref();
            let commit = landing.and_then(Landing::commit);
            let commit = commit.filter(|_| has_held(repo, landing, &state.head.commit));
            if commit.is_none() && !state.tree.holds(&from, &to)? {
                continue;
            }
            let checkout = &repo.checkout;
            // A teammate's commit may be in Darner's object store only.
            let may_run = witness != Witness::Teammate
                || checkout.is_on_a_branch(&state.head.commit)?
                || checkout.commit_of(&state.head.commit).is_some()
                    && checkout.is_published(&state.head.commit, "")?;
            let inquiry = Inquiry {
                repo,
                state: &state,
                commit,
                proven: [&from, &to],
                cancel,
            };
            let of_the_patch = Queue(self).defect_record(&record.defect_id)?.overrides;
            for (seen, omen, symptoms) in signs {
                let own =
                    Some(seen.defect.overrides.clone()).filter(|it| it.test_command.is_some());
                let overrides = own.as_ref().unwrap_or(&of_the_patch);
                let blame = match (may_run, Instant::now() < deadline) {
                    (false, _) => Blame::Unknown(format!(
                        "The commit is on no branch here. Pull it, then run {fix}.",
                        fix = Mention::Fix
                    )),
                    (_, false) => Blame::Unknown("There was no time left to run it.".to_owned()),
                    _ => inquiry
                        .blame(&symptoms, overrides, omen == Omen::Recurred)
                        .unwrap_or_else(|error| {
                            Blame::Unknown(format!("It could not be run: {error}"))
                        }),
                };
                cancel.check()?;
                let first = &symptoms.failures[0];
                examined.push(Examined {
                    acceptance_id: record.acceptance.id.clone(),
                    is_of_the_alarm: symptoms
                        .failures
                        .iter()
                        .any(|it| is_about(&record, it, omen)),
                    event: format!("{}{} ({}).", first.title(), verb(omen), occasion.label),
                    omen,
                    blame,
                });
            }
        }
        Ok(examined)
    }

    /// Raises or withdraws the alarms that `examined` calls for, and gives the news.
    pub(crate) fn act_on(
        &self,
        repo: &RepositoryContext,
        mut examined: Vec<Examined>,
    ) -> Result<Vec<String>> {
        if examined.is_empty() {
            return Ok(Vec::new());
        }
        let repository_id = Some(&repo.repository.id);
        // A patch whose lines were reverted has its own alarm, and is no longer observed.
        let mut news = self.observe_branches(repository_id)?;
        examined.sort_by(|one, other| one.blame.cmp(&other.blame));
        for record in self.observed(repository_id)? {
            let own = Vec::from_iter(
                examined
                    .iter()
                    .filter(|it| it.acceptance_id == record.acceptance.id),
            );
            let Some(Examined {
                omen, event, blame, ..
            }) = own.first()
            else {
                continue;
            };
            match (blame, open_alarm(&record)) {
                (Blame::Patch(evidence), _) => {
                    let detail = format!("{event} {evidence}");
                    news.push(self.raise(repo, &record, Omen::CausedFailure, detail)?);
                }
                (Blame::Unknown(why), None) => {
                    let detail =
                        format!("{event} Darner does not know which commit caused this. {why}");
                    news.push(self.raise(repo, &record, *omen, detail)?);
                }
                (Blame::Unknown(_), Some(_)) => {}
                (Blame::Other(cause), alarm) => {
                    if let Some(alarm) = alarm.filter(|_| own.iter().any(|it| it.is_of_the_alarm)) {
                        self.withdraw(&record, alarm)?;
                    }
                    if own.iter().any(|it| it.omen == Omen::Recurred) {
                        self.store.reopen_defect_of(&record.acceptance)?;
                    }
                    let id = &record.acceptance.candidate_id[..8];
                    news.push(redact(&format!(
                        "{event} The landed patch {id} is not the cause. {cause}"
                    )));
                }
            }
        }
        Ok(news)
    }

    /// Also ends the suspension that the alarm caused, unless another auto-merge has gone wrong.
    fn withdraw(&self, record: &LandingRecord, alarm: &Alarm) -> Result<()> {
        let (store, repository_id) = (&self.store, &record.repository.id);
        store.dismiss_alarms(&record.acceptance, alarm.omen != Omen::Recurred)?;
        let has_gone_wrong = |it: &LandingRecord| {
            it.acceptance.by == Decider::Rule && (it.is_reverted || open_alarm(it).is_some())
        };
        let is_its_doing = store
            .suspension(repository_id)?
            .is_some_and(|it| it.ends_with(&alarm.detail));
        if is_its_doing
            && !store
                .landings(Some(repository_id), 0)?
                .iter()
                .any(has_gone_wrong)
        {
            store.lift_suspension(repository_id)?;
        }
        Ok(())
    }
}

fn open_alarm(record: &LandingRecord) -> Option<&Alarm> {
    record.alarm.as_ref().filter(|it| !it.is_dismissed)
}

/// Whether the alarm that stands is about `failure`, perhaps under another tool's name for its test.
fn is_about(record: &LandingRecord, failure: &Failure, omen: Omen) -> bool {
    let named = open_alarm(record).and_then(|it| it.detail.split_once(verb(omen)));
    named.is_some_and(|(title, _)| is_same_test(title, &redact(&failure.title())))
}

fn is_concerned(record: &LandingRecord, occasion: &Occasion) -> bool {
    let is_on_its_line = occasion.on_default_branch
        || occasion.branch.is_none()
        || occasion.branch.as_deref() == branch_of(record.acceptance.landing.as_ref());
    // A fork writes its own logs.
    !occasion.from_fork
        && is_on_its_line
        && occasion.at > record.acceptance.decided_at
        && open_alarm(record).is_none_or(|it| !it.blames_patch)
}

/// The failures of a defect that the patch had mended, and those that lie in what it touched.
fn signs_in<'a>(
    seen: &'a Seen,
    record: &LandingRecord,
    touched: &[String],
    witness: Witness,
) -> Vec<(&'a Seen, Omen, Symptoms)> {
    let all = &seen.defect.symptoms;
    let (back, mut new): (Vec<_>, Vec<_>) = all
        .failures
        .iter()
        .cloned()
        .partition(|it| record.symptoms.holds(it));
    new.retain(|it| {
        let counts = witness == Witness::FinishedWork || is_about(record, it, Omen::NewFailure);
        counts && lies_in(it, touched)
    });
    // The patch's own reproducer shows its crash again.
    let repro = all.repro.clone().or_else(|| record.symptoms.repro.clone());
    let signs = [
        (Omen::Recurred, back, repro),
        (Omen::NewFailure, new, all.repro.clone()),
    ];
    let signs = signs
        .into_iter()
        .filter(|(_, failures, _)| !failures.is_empty());
    signs
        .map(|(omen, failures, repro)| (seen, omen, Symptoms { failures, repro }))
        .collect()
}

fn verb(omen: Omen) -> &'static str {
    match omen {
        Omen::Recurred => " fails again",
        _ => " newly fails, in what the patch touched",
    }
}

fn lies_in(failure: &Failure, paths: &[String]) -> bool {
    let mut files = failure
        .frames
        .iter()
        .map(|it| &it.file)
        .chain(&failure.file);
    files.any(|file| {
        paths
            .iter()
            .any(|path| path == file || is_test_of(file, path))
    })
}
