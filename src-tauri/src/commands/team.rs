//! The queue that teammates share.

use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;

commands!(
    fn sync_state(engine: &Engine, path: PathBuf) -> Result<SyncState> {
        engine.team().sync_state(&path)
    }

    fn switch_sync(
        engine: &Engine,
        path: PathBuf,
        choice: Option<SyncChoice>,
    ) -> Result<SyncState> {
        engine.team().switch_sync(&path, choice.as_ref())
    }

    fn sync(engine: &Engine, path: PathBuf) -> Result<Exchanged> {
        engine.team().sync(&path, &Observer::default())
    }

    /// A relative `file` starts at the repository, here and in `read_bundles`.
    fn write_bundle(engine: &Engine, path: PathBuf, file: PathBuf) -> Result<Exchanged> {
        engine.team().write_bundle(&path, &path.join(in_home(file)))
    }

    fn read_bundles(engine: &Engine, path: PathBuf, files: Vec<PathBuf>) -> Result<Exchanged> {
        let files = Vec::from_iter(files.into_iter().map(|it| path.join(in_home(it))));
        engine.team().read_bundles(&path, &files)
    }

    fn assign(engine: &Engine, id: String, assignee: Assignee) -> Result<Defect> {
        engine.team().assign(&id, &assignee)
    }

    fn comment(engine: &Engine, id: String, text: String) -> Result<Defect> {
        engine.team().comment(&id, &text)
    }
);
