//! Calls that may repeat a crash, made from its trace and the code. Only a run can tell.

mod guesses;
mod recorded;
#[cfg(test)]
mod tests;

use darner_domain::{Failure, SourceTree};
use darner_syntax::{Callee, Kind, Parameter, Source};
use serde_json::Value;

/// Each costs a run of the tests.
const MOST_FUNCTIONS: usize = 3;
const MOST_CALLS: usize = 64;
/// Where a crash may end the whole test program, which then starts again.
const MOST_COMPILED_CALLS: usize = 16;
/// A call that departs from ordinary values in one argument comes before any that does in two.
const COST_OF_A_DEPARTURE: usize = 100;

/// For each parameter, its argument as code; `None` leaves an optional one out.
pub type Arguments = Vec<Option<String>>;

pub struct CrashCalls {
    pub callee: Callee,
    /// The best first. Empty if the function cannot be called with plain data.
    pub attempts: Vec<Arguments>,
    /// With a parameter's name wherever the trace gives no value.
    pub draft: Arguments,
    /// The trace gives every argument that is needed.
    is_recorded: bool,
    depth: usize,
}

/// The calls of the crash's innermost functions that `is_own` accepts by their files. A function
/// further out comes first, since the fault may lie in what it passes on.
pub fn crash_calls(
    crash: &Failure,
    tree: &dyn SourceTree,
    is_own: &dyn Fn(&str) -> bool,
) -> Vec<CrashCalls> {
    let mut all: Vec<CrashCalls> = Vec::new();
    let own = crash
        .frames
        .iter()
        .enumerate()
        .filter(|(_, it)| is_own(&it.file));
    let is_deliberate = own.clone().next().is_some_and(|(_, frame)| {
        let source = tree
            .file(&frame.file)
            .and_then(|it| Source::parse(&frame.file, &it.bytes));
        source.is_some_and(|it| throws_on(&it, frame.line))
    });
    for (position, frame) in own {
        let Some(callee) = Callee::at(tree, frame, &crash.message) else {
            continue;
        };
        let is_known = |it: &CrashCalls| {
            (&it.callee.path, &it.callee.function) == (&callee.path, &callee.function)
        };
        // A comprehension or a callback has a frame of its own, inside its function's.
        if all.last().is_some_and(is_known)
            && frame.function.as_ref() == Some(&callee.function.short_name)
        {
            all.pop();
        }
        if all.len() < MOST_FUNCTIONS && !all.iter().any(is_known) {
            let mut calls = CrashCalls::of(callee, crash, position, all.len());
            // Bad input that is refused on purpose is the fault of a caller, and a guess finds none.
            let is_pointless = is_deliberate && (all.is_empty() || !calls.is_recorded);
            if is_pointless
                || !calls.callee.is_reachable()
                || calls.callee.function.short_name == "main"
            {
                calls.attempts.clear();
            }
            all.push(calls);
        }
    }
    all.sort_by_key(|it| (!it.is_recorded, std::cmp::Reverse(it.depth)));
    all
}

/// The one that a person is best asked to complete: the innermost that a test can name.
pub fn best_draft(all: &[CrashCalls]) -> Option<&CrashCalls> {
    all.iter()
        .min_by_key(|it| (!it.callee.is_reachable(), it.depth))
}

/// Drops the variables that no call could use, so that they are not stored.
pub fn keep_only_arguments(crash: &mut Failure, tree: &dyn SourceTree) {
    let mut variables = std::mem::take(&mut crash.variables);
    let has_some = |position: usize| variables.iter().any(|it| it.frame == position);
    let frames = crash.frames.iter().enumerate();
    let callees = Vec::from_iter(
        frames.map(|(position, frame)| has_some(position).then(|| Callee::at(tree, frame, ""))?),
    );
    variables.retain(|variable| {
        let callee = callees.get(variable.frame).and_then(Option::as_ref);
        let is_it = |it: &Parameter| !it.is_constructors && it.name == variable.name;
        callee.is_some_and(|it| it.parameters.iter().any(is_it))
    });
    crash.variables = variables;
}

impl CrashCalls {
    fn of(callee: Callee, crash: &Failure, frame: usize, depth: usize) -> Self {
        let code = String::from_utf8_lossy(callee.source.bytes());
        let known = format!("{code}\n{}", crash.message);
        // In a language that lets it pass, a value of the wrong type may be the very cause.
        let written = |parameter: &Parameter, value: &Value| {
            let untyped = || (!callee.has_own_test_form()).then(|| callee.literal(value, ""))?;
            callee.literal(value, &parameter.type_name).or_else(untyped)
        };
        // Only a value's shape is used. A patch is synced and exported, and no redactor knows every private value.
        let argument = |parameter: &Parameter| {
            let mut own = crash.variables.iter().filter(|it| it.frame == frame);
            let variable =
                own.find(|it| it.name == parameter.name && !parameter.is_constructors)?;
            written(parameter, &recorded::blanked(&variable.value, &known))
        };
        let blanked: Arguments = callee.parameters.iter().map(argument).collect();
        let is_given = |(parameter, value): (&Parameter, &Option<String>)| {
            parameter.is_optional || value.is_some()
        };
        let is_recorded = callee.parameters.iter().zip(&blanked).all(is_given);

        let options = |(position, parameter): (usize, &Parameter)| {
            let guesses = guesses::of(&callee, parameter, &crash.message);
            let guesses = guesses
                .iter()
                .map(|it| callee.literal(it, &parameter.type_name));
            let mut options = Vec::from_iter(blanked[position].clone().map(Some));
            options.extend(parameter.is_optional.then_some(None));
            options.extend(guesses.filter(Option::is_some));
            without_repeats(options)
        };
        let options = Vec::from_iter(callee.parameters.iter().enumerate().map(options));
        let most = match callee.has_own_test_form() {
            true => MOST_COMPILED_CALLS,
            false => MOST_CALLS,
        };
        let mut attempts = Vec::from_iter(is_recorded.then(|| blanked.clone()));
        attempts.extend(combinations(&options, most));
        let gap = |(parameter, value): (&Parameter, Option<String>)| {
            value.or_else(|| (!parameter.is_optional).then(|| parameter.name.clone()))
        };
        Self {
            attempts: without_repeats(attempts),
            draft: callee.parameters.iter().zip(blanked).map(gap).collect(),
            is_recorded,
            depth,
            callee,
        }
    }
}

fn throws_on(source: &Source, line: u32) -> bool {
    let spans = |it: &darner_syntax::Node| {
        (source.line_of(it.bytes.start)..=source.line_of(it.bytes.end)).contains(&line)
    };
    source
        .flow()
        .iter()
        .any(|it| it.kind == Kind::Throw && spans(it))
}

/// One of each parameter's options. The first of them is its ordinary value.
fn combinations(options: &[Arguments], most: usize) -> Vec<Arguments> {
    let mut best: Vec<(usize, Arguments)> = vec![(0, Vec::new())];
    for own in options {
        let longer = best.iter().flat_map(|(cost, start)| {
            own.iter().enumerate().map(move |(rank, option)| {
                let own_cost = rank + rank.min(1) * COST_OF_A_DEPARTURE;
                (
                    cost + own_cost,
                    [start.as_slice(), std::slice::from_ref(option)].concat(),
                )
            })
        });
        best = longer.collect();
        best.sort_by_key(|(cost, _)| *cost);
        best.truncate(most);
    }
    best.into_iter().map(|(_, arguments)| arguments).collect()
}

fn without_repeats<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        kept.extend((!kept.contains(&item)).then_some(item));
        kept
    })
}
