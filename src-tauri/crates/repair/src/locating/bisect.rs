//! Finds the commit that brought a failure, by running earlier ones in the sandbox.

use std::time::Instant;

use darner_domain::{Breakage, Mention, Result};
use darner_git::History;
use darner_redact::redact;
use darner_verify::{Prover, Showing, Target};

pub struct Bisection<'a> {
    pub prover: &'a Prover,
    pub history: &'a History,
    pub target: &'a Target,
    /// No run starts after it.
    pub deadline: Instant,
    pub tell: &'a dyn Fn(String),
}

impl Bisection<'_> {
    /// `greens` are newest first. Each is tried before it is believed, since the run that passed
    /// there may have been of other tests. `guess` counts only if it is seen to pass.
    pub fn since(&self, greens: &[String], guess: Option<&str>) -> Result<Option<Breakage>> {
        let base = self.prover.snapshot();
        let mut bad = base.head.commit.clone();
        if base.has_uncommitted_work() {
            match self.showing_at(&bad)? {
                Some(Showing::Fails) => {}
                Some(there @ (Showing::Passes | Showing::Untested)) => {
                    return Ok(Some(Breakage {
                        detail: format!("Your uncommitted changes {}.", deed(there)),
                        green: bad,
                        commit: None,
                        among: 1,
                    }));
                }
                Some(Showing::Unknown) | None => return Ok(None),
            }
        }
        for green in greens {
            if *green == bad || !self.history.leads_to(green, &bad) {
                continue;
            }
            match self.showing_at(green)? {
                Some(Showing::Fails) => bad.clone_from(green),
                there => return self.narrow(green, there, bad).map(Some),
            }
        }
        match guess.filter(|it| *it != bad && self.history.leads_to(it, &bad)) {
            Some(guess) if self.showing_at(guess)? == Some(Showing::Passes) => {
                self.narrow(guess, Some(Showing::Passes), bad).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn narrow(&self, green: &str, at_green: Option<Showing>, mut bad: String) -> Result<Breakage> {
        let (checkout, objects) = (self.prover.checkout(), self.prover.base().objects());
        let (mut good, mut skipped) = (vec![green.to_owned()], Vec::new());
        let mut at_good = at_green.filter(|it| *it != Showing::Unknown);
        let (among, is_late) = loop {
            let left = checkout.between(objects, &good, &bad)?;
            let Some(next) = left.iter().find(|it| **it != bad && !skipped.contains(*it)) else {
                break (left.len(), false);
            };
            match self.showing_at(next)? {
                None => break (left.len(), true),
                Some(Showing::Fails) => bad.clone_from(next),
                Some(Showing::Unknown) => skipped.push(next.clone()),
                there => {
                    at_good = there;
                    good.push(next.clone());
                }
            }
        };
        let green = good.pop().unwrap_or_default();
        let (from, to) = (&green[..8], &bad[..8]);
        let subject = redact(&self.history.subject(&bad));
        let detail = match (among, at_good) {
            (1, Some(there)) => format!("Commit {to}, \"{subject}\", {}.", deed(there)),
            (1, None) => format!(
                "Commit {to}, \"{subject}\", is the only one after {from}, which is said to be green but was not seen to pass here."
            ),
            _ => format!(
                "One of the {among} commits after {from} and up to {to} broke it. {}",
                if is_late {
                    format!(
                        "A larger {budget} narrows that down.",
                        budget = Mention::Budget
                    )
                } else {
                    "Those between cannot be run here.".to_owned()
                }
            ),
        };
        Ok(Breakage {
            commit: Some(bad),
            among: among as u32,
            green,
            detail,
        })
    }

    /// `None` when time is up.
    fn showing_at(&self, commit: &str) -> Result<Option<Showing>> {
        if Instant::now() >= self.deadline {
            return Ok(None);
        }
        (self.tell)(format!(
            "Looking for the failure at commit {}",
            &commit[..8]
        ));
        let (checkout, objects) = (self.prover.checkout(), self.prover.base().objects());
        let tree = self
            .history
            .tree_id(commit)
            .and_then(|id| objects.import(checkout, &id).ok());
        let showing = tree.map(|tree| self.prover.showing_in(&tree, self.target));
        Ok(Some(showing.transpose()?.unwrap_or(Showing::Unknown)))
    }
}

fn deed(before: Showing) -> &'static str {
    match before {
        Showing::Untested => "added the failing test",
        _ => "broke it",
    }
}
