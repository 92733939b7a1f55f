//! The code that uses the suspects, and the code that they use.

use darner_domain::{SourceTree, Suspect};
use darner_syntax::{Function, SyntaxCache};

use crate::declarations::Declarations;
use crate::index::{Index, UnitId};
use crate::references;

const FILES_EACH_WAY: usize = 3;
const CALLERS_OF_ONE: usize = 2;
const MOST_CALLEES: usize = 3;
const FILES_SEARCHED: usize = 12;
/// Below this, a name more likely means something else.
const LEAST_CERTAINTY: f64 = 0.5;

#[derive(Default)]
pub(super) struct Neighbours {
    /// Each with the name of the suspect that it calls.
    pub(super) callers: Vec<(UnitId, String)>,
    pub(super) callees: Vec<UnitId>,
    pub(super) constants: Vec<UnitId>,
    pub(super) upstream: Vec<String>,
    pub(super) downstream: Vec<String>,
}

/// For each function, given by its file and first line, those that call it, each with its file.
pub fn callers_of(
    tree: &dyn SourceTree,
    cache: SyntaxCache,
    functions: &[(String, u32)],
) -> Vec<Vec<(String, Function)>> {
    let by_convention = darner_syntax::TestFiles::default();
    let mut index = Index::new(tree, &by_convention, cache);
    let mut declarations = Declarations::new(tree);
    let callers = |(path, line): &(String, u32)| {
        let mut near = Neighbours::default();
        let own = index
            .units_in(path)
            .into_iter()
            .find(|id| index.unit(*id).definition.start_line == *line);
        own.into_iter()
            .for_each(|id| near.add_callers(&mut index, &mut declarations, id));
        let units = near.callers.iter().map(|(id, _)| index.unit(*id));
        units
            .map(|it| (it.path.clone(), it.definition.clone()))
            .collect()
    };
    functions.iter().map(callers).collect()
}

impl Neighbours {
    pub(super) fn of(
        index: &mut Index,
        declarations: &mut Declarations,
        suspects: &[Suspect],
    ) -> Self {
        let mut near = Self::default();
        for (rank, suspect) in suspects.iter().enumerate() {
            let units = index.units_in(&suspect.file).into_iter();
            let mut same =
                units.filter(|id| index.unit(*id).definition.start_line == suspect.start_line);
            if let Some(id) = same.next() {
                if rank == 0 {
                    near.add_callers(index, declarations, id);
                }
                near.add_callees(index, declarations, id, rank == 0);
            }
        }
        for path in suspects.iter().map(|suspect| &suspect.file) {
            let imported = index
                .source(path)
                .map(|source| declarations.imported_by(&source, path));
            near.downstream.extend(imported.into_iter().flatten());
        }
        let mut taken: Vec<_> = suspects.iter().take(1).map(|it| it.file.clone()).collect();
        for files in [&mut near.upstream, &mut near.downstream] {
            let most = taken.len() + FILES_EACH_WAY;
            files.retain(|path| {
                let is_new = taken.len() < most && !taken.contains(path);
                taken.extend(is_new.then(|| path.clone()));
                is_new
            });
        }
        near.callees.truncate(MOST_CALLEES);
        near
    }

    fn add_callers(&mut self, index: &mut Index, declarations: &mut Declarations, id: UnitId) {
        let callee = index.unit(id).clone();
        let definition = &callee.definition;
        let is_constructor = callee
            .source
            .language()
            .constructors
            .contains(&&*definition.short_name);
        let owner = definition.owner.as_deref();
        let name = owner
            .filter(|_| is_constructor)
            .unwrap_or(&definition.short_name);
        let mut paths = declarations.files_mentioning(&[name], &callee.path);
        paths.retain(|path| !index.test_files.holds(path));
        paths.sort_by_key(|path| *path != callee.path);
        let mut callers = Vec::new();
        for path in paths.iter().take(FILES_SEARCHED) {
            for user in index.units_in(path) {
                let unit = index.unit(user);
                let mut names = unit.nodes().iter().filter_map(|node| node.reference());
                if user == id
                    || unit.is_test
                    || unit.definition.is_constant
                    || !names.any(|it| unit.source.text(it) == name)
                {
                    continue;
                }
                let used = references::from(index, declarations, user);
                if used
                    .iter()
                    .any(|it| it.target == id && it.certainty >= LEAST_CERTAINTY)
                {
                    callers.push(user);
                    self.upstream.push(path.clone());
                }
            }
        }
        let nearest = callers.into_iter().take(CALLERS_OF_ONE);
        self.callers
            .extend(nearest.map(|caller| (caller, definition.short_name.clone())));
    }

    fn add_callees(
        &mut self,
        index: &mut Index,
        declarations: &mut Declarations,
        id: UnitId,
        is_best: bool,
    ) {
        let mut used = references::from(index, declarations, id);
        used.retain(|it| it.certainty >= LEAST_CERTAINTY);
        used.sort_by(|one, other| other.certainty.total_cmp(&one.certainty));
        for reference in used {
            let unit = index.unit(reference.target);
            self.downstream.push(unit.path.clone());
            match (is_best, unit.definition.is_constant) {
                (true, true) => self.constants.push(reference.target),
                (true, false) => self.callees.push(reference.target),
                (false, _) => {}
            }
        }
    }
}
