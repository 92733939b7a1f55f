use console::style;
use darner_engine::{
    Accuracy, AccuracyRow, Rate, ReviewCase, ReviewScores, ReviewTrial, counted, name_of,
};

use crate::render::metrics::{percent, rate, table};
use crate::render::{finding, plain, short};

/// With its value, also when nothing was counted.
pub(super) fn defined(it: &Rate) -> String {
    match (it.of, it.rate) {
        (0, Some(_)) => format!("{}%", percent(it.rate)),
        _ => rate(it),
    }
}

pub(super) fn scores(scores: &ReviewScores) -> String {
    let labelled = if scores.label_source == "person" {
        "labelled by people"
    } else {
        "model-labelled"
    };
    let mut text = format!(
        "{}\n",
        style(format!(
            "{}, {labelled}",
            counted(scores.cases as usize, "case")
        ))
        .bold()
    );
    type Side = fn(&AccuracyRow) -> &Accuracy;
    let sides: [(&str, Side); 2] = [
        ("as reported", |it| &it.checked),
        ("without stage 4", |it| &it.unchecked),
    ];
    for (heading, side) in sides {
        let row = |row: &AccuracyRow| {
            let it = side(row);
            vec![
                row.name.clone(),
                defined(&it.precision),
                defined(&it.recall),
                format!("{:.2}", it.f1),
                defined(&it.hallucination),
            ]
        };
        text += &(table(
            &[heading, "precision", "recall", "F1", "hallucination"],
            scores.rows.iter().map(row),
        ) + "\n");
    }
    let lines = [
        ("Clean changes with a finding", &scores.false_alarms),
        ("1 Classified as expected", &scores.classified),
        ("3 True findings graded as expected", &scores.graded),
        ("4 True findings kept", &scores.true_kept),
        ("4 False findings hidden", &scores.false_hidden),
    ];
    text.extend(lines.map(|(name, it)| format!("{name:<42}{}\n", rate(it))));
    text + "\n"
}

pub(super) fn trial(trial: &ReviewTrial) -> String {
    let expected = trial.expected.iter().map(|it| {
        plain(&format!(
            "Expected {} {} at {}:{}: {}\n",
            name_of(it.severity),
            name_of(it.category),
            it.file,
            it.line,
            it.description
        ))
    });
    expected.chain(trial.findings.iter().map(finding)).collect()
}

pub(crate) fn review_cases(cases: &[ReviewCase]) -> String {
    let row = |it: &ReviewCase| {
        vec![
            short(&it.id).to_owned(),
            it.set.clone(),
            it.label_source.clone(),
            it.category.clone(),
            it.difficulty.clone(),
            it.title.clone(),
        ]
    };
    table(
        &[
            "case",
            "set",
            "labelled by",
            "category",
            "difficulty",
            "about",
        ],
        cases.iter().map(row),
    )
}
