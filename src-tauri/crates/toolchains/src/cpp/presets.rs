//! Chooses one of a project's presets, and reads what a test preset asks of CTest.

use serde_json::Value;

use super::ctest::Options;
use crate::site::Site;

pub(super) const FILES: [&str; 2] = ["CMakePresets.json", "CMakeUserPresets.json"];

const CONFIGURE: &str = "configurePresets";
const TEST: &str = "testPresets";
const USUAL_NAMES: [&str; 5] = ["default", "dev", "debug", "test", "tests"];
/// CMake refuses a circle of presets, but it has not seen these yet.
const DEEPEST: usize = 8;

pub(super) struct Presets(Vec<Value>);

impl Presets {
    pub(super) fn read(site: &Site<'_>) -> Self {
        let texts = FILES.iter().filter_map(|file| site.text(file));
        Self(Vec::from_iter(
            texts.filter_map(|it| serde_json::from_str(&it).ok()),
        ))
    }

    /// The configure preset and the test preset that a developer would use, where that is plain.
    pub(super) fn usual(&self) -> Option<(&str, Option<&str>)> {
        let tested = |test| Some((self.configured_by(test)?, Some(test)));
        let mut all = Vec::from_iter(self.usable(TEST).filter_map(tested));
        all.retain(|(name, _)| self.usable(CONFIGURE).any(|it| it == *name));
        if all.is_empty() {
            all.extend(self.usable(CONFIGURE).map(|it| (it, None)));
        }
        let named = |usual: &&str| all.iter().find(|it| it.0 == *usual || it.1 == Some(usual));
        let only = all.first().filter(|_| all.len() == 1);
        USUAL_NAMES.iter().find_map(named).or(only).copied()
    }

    pub(super) fn configured_by(&self, test: &str) -> Option<&str> {
        self.field(TEST, test, "/configurePreset")?.as_str()
    }

    pub(super) fn variable(&self, configure: &str, name: &str) -> Option<&str> {
        let value = self.field(CONFIGURE, configure, &format!("/cacheVariables/{name}"))?;
        value.get("value").unwrap_or(value).as_str()
    }

    /// `None` if it needs a macro other than `${sourceDir}`, for which `source` stands.
    pub(super) fn ctest_options(&self, test: &str, source: &str) -> Option<Options> {
        let mut options = Options::default();
        for (pointer, flag) in [
            ("/filter/include/name", "-R"),
            ("/filter/exclude/name", "-E"),
            ("/filter/include/label", "-L"),
            ("/filter/exclude/label", "-LE"),
            ("/execution/timeout", "--timeout"),
        ] {
            if let Some(value) = self.field(TEST, test, pointer) {
                let value = value.as_str().map_or(value.to_string(), str::to_owned);
                options.arguments.extend([flag.to_owned(), value]);
            }
        }
        let mut presets = self.lineage(TEST, test, DEEPEST);
        presets.extend(self.lineage(CONFIGURE, self.configured_by(test)?, DEEPEST));
        // The last setting of a variable wins.
        let environments = presets
            .iter()
            .rev()
            .filter_map(|it| it["environment"].as_object());
        for (name, value) in environments.flatten() {
            let value = value.as_str().map(|it| it.replace("${sourceDir}", source));
            options.env.extend(value.map(|it| format!("{name}={it}")));
        }
        let has_a_macro = |it: &String| it.contains("${") || it.contains("env{");
        (!options
            .env
            .iter()
            .chain(&options.arguments)
            .any(has_a_macro))
        .then_some(options)
    }

    fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let lists = Vec::from_iter(self.0.iter().filter_map(|it| it[kind].as_array()));
        lists.into_iter().flatten()
    }

    /// Those for this system that need nothing from the user's environment.
    fn usable(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        let shown = self.all(kind).filter(|it| it["hidden"] != true);
        shown
            .filter_map(|it| it["name"].as_str())
            .filter(move |name| {
                let generator = self.field(kind, name, "/generator").and_then(Value::as_str);
                let lineage = self.lineage(kind, name, DEEPEST);
                self.field(kind, name, "/condition").is_none_or(holds)
                    && generator.is_none_or(|it| it.starts_with("Ninja") || it == "Unix Makefiles")
                    && !lineage.iter().any(|it| it.to_string().contains("env{"))
            })
    }

    fn field(&self, kind: &str, name: &str, pointer: &str) -> Option<&Value> {
        let mut presets = self.lineage(kind, name, DEEPEST).into_iter();
        presets.find_map(|it| it.pointer(pointer))
    }

    /// The preset and those that it inherits from, the one that wins first.
    fn lineage(&self, kind: &str, name: &str, depth: usize) -> Vec<&Value> {
        let Some(own) = self.all(kind).find(|it| it["name"] == name && depth > 0) else {
            return Vec::new();
        };
        let parents = match &own["inherits"] {
            Value::Array(all) => all.as_slice(),
            one => std::slice::from_ref(one),
        };
        let parents = parents.iter().filter_map(Value::as_str);
        let inherited = parents.flat_map(|it| self.lineage(kind, it, depth - 1));
        std::iter::once(own).chain(inherited).collect()
    }
}

/// False for any condition but a test of the system's name.
fn holds(condition: &Value) -> bool {
    let system = if cfg!(target_os = "macos") {
        "Darwin"
    } else {
        "Linux"
    };
    condition["lhs"] == "${hostSystemName}"
        && match condition["type"].as_str() {
            Some("equals") => condition["rhs"] == system,
            Some("notEquals") => condition["rhs"] != system,
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_preset_is_chosen_only_where_the_choice_is_plain() {
        let windows = json!({"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"});
        let presets = |tests: Value| {
            Presets(vec![json!({
                "configurePresets": [
                    {"name": "base", "hidden": true, "environment": {"A": "1", "B": "1"}},
                    {"name": "asan", "inherits": "base"},
                    {"name": "tsan", "inherits": ["base"]},
                    {"name": "dev", "condition": windows},
                    {"name": "debug", "toolchainFile": "$env{VCPKG_ROOT}/a.cmake"},
                ],
                "testPresets": tests,
            })])
        };
        assert_eq!(presets(json!([])).usual(), None);
        let one = presets(json!([{
            "name": "quick",
            "configurePreset": "asan",
            "environment": {"B": "${sourceDir}/b"},
            "filter": {"exclude": {"label": "slow"}},
        }]));
        assert_eq!(one.usual(), Some(("asan", Some("quick"))));
        let options = one.ctest_options("quick", "/shop").unwrap();
        assert_eq!(options.arguments, ["-LE", "slow"]);
        assert_eq!(options.env, ["A=1", "B=1", "B=/shop/b"]);
    }
}
