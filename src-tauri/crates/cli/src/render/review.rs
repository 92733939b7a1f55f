//! A review and its findings.

use console::style;
use darner_engine::{Finding, FindingStatus, Gravity, Posted, Review, counted, name_of};

use super::metrics::table;
use super::models::spend;
use super::{hanging, next, plain, short, time};

pub(crate) fn finding(finding: &Finding) -> String {
    let severity = style(name_of(finding.severity)).bold();
    let severity = match finding.severity {
        Gravity::High => severity.red(),
        Gravity::Medium => severity.yellow(),
        Gravity::Low => severity,
    };
    let mark = finding
        .mark
        .map(|it| format!(", marked {}", name_of(it)))
        .unwrap_or_default();
    let mut text = format!(
        "{} {severity} {}, {}{mark}  {}\n  {}\n",
        style(short(&finding.id)).cyan(),
        name_of(finding.category),
        name_of(finding.status),
        style(plain(&format!("{}:{}", finding.file, finding.line))).bold(),
        hanging(&finding.description, 2),
    );
    let log = finding
        .log
        .as_deref()
        .map(|it| format!("darner show {}", short(it)))
        .unwrap_or_default();
    let lines = [
        ("Code", &finding.quote),
        ("Evidence", &finding.evidence),
        ("Log", &log),
        ("Suggestion", &finding.suggestion),
    ];
    text.extend(
        lines
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, it)| format!("  {:<11}{}\n", style(name).dim(), hanging(it, 13))),
    );
    text
}

pub(crate) fn review(review: &Review, with_hidden: bool) -> String {
    let mut text = format!(
        "{} {}\n\n",
        style(short(&review.id)).cyan(),
        style(plain(&review.title)).bold()
    );
    let findings = review
        .issues
        .iter()
        .chain(review.hidden.iter().filter(|_| with_hidden));
    text.extend(findings.map(|it| finding(it) + "\n"));
    text += &format!("{}\n", style(plain(&review.summary)).bold());
    text.extend(
        review
            .gaps
            .iter()
            .map(|it| format!("{}\n", style(hanging(it, 2)).yellow())),
    );
    let mut asides = review.notes.clone();
    let skipped: Vec<_> = review
        .skipped
        .iter()
        .map(|it| format!("{} ({})", it.path, it.reason))
        .collect();
    asides.extend((!skipped.is_empty()).then(|| format!("Skipped: {}.", skipped.join(", "))));
    asides.extend(
        (!review.issues.is_empty() && !review.checked_by.is_empty())
            .then(|| format!("Ran {}.", review.checked_by.join(", "))),
    );
    asides.extend(
        (review.model.is_none() && !review.is_skipped)
            .then(|| "No model read the change.".to_owned()),
    );
    let refuted = review
        .hidden
        .iter()
        .filter(|it| it.status != FindingStatus::Duplicate)
        .count();
    asides.extend((refuted > 0 && !with_hidden).then(|| {
        format!(
            "The check took out {} of the model's; `--hidden` lists them.",
            counted(refuted, "finding")
        )
    }));
    asides.extend(spend(&review.spend));
    text.extend(
        asides
            .iter()
            .map(|it| format!("{}\n", style(hanging(it, 2)).dim())),
    );
    let repairable = review.issues.iter().find(|it| !it.failures.is_empty());
    text + &repairable
        .map(|it| next(&format!("darner findings repair {}", short(&it.id))))
        .unwrap_or_default()
}

pub(crate) fn reviews(reviews: &[Review]) -> String {
    let Some(newest) = reviews.first() else {
        return "Nothing has been reviewed.\n".to_owned() + &next("darner review main..HEAD");
    };
    let row = |it: &Review| {
        vec![
            short(&it.id).to_owned(),
            time(it.at),
            it.repository.name.clone(),
            it.title.clone(),
            it.summary.clone(),
        ]
    };
    table(
        &["review", "time", "repository", "of", ""],
        reviews.iter().map(row),
    ) + &next(&format!("darner findings show {}", short(&newest.id)))
}

pub(crate) fn posted(posted: Posted) -> String {
    let Posted {
        created,
        updated,
        unchanged,
        unplaced,
    } = posted;
    let elsewhere = if unplaced > 0 {
        format!(" In the summary alone, as the host refused their lines: {unplaced}.")
    } else {
        String::new()
    };
    format!("Comments: {created} new, {updated} updated, {unchanged} unchanged.{elsewhere}\n")
}
