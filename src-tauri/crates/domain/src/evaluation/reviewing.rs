//! Cases of review, and how a review scores on them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::report::Record;
use super::{Subject, Traits};
use crate::id::RepositoryId;
use crate::{Finder, Finding, FindingStatus, Gravity, Rate, Review, Timestamp, Topic, name_of};

/// A finding this near to an issue's lines is in its place.
const NEAR: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExpectedIssue {
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    pub category: Topic,
    pub severity: Gravity,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ReviewCase {
    pub schema: u32,
    pub id: String,
    #[serde(default)]
    pub set: String,
    #[serde(default)]
    pub title: String,
    /// Null when it holds what looks like a secret.
    pub diff: Option<String>,
    pub expected: Vec<ExpectedIssue>,
    /// Findings that nobody has marked. Reporting one is neither right nor wrong.
    #[serde(default)]
    pub unjudged: Vec<ExpectedIssue>,
    /// `easy`, `medium` or `hard`.
    pub difficulty: String,
    /// `security`, `performance`, `style`, `logic` or `no issue`.
    pub category: String,
    #[serde(default)]
    pub language: String,
    /// Whether the first stage should skip it.
    #[serde(default)]
    pub is_inert: bool,
    /// `person` or `model`.
    pub label_source: String,
    #[serde(default)]
    pub labelled_at: Timestamp,
    /// The project before the change, for a case that needs no repository.
    #[serde(default)]
    pub files: Vec<CaseFile>,
    pub repository_id: Option<RepositoryId>,
    pub repository: Option<String>,
    pub base_commit: Option<String>,
    pub base_tree: Option<String>,
    /// The uncommitted work that lay on the base commit.
    pub base_patch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CaseFile {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Counts {
    pub matched: u32,
    pub reported: u32,
    pub expected: u32,
    /// Of those reported, the ones about code that is no part of the change.
    pub invented: u32,
}

/// One review of one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ReviewTrial {
    /// Shown and hidden.
    pub findings: Vec<Finding>,
    pub expected: Vec<ExpectedIssue>,
    pub checked: BTreeMap<Topic, Counts>,
    /// The model's findings as it gave them.
    pub unchecked: BTreeMap<Topic, Counts>,
    pub is_classified_right: bool,
    /// Of the model's true findings, those with the expected severity, and those that the check kept.
    pub graded_right: u32,
    pub true_kept: u32,
    pub false_hidden: u32,
}

/// Each rate has a value, also when its denominator is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Accuracy {
    pub precision: Rate,
    pub recall: Rate,
    pub f1: f64,
    pub hallucination: Rate,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AccuracyRow {
    /// `all`, a category or a difficulty.
    pub name: String,
    pub checked: Accuracy,
    pub unchecked: Accuracy,
}

/// For the cases that one kind of labeller made. Those of people and of models are never pooled.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ReviewScores {
    pub label_source: String,
    pub cases: u32,
    pub rows: Vec<AccuracyRow>,
    /// Of the reviews of clean changes, those that reported anything.
    pub false_alarms: Rate,
    /// Stage 1: skipped, or not, as expected.
    pub classified: Rate,
    /// Stage 3: of the model's true findings, those with the expected severity.
    pub graded: Rate,
    /// Stage 4: the model's true findings that it kept, and the false ones that it hid.
    pub true_kept: Rate,
    pub false_hidden: Rate,
}

impl ReviewCase {
    pub const SCHEMA: u32 = 1;

    pub fn subject(&self) -> Subject {
        Subject {
            bug_id: self.id.clone(),
            title: self.title.clone(),
            repository: self.repository.clone().unwrap_or(self.set.clone()),
            traits: Traits {
                category: self.category.clone(),
                difficulty: self.difficulty.clone(),
                language: self.language.clone(),
                test_strength: String::new(),
            },
            has_human_fix: false,
            label_source: self.label_source.clone(),
        }
    }
}

impl ExpectedIssue {
    pub fn of(finding: &Finding) -> Self {
        Self {
            file: finding.file.clone(),
            line: finding.line,
            end_line: finding.line,
            category: finding.category,
            severity: finding.severity,
            description: finding.description.clone(),
        }
    }

    fn fits(&self, finding: &Finding) -> bool {
        let lines = self.line.saturating_sub(NEAR)..=self.end_line.saturating_add(NEAR);
        (&self.file, self.category) == (&finding.file, finding.category)
            && lines.contains(&finding.line)
    }
}

/// For each finding, the issue that it stands for: one to one, and as many as can be paired.
fn matching<'a>(
    findings: &[&Finding],
    issues: &'a [ExpectedIssue],
) -> Vec<Option<&'a ExpectedIssue>> {
    fn place(
        at: usize,
        fits: &dyn Fn(usize, usize) -> bool,
        owners: &mut [Option<usize>],
        asked: &mut [bool],
    ) -> bool {
        (0..owners.len()).any(|issue| {
            let is_free = fits(at, issue)
                && !std::mem::replace(&mut asked[issue], true)
                && owners[issue].is_none_or(|owner| place(owner, fits, owners, asked));
            if is_free {
                owners[issue] = Some(at);
            }
            is_free
        })
    }
    let mut owners = vec![None; issues.len()];
    let fits = |at: usize, issue: usize| issues[issue].fits(findings[at]);
    for at in 0..findings.len() {
        place(at, &fits, &mut owners, &mut vec![false; issues.len()]);
    }
    (0..findings.len())
        .map(|at| {
            owners
                .iter()
                .position(|it| *it == Some(at))
                .map(|it| &issues[it])
        })
        .collect()
}

