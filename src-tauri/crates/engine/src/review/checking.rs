//! Stage 4: what the project's tools find, and whether each of the model's findings holds.

use std::time::Instant;

use darner_domain::{
    Claim, Error, ErrorCode, Failure, Finder, Finding, FindingStatus, Inspection, Mention, Result,
    Review, Stage, Topic,
};
use darner_git::Snapshot;
use darner_review::{Change, absorb, added_secrets, canary, check_place, observed};
use darner_sandbox::Log;
use darner_verify::{Prover, Setup, Shown, weakened_tests};

use super::Reviewer;
use super::reading::Reader;
use crate::context::Journal;

/// Each costs a model's reply and up to four runs.
const MOST_TESTED: usize = 10;
const TRIES_AT_A_TEST: usize = 2;

pub(super) struct Checker<'a> {
    reviewer: &'a Reviewer<'a>,
    change: &'a Change,
    reader: Option<&'a Reader<'a>>,
    journal: &'a Journal<'a>,
    /// `None` when nothing may or can be run.
    prover: Option<Prover>,
    inspection: Inspection,
}

impl<'a> Checker<'a> {
    pub(super) fn new(
        reviewer: &'a Reviewer<'a>,
        change: &'a Change,
        reader: Option<&'a Reader<'a>>,
        journal: &'a Journal<'a>,
        review: &mut Review,
    ) -> Result<Self> {
        let Reviewer {
            repo,
            subject,
            options,
            ..
        } = reviewer;
        let started = Instant::now();
        let commit = subject.head_commit.as_deref().unwrap_or_default();
        let may_run = !subject.from_fork
            || options.allow_fork
            || journal
                .engine
                .store
                .has_consent(&repo.repository.id, commit)?;
        let prover_on = |base: Snapshot| {
            Prover::new(Setup {
                history: reviewer.history.map(Into::into),
                shows_ignored: !subject.from_fork
                    && !subject.base.is_from_a_fork
                    && reviewer.history.is_none(),
                ..repo.setup(base, &options.overrides, journal.cancel())
            })
        };
        let inspect = || {
            let prover = prover_on(subject.base.clone());
            let mut inspection = prover
                .as_ref()
                .ok()
                .map(|it| it.inspect(&subject.head))
                .transpose()?
                .unwrap_or_default();
            if (prover.is_err() || change.adds_a_build_file())
                && let Ok(on_head) = prover_on(Snapshot {
                    tree: subject.head.clone(),
                    ..subject.base.clone()
                })
            {
                on_head.inspect_new_packages(
                    &prover.as_ref().map(Prover::packages).unwrap_or_default(),
                    &mut inspection,
                )?;
                return Ok((prover.ok(), inspection));
            }
            Ok::<_, Error>((Some(prover?), inspection))
        };
        let inspected = may_run.then(inspect);
        journal.cancel().check()?;
        let (why_not, is_expected) = match &inspected {
            None => (
                Some(format!(
                    "This is a fork's code, so none of it was run. {allow_fork} runs it in the sandbox.",
                    allow_fork = Mention::AllowFork
                )),
                true,
            ),
            Some(Err(error)) => (
                Some(format!("Nothing was run. {error} {}", error.advice())),
                error.code == ErrorCode::NoTestCommand,
            ),
            Some(Ok(_)) => (None, true),
        };
        // A model's reading is a review of a kind, where nothing is meant to run.
        match is_expected && reader.is_some() {
            true => review.notes.extend(why_not),
            false => review.gaps.extend(why_not),
        }
        let (prover, inspection): (_, Inspection) =
            inspected.and_then(Result::ok).unwrap_or_default();
        review.notes.extend(inspection.notes.clone());
        review.gaps.extend(inspection.gaps.clone());
        review.checked_by.clone_from(&inspection.ran);
        review.seconds.tools = started.elapsed().as_secs_f64();
        Ok(Self {
            reviewer,
            change,
            reader,
            journal,
            prover,
            inspection,
        })
    }

