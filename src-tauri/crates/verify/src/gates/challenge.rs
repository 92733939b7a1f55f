//! The last gate: it looks for an input on which the patch is wrong.

use darner_domain::{
    Behaviour, Cause, Challenge, Counterexample, Experiment, Failure, Findings, Masking,
    PatchFacts, Result, Verdict, counted, one_line, pattern,
};
use darner_syntax::{Kind, Side};

use super::{GateResult, Proving};
use crate::challenge::VariedInputs;
use crate::crash_test::rests_on_a_derived_test;
use crate::evidence::in_words;
use crate::risk_facts::fitted_value;
use crate::{Target, needs_consent};

/// One is enough to stop a patch. More only help whoever corrects it.
const MOST_COUNTEREXAMPLES: usize = 5;
/// In characters.
const LONGEST_SHOWN: usize = 240;
/// Fewer do not show that a patch changes nothing but its crash.
const FEWEST_KEPT_RESULTS: usize = 8;
const MAYBE_SLOW: &str = "Darner stopped the failing test, and cannot know that it would never end. \
    If it was only slow, the patch mends nothing.";
const NO_ORACLE: &str =
    "Its test was derived from the crash, and only checks that the call returns.";

pattern!(LONG_STRING = r#"("[^"]{32})[^"]{16,}([^"]{8}")|('[^']{32})[^']{16,}([^']{8}')"#);

impl<'a> Proving<'a> {
    /// With whether the patch is a suspect guard. `None` if an earlier gate has stopped the patch.
    pub(super) fn target_to_challenge(&self) -> Option<(&'a Target, bool)> {
        let (verdict, decisive) = Verdict::of(&self.evidence.checks);
        // An honest guard is suspect only until a test pins it, and the challenge can offer that test.
        let is_a_guard = verdict == Verdict::Suspect
            && (decisive.iter().flat_map(|it| &it.suspicions))
                .all(|it| matches!(it.kind, Masking::HidingGuard | Masking::SwallowedError));
        let target = self
            .target
            .filter(|_| verdict == Verdict::Verified || is_a_guard);
        Some((target?, is_a_guard))
    }

    pub(super) fn challenge(&mut self) -> Result<GateResult> {
        let skipped = |why: &str| Ok(GateResult::skipped(why));
        let Some((target, is_a_guard)) = self.target_to_challenge() else {
            return skipped("Not run, as an earlier gate did not pass.");
        };
        let fitted = fitted_value(self.prover, self.patched, &self.changed, target);
        let (mut challenge, keeps_results) = match self.prover.may_experiment() {
            true => self.try_to_break(target, is_a_guard)?,
            false => Default::default(),
        };
        let is_derived =
            rests_on_a_derived_test(self.prover.base(), self.patched, &self.changed, target);
        // A derived test expects no value that a patch could be fitted to.
        challenge.doubt_about_a_value =
            (fitted.is_some() && !is_derived).then_some(challenge.doubts.len() as u32);
        (challenge.doubts).extend(is_derived.then(|| NO_ORACLE.to_owned()).or(fitted));
        if !is_a_guard
            && challenge.counterexamples.is_empty()
            && challenge.doubts.is_empty()
            && !challenge.has_survived_examples()
            && self.prover.may_experiment()
        {
            challenge.doubts.extend(self.unmended_test(target)?);
            challenge.is_pinned = challenge.doubts.is_empty() && self.is_pinned(target)?;
        }
        let challenge = self.evidence.challenge.insert(fit_to_show(challenge));

        let (tried, examples) = (
            (challenge.changed + challenge.unchanged) as usize,
            challenge.examples.len(),
        );
        if let Some(found) = in_words(&challenge.counterexamples) {
            return Ok(GateResult::stopped(Cause::Counterexample, found));
        }
        if target
            .symptoms
            .failures
            .iter()
            .any(Failure::may_only_be_slow)
        {
            return Ok(GateResult::stopped(Cause::MaybeSlow, MAYBE_SLOW));
        }
        // Any edit that avoids the crash passes such a test, so something else must speak for it.
        if is_derived && !keeps_results && !challenge.has_survived_examples() {
            let detail = format!(
                "{NO_ORACLE} Darner could not show that the patch keeps all other results. Make the test check the result, and remove its comment."
            );
            return Ok(GateResult::stopped(Cause::ResultUnchecked, detail));
        }
        let passed = |among: String| {
            Ok(GateResult::passed(format!(
                "No counterexample among {among}."
            )))
        };
        let (inputs, tests) = (
            counted(tried, "input"),
            counted(examples, "test") + " by a model",
        );
        match (tried, examples) {
            _ if !self.prover.may_experiment() => {
                skipped(&needs_consent("No made-up input was tried."))
            }
            (0, 0) => skipped("No input could be varied."),
            (_, 0) => passed(inputs),
            (0, _) => passed(tests),
            _ => passed(format!("{inputs} and {tests}")),
        }
    }

    /// With whether the patch was seen to keep each of many results that the base gives.
    fn try_to_break(&mut self, target: &Target, is_a_guard: bool) -> Result<(Challenge, bool)> {
        let (prover, patched) = (self.prover, self.patched);
        let inputs = self.varied_inputs.take();
        let VariedInputs {
            mut all,
            lines,
            test_file,
            whole,
            changes_a_result,
            had_results,
        } = inputs.map_or_else(|| prover.vary_inputs(patched, target), Ok)?;
        (self.evidence.changes_a_result, self.recorded_lines) = (changes_a_result, lines);
        let keeps_results = !changes_a_result && had_results >= FEWEST_KEPT_RESULTS;
        let files = prover.source_changes(patched)?;
        let facts = PatchFacts {
            is_sample_data: &|value| self.is_sample_data(&files, value),
            removes_a_guard: files
                .iter()
                .any(|it| guards_in(&it.after) < guards_in(&it.before)),
        };
        all.iter_mut().for_each(hide_given_secrets);
        let Findings {
            counterexamples,
            doubts,
            lost_result,
        } = Findings::of(&all, &facts);

        let exam = self.examiner.exam()?;
        self.evidence.notes.extend(exam.obstacle.clone());
        let examined = prover.run_examples(patched, target, &exam)?;
        let counterexamples = (counterexamples.iter().chain(&examined.failed))
            .filter_map(|it| it.filtered(|it| !exam.lifted.contains(&it.id)))
            .take(MOST_COUNTEREXAMPLES)
            .collect();
        let ended = all.iter().filter(|it| it.patched().is_settled());
        self.evidence.retrial.results =
            Vec::from_iter(ended.map(|it| (shown(&it.call()), shown(&it.patched().result))));
        let guard_test = whole.filter(|_| is_a_guard).map(|it| Behaviour {
            base_tree: prover.base().id(),
            test_file,
            input: it.patched().input.clone(),
            result: it.patched().result.clone(),
            before: Some(it.before.result.clone()),
            example: it.patched().example.clone(),
            function: it.function,
        });
        let challenge = Challenge {
            counterexamples,
            examples: examined.held,
            guard_test,
            loses_a_result: lost_result.is_some(),
            doubts: lost_result.into_iter().chain(doubts).collect(),
            ..Challenge::of(&all)
        };
        Ok((challenge, keeps_results))
    }
}

fn guards_in(side: &Side) -> usize {
    side.nodes(Kind::Condition)
        .chain(side.nodes(Kind::Catch))
        .count()
}

/// The code may join a secret to other text, where it would not be recognised.
fn hide_given_secrets(experiment: &mut Experiment) {
    let input = experiment.patched().input.clone();
    for found in darner_redact::detect::secrets(&input) {
        for seen in experiment.after.iter_mut().chain([&mut experiment.before]) {
            let inner = (seen.inner.iter_mut())
                .flat_map(|it| it.caller_value.iter_mut().chain([&mut it.value]));
            for text in inner.chain([&mut seen.result]) {
                *text = text.replace(&input[found.range.clone()], "[REDACTED]");
            }
        }
    }
}

/// Text is redacted before it is cut, since half a secret cannot be recognised.
fn shown(text: &str) -> String {
    let whole = darner_redact::redact(text).replace(['\n', '\r'], " ");
    let short = LONG_STRING.replace_all(&whole, "$1$3…$2$4");
    match short.char_indices().nth(LONGEST_SHOWN) {
        Some((end, _)) => one_line(&short[..end]) + "…",
        None => short.into_owned(),
    }
}

fn texts_of(example: &mut Counterexample) -> Vec<&mut String> {
    let own = [&mut example.input, &mut example.expected, &mut example.got];
    Vec::from_iter(
        own.into_iter()
            .chain(example.alike.iter_mut().flat_map(texts_of)),
    )
}

fn fit_to_show(mut challenge: Challenge) -> Challenge {
    let rows = (challenge.behaviour.iter_mut())
        .flat_map(|it| [&mut it.call, &mut it.before, &mut it.after]);
    let found = challenge.counterexamples.iter_mut().flat_map(texts_of);
    let held = (challenge.examples.iter_mut()).flat_map(|it| [&mut it.input, &mut it.expected]);
    for text in rows.chain(found).chain(held).chain(&mut challenge.doubts) {
        *text = shown(text);
    }
    // Redacting a value would make it another, so a test with a secret is not offered.
    (challenge.guard_test).take_if(|it| {
        darner_redact::holds_secret(&format!(
            "{}\n{}\n{:?}",
            it.input,
            it.result,
            (&it.before, &it.example)
        ))
    });
    challenge
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guards_test_is_not_offered_if_it_would_hold_a_secret() {
        let offered = |result: &str| {
            let guard_test = Some(Behaviour {
                input: "header()".to_owned(),
                result: format!("returns '{result}'"),
                ..Behaviour::default()
            });
            let challenge = Challenge {
                guard_test,
                ..Challenge::default()
            };
            fit_to_show(challenge).guard_test.is_some()
        };
        assert!(offered("none"));
        assert!(!offered(&format!(
            "ghp_{}",
            "Zk3Qw8Rt5Yu2Io9Pa6Sd4Fg7Hj1Kl0Xc3Vb8"
        )));
    }
}
