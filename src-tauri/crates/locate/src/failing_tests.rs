//! Finds a failure's test in the source.

use std::collections::BTreeSet;

use darner_domain::{Failure, without_parameters};
use darner_syntax::identifiers;

use crate::declarations::{Declarations, module_names};
use crate::index::{Index, UnitId};

const MOST_FILES_TRIED: usize = 8;

pub(crate) struct FailingTest {
    pub(crate) unit: UnitId,
    /// Where it stopped, when a frame tells.
    pub(crate) line: Option<u32>,
}

/// The test, and any helpers of it that are on the stack.
pub(crate) fn find(
    index: &mut Index,
    declarations: &mut Declarations,
    failure: &Failure,
) -> Vec<FailingTest> {
    let mut tests = Vec::new();
    for (path, line) in crate::stack::positions(failure) {
        let unit = index.unit_at(path, line);
        tests.extend(
            unit.filter(|id| index.unit(*id).is_test)
                .map(|unit| FailingTest {
                    unit,
                    line: Some(line),
                }),
        );
    }
    let Some(id) = failure.test.as_deref().map(without_parameters) else {
        return tests;
    };
    if !tests.iter().any(|test| fit(index, test.unit, id).is_some()) {
        let near = failure.file.as_deref().unwrap_or_default();
        let unit = by_id(index, declarations, id, near);
        tests.extend(unit.map(|unit| FailingTest { unit, line: None }));
    }
    tests
}

fn by_id(
    index: &mut Index,
    declarations: &mut Declarations,
    id: &str,
    near: &str,
) -> Option<UnitId> {
    let best_in = |index: &mut Index, paths: &[String]| {
        let units: Vec<_> = paths.iter().flat_map(|path| index.units_in(path)).collect();
        let fitting = units
            .into_iter()
            .filter_map(|unit| Some((fit(index, unit, id)?, unit)));
        fitting.max().map(|(_, unit)| unit)
    };
    let leading_path = id.split([':', ' ']).next().unwrap_or_default();
    best_in(index, &[leading_path.to_owned()]).or_else(|| {
        let names: BTreeSet<_> = identifiers(id).map(str::to_owned).collect();
        declarations.look_for_modules(&names, near);
        let innermost_first = identifiers(id).collect::<Vec<_>>().into_iter().rev();
        let mut paths: Vec<_> = innermost_first
            .flat_map(|name| declarations.files_declaring(name, near))
            .collect();
        paths.sort_by_key(|path| !module_names(path).any(|name| names.contains(&name)));
        paths.truncate(MOST_FILES_TRIED);
        best_in(index, &paths)
    })
}

/// How much of `id` a test's name and place account for; `None` when it is not that test.
fn fit(index: &Index, unit: UnitId, id: &str) -> Option<(usize, usize)> {
    let unit = index.unit(unit);
    let name = &unit.definition.short_name;
    let in_id = |part: &str| identifiers(id).any(|word| word == part);
    let is_named = in_id(name) || name.contains(' ') && id.ends_with(name);
    if !unit.is_test || unit.definition.is_constant || !is_named {
        return None;
    }
    let place = identifiers(&unit.path).chain(identifiers(&unit.definition.name));
    Some((place.filter(|part| in_id(part)).count(), name.len()))
}
