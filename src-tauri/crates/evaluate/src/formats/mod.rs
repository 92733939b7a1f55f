//! Cases as files.

mod lines;
mod pairs;
mod swe_bench;
mod table;

use darner_domain::{Case, ExportFormat, Exported, Timestamp};
use darner_redact::Redacted;
use serde_json::{Value, json};

pub use lines::read_cases;

pub fn export(cases: &Redacted<Vec<Case>>, format: ExportFormat) -> Exported {
    match format {
        ExportFormat::Jsonl => json_lines(cases.iter().map(|it| json!(it))),
        ExportFormat::SweBench => swe_bench::instances(cases),
        ExportFormat::Pairs => {
            let mut exported = json_lines(pairs::pairs(cases));
            let why = "There is no pair. A pair needs an accepted patch, and another patch for the same bug that was turned down.";
            exported
                .notes
                .extend((exported.records == 0).then(|| why.to_owned()));
            exported
        }
        ExportFormat::Csv => table::table(cases),
    }
}

pub fn export_reviews(cases: &Redacted<Vec<darner_domain::ReviewCase>>) -> Exported {
    json_lines(cases.iter().map(|it| json!(it)))
}

fn json_lines(records: impl IntoIterator<Item = Value>) -> Exported {
    let lines: Vec<_> = records.into_iter().map(|it| format!("{it}\n")).collect();
    Exported {
        records: lines.len() as u32,
        text: lines.concat(),
        notes: Vec::new(),
    }
}

fn time(at: Timestamp) -> String {
    jiff::Timestamp::from_second(at / 1000)
        .map(|it| it.to_string())
        .unwrap_or_default()
}

/// What failed, and nothing of the fix.
fn problem(case: &Case) -> String {
    let failures = case
        .failures
        .iter()
        .map(|it| format!("{}\n{}\n{}", it.title(), it.headline(), it.output));
    let repro = case.repro.iter().map(|it| format!("`{it}` fails."));
    Vec::from_iter(repro.chain(failures).map(|it| it.trim().to_owned())).join("\n\n")
}