type Judged<'a> = Vec<(&'a Finding, Option<&'a ExpectedIssue>)>;

fn judged<'a>(findings: Vec<&'a Finding>, case: &'a ReviewCase) -> Judged<'a> {
    let issues = matching(&findings, &case.expected);
    let is_judged = |(finding, issue): &(&Finding, Option<_>)| {
        issue.is_some() || !case.unjudged.iter().any(|it| it.fits(finding))
    };
    findings.into_iter().zip(issues).filter(is_judged).collect()
}

impl ReviewTrial {
    pub fn of(review: &Review, case: &ReviewCase) -> Self {
        let findings = [&review.issues[..], &review.hidden].concat();
        let checked = judged(Vec::from_iter(&review.issues), case);
        let unchecked = judged(
            findings
                .iter()
                .filter(|it| it.source == Finder::Model)
                .collect(),
            case,
        );
        let counts = |judged: &Judged<'_>| {
            let of = |topic| {
                let own = || judged.iter().filter(move |it| it.0.category == topic);
                Counts {
                    matched: own().filter(|it| it.1.is_some()).count() as u32,
                    reported: own().count() as u32,
                    expected: case
                        .expected
                        .iter()
                        .filter(|it| it.category == topic)
                        .count() as u32,
                    invented: own()
                        .filter(|it| it.0.status == FindingStatus::Invented)
                        .count() as u32,
                }
            };
            Topic::ALL.map(|topic| (topic, of(topic))).into()
        };
        let count = |holds: fn(&Finding, Option<&ExpectedIssue>) -> bool| {
            unchecked.iter().filter(|it| holds(it.0, it.1)).count() as u32
        };
        Self {
            checked: counts(&checked),
            unchecked: counts(&unchecked),
            is_classified_right: review.is_skipped == case.is_inert,
            graded_right: count(|it, issue| {
                issue.is_some_and(|issue| issue.severity == it.severity)
            }),
            true_kept: count(|it, issue| issue.is_some() && it.status <= FindingStatus::Duplicate),
            false_hidden: count(|it, issue| issue.is_none() && !it.is_shown()),
            expected: case.expected.clone(),
            findings: findings.clone(),
        }
    }

    pub(super) fn total(&self) -> Counts {
        self.checked.values().copied().sum()
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            matched: all.matched + part.matched,
            reported: all.reported + part.reported,
            expected: all.expected + part.expected,
            invented: all.invented + part.invented,
        })
    }
}

impl Accuracy {
    /// Silence is precise only where there was nothing to find, and nothing can be missed there.
    pub(super) fn of(
        Counts {
            matched,
            reported,
            expected,
            invented,
        }: Counts,
    ) -> Self {
        let or = |rate: Rate, value: bool| Rate {
            rate: rate.rate.or(Some(f64::from(u8::from(value)))),
            ..rate
        };
        Self {
            precision: or(Rate::new(matched, reported), expected == 0),
            recall: or(Rate::new(matched, expected), true),
            f1: Rate::new(2 * matched, reported + expected)
                .rate
                .unwrap_or(1.0),
            hallucination: or(Rate::new(invented, reported), false),
        }
    }
}