    /// The tools' findings, and then the model's.
    pub(super) fn check(
        &self,
        mut claimed: Vec<Finding>,
        review: &mut Review,
        logs: &mut Vec<Log>,
    ) -> Result<Vec<Finding>> {
        let (started, subject) = (Instant::now(), self.reviewer.subject);
        let test_files = self
            .prover
            .as_ref()
            .map(Prover::test_files)
            .unwrap_or_default();
        let mut findings = observed(
            &self.inspection,
            &weakened_tests(&subject.base.tree, &subject.head, &test_files)?,
            self.change,
        );
        if findings
            .iter()
            .any(|it| it.status == FindingStatus::Confirmed)
        {
            let log = Log::new(&self.inspection.log);
            findings
                .iter_mut()
                .filter(|it| it.source != Finder::Rule)
                .for_each(|it| it.log = Some(log.id.clone()));
            logs.push(log);
        }
        findings.extend(added_secrets(self.change, darner_redact::holds_secret));
        claimed.sort_by_key(|it| std::cmp::Reverse(it.severity));
        let mut tested = 0;
        for finding in &mut claimed {
            finding.evidence =
                "Its code is in the change. Nothing that can be run would settle it.".to_owned();
            check_place(finding, self.change);
            if finding.is_shown() {
                absorb(&mut findings, finding);
            }
            let (Some(prover), Some(reader), true) =
                (&self.prover, self.reader, finding.is_shown())
            else {
                continue;
            };
            self.hold_against_the_tools(prover, finding)?;
            if finding.is_shown() && finding.claim != Claim::Other {
                tested += 1;
                match (
                    self.inspection.errors.is_empty() && self.inspection.unfinished.is_none(),
                    tested <= MOST_TESTED,
                ) {
                    (false, _) => {
                        finding.evidence =
                            "No test can be run for it until the change builds and its tests end."
                                .to_owned()
                    }
                    (_, false) => {
                        finding.evidence = format!(
                            "Tests are written only for the {MOST_TESTED} most severe findings."
                        )
                    }
                    _ => self.try_a_test(prover, reader, finding, logs)?,
                }
            }
        }
        review.seconds.check = started.elapsed().as_secs_f64();
        findings.extend(claimed);
        Ok(findings)
    }

    fn hold_against_the_tools(&self, prover: &Prover, finding: &mut Finding) -> Result<()> {
        let is_alerted =
            |it: &Failure| it.file.as_ref() == Some(&finding.file) && it.line == Some(finding.line);
        let is_quiet = self.inspection.builds && !self.inspection.alerts.iter().any(is_alerted);
        let Some(patch) = canary(finding, self.change).filter(|_| is_quiet) else {
            return Ok(());
        };
        self.journal.step(
            Stage::Prove,
            format!(
                "Asking the compiler about {}:{}",
                finding.file, finding.line
            ),
        );
        let planted = self.reviewer.subject.head.patched(&patch)?;
        if let Some(tool) = prover.tool_that_notices(
            &planted,
            (&finding.file, finding.line),
            finding.claim == Claim::Name,
        )? {
            finding.settle(
                FindingStatus::Refuted,
                format!(
                    "It passes {tool}, which does object when such a fault is planted in that line."
                ),
            );
        }
        Ok(())
    }

    fn try_a_test(
        &self,
        prover: &Prover,
        reader: &Reader<'_>,
        finding: &mut Finding,
        logs: &mut Vec<Log>,
    ) -> Result<()> {
        let (head, [code, example]) = (&self.reviewer.subject.head, reader.context_for(finding));
        let mut failed: Option<String> = None;
        for _ in 0..TRIES_AT_A_TEST {
            self.journal.step(
                Stage::Prove,
                format!("Trying a test for {}:{}", finding.file, finding.line),
            );
            let written = reader.assistant.write_test(
                finding,
                [&code, &example],
                failed.as_deref(),
                reader.visible,
            );
            self.journal.cancel().check()?;
            let tested = match written.map(|it| head.patched(&it?).map_err(|it| it.message)) {
                Ok(Ok(tested)) if tested != *head => tested,
                Ok(unusable) => {
                    finding.evidence =
                        "The model gave no test for it that could be used.".to_owned();
                    failed = Some(unusable.err().unwrap_or_default());
                    continue;
                }
                Err(error) => {
                    finding.evidence = format!("The model wrote no test for it. {error}");
                    return Ok(());
                }
            };
            let result = prover.test_claim(
                head,
                &tested,
                (&finding.file, finding.line),
                &self.inspection,
            )?;
            (finding.test, finding.log) = (Some(head.diff(&tested)?), Some(result.log.id.clone()));
            logs.push(result.log);
            finding.is_models_word = matches!(result.shown, Shown::Fails(_));
            // A model's test could print a withheld file, or ignored data.
            let printable = |text: String| {
                if reader.visible.hides_anything() || prover.shows_data() {
                    String::new()
                } else {
                    text
                }
            };
            let (status, evidence, failures) = match result.shown {
                Shown::Passes if finding.category == Topic::Performance => (
                    FindingStatus::Unconfirmed,
                    "passes, which says little of its speed.",
                    Vec::new(),
                ),
                Shown::Regression(it) => (
                    FindingStatus::Confirmed,
                    "fails with the change, and passes without it.",
                    it,
                ),
                Shown::Fails(it) => (
                    FindingStatus::Confirmed,
                    "runs this line and fails. What it expects is the model's word.",
                    it,
                ),
                Shown::Passes => (
                    FindingStatus::Refuted,
                    "runs this line and passes.",
                    Vec::new(),
                ),
                Shown::Nothing(why, printed) => {
                    finding.evidence =
                        format!("A test that the model wrote for it shows nothing. {why}");
                    failed = Some(format!("{why} {}", printable(printed)));
                    continue;
                }
            };
            let said = printable(failures.first().map(Failure::headline).unwrap_or_default());
            finding.settle(
                status,
                format!("A test that the model wrote for it {evidence} {said}").trim_end(),
            );
            finding.failures = failures;
            break;
        }
        Ok(())
    }
}
