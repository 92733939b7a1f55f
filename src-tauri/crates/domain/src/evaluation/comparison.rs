//! Two runs, bug by bug.

use serde::Serialize;
use ts_rs::TS;

use super::report::{Record, count, rate, records};
use super::statistics::{cases_to_show, paired_interval, sign_flip_p};
use super::{EvalRun, Trial, review_comparison};
use crate::Rate;

pub(super) const SIGNIFICANT: f64 = 0.05;
/// Runs are called alike only when a larger difference is ruled out.
const NEGLIGIBLE: f64 = 0.1;
/// With fewer, no result at all is significant.
const FEWEST_BUGS: u32 = 6;

type Metric = (&'static str, fn(&Trial) -> bool, bool);

const METRICS: [Metric; 4] = [
    ("failure_only", |it| it.failure_only, false),
    ("paired", |it| it.paired, true),
    ("verified", Trial::is_verified, true),
    ("agreement", Trial::agrees, true),
];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Difference {
    /// As in a run's scores.
    pub metric: String,
    /// Of cases of review, who labelled those that it is over. Otherwise empty.
    pub label_source: String,
    pub is_headline: bool,
    pub baseline: Rate,
    pub candidate: Rate,
    /// The mean, over the bugs, of the candidate's rate less the baseline's.
    pub difference: f64,
    pub low: f64,
    pub high: f64,
    pub p_value: f64,
    pub is_significant: bool,
    /// Bugs.
    pub better: u32,
    pub worse: u32,
    /// About as many would settle it. 0 for a review.
    pub bugs_needed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Every headline metric is significantly higher; for a review, higher at all.
    StrictlyBetter,
    /// Some are, and none is significantly lower.
    Better,
    Alike,
    TooFew,
    Mixed,
    Worse,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Comparison {
    pub baseline: EvalRun,
    pub candidate: EvalRun,
    /// Those that both ran.
    pub bugs: u32,
    /// Those that the baseline ran, and the candidate did not.
    pub missing: u32,
    pub differences: Vec<Difference>,
    pub standing: Standing,
    /// Whether it is known to be worse, or cannot be cleared of that.
    pub is_regression: bool,
    pub summary: String,
}

impl Difference {
    fn of((metric, counts, is_headline): Metric, pairs: &[[&Record<'_>; 2]]) -> Option<Self> {
        let has_meaning = |pair: &&[&Record<'_>; 2]| {
            metric != "agreement" || pair.iter().all(|(subject, _)| subject.has_human_fix)
        };
        let pairs: Vec<_> = pairs.iter().filter(has_meaning).collect();
        // The exact test needs whole numbers. Only a run with skipped trials is rounded.
        let most = |side: usize| pairs.iter().map(|pair| pair[side].1.len()).max();
        let scale = (most(0)? * most(1)?) as f64;
        let share = |(_, own): &Record<'_>| f64::from(count(own, counts)) / own.len() as f64;
        let differences: Vec<_> = pairs
            .iter()
            .map(|[old, new]| share(new) - share(old))
            .collect();
        let whole: Vec<_> = differences
            .iter()
            .map(|it| (it * scale).round() as i64)
            .collect();
        let side = |side: usize| rate(&Vec::from_iter(pairs.iter().map(|it| it[side])), counts);
        let difference = whole.iter().sum::<i64>() as f64 / scale / whole.len() as f64;
        let ((low, high), p_value) = (paired_interval(&differences), sign_flip_p(&whole));
        let needed = cases_to_show(difference.abs().max(NEGLIGIBLE), &differences);
        Some(Self {
            metric: metric.to_owned(),
            label_source: String::new(),
            is_headline,
            baseline: side(0),
            candidate: side(1),
            difference,
            low: low.min(difference),
            high: high.max(difference),
            p_value,
            is_significant: p_value < SIGNIFICANT,
            better: whole.iter().filter(|it| **it > 0).count() as u32,
            worse: whole.iter().filter(|it| **it < 0).count() as u32,
            bugs_needed: needed.max(FEWEST_BUGS).max(pairs.len() as u32 + 1),
        })
    }
}

impl Standing {
    fn of(headlines: &[&Difference]) -> Self {
        let moved = |sign: f64| {
            let has_moved = |it: &&&Difference| it.is_significant && it.difference * sign > 0.0;
            headlines.iter().filter(has_moved).count()
        };
        let is_narrow = |it: &&Difference| -NEGLIGIBLE < it.low && it.high < NEGLIGIBLE;
        match (moved(1.0), moved(-1.0)) {
            (0, 0) if !headlines.is_empty() && headlines.iter().all(is_narrow) => Self::Alike,
            (0, 0) => Self::TooFew,
            (0, _) => Self::Worse,
            (up, 0) if up == headlines.len() => Self::StrictlyBetter,
            (_, 0) => Self::Better,
            _ => Self::Mixed,
        }
    }
}

impl Comparison {
    pub fn of(baseline: (&EvalRun, &[Trial]), candidate: (&EvalRun, &[Trial])) -> Self {
        let [old, new] = [baseline, candidate].map(|(run, trials)| records(run, trials));
        let pairs: Vec<_> = old
            .iter()
            .filter_map(|(bug, it)| Some([it, new.get(bug)?]))
            .collect();
        let missing = (old.len() - pairs.len()) as u32;
        let is_review = baseline.0.plan.pipeline.is_review();
        let differences = match is_review {
            true => review_comparison::differences(&pairs),
            false => METRICS
                .into_iter()
                .filter_map(|it| Difference::of(it, &pairs))
                .collect(),
        };
        let headlines: Vec<_> = differences.iter().filter(|it| it.is_headline).collect();
        let (bugs, has_fallen) = (
            pairs.len() as u32,
            headlines.iter().any(|it| it.difference < 0.0),
        );
        let (standing, mut summary) = match (is_review && bugs > 0, Standing::of(&headlines)) {
            (true, _) => review_comparison::standing(&headlines, bugs),
            (false, standing) => (standing, summary(standing, bugs, &headlines)),
        };
        // The bugs that it left out may be those that it is worse on.
        let standing = if missing > 0 && standing == Standing::StrictlyBetter {
            summary = "Better on the bugs that both ran.".to_owned();
            Standing::Better
        } else {
            standing
        };
        if missing > 0 {
            summary +=
                &format!(" The candidate has no result for {missing} of the baseline's bugs.");
        }
        Self {
            baseline: baseline.0.shown(),
            candidate: candidate.0.shown(),
            is_regression: missing > 0
                || bugs == 0
                || matches!(standing, Standing::Worse | Standing::Mixed)
                || standing == Standing::TooFew && has_fallen,
            bugs,
            missing,
            differences,
            standing,
            summary,
        }
    }
}

fn summary(standing: Standing, bugs: u32, headlines: &[&Difference]) -> String {
    let moved = |sign: f64| {
        let own = headlines
            .iter()
            .filter(|it| it.is_significant && it.difference * sign > 0.0);
        Vec::from_iter(own.map(|it| it.metric.as_str())).join(" and ")
    };
    let (up, down) = (moved(1.0), moved(-1.0));
    match (standing, headlines.iter().map(|it| it.bugs_needed).min()) {
        (_, None) => "The two runs have no bug in common.".to_owned(),
        (Standing::StrictlyBetter, _) => {
            "Strictly better: every headline rate is significantly higher.".to_owned()
        }
        (Standing::Better, _) => format!("Better in {up}, and not shown to be strictly better."),
        (Standing::Alike, _) => {
            "Alike: no headline rate differs by as much as 10 points.".to_owned()
        }
        (Standing::TooFew, Some(needed)) => {
            format!("Too few cases to tell: {bugs} in common, where it would take about {needed}.")
        }
        (Standing::Mixed, _) => format!("Mixed: better in {up}, and worse in {down}."),
        (Standing::Worse, _) => format!("Worse in {down}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Agreement, EvalReport, Labeller, Pipeline, Plan, Subject, Verdict};

    /// One word for each bug, and a letter for each trial: agrees, verified, failed or skipped.
    fn run(results: &str) -> (EvalRun, Vec<Trial>) {
        let bugs = || results.split(' ').enumerate();
        let subject = |(bug, _): (usize, &str)| Subject {
            bug_id: bug.to_string(),
            title: String::new(),
            repository: String::new(),
            traits: Default::default(),
            has_human_fix: true,
            label_source: String::new(),
        };
        let trial = |bug: usize, (repeat, letter)| Trial {
            bug_id: bug.to_string(),
            repeat,
            skipped: (letter == 's').then(String::new),
            failure_only: "av".contains(letter),
            paired: "av".contains(letter),
            verdict: "av".contains(letter).then_some(Verdict::Verified),
            agreement: (letter == 'a').then_some(Agreement {
                agrees: true,
                by: Labeller::Rule,
                reason: None,
            }),
            ..Trial::default()
        };
        let plan = Plan {
            pipeline: Pipeline::Full,
            profile: None,
            model: None,
            prompts: Default::default(),
            tested: Vec::new(),
            settings: String::new(),
            repeats: bugs().map(|it| it.1.len() as u32).max().unwrap(),
            budget: 1,
            judge: None,
            is_blind: false,
            subjects: bugs().map(subject).collect(),
        };
        let trials =
            bugs().flat_map(|(bug, own)| (1..).zip(own.chars()).map(move |it| trial(bug, it)));
        (
            EvalRun {
                id: Default::default(),
                name: String::new(),
                plan,
                started_at: 0,
            },
            trials.collect(),
        )
    }

    #[test]
    fn a_standing_takes_significance_and_every_headline_rate() {
        let times = |count, word| vec![word; count].join(" ");
        let mixed = |first, second| format!("{} {}", times(6, first), times(20, second));
        for (old, new, standing, is_regression) in [
            (
                times(6, "f"),
                times(6, "a"),
                Standing::StrictlyBetter,
                false,
            ),
            (times(6, "f"), times(6, "v"), Standing::Better, false),
            (times(5, "f"), times(5, "a"), Standing::TooFew, false),
            (times(5, "a"), times(5, "f"), Standing::TooFew, true),
            (times(6, "a"), times(6, "v"), Standing::Worse, true),
            (mixed("a", "f"), mixed("v", "v"), Standing::Mixed, true),
            (times(40, "a"), times(40, "a"), Standing::Alike, false),
            (times(10, "a"), times(10, "a"), Standing::TooFew, false),
            (times(7, "f"), times(6, "a") + " s", Standing::Better, true),
            (times(3, "a"), times(2, "a"), Standing::TooFew, true),
            (times(3, "a"), times(3, "s"), Standing::TooFew, true),
            // Repeats of a few bugs are still a few bugs.
            (
                times(3, "ffffff"),
                times(3, "aaaaaa"),
                Standing::TooFew,
                false,
            ),
            (
                times(6, "f"),
                times(6, "aff"),
                Standing::StrictlyBetter,
                false,
            ),
        ] {
            let (old, new) = (run(&old), run(&new));
            let found = Comparison::of((&old.0, &old.1), (&new.0, &new.1));
            assert_eq!(
                (found.standing, found.is_regression),
                (standing, is_regression),
                "{}",
                found.summary
            );
        }
    }

    #[test]
    fn repeats_give_pass_at_k_and_a_spread_but_no_narrower_interval() {
        let (run, trials) = run("aa af ff ss");
        let report = EvalReport::of(&run, &trials, false);
        let rates: Vec<_> = report.pass_at.iter().map(|it| (it.k, it.rate)).collect();
        assert_eq!(rates, [(1, 0.5), (2, 2.0 / 3.0)]);
        let (spread, verified) = (report.spread.unwrap(), report.scores.verified);
        assert_eq!((spread.lowest, spread.highest), (1.0 / 3.0, 2.0 / 3.0));
        assert_eq!(
            (verified.count, verified.of, report.skipped[0].trials),
            (3, 6, 2)
        );
        assert!(verified.low < Rate::new(3, 6).low);
    }
}