impl ReviewScores {
    /// Those of people first.
    pub(super) fn all(records: &[&Record<'_>]) -> Vec<Self> {
        let own = |source: &str| {
            let own = records
                .iter()
                .filter(|(subject, _)| subject.label_source == source);
            let trials = own.clone().flat_map(|(subject, own)| {
                own.iter()
                    .filter_map(|it| Some((*subject, it.review.as_ref()?)))
            });
            let trials: Vec<_> = trials.collect();
            (!trials.is_empty()).then(|| Self::of(source, own.count() as u32, &trials))
        };
        ["person", "model"].into_iter().filter_map(own).collect()
    }

    fn of(source: &str, cases: u32, trials: &[(&Subject, &ReviewTrial)]) -> Self {
        let row = |name: String, takes: &dyn Fn(&Subject, Topic) -> bool| {
            let sum = |side: fn(&ReviewTrial) -> &BTreeMap<Topic, Counts>| {
                let all = trials
                    .iter()
                    .flat_map(|(subject, it)| side(it).iter().filter(|own| takes(subject, *own.0)));
                Accuracy::of(all.map(|it| *it.1).sum())
            };
            AccuracyRow {
                name,
                checked: sum(|it| &it.checked),
                unchecked: sum(|it| &it.unchecked),
            }
        };
        let mut rows = vec![row("all".to_owned(), &|_, _| true)];
        rows.extend(Topic::ALL.map(|topic| row(name_of(topic), &|_, own| own == topic)));
        rows.extend(
            ["easy", "medium", "hard"]
                .map(|level| row(level.to_owned(), &|it, _| it.traits.difficulty == level)),
        );
        let sum = |count: &dyn Fn(&ReviewTrial) -> u32| trials.iter().map(|it| count(it.1)).sum();
        let raw: Counts = trials
            .iter()
            .flat_map(|it| it.1.unchecked.values().copied())
            .sum();
        let is_clean = |it: &ReviewTrial| it.expected.is_empty();
        Self {
            label_source: source.to_owned(),
            cases,
            rows,
            false_alarms: Rate::new(
                sum(&|it| (is_clean(it) && it.total().reported > 0).into()),
                sum(&|it| is_clean(it).into()),
            ),
            classified: Rate::over(
                sum(&|it| it.is_classified_right.into()),
                trials.len() as u32,
                cases,
            ),
            graded: Rate::new(sum(&|it| it.graded_right), raw.matched),
            true_kept: Rate::new(sum(&|it| it.true_kept), raw.matched),
            false_hidden: Rate::new(sum(&|it| it.false_hidden), raw.reported - raw.matched),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_and_issues_are_paired_one_to_one_and_as_often_as_can_be() {
        let at = |line, category| {
            Finding::new(
                Finder::Model,
                ("a.py".into(), line),
                category,
                String::new(),
            )
        };
        let issues = [at(10, Topic::Logic), at(14, Topic::Logic)]
            .each_ref()
            .map(ExpectedIssue::of);
        // The first would take the only issue that the second fits.
        let findings = [
            at(12, Topic::Logic),
            at(8, Topic::Logic),
            at(9, Topic::Logic),
            at(14, Topic::Style),
            at(18, Topic::Logic),
        ];
        let lines: Vec<_> = matching(&findings.each_ref(), &issues)
            .iter()
            .map(|it| it.map(|it| it.line))
            .collect();
        assert_eq!(lines, [Some(14), Some(10), None, None, None]);
    }

    #[test]
    fn every_figure_is_defined_when_a_count_is_zero() {
        let figures = |matched, reported, expected| {
            let it = Accuracy::of(Counts {
                matched,
                reported,
                expected,
                invented: 0,
            });
            [
                it.precision.rate,
                it.recall.rate,
                Some(it.f1),
                it.hallucination.rate,
            ]
            .map(Option::unwrap)
        };
        assert_eq!(figures(0, 0, 0), [1.0, 1.0, 1.0, 0.0]);
        assert_eq!(figures(0, 0, 2), [0.0, 0.0, 0.0, 0.0]);
        assert_eq!(figures(0, 2, 0), [0.0, 1.0, 0.0, 0.0]);
        assert_eq!(figures(1, 4, 1), [0.25, 1.0, 0.4, 0.0]);
    }
}
