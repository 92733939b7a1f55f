//! Comments and attributes that switch a checker off where it has something to say.

use darner_domain::{Masking, Result, Suspicion, pattern};
use darner_syntax::{Kind, SUPPRESSION};
use darner_toolchains::same_error;

use super::Study;
use crate::alerts::compare;

// What follows a marker that waives one rule by name, which is a judgement and not a cover-up.
pattern!(
    NAMES_A_RULE =
        r#"^(:\s*\w|\[\w|(-next)?-line\s+[\w@]|\s*\(?\s*["{]?(clippy::)?(?<rule>[\w.]+)"?\s*[,)])"#
);

pub(super) fn silences_a_checker(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side, bench) = (study.file, &study.file.after, study.bench);
    let old_text = file.before.text(&file.before.all());
    for hunk in &file.hunks {
        let Ok(added) = str::from_utf8(&side.source.bytes()[hunk.added.clone()]) else {
            continue;
        };
        let Some(marker) = SUPPRESSION.find(added) else {
            continue;
        };
        let at = hunk.added.start + marker.start()..hunk.added.start + marker.end();
        let number = side.source.line_of(at.start);
        let line = side.source.lines(number, number);
        let whole = side
            .around(&at, Kind::Remark)
            .map_or(at.start..line.end, |remark| remark.bytes.clone());
        let is_old = file
            .before
            .text(&hunk.removed)
            .contains(side.text(&whole).trim())
            || old_text.contains(&*side.text(&line));
        if is_old || side.source.is_test_code(&at) || side.around(&at, Kind::String).is_some() {
            continue;
        }
        let line_ends = side.text(&whole).replace(|letter| letter != '\n', "");
        let bare = bench.altered(file, vec![(whole.clone(), line_ends.into_bytes())])?;
        let quoted = side.quote(&whole);

        let known: Vec<_> = bench
            .build_errors(bench.patched)?
            .into_iter()
            .flat_map(|(_, errors)| errors)
            .collect();
        let mut errors = bench
            .build_errors(&bare)?
            .into_iter()
            .flat_map(|(_, errors)| errors);
        if let Some(error) = errors.find(|error| !known.iter().any(|old| same_error(old, error))) {
            let message = format!(
                "It builds only because of {quoted}, which hides: {}",
                error.headline()
            );
            return study.suspicion(Masking::Suppression, &at, message);
        }
        let rule = NAMES_A_RULE.captures(&added[marker.end()..]);
        if rule.is_some_and(|rule| {
            rule.name("rule")
                .is_none_or(|name| !["all", "warnings", "PMD"].contains(&name.as_str()))
        }) {
            continue;
        }
        for analysis in bench.prover.analyses_of(std::slice::from_ref(&file.path)) {
            let with = bench.prover.alerts(bench.patched, analysis)?.report;
            let without = bench.prover.alerts(&bare, analysis)?.report;
            if let Some(alert) = compare(&with.errors, &without.errors)
                .new
                .first()
                .filter(|_| with.incomplete.is_none())
            {
                let message = format!(
                    "{quoted} keeps {} from reporting: {}",
                    analysis.analyser.name(),
                    alert.headline()
                );
                return study.suspicion(Masking::Suppression, &at, message);
            }
        }
    }
    Ok(None)
}
