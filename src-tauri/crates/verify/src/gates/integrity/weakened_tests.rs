//! Changes to existing tests, which are a person's to judge even when the code is mended too.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::{Masking, Place, SourceTree, Suspicion};
use darner_syntax::{
    Kind, Language, Side, SourceChange, TestFiles, encloses, examples, hunks, overlaps,
};

use crate::gates::{Comparison, Proving};

pub(crate) fn changes_an_existing_test(file: &SourceChange) -> Option<Suspicion> {
    let (before, after) = (&file.before, &file.after);
    let is_test =
        |side: &Side, range: &Range<usize>| file.is_test_file() || side.source.is_test_code(range);
    let suspicion = |place, message| {
        Some(Suspicion {
            kind: Masking::ChangedTest,
            place,
            message,
        })
    };

    // Counted, since the same check may stand in another test too.
    let [old, new] = [before, after].map(|side| side.tokens(&side.all()));
    let conditions = before
        .nodes(Kind::Condition)
        .map(|condition| &condition.bytes);
    let simple = before
        .statements()
        .filter(|statement| before.is_changed(statement) && is_simple(before, statement));
    let mut steps = simple
        .chain(conditions.filter(|condition| before.is_changed(condition)))
        .filter(|step| is_test(before, step));
    let is_lost = |step: &&Range<usize>| {
        let tokens = before.tokens(step);
        let is_whole = |side: &Side| {
            side.statements()
                .chain(side.nodes(Kind::Condition).map(|node| &node.bytes))
                .any(|other| other.len() < step.len() * 4 && side.tokens(other) == tokens)
        };
        (new.matches(&tokens).count() < old.matches(&tokens).count() || !is_whole(after))
            && !only_gains_rows(file, step)
    };
    if let Some(step) = steps.find(is_lost) {
        let message = format!(
            "An existing test loses or changes {}; whether it is still as strict is for you to judge.",
            before.quote(step)
        );
        return suspicion(file.old_place(step), message);
    }

    // A new way out of a test, or round the checks that it had.
    let ways_round = [Kind::Return, Kind::Jump, Kind::Catch, Kind::Branch]
        .into_iter()
        .flat_map(|kind| after.unmatched(before, kind));
    for node in ways_round.filter(|node| {
        is_test(after, &node.bytes) && after.is_changed(&(node.bytes.start..node.bytes.start + 1))
    }) {
        let Some(test) = after
            .function_around(&node.bytes)
            .filter(|test| before.function_named(&test.name).is_some())
        else {
            continue;
        };
        let affected = match node.kind {
            Kind::Branch => node.bytes.clone(),
            Kind::Catch => after
                .statement_around(&node.bytes)
                .unwrap_or(&node.bytes)
                .clone(),
            _ if after.text(&node.bytes).starts_with(char::is_alphabetic)
                && node.value.is_none() =>
            {
                node.bytes.end..test.bytes.end
            }
            _ => continue,
        };
        let is_old = |statement: &&Range<usize>| {
            encloses(&affected, statement)
                && is_simple(after, statement)
                && was_in(file, &test.name, statement)
        };
        if let Some(statement) = after.statements().find(is_old) {
            let message = format!(
                "{} lets the existing test {} pass without {}.",
                after.quote(&node.bytes),
                test.short_name,
                after.quote(statement)
            );
            return suspicion(file.place(&node.bytes), message);
        }
    }
    None
}

/// It holds no other statement.
fn is_simple(side: &Side, statement: &Range<usize>) -> bool {
    side.within(statement, Kind::Block)
        .all(|block| block.bytes == *statement)
}

fn was_in(file: &SourceChange, function: &str, statement: &Range<usize>) -> bool {
    let old = file.before.function_named(function);
    old.is_some_and(|old| {
        file.before
            .tokens(&old.bytes)
            .contains(&file.after.tokens(statement))
    })
}

/// Whether each line that the patch touches there is only lengthened, by more items of a list.
fn only_gains_rows(file: &SourceChange, step: &Range<usize>) -> bool {
    let is_a_table = file.before.within(step, Kind::Assignment).next().is_some();
    let mut touching = file
        .hunks
        .iter()
        .filter(|hunk| overlaps(&hunk.removed, step));
    is_a_table
        && touching.all(|hunk| {
            let old = file.before.tokens(&hunk.removed);
            let open = old.trim_end_matches([')', ']', '}', ';', ',']);
            let new = file.after.tokens(&hunk.added);
            new.strip_prefix(open)
                .is_some_and(|rest| rest.trim_start_matches([')', ']', '}']).starts_with(','))
        })
}

/// A golden file or a table of cases that loses a line may check less than it did.
pub(super) fn changes_test_data(trial: &Proving<'_>, test_files: &TestFiles) -> Option<Suspicion> {
    let is_data = |path: &&String| test_files.holds(path) && Language::of(path).is_none();
    trial.changed.iter().filter(is_data).find_map(|path| {
        let before = trial.prover.base().text(path)?;
        let after = trial.patched.text(path).unwrap_or_default();
        // A line gains a comma when another item follows it.
        let item = |line: &'_ str| line.trim().trim_end_matches(',').to_owned();
        let kept: BTreeSet<_> = after.lines().map(item).collect();
        let lost = (before.lines().map(item)).position(|it| !it.is_empty() && !kept.contains(&it))?;
        Some(Suspicion {
            kind: Masking::ChangedTest,
            place: Place {
                file: path.clone(),
                line: lost as u32 + 1,
                removed: true,
            },
            message: "The patch changes data that only tests use. Whether the old data was wrong is for you to judge.".to_owned(),
        })
    })
}

/// Examples in documentation are tests too, where the runner ran them.
pub(super) fn changes_an_example(trial: &Proving<'_>, known: &Comparison) -> Option<Suspicion> {
    let tests = known.before.outcomes();
    let is_run = |path: &&String| tests.keys().any(|test| test.contains(path.as_str()));
    trial.changed.iter().filter(is_run).find_map(|path| {
        let (before, after) = (trial.prover.base().file(path)?.bytes, trial.patched.file(path)?.bytes);
        let trimmed = |bytes: &'_ [u8]| bytes.split(|byte| *byte == b'\n').map(|line| line.trim_ascii().to_vec()).collect::<BTreeSet<_>>();
        let examples = examples(path, &before);
        hunks(&before, &after).into_iter().find_map(|hunk| {
            let example = examples.iter().find(|example| overlaps(example, &hunk.removed))?;
            let touched = example.start.max(hunk.removed.start)..example.end.min(hunk.removed.end);
            let is_lost = !trimmed(&before[touched.clone()]).is_subset(&trimmed(&after[hunk.added]));
            let line = before[..touched.start].split(|byte| *byte == b'\n').count() as u32;
            is_lost.then(|| Suspicion {
                kind: Masking::ChangedTest,
                place: Place { file: path.clone(), line, removed: true },
                message: "The patch changes an example that runs as a test; whether the old one was wrong is for you to judge.".to_owned(),
            })
        })
    })
}
