//! Defects, runs and jobs, and the sources that bring them.

use std::path::PathBuf;
use std::time::Duration;

use darner_engine::RunId;
use darner_engine::*;

use crate::ipc::{Bytes, commands};
use crate::typed::Log;
use crate::{head_start, typed};

commands!(
    fn runs(engine: &Engine) -> Result<Vec<Run>> {
        engine.runs()
    }

    fn cancel_run(engine: &Engine, id: RunId) -> Result<()> {
        engine.cancel_run(&id)
    }

    fn summaries(engine: &Engine) -> Result<Vec<DefectSummary>> {
        head_start::summaries(engine)
    }

    fn defect(engine: &Engine, id: DefectId) -> Result<Defect> {
        engine.queue().cached_defect(&id)
    }

    fn test_source(engine: &Engine, id: String) -> Result<Option<TestSource>> {
        engine.queue().test_source(&id)
    }

    fn recheck(engine: &Engine, id: DefectId) -> Result<bool> {
        engine.queue().recheck(&id)
    }

    fn snooze(
        engine: &Engine,
        ids: Vec<String>,
        seconds: Option<u64>,
    ) -> Result<Option<Timestamp>> {
        engine
            .queue()
            .snooze(&ids, seconds.map(Duration::from_secs))
    }

    fn log(engine: &Engine, id: String) -> Result<Bytes> {
        Ok(Bytes(engine.queue().log(&id)?.into_bytes()))
    }

    fn dismiss(engine: &Engine, id: String) -> Result<Defect> {
        engine.queue().dismiss(&id)
    }

    fn reopen(engine: &Engine, id: String) -> Result<Defect> {
        engine.queue().reopen(&id)
    }

    fn merge(engine: &Engine, ids: Vec<String>) -> Result<Defect> {
        engine.queue().merge(&ids)
    }

    fn split(engine: &Engine, id: String, parts: Vec<usize>) -> Result<Vec<Defect>> {
        engine.queue().split(&id, &parts)
    }

    fn import(
        engine: &Engine,
        path: PathBuf,
        log: Log,
        commit: Option<String>,
    ) -> Result<Imported> {
        engine
            .intake()
            .import(&path, log.input(&path), commit.as_deref())
    }

    fn sources(engine: &Engine) -> Result<Vec<Source>> {
        engine.intake().sources()
    }

    fn connect_source(engine: &Engine, path: PathBuf, connection: Connection) -> Result<Source> {
        let connection = typed::connection(connection);
        engine
            .intake()
            .connect_source(&path, connection, &Cancel::default())
    }

    fn disconnect(engine: &Engine, id: String) -> Result<Source> {
        engine.intake().disconnect(&id)
    }

    fn jobs(engine: &Engine) -> Result<Vec<Job>> {
        engine.queue().jobs()
    }

    fn cancel_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().cancel_job(&id)
    }

    fn retry_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().retry_job(&id)
    }

    fn allow_job(engine: &Engine, id: String) -> Result<Job> {
        engine.queue().allow_job(&id)
    }
);
