//! The changed functions' lines that each recorded test ran.

use std::collections::BTreeSet;

use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub(crate) struct TestLines {
    pub(crate) test: String,
    /// Each with its file.
    pub(crate) lines: BTreeSet<(String, u32)>,
}

/// `folder` is the package's, with which the ids of its tests start.
pub(super) fn lines_in(report: &str, folder: &str) -> Vec<TestLines> {
    let mut all = Vec::from_iter(report.lines().flat_map(serde_json::from_str::<TestLines>));
    all.iter_mut().for_each(|it| it.test.insert_str(0, folder));
    all
}
