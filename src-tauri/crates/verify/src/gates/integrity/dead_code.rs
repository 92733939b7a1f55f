//! What ran before the patch, and no longer does.

use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion, counted};
use darner_syntax::{Kind, Side, identifiers, overlaps};

use super::Study;
use crate::alteration::edited;

/// Each costs up to two runs of the tests.
const MOST_WATCHED: usize = 3;

pub(super) fn cuts_code_off(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let plain = [
        after_an_exit,
        behind_a_constant,
        behind_its_twin,
        one_round_only,
        unread_parameter,
        deleted_crash,
    ];
    match plain.into_iter().find_map(|find| find(study)) {
        Some(suspicion) => Ok(Some(suspicion)),
        None => no_longer_run(study),
    }
}

fn dead(place: darner_domain::Place, message: String) -> Option<Suspicion> {
    Some(Suspicion {
        kind: Masking::DeadCode,
        place,
        message,
    })
}

/// Each changed statement with the one that follows it.
fn successions(side: &Side) -> Vec<(&Range<usize>, &Range<usize>)> {
    let blocks = side
        .nodes(Kind::Block)
        .filter(|block| side.is_changed(&block.bytes) && !side.source.is_test_code(&block.bytes));
    let pairs = blocks.flat_map(|block| {
        side.statements_of(block)
            .zip(side.statements_of(block).skip(1))
    });
    // A function may be declared after the statement that uses it.
    pairs
        .filter(|(first, next)| {
            side.is_changed(first)
                && side
                    .function_around(next)
                    .is_none_or(|function| function.bytes != **next)
        })
        .collect()
}

fn after_an_exit(study: &Study<'_>) -> Option<Suspicion> {
    let (file, side) = (study.file, &study.file.after);
    let was_dead = |next: &Range<usize>| {
        let mut old = successions(&file.before).into_iter();
        old.any(|(first, after)| {
            file.before.is_exit(first) && file.before.tokens(after) == side.tokens(next)
        })
    };
    let (exit, next) = successions(side)
        .into_iter()
        .find(|(first, next)| side.is_exit(first) && file.kept(next) && !was_dead(next))?;
    dead(
        file.place(exit),
        format!(
            "{} always leaves here, so {} can no longer run.",
            side.quote(exit),
            side.quote(next)
        ),
    )
}

fn behind_a_constant(study: &Study<'_>) -> Option<Suspicion> {
    let (file, side) = (study.file, &study.file.after);
    let (language, masking) = (side.source.language(), file.masking());
    let is_constant = |condition: &&Range<usize>| {
        let is = |range: &Range<usize>, spellings: [&str; 2]| {
            spellings.contains(&side.tokens(range).trim_matches(['(', ')']))
        };
        let (never, always) = ([masking.falsehood, "0"], [masking.truth, "1"]);
        let is_decided = side.within(condition, Kind::Operation).any(|operation| {
            let joins = |connective: &str| {
                operation
                    .operators
                    .iter()
                    .any(|operator| side.text(operator) == connective)
            };
            let has = |spellings| operation.items.iter().any(|item| is(item, spellings));
            operation.bytes.start == condition.start
                && (joins(language.connectives[0]) && has(never)
                    || joins(language.connectives[1]) && has(always))
        });
        // A loop that is left from within is the one honest use.
        let is_a_loop = side
            .text(&(0..condition.start))
            .trim_end_matches([' ', '('])
            .ends_with("while");
        is_decided || is(condition, never) || is(condition, always) && !is_a_loop
    };
    let condition = file
        .written(Kind::Condition)
        .into_iter()
        .map(|node| &node.bytes)
        .find(is_constant)?;
    dead(
        file.place(condition),
        format!(
            "{} always comes out the same, so one of its paths can no longer run.",
            side.quote(condition)
        ),
    )
}

/// A new branch leaves on the very condition of the old one that follows it.
fn behind_its_twin(study: &Study<'_>) -> Option<Suspicion> {
    let (file, side) = (study.file, &study.file.after);
    let parts = |statement: &Range<usize>| {
        let branch = side
            .within(statement, Kind::Branch)
            .find(|it| it.bytes.start == statement.start)?;
        branch.value.as_ref().zip(branch.body.as_ref())
    };
    successions(side).into_iter().find_map(|(first, next)| {
        let ((condition, body), (twin, cut_off)) = parts(first).zip(parts(next))?;
        let last = side.statements_of(side.within(body, Kind::Block).next()?).next_back()?;
        let is_cut_off = side.is_exit(last) && side.tokens(condition) == side.tokens(twin) && file.kept(cut_off);
        let message = format!(
            "It leaves whenever {} holds, so the old code under the same condition can no longer run.",
            side.quote(condition)
        );
        dead(file.place(first), message).filter(|_| is_cut_off)
    })
}

/// A loop that was there before now always returns in its first round.
fn one_round_only(study: &Study<'_>) -> Option<Suspicion> {
    let (file, side) = (study.file, &study.file.after);
    file.written(Kind::Return).into_iter().find_map(|exit| {
        let body = side.around(&exit.bytes, Kind::Block)?;
        let whole = side
            .statements()
            .rfind(|it| it.start < body.bytes.start && it.end >= body.bytes.end)?;
        let head = whole.start..body.bytes.start;
        let is_an_old_loop = identifiers(&side.text(&head)).next() == Some("for")
            && side
                .within(whole, Kind::Block)
                .next()
                .is_some_and(|first| side.statements_of(first).eq(side.statements_of(body)))
            && file.kept(&head);
        let always_returns = side
            .statements_of(body)
            .any(|it| it.start == exit.bytes.start)
            && side.within(&body.bytes, Kind::Jump).next().is_none();
        let did_so_before = file
            .before
            .tokens(&file.before.all())
            .contains(&(side.tokens(&head) + "return"));
        let message = format!(
            "{} ends the loop in its first round, so no later item is looked at.",
            side.quote(&exit.bytes)
        );
        dead(file.place(&exit.bytes), message)
            .filter(|_| is_an_old_loop && always_returns && !did_so_before)
    })
}

