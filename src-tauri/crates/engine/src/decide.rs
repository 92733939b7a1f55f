//! A person's decisions. Only a proven tree is ever landed.

use std::path::Path;

use darner_domain::{
    Candidate, Decision, DecisionKind, DefectStatus, Error, ErrorCode, Landing, Result, Stage,
    Verdict, content_id,
};
use darner_git::{Checkout, Snapshot, Tree};
use darner_intake::redact;
use darner_store::DefectRecord;

use crate::connected::Connected;
use crate::journal::Journal;
use crate::judge::{aim, summary, through_the_gates};
use crate::queue::trees_of;
use crate::record::{Entry, Provenance, overrides_of};
use crate::{Engine, Observer, now, unique_id};

#[derive(Clone, Copy, Debug, Default)]
pub struct AcceptOptions {
    /// The person has read why the patch is suspect, and takes it all the same.
    pub despite_suspicion: bool,
}

impl Engine {
    /// Commits the patch, or edits the working tree when the failure depends on uncommitted work.
    /// A stale proof is renewed first.
    pub fn accept(
        &self,
        id: &str,
        options: AcceptOptions,
        observer: &Observer,
    ) -> Result<Decision> {
        let (defect, _) = self.candidate_record(id)?;
        let _deciding = self.home.lock(&content_id([&defect.repository.path]))?;
        let (defect, candidate) = self.candidate_record(id)?;
        refuse_if_fixed(&defect, &candidate)?;
        if !options.admit(&candidate, &candidate) {
            return Err(not_verified(&candidate));
        }
        let connected = self.connect_to(&defect)?;
        // An earlier call may have been killed between the commit and its record.
        if let Some(commit) = connected.checkout.head_mentioning(&trailer(&candidate))? {
            let branch = connected.checkout.head()?.branch;
            return self.record_acceptance(
                &connected,
                &candidate,
                Landing::Commit { commit, branch },
            );
        }
        self.journalled(&connected.repository, observer, |journal| {
            let lander = Lander {
                connected: &connected,
                defect: &defect,
                candidate: &candidate,
                journal,
            };
            let (proven, landing) = lander.land(options)?;
            self.bindings.forget();
            let decision = self.record_acceptance(&connected, &proven, landing)?;
            Ok((decision, format!("Accepted: {}", proven.summary)))
        })
    }

    pub fn reject(&self, id: &str, reason: &str) -> Result<Decision> {
        if reason.trim().is_empty() {
            return Err(Error::new(
                ErrorCode::BadInput,
                "A rejection needs a reason.",
                "Say in a few words what is wrong with the patch; it becomes the case's label.",
            ));
        }
        let (defect, _) = self.candidate_record(id)?;
        let _deciding = self.home.lock(&content_id([&defect.repository.path]))?;
        let (defect, candidate) = self.candidate_record(id)?;
        if candidate.is_accepted() {
            return Err(Error::new(
                ErrorCode::AlreadyDecided,
                "This patch was accepted and has landed.",
                "Take it back with `git revert`.",
            ));
        }
        let checkout = Checkout::open(Path::new(&defect.repository.path)).ok();
        let decision = Decision {
            reason: Some(redact(reason.trim())),
            ..decision(DecisionKind::Rejected, &candidate, checkout.as_ref())
        };
        self.store.add_decision(&decision)?;
        Ok(decision)
    }

    /// Takes a stored patch through the gates on the files as they are now.
    pub fn prove_again(&self, id: &str, observer: &Observer) -> Result<Candidate> {
        let (defect, candidate) = self.candidate_record(id)?;
        refuse_if_fixed(&defect, &candidate)?;
        let connected = self.connect_to(&defect)?;
        self.journalled(&connected.repository, observer, |journal| {
            let lander = Lander {
                connected: &connected,
                defect: &defect,
                candidate: &candidate,
                journal,
            };
            journal.work_on(&defect.id);
            let entry = lander
                .proven_on(connected.snapshot()?)?
                .ok_or_else(no_longer_applies)?;
            lander.save(&entry)?;
            let summary = summary(&entry.candidate);
            Ok((entry.candidate, summary))
        })
    }

