//! Keeps the window's TypeScript types equal to the Rust ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs, process};

use darner_domain::{
    Abilities, Call, Defect, DefectSummary, Destination, Detection, Imported, Metrics, ModelSetup,
    NextEdit, Preview, Run, Setting, Source, Trust, Usage,
};
use ts_rs::{Config, TS};

/// Contents by file name.
type Files = BTreeMap<String, String>;

fn read_folder(folder: &Path) -> Files {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries
        .map(|entry| {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            (name, fs::read_to_string(entry.path()).unwrap())
        })
        .collect()
}

fn generate() -> Files {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ts-{}", process::id()));
    // IPC is JSON, so a 64-bit integer arrives as a number and never as a bigint.
    let config = Config::new()
        .with_large_int("number")
        .with_out_dir(&scratch);
    // Each brings every type that it refers to.
    Defect::export_all(&config).unwrap();
    DefectSummary::export_all(&config).unwrap();
    Detection::export_all(&config).unwrap();
    Imported::export_all(&config).unwrap();
    Preview::export_all(&config).unwrap();
    Abilities::export_all(&config).unwrap();
    Call::export_all(&config).unwrap();
    ModelSetup::export_all(&config).unwrap();
    Destination::export_all(&config).unwrap();
    Metrics::export_all(&config).unwrap();
    Trust::export_all(&config).unwrap();
    Run::export_all(&config).unwrap();
    Source::export_all(&config).unwrap();
    NextEdit::export_all(&config).unwrap();
    Setting::export_all(&config).unwrap();
    Usage::export_all(&config).unwrap();
    darner_domain::BulkPlan::export_all(&config).unwrap();
    darner_domain::Delivered::export_all(&config).unwrap();
    darner_domain::Case::export_all(&config).unwrap();
    darner_domain::CaseImport::export_all(&config).unwrap();
    darner_domain::CaseListing::export_all(&config).unwrap();
    darner_domain::Checkup::export_all(&config).unwrap();
    darner_domain::Comparison::export_all(&config).unwrap();
    darner_domain::EvalReport::export_all(&config).unwrap();
    darner_domain::EvalRequest::export_all(&config).unwrap();
    darner_domain::Exchanged::export_all(&config).unwrap();
    darner_domain::SyncState::export_all(&config).unwrap();
    darner_domain::Exported::export_all(&config).unwrap();
    darner_domain::ExportFormat::export_all(&config).unwrap();
    darner_domain::Grid::export_all(&config).unwrap();
    darner_domain::KeptPrompt::export_all(&config).unwrap();
    darner_domain::Mined::export_all(&config).unwrap();
    darner_domain::Review::export_all(&config).unwrap();
    darner_domain::ReviewCase::export_all(&config).unwrap();
    darner_domain::Sample::export_all(&config).unwrap();
    darner_domain::SplitReport::export_all(&config).unwrap();
    darner_domain::TrialDetail::export_all(&config).unwrap();
    let mut files = read_folder(&scratch);
    fs::remove_dir_all(&scratch).unwrap();

    let names = files.keys().map(|file| file.trim_end_matches(".ts"));
    let index = names
        .map(|name| format!("export type {{ {name} }} from \"./{name}\";\n"))
        .collect();
    files.insert("index.ts".into(), index);
    files
}

#[test]
fn the_committed_typescript_matches_the_rust_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/api/generated");
    let generated = generate();
    if env::var("UPDATE_BINDINGS").is_ok_and(|value| value == "1") {
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        for (name, text) in &generated {
            fs::write(folder.join(name), text).unwrap();
        }
    }

    let committed = read_folder(&folder);
    let names = generated.keys().chain(committed.keys());
    let drifted: BTreeSet<_> = names
        .filter(|name| generated.get(*name) != committed.get(*name))
        .collect();
    assert!(
        drifted.is_empty(),
        "Changed, missing or left over in ui/src/api/generated: {drifted:?}\n\
         Run: UPDATE_BINDINGS=1 cargo test -p darner-domain --test bindings"
    );
}
