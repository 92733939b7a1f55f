//! Repairs that need no model. Each template undoes one general kind of mistake.

mod calls;
mod clues;
mod conditions;
mod edit;
mod handlers;
mod literals;
mod names;
mod off_by_one;
mod operators;
mod site;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use darner_domain::{
    CandidateSource, Failure, File, FileMode, Patch, Proposal, SourceTree, Suspect,
};
use darner_syntax::{Source, is_library_path, is_test_path};

use clues::Clues;
use edit::Edit;
use site::Site;

type Template = fn(&Site) -> Vec<Edit>;

const TEMPLATES: [(&str, Template); 16] = [
    ("missing-exception", handlers::missing_exception),
    ("operator", operators::replace),
    ("swapped-operands", operators::swap_operands),
    ("negation", conditions::negate),
    ("extra-clause", conditions::drop_clause),
    ("off-by-one", off_by_one::shift),
    ("index-to-slice", off_by_one::index_to_slice),
    ("keyword", literals::opposite_keyword),
    ("expected-literal", literals::from_failure),
    ("variable", names::variable),
    ("attribute", names::attribute),
    ("callee", names::callee),
    ("unknown-name", names::unknown),
    ("swapped-arguments", calls::swap_arguments),
    ("extra-argument", calls::drop_argument),
    ("extra-call", calls::unwrap),
];

/// Keyed by path.
type Files<'a> = BTreeMap<&'a str, (Source, FileMode)>;

struct Ranked<'a> {
    promise: f64,
    template: &'static str,
    suspect: &'a Suspect,
    edit: Edit,
}

/// Patches of one edit each, most promising first. Each is built and parsed only when it is taken.
pub fn template_proposals<'a>(
    tree: &'a dyn SourceTree,
    failures: &'a [Failure],
    suspects: &'a [Suspect],
) -> impl Iterator<Item = Proposal> + Send + 'a {
    let files = editable_files(tree, suspects);
    let clues = Clues::of(failures, files.values().map(|(source, _)| source));
    let mut edits = edits(&files, &clues, suspects);
    edits.sort_by(|one, other| other.promise.total_cmp(&one.promise));
    let (hasher, mut seen) = (RandomState::new(), HashSet::new());
    edits
        .into_iter()
        .filter_map(move |ranked| proposal(&files, ranked))
        .filter(move |proposal| seen.insert(hasher.hash_one(&proposal.patch)))
}

fn editable_files<'a>(tree: &dyn SourceTree, suspects: &'a [Suspect]) -> Files<'a> {
    let paths: HashSet<_> = suspects.iter().map(|suspect| &*suspect.file).collect();
    paths
        .into_iter()
        .filter(|path| !is_test_path(path) && !is_library_path(path))
        .filter_map(|path| {
            let file = tree
                .file(path)
                .filter(|file| file.mode != FileMode::Symlink)?;
            Some((path, (Source::parse(path, &file.bytes)?, file.mode)))
        })
        .collect()
}

fn edits<'a>(files: &Files, clues: &Clues, suspects: &'a [Suspect]) -> Vec<Ranked<'a>> {
    let mut ranked = Vec::new();
    for (rank, suspect) in suspects.iter().enumerate() {
        let Some((source, _)) = files.get(&*suspect.file) else {
            continue;
        };
        let site = Site::new(source, suspect, clues);
        // Scores lie closer together than the chances that they stand for.
        let suspicion = suspect.score.powi(3) / (1.0 + 0.25 * rank as f64);
        for (template, edits_at) in TEMPLATES {
            let edits = edits_at(&site).into_iter().filter(|edit| site.allows(edit));
            ranked.extend(edits.map(|edit| Ranked {
                promise: suspicion * site.suspicion_of(&edit) * edit.odds,
                template,
                suspect,
                edit,
            }));
        }
    }
    ranked
}

fn proposal(files: &Files, ranked: Ranked) -> Option<Proposal> {
    let Ranked { suspect, edit, .. } = ranked;
    let (source, mode) = &files[&*suspect.file];
    let bytes = source.replaced(&edit.bytes, &edit.replacement)?;
    let file = File { bytes, mode: *mode };
    Some(Proposal {
        patch: Patch {
            files: [(suspect.file.clone(), Some(file))].into(),
        },
        source: CandidateSource::Template,
        origin: ranked.template.to_owned(),
        summary: format!("{} in {}", edit.action(source), suspect.function),
    })
}

#[cfg(test)]
mod tests;
