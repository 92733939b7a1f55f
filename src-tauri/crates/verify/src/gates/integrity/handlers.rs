//! Errors that are still raised, and now thrown away.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion, pattern};
use darner_syntax::{Kind, Node, Side};

use super::{ASKS_FOR_A_TEST, Study};

// An error that could be told from others in any language, or that only a bug raises.
pattern!(
    TELLING_ERROR =
        r"\bE(NOENT|ACCES|EXIST|ISDIR|NOTDIR)\b|(?i:no such file)|ReferenceError|is not a function"
);

pub(super) fn swallows_the_error(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    if is_raised_by_the_test(study) {
        return Ok(None);
    }
    for sign in file.new_matches(&file.masking().discard) {
        if study.rests_on(&sign)? {
            let statement = side.statement_around(&sign).unwrap_or(&sign);
            let message = format!(
                "The test passes only with {}, which discards what is reported and mends nothing.",
                side.quote(statement)
            );
            return study.suspicion(Masking::SwallowedError, &sign, message);
        }
    }
    for catch in file.written(Kind::Catch) {
        let Some(body) = catch.body.as_ref().filter(|_| !rethrows(side, catch)) else {
            continue;
        };
        let head = head_of(side, catch);
        let was_swallowing =
            |old: &&Node| head_of(&file.before, old) == head && !rethrows(&file.before, old);
        if !side.is_changed(&(catch.bytes.start..body.start))
            && file.gone(Kind::Catch).iter().any(was_swallowing)
        {
            continue;
        }
        let is_broad = file.masking().broad_handler.is_in(&head);
        let is_untyped = file.masking().untyped_handler.is_in(&head);
        let said: String = study.failures().map(|failure| failure.headline()).collect();
        let is_missing_value = file.masking().missing_value.is_in(&said);
        let hides_more =
            is_broad || is_untyped && (is_missing_value || TELLING_ERROR.is_match(&said));
        let is_added = side.nodes(Kind::Catch).count() > file.before.nodes(Kind::Catch).count();
        let may_hide_a_cause =
            is_untyped || is_added && (is_missing_value || is_raised_further_in(study, catch));
        if !(hides_more || may_hide_a_cause) || !is_reached(study, body)? {
            continue;
        }
        let (error, quoted) = (study.error_name(), side.quote(&catch.bytes));
        if hides_more {
            let message = format!(
                "The {error} is still raised, and {quoted} now discards it along with any other error."
            );
            return study.suspicion(Masking::SwallowedError, &catch.bytes, message);
        } else if study.outcome_is_unchecked(body)? {
            let message = format!(
                "The {error} is still raised, {quoted} now discards it, and the test passes whatever result takes its place. {ASKS_FOR_A_TEST}"
            );
            return study.suspicion(Masking::SwallowedError, &catch.bytes, message);
        }
    }
    Ok(None)
}

fn head_of(side: &Side, catch: &Node) -> String {
    side.code(&(catch.bytes.start..catch.body.as_ref().unwrap_or(&catch.bytes).start))
        .trim()
        .to_owned()
}

fn rethrows(side: &Side, catch: &Node) -> bool {
    side.within(&catch.bytes, Kind::Throw).next().is_some()
}

/// A test that raises from a callback of its own is asking for the error to be contained.
fn is_raised_by_the_test(study: &Study<'_>) -> bool {
    study.failures().any(|failure| {
        let mut own = failure
            .frames
            .iter()
            .filter(|frame| !frame.file.starts_with('/'));
        own.next()
            .is_some_and(|innermost| study.is_in_a_test(innermost))
            && own.any(|frame| !study.is_in_a_test(frame))
    })
}

/// Whether the error came from another function of the project than the one that now catches it.
fn is_raised_further_in(study: &Study<'_>, catch: &Node) -> bool {
    let catcher = study.file.after.function_around(&catch.bytes);
    let catcher = catcher.and_then(|function| study.file.before.function_named(&function.name));
    study.crash().is_some_and(|(_, frames)| {
        frames[0].file != study.file.path
            || catcher.is_none_or(|function| {
                !(function.start_line..=function.end_line).contains(&frames[0].line)
            })
    })
}

fn is_reached(study: &Study<'_>, body: &Range<usize>) -> Result<bool> {
    let side = &study.file.after;
    let text = side.text(body);
    let trap = if text.starts_with('{') {
        side.trap(body.start + 1)
    } else if side.nodes(Kind::Block).any(|block| block.bytes == *body) {
        side.trap(body.start)
    } else {
        (
            body.clone(),
            format!("{{ {} {text} }}", study.file.masking().trap).into_bytes(),
        )
    };
    Ok(study.bench.with(study.file, vec![trap])?.is_back())
}
