//! Guards and defaults that stop a crash while the value that caused it still goes missing.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion};
use darner_syntax::{Edit, Kind, encloses};

use super::{ASKS_FOR_A_TEST, Study};
use crate::gates::experiment::Seen;

pub(super) fn hides_a_missing_value(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    let is_about_a_missing_value =
        |failure: &darner_domain::Failure| file.masking().missing_value.is_in(&failure.headline());
    // A test that hands in nothing itself is asking for a guard.
    if !study
        .crash()
        .is_some_and(|(failure, _)| is_about_a_missing_value(failure))
        || study.tests.mention(file.masking().null)
    {
        return Ok(None);
    }
    let crashes_again = |edit: Edit| -> Result<bool> {
        Ok(match study.bench.with(file, vec![edit])? {
            Seen::Back(failure) => failure.as_deref().is_none_or(is_about_a_missing_value),
            Seen::StillGone | Seen::Unknown => false,
        })
    };

    for condition in file
        .written(Kind::Condition)
        .into_iter()
        .map(|node| &node.bytes)
    {
        if !is_made_by_the_project(study, condition) {
            continue;
        }
        let Some(taken) = [true, false].into_iter().find_map(|taken| {
            crashes_again(side.forcing(condition, !taken))
                .map(|again| again.then_some(taken))
                .transpose()
        }) else {
            continue;
        };
        let branch = side
            .around(condition, Kind::Branch)
            .filter(|branch| branch.value.as_ref() == Some(condition));
        let path_taken = match (
            branch.and_then(|branch| Some((branch, branch.body.as_ref()?))),
            taken?,
        ) {
            (Some((_, body)), true) => body.clone(),
            (Some((branch, body)), false) => body.end..branch.bytes.end,
            (None, _) => condition.clone(),
        };
        if study.outcome_is_unchecked(&path_taken)? {
            return study.suspicion(Masking::HidingGuard, condition, sentence(study, condition));
        }
    }

    for (idiom, without) in file.masking().defaults {
        for found in file.new_matches(idiom) {
            let statement = side.statement_around(&found).unwrap_or(&found);
            let Some(parts) = idiom
                .captures_at(side.source.bytes(), found.start)
                .filter(|_| is_made_by_the_project(study, statement))
            else {
                continue;
            };
            let mut bare = Vec::new();
            parts.expand(without.as_bytes(), &mut bare);
            if !crashes_again((found.clone(), bare))? {
                continue;
            }
            let is_unchecked = match parts.name("value") {
                Some(value) => study.is_unchecked(&value.range())?,
                None => false,
            };
            if is_unchecked || study.result_is_unchecked(&found)? {
                return study.suspicion(Masking::HidingGuard, &found, sentence(study, statement));
            }
        }
    }
    Ok(None)
}

fn sentence(study: &Study<'_>, guard: &Range<usize>) -> String {
    let side = &study.file.after;
    let origin = origin_of(study, guard).map(|assignment| {
        format!(
            " from {} (line {})",
            side.quote(&assignment),
            side.source.line_of(assignment.start)
        )
    });
    format!(
        "The value{} is still missing, {} only stops the crash, and the test passes whatever comes out instead. {ASKS_FOR_A_TEST}",
        origin.unwrap_or_default(),
        side.quote(guard)
    )
}

/// The call or lookup, earlier in the function, whose result `guard` reads.
fn origin_of(study: &Study<'_>, guard: &Range<usize>) -> Option<Range<usize>> {
    let side = &study.file.after;
    let earlier = side.function_around(guard)?.bytes.start..guard.start;
    let read: Vec<_> = side
        .within(guard, Kind::Variable)
        .map(|variable| side.text(&variable.bytes))
        .collect();
    side.within(&earlier, Kind::Assignment)
        .rev()
        .find_map(|assignment| {
            let value = assignment.value.as_ref()?;
            let is_fetched = side
                .within(value, Kind::Call)
                .chain(side.within(value, Kind::Index))
                .next()
                .is_some();
            let names = side.text(assignment.name.as_ref()?);
            (is_fetched
                && darner_syntax::identifiers(&names)
                    .any(|name| read.iter().any(|variable| variable == name)))
            .then(|| value.clone())
        })
}

/// False when the guard reads only what the test itself passed to this very function.
fn is_made_by_the_project(study: &Study<'_>, guard: &Range<usize>) -> bool {
    let (file, side) = (study.file, &study.file.after);
    let (Some(function), Some((_, frames))) = (side.function_around(guard), study.crash()) else {
        return false;
    };
    let outermost = frames[frames.len() - 1];
    let is_called_by_the_test = outermost.file == file.path
        && file
            .before
            .function_named(&function.name)
            .is_some_and(|old| (old.start_line..=old.end_line).contains(&outermost.line));
    let parameters = side.parameters(function);
    let is_the_callers = |name: &str| {
        parameters.iter().any(|parameter| parameter == name)
            && !side.source.language().receivers.contains(&name)
    };
    let objects = [Kind::Call, Kind::Index, Kind::Member]
        .into_iter()
        .flat_map(|kind| side.within(guard, kind))
        .filter_map(|node| node.object.clone());
    let mut roots = objects.filter_map(|object| {
        side.nodes(Kind::Variable).find(|variable| {
            variable.bytes.start == object.start && encloses(&object, &variable.bytes)
        })
    });
    let reads_elsewhere = roots.any(|root| {
        let name = side.text(&root.bytes);
        !is_the_callers(&name)
            && !side.within(&function.bytes, Kind::Binding).any(|binding| {
                side.text(&binding.bytes) == name
                    && !side.source.language().receivers.contains(&&*name)
            })
    });
    let calls_the_project = side.within(guard, Kind::Call).any(|call| {
        let name = call.name.as_ref().map(|name| side.text(name));
        name.is_some_and(|name| side.function_named(&name).is_some())
    });
    !is_called_by_the_test
        || calls_the_project
        || reads_elsewhere
        || origin_of(study, guard).is_some()
}
