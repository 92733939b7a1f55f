//! Every changed file that has a grammar still parses, whether or not anything builds it.

use darner_domain::{Cause, Result, SourceTree};
use darner_syntax::{Language, is_test_path, syntax_errors};
use darner_toolchains::Package;

use super::{GateResult, Proving};
use crate::alteration::edited;

/// No language accepts this at the end of a file.
const GARBAGE: &str = "\n)]} (\n";
/// The tools that read these accept comments and trailing commas.
const LENIENT_JSON: [&str; 6] = [
    "tsconfig",
    "jsconfig",
    ".eslintrc",
    ".babelrc",
    ".vscode/",
    "devcontainer",
];

impl Proving<'_> {
    /// `None` when all do.
    pub(super) fn stops_parsing(&self) -> Result<Option<GateResult>> {
        let test_files = self.prover.test_files_with(self.patched)?;
        for path in &self.changed {
            let Some(new) = self.patched.file(path) else {
                continue;
            };
            let old = self.prover.base().file(path).map(|file| file.bytes);
            // A new fixture may be broken on purpose.
            let name = path.rsplit('/').next().unwrap_or(path);
            if old.is_none() && test_files.holds(path) && !is_test_path(name) {
                continue;
            }
            if let Some(error) = data_error(path, &new.bytes)
                && old
                    .as_ref()
                    .is_none_or(|old| data_error(path, old).is_none())
            {
                let detail = format!("{path} does not parse with the patch: {error}");
                return Ok(Some(GateResult::stopped(Cause::DoesNotParse, detail)));
            }
            let errors = |bytes: &[u8]| syntax_errors(path, bytes).unwrap_or_default();
            let (before, after) = (errors(&old.unwrap_or_default()), errors(&new.bytes));
            if after.len() <= before.len() || self.is_compiled(path, new.bytes.len())? {
                continue;
            }
            // The grammars of C and C++ know no macros, so their word alone rejects nothing.
            return Ok(Some(match before.is_empty() && !is_native(path) {
                true => GateResult::stopped(
                    Cause::DoesNotParse,
                    format!("{path}:{}: The patch leaves a syntax error.", after[0]),
                ),
                false => GateResult::stopped(
                    Cause::BlindSpot,
                    format!(
                        "Darner cannot parse all of {path}, and even less of it with the patch. Name a `build` command that checks it in darner.toml."
                    ),
                ),
            }));
        }
        Ok(None)
    }

    /// Whether a build objects to a planted error in the file. A grammar can refuse valid code, so
    /// the project's own compiler has the last word.
    fn is_compiled(&self, path: &str, length: usize) -> Result<bool> {
        let planted = edited(self.patched, path, vec![(length..length, GARBAGE.into())])?;
        let packages = self.prover.project.packages.iter().enumerate();
        let may_compile =
            |it: &Package| it.holds_source(path) || is_native(path) && it.could_read(path);
        for (position, _) in packages.filter(|(_, package)| may_compile(package)) {
            let errors = self
                .prover
                .build(&planted, position, &self.changed)?
                .report
                .errors;
            let is_planted = |error| !self.build_errors.contains(error);
            if errors.iter().any(is_planted) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_native(path: &str) -> bool {
    Language::of(path).is_some_and(Language::is_native)
}

/// For JSON, TOML, YAML and XML.
fn data_error(path: &str, bytes: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match path.rsplit_once('.')?.1 {
        "json" if !LENIENT_JSON.iter().any(|name| path.contains(name)) => {
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(&text);
            parsed.err().map(|error| error.to_string())
        }
        "toml" => (text.parse::<toml::Table>().err()).map(|error| error.message().to_owned()),
        // Events only, so that no alias is expanded.
        "yaml" | "yml" if !text.contains("{{") => {
            let mut parser = yaml_rust2::parser::Parser::new_from_str(&text);
            loop {
                match parser.next_token() {
                    Ok((yaml_rust2::Event::StreamEnd, _)) => return None,
                    Ok(_) => {}
                    Err(error) => return Some(error.to_string()),
                }
            }
        }
        "xml" => {
            let options = roxmltree::ParsingOptions {
                allow_dtd: true,
                ..Default::default()
            };
            let parsed = roxmltree::Document::parse_with_options(&text, options);
            parsed.err().map(|error| error.to_string())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_files_are_parsed_as_their_tools_do() {
        for (path, good, bad) in [
            ("a.json", "\u{feff}{\"a\": [1]}\r\n", "{\"a\": [1,]}"),
            ("a.toml", "[a]\nb = 1\n", "[a\nb = 1\n"),
            ("a.yml", "a: &x !Ref b\nc: *x\n---\nd: 1\n", "a: [1\nb: 2\n"),
            ("a.xml", "<!DOCTYPE a><a><b/></a>", "<a><b></a>"),
        ] {
            assert_eq!(data_error(path, good.as_bytes()), None, "{path}");
            assert!(data_error(path, bad.as_bytes()).is_some(), "{path}");
        }
        assert_eq!(data_error("tsconfig.json", b"{ // strict\n}"), None);
    }
}
