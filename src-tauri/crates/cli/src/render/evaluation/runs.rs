use console::style;
use darner_engine::{
    Cell, Comparison, Difference, EvalReport, EvalState, Grid, KeptPrompt, Labeller, Scores, Shard,
    Standing, Trial, TrialDetail, counted, name_of,
};

use super::{clipped, day};
use crate::render::candidate::coloured;
use crate::render::metrics::{percent, rate, table};
use crate::render::models::spend;
use crate::render::{hanging, next, plain, short};

pub(crate) fn report(report: &EvalReport) -> String {
    let id = short(&report.run.id);
    let is_left = report.state == EvalState::Unfinished || !report.skipped.is_empty();
    results(report)
        + &match (is_left, report.run.plan.is_blind) {
            (true, _) => next(&format!("darner eval resume {id}")),
            (_, false) => next(&format!("darner eval grid {id}")),
            (_, true) => String::new(),
        }
}

/// For a run of which only `shard` is this machine's work.
pub(crate) fn shard_report(report: &EvalReport, shard: Shard, was_stopped: bool) -> String {
    let resume = format!(
        "darner eval resume {} --shard {shard}",
        short(&report.run.id)
    );
    if was_stopped || !report.skipped.is_empty() {
        results(report) + &next(&resume)
    } else if report.state == EvalState::Unfinished {
        let done =
            format!("\nShard {shard} is done. Each shard writes its results with `--out FILE`.\n");
        results(report) + &done + &next("darner eval merge FILE…")
    } else {
        self::report(report)
    }
}

fn results(report: &EvalReport) -> String {
    let (run, scores) = (&report.run, &report.scores);
    let id = short(&run.id);
    let blind = if run.plan.is_blind {
        ", on the blind set"
    } else {
        ""
    };
    let mut text = format!(
        "{} {}{blind}\n{} of {}; {}.\n\n",
        style(id).cyan(),
        style(plain(&run.name)).bold(),
        report.done,
        counted(report.planned as usize, "trial"),
        match run.plan.pipeline.is_review() {
            true => format!("{} ran", counted(scores.bugs as usize, "case")),
            false => format!(
                "{} ran, with {} s for each search",
                counted(scores.bugs as usize, "bug"),
                run.plan.budget
            ),
        },
    );
    text.extend(report.reviews.iter().map(super::reviews::scores));
    text.extend(
        figures(report)
            .iter()
            .map(|(name, value)| format!("{name:<42}{value}\n")),
    );
    if !report.groups.is_empty() {
        let rows = report.groups.iter().map(|it| {
            let rates = [
                &it.scores.failure_only,
                &it.scores.paired,
                &it.scores.verified,
                &it.scores.agreement,
            ];
            let name = format!("{}: {}", it.by.replace('_', " "), it.name);
            [name]
                .into_iter()
                .chain(rates.map(rate))
                .chain([time(&it.scores), cost(&it.scores)])
                .collect()
        });
        text += &format!(
            "\n{}",
            table(
                &[
                    "",
                    "failure only",
                    "paired",
                    "verified",
                    "agreement",
                    "median",
                    "cost"
                ],
                rows
            )
        );
    }
    for skipped in &report.skipped {
        text += &format!(
            "\n{} {}\n",
            style(format!(
                "Skipped {}:",
                counted(skipped.trials as usize, "trial")
            ))
            .yellow(),
            hanging(&skipped.reason, 2)
        );
    }
    text
}

