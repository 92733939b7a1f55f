//! What a model hears of its patch. The patch's code could print a withheld file or ignored data.

use darner_domain::{Check, Gate, Outcome, Result, TestOutcome, Verdict};
use darner_locate::Withheld;
use darner_verify::Prover;

use crate::search::CandidateSearch;
use crate::tried::Tried;

#[derive(Clone)]
pub(crate) struct Feedback {
    pub verdict: Verdict,
    pub report: String,
    /// The report without its log.
    pub(crate) reasons: String,
    /// It did not apply or did not build, or it has a counterexample.
    pub(crate) is_worth_a_retry: bool,
    /// It is verified, but something speaks against it that no strong evidence outweighs.
    pub(crate) is_doubted: bool,
    /// The same was met before, perhaps in other words.
    pub(crate) is_repeat: bool,
}

impl CandidateSearch<'_> {
    pub(crate) fn feedback_on(&self, tried: &Tried, visible: &Withheld) -> Result<Feedback> {
        let is_sound = tried.verdict() == Verdict::Verified && tried.doubts().is_empty();
        let may_quote_data = self.repair.prover.shows_data() && !is_sound && tried.has_run();
        let outcome_alone = |tried| outcome_alone(tried, self.repair.prover);
        let (reasons, log) = match (may_quote_data, visible.hides_anything()) {
            (false, false) => in_full(tried),
            (false, true) => outcome_alone(tried).map_or_else(|| in_full(tried), without_a_log),
            (true, is_terse) => match self.without_data(tried)? {
                Some(again) if !is_terse || outcome_alone(tried).is_none() => in_full(&again),
                _ => without_a_log(outcome_alone(tried).unwrap_or_else(|| verdict_alone(tried))),
            },
        };
        Ok(Feedback {
            verdict: tried.verdict(),
            report: visible.scrub(format!("{reasons}\n{log}").trim_end()),
            reasons: visible.scrub(&reasons),
            is_doubted: !tried.doubts().is_empty(),
            is_worth_a_retry: tried.had(Gate::Builds, Outcome::Failed)
                || tried.patched.is_none()
                || tried.has_a_counterexample(),
            is_repeat: false,
        })
    }

    /// The patch, proven again with the ignored data hidden. `None` if that gives another story.
    fn without_data(&self, tried: &Tried) -> Result<Option<Tried>> {
        let would_differ =
            self.target.depends_on_data() && !tried.had(Gate::Builds, Outcome::Failed);
        let twin = self.repair.prover.without_data().filter(|_| !would_differ);
        let Some((twin, patched)) = twin.zip(tried.patched.as_ref()) else {
            return Ok(None);
        };
        let again = Tried {
            evidence: twin.prove(patched, Some(self.target), &*self.examiner, &|_| {})?,
            provenance: tried.provenance.clone(),
            patched: Some(patched.clone()),
        };
        let story = |it: &Tried| {
            let gate = decisive(it).map(|check| check.name);
            (it.verdict(), gate, it.doubts().is_empty())
        };
        Ok(Some(again).filter(|again| story(again) == story(tried)))
    }
}

fn decisive(tried: &Tried) -> Option<&Check> {
    Verdict::of(&tried.evidence.checks).1
}

fn without_a_log(reasons: String) -> (String, String) {
    (reasons, String::new())
}

fn in_full(tried: &Tried) -> (String, String) {
    match tried.doubts() {
        [] if tried.patched.is_some() && tried.verdict() == Verdict::Rejected => {
            (tried.reasons(), tried.decisive_log().to_owned())
        }
        [] => without_a_log(tried.reasons()),
        doubts => without_a_log(format!(
            "It passes the tests, but is doubted. {} If it is right all the same, say so and change nothing.",
            doubts.join(" ")
        )),
    }
}

/// Where tests or the challenge decide: their result, with nothing that they printed.
fn outcome_alone(tried: &Tried, prover: &Prover) -> Option<String> {
    if !tried.doubts().is_empty() {
        return Some("It passes the tests, but may mend only the tested input.".to_owned());
    } else if tried.has_a_counterexample() {
        return Some(tried.counterexamples(true));
    }
    let check = decisive(tried).filter(|it| {
        matches!(it.name, Gate::FailureGone | Gate::NoRegression) && it.outcome != Outcome::Passed
    })?;
    let failing = (check.tests.iter()).filter(|it| it.after != Some(TestOutcome::Passed));
    Some(format!(
        "These tests do not pass with it: {}. Their output is withheld.",
        Vec::from_iter(failing.map(|it| prover.public_name(&it.test))).join(", ")
    ))
}

fn verdict_alone(tried: &Tried) -> String {
    match tried.had(Gate::Builds, Outcome::Failed) {
        true => "It does not build. The output is withheld.".to_owned(),
        false => "It passes the tests, but not a later check. The output is withheld.".to_owned(),
    }
}
