//! Repairs that need no model. Each template undoes one general kind of mistake.

mod arguments;
mod calls;
mod characters;
mod clauses;
mod clues;
mod conditions;
mod edit;
mod everywhere;
mod expressions;
mod guards;
mod handlers;
mod imports;
mod layout;
mod literals;
mod names;
mod off_by_one;
mod omissions;
mod operators;
mod site;
mod statements;

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use clues::Clues;
use darner_domain::{
    CandidateSource, Failure, File, FileMode, Patch, Proposal, SourceTree, Suspect, Typing,
};
use darner_syntax::{Node, Source, TestFiles, is_generated, is_library_path};
use edit::Edit;
use site::Site;

type Template = fn(&Site) -> Vec<Edit>;

const TEMPLATES: [(&str, Template); 22] = [
    ("missing-exception", handlers::missing_exception),
    ("missing-import", imports::missing),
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
    ("extra-operand", expressions::part),
    ("unused-result", omissions::unused_result),
    ("missing-copy", omissions::copy),
    ("unclosed-resource", omissions::unclosed),
    ("deletion", statements::delete),
];

/// These give many edits, so they are kept for the likeliest suspects.
const WIDE_TEMPLATES: [(&str, Template); 11] = [
    ("missing-clause", clauses::add),
    ("missing-argument", arguments::add),
    ("missing-call", expressions::wrap),
    ("missing-operand", expressions::extend),
    ("operand", expressions::operand),
    ("return-value", expressions::returned),
    ("bound", off_by_one::bounds),
    ("characters", characters::edit),
    ("guard", guards::add),
    ("moved-statement", statements::reorder),
    ("missing-statement", statements::insert),
];
/// These make a failure go away by keeping code from running, which can hide its cause.
const BLUNT: [&str; 9] = [
    "revert",
    "guard",
    "missing-clause",
    "missing-exception",
    "deletion",
    "extra-clause",
    "extra-argument",
    "extra-call",
    "extra-operand",
];
const SUSPECTS_SEARCHED_WIDELY: usize = 6;

/// Whether the template of this name adds a guard or may delete code.
pub fn is_blunt(template: &str) -> bool {
    BLUNT.contains(&template)
}

/// What templates go by.
#[derive(Clone, Copy)]
pub struct TemplateClues<'a> {
    pub tree: &'a dyn SourceTree,
    /// Templates never edit these.
    pub test_files: &'a TestFiles,
    pub failures: &'a [Failure],
    /// Of other defects, which one patch may mend too.
    pub other_failures: &'a [Failure],
    pub suspects: &'a [Suspect],
    pub typing: &'a Typing,
}

struct Editable {
    source: Source,
    flow: Vec<Node>,
    mode: FileMode,
}

/// Keyed by path.
type Files<'a> = BTreeMap<&'a str, Editable>;

struct Ranked<'a> {
    promise: f64,
    template: &'static str,
    suspect: &'a Suspect,
    edit: Edit,
}

/// Patches of one edit each, most promising first. Each is built and parsed only when it is taken.
pub fn template_proposals(
    evidence: TemplateClues<'_>,
) -> impl Iterator<Item = Proposal> + Send + '_ {
    let files = editable_files(evidence);
    let clues = Clues::of(evidence, files.values().map(|it| &it.source));
    let mut edits = edits(&files, &clues, evidence.suspects);
    edits.sort_by(|one, other| other.promise.total_cmp(&one.promise));
    let (hasher, mut seen) = (RandomState::new(), HashSet::new());
    edits
        .into_iter()
        .filter_map(move |ranked| proposal(&files, ranked))
        .filter(move |proposal| seen.insert(hasher.hash_one(&proposal.patch)))
}

fn editable_files(evidence: TemplateClues<'_>) -> Files<'_> {
    let TemplateClues { tree, suspects, .. } = evidence;
    let paths: HashSet<_> = suspects.iter().map(|suspect| &*suspect.file).collect();
    paths
        .into_iter()
        .filter(|path| !evidence.test_files.holds(path) && !is_library_path(path))
        .filter_map(|path| {
            let file = tree
                .file(path)
                .filter(|it| it.mode != FileMode::Symlink && !is_generated(path, &it.bytes))?;
            let source = Source::parse(path, &file.bytes)?;
            Some((
                path,
                Editable {
                    flow: source.flow(),
                    source,
                    mode: file.mode,
                },
            ))
        })
        .collect()
}

fn edits<'a>(files: &Files, clues: &Clues, suspects: &'a [Suspect]) -> Vec<Ranked<'a>> {
    let mut ranked = Vec::new();
    for (rank, suspect) in suspects.iter().enumerate() {
        let Some(file) = files.get(&*suspect.file) else {
            continue;
        };
        let site = Site::new(&file.source, &file.flow, suspect, clues);
        // Scores lie closer together than the chances that they stand for.
        let suspicion = suspect.score.powi(3) / (1.0 + 0.25 * rank as f64);
        let wide = WIDE_TEMPLATES
            .into_iter()
            .filter(|_| rank < SUSPECTS_SEARCHED_WIDELY);
        for (template, edits_at) in TEMPLATES.into_iter().chain(wide) {
            let mut edits = edits_at(&site);
            edits.retain(|edit| site.allows(edit));
            let repeated: Vec<_> = edits
                .iter()
                .filter_map(|edit| everywhere::repeated(&site, edit))
                .collect();
            ranked.extend(edits.into_iter().chain(repeated).map(|edit| Ranked {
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
    let Editable { source, mode, .. } = &files[&*suspect.file];
    let bytes = source.replaced(&edit.bytes, &edit.replacement)?;
    let place = if edit.is_local {
        &suspect.function
    } else {
        &suspect.file
    };
    Some(Proposal {
        patch: Patch {
            files: [(suspect.file.clone(), Some(File { bytes, mode: *mode }))].into(),
        },
        source: CandidateSource::Template,
        origin: ranked.template.to_owned(),
        summary: format!("{} in {place}", edit.action(source)),
    })
}

#[cfg(test)]
mod tests;
