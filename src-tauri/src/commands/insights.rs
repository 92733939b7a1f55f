//! The figures. A `path` of null means all repositories.

use std::path::PathBuf;

use darner_engine::*;

use crate::folders::in_home;
use crate::ipc::commands;

commands!(
    fn insights(engine: &Engine, path: Option<PathBuf>, weeks: u16) -> Result<Insights> {
        engine.queue().insights(path.as_deref(), weeks)
    }

    /// With no `drawn` page, it writes the CSV.
    fn export_insights(
        engine: &Engine,
        path: Option<PathBuf>,
        weeks: u16,
        drawn: Option<String>,
        file: PathBuf,
    ) -> Result<()> {
        let csv = || (engine.queue().insights(path.as_deref(), weeks)).map(|it| insights_csv(&it));
        engine
            .queue()
            .export_insights(&in_home(file), &drawn.map_or_else(csv, Ok)?)
    }

    fn metrics(
        engine: &Engine,
        path: Option<PathBuf>,
        by: Dimension,
        since: String,
    ) -> Result<Metrics> {
        engine.queue().metrics(path.as_deref(), by, Some(&since))
    }

    fn defects_behind(
        engine: &Engine,
        path: Option<PathBuf>,
        figure: String,
        group: Option<(Dimension, String)>,
        since: String,
    ) -> Result<Vec<String>> {
        engine
            .queue()
            .defects_behind(path.as_deref(), &Basis::of(&figure, group)?, Some(&since))
    }
);