fn figures(report: &EvalReport) -> Vec<(String, String)> {
    let scores = &report.scores;
    let share = |it: f64| percent(Some(it));
    let mut lines = vec![
        ("Target test passes".to_owned(), rate(&scores.failure_only)),
        ("No regressions".to_owned(), rate(&scores.paired)),
        ("Verified".to_owned(), rate(&scores.verified)),
        (
            "Agrees with the human fix".to_owned(),
            format!(
                "{}; {} unlabelled",
                rate(&scores.agreement),
                scores.unlabelled
            ),
        ),
    ];
    lines.retain(|_| !report.run.plan.pipeline.is_review());
    lines.extend(scores.agreement_with_opinions.map(|it| {
        (
            "The same, counting a model's opinions".to_owned(),
            rate(&it),
        )
    }));
    lines.extend(
        report
            .pass_at
            .iter()
            .filter(|_| report.run.plan.repeats > 1)
            .map(|it| {
                let bugs = counted(it.bugs as usize, "bug");
                (
                    format!("pass@{}", it.k),
                    format!(
                        "{}% ({}–{}) of {bugs}",
                        share(it.rate),
                        share(it.low),
                        share(it.high)
                    ),
                )
            }),
    );
    lines.extend(report.spread.map(|it| {
        let range = format!(
            "{}% to {}%, deviation {:.1} points",
            share(it.lowest),
            share(it.highest),
            it.deviation * 100.0
        );
        ("Verified, from repeat to repeat".to_owned(), range)
    }));
    lines.extend(scores.time.p90.map(|it| {
        (
            "Time for a trial".to_owned(),
            format!("median {}, nine in ten within {it} s", time(scores)),
        )
    }));
    lines.extend(spend(&scores.spend).map(|it| ("Models".to_owned(), it)));
    lines
}

fn time(scores: &Scores) -> String {
    scores
        .time
        .median
        .map(|it| format!("{it:.0} s"))
        .unwrap_or_default()
}

fn cost(scores: &Scores) -> String {
    scores
        .spend
        .cost
        .map(darner_engine::dollars)
        .unwrap_or_default()
}

pub(crate) fn runs(runs: &[EvalReport]) -> String {
    if runs.is_empty() {
        return "Nothing has been run.\n".to_owned() + &next("darner eval run");
    }
    let row = |it: &EvalReport| {
        let blind = if it.run.plan.is_blind { " (blind)" } else { "" };
        vec![
            short(&it.run.id).to_owned(),
            day(it.run.started_at),
            format!("{} {}/{}", name_of(it.state), it.done, it.planned),
            rate(&it.scores.verified),
            rate(&it.scores.agreement),
            it.run.name.clone() + blind,
        ]
    };
    table(
        &["run", "date", "trials", "verified", "agreement", "name"],
        runs.iter().map(row),
    )
}

pub(crate) fn comparison(comparison: &Comparison) -> String {
    let points = |it: f64| format!("{:+.1}", it * 100.0);
    let row = |it: &Difference| {
        vec![
            format!(
                "{}{}",
                it.metric.replace('_', " "),
                if it.label_source.is_empty() {
                    String::new()
                } else {
                    format!(", {}-labelled", it.label_source)
                }
            ) + if it.is_headline { "" } else { " (no headline)" },
            super::reviews::defined(&it.baseline),
            super::reviews::defined(&it.candidate),
            format!(
                "{} ({} to {})",
                points(it.difference),
                points(it.low),
                points(it.high)
            ),
            if it.p_value < 0.001 {
                "<0.001".to_owned()
            } else {
                format!("{:.3}", it.p_value)
            },
            format!("{}, {}", it.better, it.worse),
        ]
    };
    let [old, new] = [&comparison.baseline, &comparison.candidate]
        .map(|it| format!("{} {}", short(&it.id), plain(&it.name)));
    let rows = table(
        &[
            "",
            "baseline",
            "candidate",
            "difference, in points",
            "p",
            "bugs better, worse",
        ],
        comparison.differences.iter().map(row),
    );
    let blocked = if comparison.is_regression {
        " It counts as a regression."
    } else {
        ""
    };
    let promotion = match (comparison.standing, &comparison.candidate.plan.tested[..]) {
        (Standing::StrictlyBetter, [version]) => next(&format!("darner eval promote {version}")),
        _ => String::new(),
    };
    format!(
        "Baseline   {old}\nCandidate  {new}\n\n{rows}\n{}{blocked}\n{promotion}",
        style(&comparison.summary).bold()
    )
}