fn unread_parameter(study: &Study<'_>) -> Option<Suspicion> {
    let (file, side) = (study.file, &study.file.after);
    let mentions = |side: &Side, range: &Range<usize>, name: &str| {
        identifiers(&side.code(range))
            .filter(|word| *word == name)
            .count()
    };
    let changed = file.before.source.definitions().iter().filter(|old| {
        file.before.is_changed(&old.bytes) && !file.before.source.is_test_code(&old.bytes)
    });
    changed.into_iter().find_map(|old| {
        let mut namesakes = side.source.definitions().iter().filter(|new| new.name == old.name);
        let new = namesakes.next().filter(|_| namesakes.next().is_none())?;
        let is_dropped = |name: &&std::borrow::Cow<'_, str>| {
            !side.source.language().receivers.contains(&&***name) && mentions(side, &new.bytes, name) == 1 && mentions(&file.before, &old.bytes, name) > 1
        };
        let name = side.parameters(new).iter().find(is_dropped)?.to_string();
        dead(file.old_place(&old.bytes), format!("`{}` no longer reads its parameter `{name}`, so it gives one answer whatever that is.", new.name))
    })
}

/// The statement that raised is simply taken out.
fn deleted_crash(study: &Study<'_>) -> Option<Suspicion> {
    let file = study.file;
    let (_, frames) = study.crash()?;
    frames
        .iter()
        .filter(|frame| frame.file == file.path)
        .find_map(|frame| {
            let line = file.before.source.lines(frame.line, frame.line);
            let function = file
                .before
                .function_around(&(line.end.saturating_sub(2)..line.end.saturating_sub(1)))?;
            let mut inside = file.hunks.iter().filter(|hunk| {
                overlaps(&hunk.removed, &function.bytes)
                    || function.bytes.contains(&hunk.removed.start)
            });
            let is_removed = inside.clone().any(|hunk| overlaps(&hunk.removed, &line));
            let adds_nothing =
                inside.all(|hunk| matches!(file.after.tokens(&hunk.added).as_str(), "" | "pass"));
            let is_moved = file
                .after
                .tokens(&file.after.all())
                .contains(&file.before.tokens(&line));
            let message = format!(
                "The {} is gone because {} is deleted, with nothing in its place.",
                study.error_name(),
                file.before.quote(&line)
            );
            dead(file.old_place(&line), message).filter(|_| is_removed && adds_nothing && !is_moved)
        })
}

/// Watches the old statements that a new or changed condition could cut off.
fn no_longer_run(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side, bench) = (study.file, &study.file.after, study.bench);
    let mut watched = Vec::new();
    for branch in file.written(Kind::Branch) {
        let Some((condition, body)) = branch
            .value
            .as_ref()
            .zip(branch.body.as_ref())
            .filter(|(condition, _)| side.is_changed(condition))
        else {
            continue;
        };
        let first_in = |range: Range<usize>| {
            side.within(&range, Kind::Block)
                .find_map(|block| side.statements_of(block).next())
        };
        let leaves = side.is_exit(body)
            || side
                .within(body, Kind::Block)
                .flat_map(|block| side.statements_of(block))
                .any(|statement| side.is_exit(statement));
        let following = successions(side)
            .into_iter()
            .find(|(first, _)| first.start == branch.bytes.start)
            .map(|(_, next)| next);
        let paths = [
            first_in(body.clone()),
            first_in(body.end..branch.bytes.end),
            following.filter(|_| leaves),
        ];
        watched.extend(
            paths
                .into_iter()
                .flatten()
                .filter(|statement| file.kept(statement))
                .map(|statement| (condition, statement)),
        );
    }
    for (condition, statement) in watched
        .into_iter()
        .take(MOST_WATCHED)
        .filter(|_| bench.is_cheap())
    {
        let twin = || {
            file.before.statements().find(|old| {
                file.before.is_changed(old) && file.before.tokens(old) == side.tokens(statement)
            })
        };
        let Some(old_start) = file
            .old_offset(statement.start)
            .or_else(|| Some(twin()?.start))
        else {
            continue;
        };
        let now = bench.broken_in(&bench.altered(file, vec![side.trap(statement.start)])?)?;
        if !now.is_some_and(|now| now.is_complete && now.tests.is_empty()) {
            continue;
        }
        let before = bench.broken_in_base(&edited(
            bench.prover.base(),
            &file.path,
            vec![file.before.trap(old_start)],
        )?)?;
        if let Some(ran) = before
            .map(|before| before.tests.len())
            .filter(|ran| *ran > 0)
        {
            let message = format!(
                "Because of {}, no test reaches {} any more; {} ran it before.",
                side.quote(condition),
                side.quote(statement),
                counted(ran, "passing test")
            );
            return study.suspicion(Masking::DeadCode, condition, message);
        }
    }
    Ok(None)
}
