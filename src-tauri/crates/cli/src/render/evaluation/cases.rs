use console::style;
use darner_engine::{
    Case, CaseImport, CaseListing, CaseRow, Mined, Sample, SplitReport, counted, name_of,
};

use super::{clipped, day};
use crate::render::candidate::coloured;
use crate::render::metrics::{rate, table};
use crate::render::{hanging, next, plain, short};

pub(crate) fn rows(cases: &[CaseRow]) -> String {
    let row = |it: &CaseRow| {
        vec![
            short(&it.id).to_owned(),
            day(it.decided_at),
            format!("{} ({})", name_of(it.decision), it.label_source),
            name_of(it.split),
            if it.obstacle.is_none() { "yes" } else { "no" }.to_owned(),
            it.repository.clone(),
            clipped(&it.subject),
        ]
    };
    table(
        &[
            "case",
            "date",
            "label",
            "split",
            "can run",
            "repository",
            "about",
        ],
        cases.iter().map(row),
    )
}

pub(crate) fn cases(listing: &CaseListing) -> String {
    if listing.cases.is_empty() {
        return "No case was found. Each decision becomes one, and so can the fixes in your history.\n".to_owned() + &next("darner eval mine");
    }
    let count = counted(listing.cases.len(), "case");
    format!(
        "{}\n{count}. Sets: {}.\n{}",
        rows(&listing.cases),
        plain(&listing.sets.join(", ")),
        next("darner eval run")
    )
}

pub(crate) fn mined(mined: &Mined) -> String {
    let proven = mined.cases.iter().filter(|it| it.is_proven).count();
    let mut text = if mined.cases.is_empty() {
        String::new()
    } else {
        rows(&mined.cases) + "\n"
    };
    text += &format!(
        "Fixes in {}: {}, of which a test proves {proven}.\n",
        counted(mined.commits as usize, "commit"),
        mined.cases.len()
    );
    if !mined.dropped.is_empty() {
        let reasons: Vec<_> = mined
            .dropped
            .iter()
            .map(|(reason, count)| format!("{reason} {count}"))
            .collect();
        text += &format!("Dropped: {}.\n", reasons.join(", "));
    }
    text + &mined
        .cases
        .first()
        .map(|_| next("darner eval sample"))
        .unwrap_or_default()
}

pub(crate) fn case(case: &Case) -> String {
    let traits = case
        .traits
        .named()
        .into_iter()
        .filter(|it| !it.1.is_empty());
    let traits: Vec<_> = traits
        .map(|(name, value)| format!("{} {value}", name.replace('_', " ")))
        .collect();
    let lines = [
        (
            "Label",
            format!(
                "{} ({}), {}, {}",
                name_of(case.decision),
                case.label_source,
                case.actor,
                day(case.decided_at)
            ),
        ),
        ("Reason", case.reason.clone().unwrap_or_default()),
        (
            "Base",
            format!(
                "{} at {}",
                case.repository,
                short(case.base_commit.as_deref().unwrap_or("no commit"))
            ),
        ),
        ("Patch", case.origin.clone()),
        ("Tests", case.tests.join("\n")),
        ("Traits", traits.join(", ")),
        ("No run", case.obstacle().unwrap_or_default()),
        ("Withheld", case.withheld.clone().unwrap_or_default()),
    ];
    let lines = lines.iter().filter(|it| !it.1.is_empty());
    let facts: String = lines
        .map(|(name, text)| format!("{:<9}{}\n", style(name).dim(), hanging(text, 9)))
        .collect();
    format!(
        "{} {}\n{facts}\n{}",
        style(short(&case.id)).cyan(),
        style(plain(&case.title)).bold(),
        coloured(case.diff.as_deref().unwrap_or_default())
    )
}

pub(crate) fn precision(sample: &Sample) -> String {
    format!(
        "Precision: {}\n{}\n",
        rate(&sample.precision),
        sample.summary
    )
}

pub(crate) fn sample(sample: &Sample) -> String {
    let Some(first) = sample.waiting.first() else {
        return precision(sample);
    };
    let waiting: Vec<_> = sample.waiting.iter().map(Case::row).collect();
    let id = short(&first.id);
    format!(
        "{}\n{}{}",
        rows(&waiting),
        precision(sample),
        next(&format!(
            "darner eval show {id}, then darner eval label {id} --fix or --not-a-fix"
        ))
    )
}

pub(crate) fn import(import: CaseImport) -> String {
    format!(
        "Added {}; {} took the place of an earlier label; {} known already.\n",
        counted(import.added as usize, "case"),
        import.superseding,
        import.known
    )
}

pub(crate) fn splits(report: &SplitReport) -> String {
    let sizes = report.splits.iter().map(|it| {
        let [from, to] = [it.from, it.to].map(|at| at.map(day).unwrap_or_default());
        vec![
            name_of(it.split),
            it.bugs.to_string(),
            from,
            to,
            clipped(&it.repositories.join(", ")),
        ]
    });
    let mut text = table(&["split", "bugs", "from", "to", "repositories"], sizes);
    text += &format!(
        "\nUses of the blind set: {}\nLeaks: {}\n",
        report.blind_uses,
        report.leaks.len()
    );
    text.extend(
        report
            .leaks
            .iter()
            .map(|it| format!("  {}\n", plain(&it.detail))),
    );
    text += &format!("Near-duplicates: {}\n", report.duplicates.len());
    text.extend(report.duplicates.iter().map(|it| {
        let [one, other] = it
            .cases
            .each_ref()
            .map(|it| format!("{} ({})", short(&it.id), name_of(it.split)));
        format!(
            "  {one} and {other}, {:.0}% alike: {}\n",
            it.similarity * 100.0,
            plain(&it.cases[0].subject)
        )
    }));
    text
}
