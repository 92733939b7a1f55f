//! Keeps the page's types and calls equal to the Rust ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use serde::de::DeserializeOwned;
use ts_rs::{Config, TS, TypeVisitor};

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

pub(crate) struct Bindings {
    config: Config,
    /// The types that the calls name.
    named: BTreeSet<String>,
    calls: String,
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() {
            // It brings every type that it refers to.
            T::export_all(&self.config).unwrap();
            self.named.insert(T::ident(&self.config));
        }
        T::visit_generics(self);
    }
}

impl Bindings {
    /// Its name and its type. A struct whose fields all have defaults may be given in part.
    pub(crate) fn argument<T: TS + DeserializeOwned + 'static>(
        &mut self,
        name: &str,
    ) -> (String, String) {
        self.visit::<T>();
        let is_partial = T::output_path().is_some() && serde_json::from_str::<T>("{}").is_ok();
        match (camel_case(name), T::name(&self.config)) {
            (name, kind) if is_partial => (name, format!("Partial<{kind}>")),
            whole => whole,
        }
    }

    pub(crate) fn command<Reply: TS + 'static>(
        &mut self,
        name: &str,
        arguments: &[(String, String)],
    ) {
        self.visit::<Reply>();
        let typed = arguments
            .iter()
            .map(|(name, kind)| format!("{name}: {kind}"));
        let names = arguments.iter().map(|(name, _)| name.as_str());
        self.calls += &format!(
            "  {}: ({}) => invoke<{}>(\"{name}\", {{ {} }}),\n",
            camel_case(name),
            Vec::from_iter(typed).join(", "),
            Reply::name(&self.config),
            Vec::from_iter(names).join(", "),
        );
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |all, word| {
        all + &word[..1].to_uppercase() + &word[1..]
    })
}

fn generate() -> Files {
    let scratch = tempfile::tempdir().unwrap();
    let mut page = Bindings {
        // IPC is JSON, so a 64-bit integer arrives as a number and never as a bigint.
        config: Config::new()
            .with_large_int("number")
            .with_out_dir(scratch.path()),
        named: BTreeSet::new(),
        calls: String::new(),
    };
    for group in crate::commands::GROUPS {
        (group.describe)(&mut page);
    }
    let mut files = read_folder(scratch.path());
    let names = files.keys().map(|file| file.trim_end_matches(".ts"));
    let types =
        String::from_iter(names.map(|it| format!("export type {{ {it} }} from \"./{it}\";\n")));
    let calls = format!(
        "// This file was generated from src-tauri/src/commands/. Do not edit it.\n\
         import {{ invoke }} from \"../invoke\";\n\
         import type {{ {} }} from \".\";\n\nexport const engine = {{\n{}}};\n",
        Vec::from_iter(page.named).join(", "),
        page.calls
    );
    files.insert("engine.ts".into(), calls);
    files.insert(
        "index.ts".into(),
        types + "export { engine } from \"./engine\";\n",
    );
    files
}

#[test]
fn the_committed_typescript_matches_the_rust_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui/src/api/generated");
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
         Run: UPDATE_BINDINGS=1 cargo test --workspace --bins bindings"
    );
}