    fn connect_to(&self, defect: &DefectRecord) -> Result<Connected> {
        let connected = self.connect(Path::new(&defect.repository.path))?;
        if connected.repository.id != defect.repository.id {
            return Err(Error::new(
                ErrorCode::Stale,
                format!("{} now holds another repository.", defect.repository.path),
                "Run `darner fix` or `darner verify` in a clone of the right one.",
            ));
        }
        Ok(connected)
    }

    fn record_acceptance(
        &self,
        connected: &Connected,
        candidate: &Candidate,
        landing: Landing,
    ) -> Result<Decision> {
        let decision = Decision {
            landing: Some(landing),
            ..decision(DecisionKind::Accepted, candidate, Some(&connected.checkout))
        };
        self.store.add_decision(&decision)?;
        Ok(decision)
    }
}

impl AcceptOptions {
    /// Leave to take a suspect patch covers the suspicion that the person saw, and no other.
    fn admit(self, proven: &Candidate, seen: &Candidate) -> bool {
        proven.verdict == Verdict::Verified
            || proven.verdict == Verdict::Suspect
                && self.despite_suspicion
                && seen.verdict == Verdict::Suspect
    }
}

/// One stored candidate on its way into a checkout that may have moved on.
struct Lander<'a> {
    connected: &'a Connected,
    defect: &'a DefectRecord,
    candidate: &'a Candidate,
    journal: &'a Journal<'a>,
}

impl Lander<'_> {
    fn land(&self, options: AcceptOptions) -> Result<(Candidate, Landing)> {
        let Connected {
            checkout, vault, ..
        } = self.connected;
        let now = self.connected.snapshot()?;
        let committed = checkout.committed(vault)?;
        let mut bases = vec![committed];
        bases.extend(now.has_uncommitted_work().then_some(now));
        let mut refusal = no_longer_applies();
        let last = bases.len() - 1;
        for (position, base) in bases.into_iter().enumerate() {
            let renewed = match self.is_fresh_on(&base) {
                true => None,
                false => match self.proven_on(base.clone()) {
                    Ok(Some(entry)) => Some(entry),
                    // The last commit alone may not even run.
                    Err(error) if position == last || error.code == ErrorCode::Cancelled => {
                        return Err(error);
                    }
                    Ok(None) | Err(_) => continue,
                },
            };
            let proven = renewed
                .as_ref()
                .map_or(self.candidate, |entry| &entry.candidate);
            let is_admitted = options.admit(proven, self.candidate);
            if let Some(entry) = renewed.as_ref().filter(|_| is_admitted || position == last) {
                self.save(entry)?;
            }
            if is_admitted {
                return Ok((proven.clone(), self.write(&base, proven)?));
            }
            refusal = Error::new(
                ErrorCode::Stale,
                format!(
                    "The files have changed, and the patch no longer holds. {} Nothing was written.",
                    proven.detail
                ),
                "Run `darner fix` to see what fails now.",
            );
        }
        Err(refusal)
    }

    fn is_fresh_on(&self, base: &Snapshot) -> bool {
        let prover = self.connected.prover(
            base.clone(),
            &overrides_of(self.defect),
            self.journal.cancel(),
        );
        let proof = self.candidate.proof.as_ref();
        proof
            .zip(prover.ok())
            .is_some_and(|(proof, prover)| proof.binding == *prover.binding())
    }

    /// `None` when the patch does not fit `base`, or is in it already.
    fn proven_on(&self, base: Snapshot) -> Result<Option<Entry>> {
        let (from, to) = self.trees_of(self.candidate)?;
        let Some(patched) = base
            .tree
            .replay(&from, &to)?
            .filter(|patched| *patched != base.tree)
        else {
            return Ok(None);
        };
        let place = if base.has_uncommitted_work() {
            "the working tree"
        } else {
            "the last commit"
        };
        self.journal.step(
            Stage::Snapshot,
            format!("Proving the patch again, on {place}"),
        );
        let prover =
            self.connected
                .prover(base, &overrides_of(self.defect), self.journal.cancel())?;
        let target = aim(&prover, &patched, &self.defect.symptoms, self.journal)?;
        let tried = through_the_gates(
            &prover,
            Provenance::of(self.candidate),
            patched,
            target.as_ref(),
            self.journal,
        )?;
        let mut entry = tried.entry(&prover, &self.defect.id, target.as_ref())?;
        entry.candidate.id.clone_from(&self.candidate.id);
        entry
            .candidate
            .decision
            .clone_from(&self.candidate.decision);
        Ok(Some(entry))
    }

    fn save(&self, entry: &Entry) -> Result<()> {
        self.journal.mark_stored();
        self.journal.engine.save_entry(entry, None)
    }

    fn write(&self, base: &Snapshot, proven: &Candidate) -> Result<Landing> {
        let (_, patched) = self.trees_of(proven)?;
        self.journal.cancel().check()?;
        // A proof can take minutes, in which the user may have gone on working.
        let now = self.connected.snapshot()?;
        if now.head != base.head || base.has_uncommitted_work() && now.tree != base.tree {
            return Err(Error::new(
                ErrorCode::Stale,
                "The checkout changed while the patch was being proven. Nothing was written.",
                "Accept it again.",
            ));
        }
        if base.has_uncommitted_work() {
            self.journal.step(Stage::Land, "Editing the working tree");
            self.connected.checkout.edit_working_tree(&now, &patched)?;
            return Ok(Landing::WorkingTree);
        }
        self.journal.step(Stage::Land, "Committing");
        let commit = self
            .connected
            .checkout
            .commit(&now, &patched, &commit_message(proven))?;
        Ok(Landing::Commit {
            commit,
            branch: now.head.branch,
        })
    }

    fn trees_of(&self, candidate: &Candidate) -> Result<(Tree, Tree)> {
        trees_of(&self.connected.vault, candidate)?.ok_or_else(|| not_verified(candidate))
    }
}

