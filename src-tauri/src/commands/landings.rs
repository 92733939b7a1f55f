//! Decisions, and what became of them.

use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;

commands!(
    /// `path` is the repository's, at which a patch file's relative path starts.
    fn accept(
        engine: &Engine,
        id: String,
        path: PathBuf,
        options: AcceptOptions,
    ) -> Result<Delivered> {
        let mut options = options;
        if let Destination::File { path: typed } = &mut options.destination {
            *typed = path
                .join(in_home(PathBuf::from(&*typed)))
                .display()
                .to_string();
        }
        engine.landings().accept(&id, options, &Observer::default())
    }

    fn plan_bulk_accept(engine: &Engine, ids: Vec<DefectId>) -> Result<BulkPlan> {
        engine.landings().plan_bulk_accept(&ids)
    }

    fn accept_in_bulk(engine: &Engine, id: String) -> Result<Delivered> {
        engine
            .landings()
            .accept_in_bulk(None, &id, &Observer::default())
    }

    fn reject(
        engine: &Engine,
        id: String,
        category: Option<Objection>,
        reason: String,
    ) -> Result<Decision> {
        engine.landings().reject_as(&id, category, &reason)
    }

    fn push(engine: &Engine, id: String, options: PushOptions) -> Result<Pushed> {
        engine.landings().push(&id, &options, &Cancel::default())
    }

    fn undo(engine: &Engine, id: String) -> Result<Decision> {
        engine.landings().undo(&id, &Cancel::default())
    }

    fn revert(engine: &Engine, id: String, options: RevertOptions) -> Result<Delivered> {
        engine
            .landings()
            .revert(&id, &options, &Observer::default())
    }

    fn keep(engine: &Engine, id: String) -> Result<Landed> {
        engine.landings().keep(&id)
    }

    fn landed(engine: &Engine) -> Result<Vec<Landed>> {
        engine.landings().landed(None)
    }

    fn trust(engine: &Engine, path: PathBuf, threshold: Option<f64>) -> Result<Trust> {
        engine.landings().trust(&path, threshold)
    }

    fn switch_auto_merge(engine: &Engine, path: PathBuf, to: Switch) -> Result<Trust> {
        engine.landings().switch_auto_merge(&path, to)
    }

    fn apply(engine: &Engine, path: PathBuf, reply: String) -> Result<Vec<String>> {
        let reply = Input::Bytes {
            name: String::new(),
            bytes: reply.into_bytes(),
        };
        Ok(engine
            .landings()
            .apply(&path, reply, true, &Cancel::default())?
            .changed)
    }
);
