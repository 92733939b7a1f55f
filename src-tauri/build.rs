//! Builds the page into `OUT_DIR`, so that `cargo build` and `cargo install` need no `ui/dist`.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

/// What the page is built from, relative to the repository's root.
const SOURCES: [&str; 7] = [
    "icons/darner.svg",
    "ui/index.html",
    "ui/package.json",
    "ui/package-lock.json",
    "ui/src",
    "ui/tsconfig.json",
    "ui/vite.config.ts",
];

fn main() -> io::Result<()> {
    // Without the custom-protocol feature the page comes from `npm run dev`.
    if !tauri_build::is_dev() {
        let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
        let dist = build_page(&out_dir.join("page"))?;
        let config = serde_json::json!({ "build": { "frontendDist": dist } });
        println!("cargo:rustc-env=TAURI_CONFIG={config}");
    }
    tauri_build::build();
    Ok(())
}

fn build_page(root: &Path) -> io::Result<PathBuf> {
    let ui = root.join("ui");
    // A source that was deleted must not live on in the copy.
    if ui.join("src").exists() {
        fs::remove_dir_all(ui.join("src"))?;
    }
    for source in SOURCES {
        println!("cargo:rerun-if-changed=../{source}");
        copy(&Path::new("..").join(source), &root.join(source))?;
    }

    let lock = fs::read(ui.join("package-lock.json"))?;
    let installed_lock = ui.join("node_modules/.installed-lock.json");
    if fs::read(&installed_lock).ok().as_ref() != Some(&lock) {
        npm(&ui, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit"]);
        fs::write(installed_lock, lock)?;
    }
    npm(&ui, &["run", "build"]);
    Ok(ui.join("dist"))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::copy(from, to).map(drop)
}

fn npm(folder: &Path, arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        // Cargo reads this script's standard output as instructions.
        .stdout(io::stderr())
        .status();
    let problem = match status {
        Ok(status) if status.success() => return,
        Ok(status) => status.to_string(),
        Err(error) => error.to_string(),
    };
    eprintln!(
        "`npm {}` failed ({problem}). Building the window needs npm and Node 20.19 or later.",
        arguments.join(" ")
    );
    process::exit(1);
}
