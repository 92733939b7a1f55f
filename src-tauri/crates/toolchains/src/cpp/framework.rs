//! What Darner needs of a test framework: to list its cases, to run some, and to read its report.

use std::collections::BTreeMap;

use darner_domain::TestResult;

/// A case as its program lists it.
#[derive(Clone)]
pub(super) struct Listed {
    /// As the program's filter and report have it.
    pub(super) name: String,
    /// The part of its id after the file, without parameters.
    pub(super) title: String,
    pub(super) parameters: Vec<String>,
    pub(super) file: String,
    pub(super) line: u32,
}

#[derive(Clone)]
pub(super) struct Reported {
    pub(super) result: TestResult,
    /// How many of its checks or sections failed.
    pub(super) failed_parts: usize,
}

pub(super) trait Framework: Sync {
    /// Splits a test's arguments into those for listing its cases, and a filter for `chooses`.
    /// Tests that differ only in the filter share one listing.
    fn split_filter(&self, arguments: &[String]) -> (Vec<String>, Option<String>);

    fn chooses(&self, filter: &str, name: &str) -> bool;

    /// The arguments that write the list of cases to `report`, or else to standard output.
    fn listing(&self, report: &str) -> Vec<String>;

    fn cases(&self, listing: &str) -> Option<Vec<Listed>>;

    /// `arguments`, with those that write `report` and run `only` the named cases, if any are.
    fn running(&self, arguments: &[String], only: &[&str], report: &str) -> Vec<String>;

    /// By name. Empty when the program ended before its report was whole.
    fn results(&self, report: &str) -> BTreeMap<String, Reported>;

    /// Whether the program prints what it would without the report.
    fn keeps_its_output(&self) -> bool;
}

/// The message of a comparison that failed, in the form from which the gates read its two sides.
pub(super) fn unequal(check: &str, left: &str, right: &str) -> String {
    format!("`{check}` fails, as {left} is not {right}\n  left: {left}\n right: {right}")
}
