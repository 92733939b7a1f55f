//! Finding, proving and editing patches.

use std::collections::BTreeMap;
use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;
use crate::typed::Typed;

commands!(
    /// Gives what it came to, and its defects. So does `verify`.
    fn fix(engine: &Engine, path: PathBuf, signal: Typed) -> Result<(String, Vec<DefectId>)> {
        let report = engine
            .repairs()
            .fix(&path, &signal.options(&path), &Observer::default())?;
        Ok((
            report.summary,
            report.defects.into_iter().map(|it| it.id).collect(),
        ))
    }

    fn verify(
        engine: &Engine,
        path: PathBuf,
        patch: Option<PathBuf>,
        signal: Typed,
    ) -> Result<(String, Vec<DefectId>)> {
        let change = patch.map_or(Change::Uncommitted, |it| {
            Change::Patch(path.join(in_home(it)))
        });
        let judgement = engine.repairs().verify(
            &path,
            &change,
            &signal.options(&path),
            &Observer::default(),
        )?;
        let Candidate {
            detail, defect_id, ..
        } = judgement.candidate;
        judgement.refusal.map_or(Ok((detail, vec![defect_id])), Err)
    }

    fn similar(engine: &Engine, path: PathBuf) -> Result<usize> {
        Ok(engine.queue().similar_to_edits(&path)?.len())
    }

    fn preview(engine: &Engine, id: String) -> Result<Preview> {
        engine.repairs().preview(&id, None)
    }

    fn choose(engine: &Engine, id: String) -> Result<Candidate> {
        engine.repairs().choose(&id, &Observer::default())
    }

    fn add_examples(engine: &Engine, id: String) -> Result<Candidate> {
        engine
            .repairs()
            .add_examples(&id, &[], &Observer::default())
    }

    fn lift_example(engine: &Engine, id: String, example: String) -> Result<Candidate> {
        engine
            .repairs()
            .lift_example(&id, &example, &Observer::default())
    }

    fn prove_again(engine: &Engine, id: String) -> Result<Candidate> {
        engine.landings().prove_again(&id, &Observer::default())
    }

    fn patched_files(engine: &Engine, id: String) -> Result<Vec<PatchedFile>> {
        engine.repairs().patched_files(&id)
    }

    fn edit_files(engine: &Engine, id: String, drafts: Drafts) -> Result<Candidate> {
        engine
            .repairs()
            .edit_files(&id, &drafts, &Observer::default())
    }

    fn next_edit(
        engine: &Engine,
        id: String,
        drafts: Drafts,
        declined: usize,
    ) -> Result<Option<NextEdit>> {
        engine.repairs().next_edit(&id, &drafts, declined)
    }

    fn complete(
        engine: &Engine,
        id: String,
        path: String,
        prefix: String,
        suffix: String,
    ) -> Result<Option<String>> {
        engine
            .repairs()
            .complete(&id, &path, [&prefix, &suffix], &Cancel::default())
    }

    fn open_in_editor(engine: &Engine, path: PathBuf, file: String, line: u32) -> Result<()> {
        engine.repairs().open_in_editor(&path, &file, line)
    }

    fn drafts(engine: &Engine) -> Result<BTreeMap<String, String>> {
        engine.repairs().drafts()
    }

    fn keep_draft(engine: &Engine, key: String, text: Option<String>) -> Result<()> {
        engine.repairs().keep_draft(&key, text.as_deref())
    }

    fn revise(engine: &Engine, id: String, comment: String) -> Result<Remark> {
        Ok(engine
            .repairs()
            .revise(&id, &comment, None, &Observer::default())?
            .remark)
    }
);
