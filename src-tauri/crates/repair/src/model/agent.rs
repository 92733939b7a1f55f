//! Gives an agent its sandbox and its gates.

use std::time::Instant;

use darner_domain::{CandidateSource, Patch, Result, Role, Stage, Verdict};
use darner_models::Client;
use darner_propose::{Assignment, Ending, Goal, Judged, WorkingCopy, Workshop};
use darner_sandbox::Log;

use super::ModelRepair;
use crate::private_copy::PrivateCopy;
use crate::tried::Provenance;

/// Judges a submitted patch, given its provenance.
pub(crate) type Judge<'a> = &'a dyn Fn(&Patch, Provenance) -> Result<Judged>;

struct Sandboxed<'a> {
    asking: &'a ModelRepair<'a>,
    judge: Judge<'a>,
    deadline: Instant,
}

impl ModelRepair<'_> {
    pub(crate) fn let_agent_repair(&self, deadline: Instant) -> Result<()> {
        let steps = self.search.repair.options.agent_steps;
        if steps == 0 || !self.assistant.can_ask(Role::Agent, "agent step 1") {
            if self.assistant.is_replay() && self.attempts.borrow().is_empty() {
                self.search
                    .note("No replies are on record for this defect.");
            }
            return Ok(());
        }
        self.search
            .repair
            .step(Stage::Search, "Handing the defect to the agent");
        // It hears one doubt. An honest fix may well be doubted again.
        let judge = |patch: &Patch, it| self.by_the_gates(patch, it, !self.has_verified());
        if let Ending::Stopped(why) =
            self.run_agent(Goal::Repair, Patch::default(), &judge, deadline)?
            && !self.has_verified()
        {
            self.search.note(why);
        }
        Ok(())
    }

    pub(crate) fn by_the_gates(
        &self,
        patch: &Patch,
        provenance: Provenance,
        heeds_doubts: bool,
    ) -> Result<Judged> {
        let (feedback, _) = self.judge(provenance, patch)?;
        let is_done =
            feedback.verdict == Verdict::Verified && !(heeds_doubts && feedback.is_doubted);
        let verdict = if feedback.verdict == Verdict::Verified {
            "Verified."
        } else {
            "Not verified."
        };
        Ok(Judged {
            is_done,
            report: format!("{verdict} {}", feedback.report),
        })
    }

    /// Each candidate that comes of it gets the transcript.
    pub(crate) fn run_agent(
        &self,
        goal: Goal,
        draft: Patch,
        judge: Judge,
        deadline: Instant,
    ) -> Result<Ending> {
        let earlier = self.tried.borrow().len();
        let assignment = Assignment {
            problem: self.problem,
            attempts: &self.attempts.borrow().clone(),
            most_steps: self.search.repair.options.agent_steps.max(1),
            goal,
            draft,
            deadline,
        };
        let workshop = &Sandboxed {
            asking: self,
            judge,
            deadline,
        };
        let (ending, transcript) = match self
            .assistant
            .client(Role::Agent)
            .is_some_and(Client::is_agent)
        {
            true => {
                let steers = |path: &str| darner_models::steers_an_agent(path.as_ref());
                let copy = PrivateCopy::new(self.search, self.visible, &assignment.draft, steers)?;
                // A dependency's folder can hold a copy of the project's own code.
                let dependencies = match self.search.repair.options.withheld.is_empty() {
                    true => self.search.repair.prover.dependencies(),
                    false => Vec::new(),
                };
                let copy = WorkingCopy {
                    folder: copy.path(),
                    dependencies: &dependencies,
                    edits: &|| copy.patch(),
                };
                self.assistant.run_own_agent(&assignment, workshop, &copy)?
            }
            false => self.assistant.run_agent(&assignment, workshop)?,
        };
        for tried in &mut self.tried.borrow_mut()[earlier..] {
            tried.attach_transcript(Log::new(&transcript));
        }
        Ok(ending)
    }
}

impl Sandboxed<'_> {
    fn run(
        &self,
        patch: &Patch,
        run: impl FnOnce(&darner_git::Tree) -> Result<String>,
    ) -> Result<String> {
        let output = self
            .asking
            .applied(patch)
            .map_or_else(|refusal| Ok(refusal.message), |tree| run(&tree))?;
        Ok(self.asking.visible.scrub(&output))
    }
}

impl Workshop for Sandboxed<'_> {
    fn run_tests(&self, patch: &Patch, tests: &[String]) -> Result<String> {
        let search = self.asking.search;
        let tests = if tests.is_empty() {
            &search.target.symptoms.tests()
        } else {
            tests
        };
        self.run(patch, |tree| {
            search
                .repair
                .prover
                .try_tests(tree, tests, self.asking.is_terse())
        })
    }

    /// A command could print a withheld file in a form that nobody would recognise.
    fn takes_commands(&self) -> bool {
        self.asking.search.repair.prover.can_run_commands() && !self.asking.visible.hides_anything()
    }

    fn run_command(&self, patch: &Patch, line: &str) -> Result<String> {
        self.run(patch, |tree| {
            self.asking
                .search
                .repair
                .prover
                .try_command(tree, line, self.deadline)
        })
    }

    fn submit(&self, patch: &Patch, summary: String, origin: &str) -> Result<Judged> {
        (self.judge)(
            patch,
            Provenance::new(CandidateSource::Agent, origin.to_owned(), summary),
        )
    }

    fn warn(&self, sentence: &str) {
        self.asking.search.note(sentence);
    }

    fn is_needless(&self) -> bool {
        self.asking.search.is_settled()
    }

    fn note(&self, doing: String) {
        let doing: String = doing
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(100)
            .collect();
        self.asking
            .search
            .repair
            .step(Stage::Search, format!("Agent: {doing}"));
    }
}