pub(crate) fn grid(grid: &Grid) -> String {
    let is_review = grid.runs.iter().all(|it| it.plan.pipeline.is_review());
    let cell = |it: &Cell| {
        let ids: Vec<_> = it.trials.iter().map(|id| short(id)).collect();
        match it.of {
            0 => format!("not run {}", ids.join(" ")),
            of if is_review => format!("{}/{of} {}", it.verified, ids.join(" ")),
            of => format!(
                "{}/{of}, {} alike {}",
                it.verified,
                it.agreeing,
                ids.join(" ")
            ),
        }
    };
    let rows = grid.rows.iter().map(|it| {
        let title = clipped(&format!("{}: {}", it.subject.repository, it.subject.title));
        [title]
            .into_iter()
            .chain(it.cells.iter().map(cell))
            .chain([name_of(it.trend)])
            .collect()
    });
    let headings: Vec<_> = ["bug"]
        .into_iter()
        .chain(grid.runs.iter().map(|it| short(&it.id)))
        .chain([""])
        .collect();
    table(&headings, rows)
        + if is_review {
            "\nEach cell has the reviews that were exactly right, and their ids.\n"
        } else {
            "\nEach cell has the verified trials, those like the human fix, and their ids.\n"
        }
        + &next("darner eval show TRIAL")
}

pub(crate) fn agreement(trial: &Trial) -> String {
    let Some(agreement) = &trial.agreement else {
        return String::new();
    };
    let by = match agreement.by {
        Labeller::Rule => "by its syntax tree",
        Labeller::Person => "by a person's label",
        Labeller::Model => "in a model's opinion",
    };
    let verb = if agreement.agrees {
        "agrees with"
    } else {
        "differs from"
    };
    format!(
        "It {verb} the human fix, {by}. {}",
        plain(agreement.reason.as_deref().unwrap_or_default())
    )
    .trim_end()
    .to_owned()
        + "\n"
}

pub(crate) fn trial(detail: &TrialDetail) -> String {
    let trial = &detail.trial;
    let outcome = trial
        .skipped
        .clone()
        .unwrap_or_else(|| format!("{} {}", name_of(trial.verdict), trial.detail));
    let mut text = format!(
        "{} {}\n{}\n{}",
        style(short(&trial.id)).cyan(),
        style(plain(&detail.subject.title)).bold(),
        plain(outcome.trim()),
        agreement(trial)
    );
    text.extend(
        trial
            .notes
            .iter()
            .map(|it| format!("{}\n", style(plain(it)).dim())),
    );
    text.extend(trial.review.iter().map(super::reviews::trial));
    let own = if trial.review.is_some() {
        "The change"
    } else {
        "Its best patch"
    };
    for (heading, diff) in [(own, &trial.diff), ("The human fix", &detail.human_fix)] {
        text.extend(
            diff.iter()
                .map(|it| format!("\n{}\n{}", style(heading).bold(), coloured(it))),
        );
    }
    for call in &detail.transcript {
        let heading = plain(&format!(
            "{}: {} with {}",
            call.purpose, call.model, call.prompt_version
        ));
        text += &format!(
            "\n{}\n{}\n",
            style(heading).bold(),
            plain(call.text.trim_end())
        );
    }
    text
}

pub(crate) fn prompts(prompts: &[KeptPrompt], runs: &[EvalReport]) -> String {
    let row = |it: &KeptPrompt| {
        let latest = runs.iter().find(|run| it.runs.contains(&run.run.id));
        vec![
            it.version.clone(),
            it.label.clone(),
            it.purpose.clone(),
            if it.is_active { "in use" } else { "" }.to_owned(),
            it.runs.len().to_string(),
            latest
                .map(|run| format!("{} {}", short(&run.run.id), rate(&run.scores.verified)))
                .unwrap_or_default(),
        ]
    };
    table(
        &[
            "version",
            "label",
            "purpose",
            "",
            "runs",
            "verified in the latest",
        ],
        prompts.iter().map(row),
    )
}