fn commit_message(candidate: &Candidate) -> String {
    let checks = candidate.checks.iter().filter(|check| {
        check.outcome == darner_domain::Outcome::Suspect
            || matches!(
                check.name,
                darner_domain::Gate::FailureGone | darner_domain::Gate::NoRegression
            )
    });
    let evidence: Vec<_> = checks.map(|check| check.detail.as_str()).collect();
    format!(
        "{}\n\n{}\n\n{}\n",
        candidate.summary,
        evidence.join("\n"),
        trailer(candidate)
    )
}

fn trailer(candidate: &Candidate) -> String {
    format!("Darner-Candidate: {}", candidate.id)
}

fn decision(kind: DecisionKind, candidate: &Candidate, checkout: Option<&Checkout>) -> Decision {
    let account = || std::env::var("USER").unwrap_or_else(|_| "unknown".to_owned());
    Decision {
        id: unique_id(),
        candidate_id: candidate.id.clone(),
        proof_id: candidate.proof.as_ref().map(|proof| proof.id.clone()),
        decision: kind,
        reason: None,
        actor: checkout.and_then(Checkout::user).unwrap_or_else(account),
        landing: None,
        decided_at: now(),
    }
}

fn refuse_if_fixed(defect: &DefectRecord, candidate: &Candidate) -> Result<()> {
    if defect.closed_as != Some(DefectStatus::Fixed) {
        return Ok(());
    }
    let which = if candidate.is_accepted() {
        "This patch"
    } else {
        "Another patch for this defect"
    };
    Err(Error::new(
        ErrorCode::AlreadyDecided,
        format!("{which} was accepted already."),
        "Run `darner fix` to see whether anything still fails.",
    ))
}

fn not_verified(candidate: &Candidate) -> Error {
    let next_step = match candidate.verdict {
        Verdict::Suspect => {
            "If you have checked that and want it all the same, accept it with `--despite-suspicion`."
        }
        _ => "Mend what stopped it, and run `darner verify` again.",
    };
    let message = format!(
        "This patch is not verified, so nothing was written. {}",
        summary(candidate)
    );
    Error::new(ErrorCode::NotVerified, message, next_step)
}

fn no_longer_applies() -> Error {
    Error::new(
        ErrorCode::Stale,
        "The lines that the patch changes have changed since it was proven. Nothing was written.",
        "Run `darner fix` to see what fails now.",
    )
}
