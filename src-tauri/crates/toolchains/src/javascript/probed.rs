//! Puts probes into the sandbox's copy of the sources. They pass through any compiler or bundler,
//! so no source map is needed.

use darner_domain::Result;
use darner_sandbox::Shell;
use darner_syntax::{Language, is_test_path};

use super::is_source;
use crate::probes::{Probes, sources};

/// Ends each probed file. Its declarations are hoisted, it passes every version's strict type
/// check, and it does nothing without `probes.cjs`.
const CONNECTION: &str = r#"
;var darnerSink_FILE ANY;
function darnerProbe_FILE(probe ANY) ANY {
  if (!darnerSink_FILE) {
    var scope = (function () {}).constructor("return this")();
    var connect = scope.process && scope.process.darnerProbes;
    darnerSink_FILE = connect ? connect(scope) : function () {};
  }
  darnerSink_FILE(probe);
}
"#;

/// Probes the sources under `folder`, beginning with those `near` the failing tests.
pub(super) fn install(shell: &Shell<'_>, folder: &str, near: &[String]) -> Result<Probes> {
    let is_wanted = |path: &str| {
        path.starts_with(folder)
            && is_source(path)
            && Language::of(path).is_some()
            && !is_test_path(path)
            && !path.split('/').any(|part| part.starts_with('.'))
    };
    let mut probes = Probes::default();
    let mut files = Vec::new();
    for (file, (path, source)) in sources(shell, near, is_wanted).enumerate() {
        // A function may be turned into text and run elsewhere, where the name is unknown.
        let call = |probe| {
            format!("typeof darnerProbe_{file} === \"function\" && darnerProbe_{file}({probe})")
        };
        if let Some(mut probed) = probes.insert(&path, &source, call) {
            let is_typed = path.ends_with("ts") || path.ends_with("tsx");
            let connection = CONNECTION
                .replace("FILE", &file.to_string())
                .replace(" ANY", if is_typed { ": any" } else { "" });
            probed.extend(connection.bytes());
            // A probe can change what TypeScript infers.
            if is_typed
                && probed
                    .first()
                    .is_some_and(|it| it.is_ascii() && *it != b'#')
            {
                probed.splice(..0, *b"// @ts-nocheck\n");
            }
            files.push((path, probed));
        }
    }
    shell.overwrite(&files)?;
    Ok(probes)
}
