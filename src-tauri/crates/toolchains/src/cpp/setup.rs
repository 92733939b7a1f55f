//! Decides how the project is configured: by the user's command, their build folder or a preset.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use darner_domain::{Mention, Permission, Remedy, Result, pattern};
use darner_sandbox::Command;

use super::build_folder::BuildFolder;
use super::command::UserCommand;
use super::lists::Lists;
use super::presets::Presets;
use super::{CPP, ctest};
use crate::adapter::cannot_start;
use crate::site::Site;

pub(super) struct Setup {
    pub(super) folder: Option<BuildFolder>,
    pub(super) ctest: ctest::Options,
    presets: Presets,
    preset: Option<String>,
    /// Beyond those of the folder or the preset.
    definitions: BTreeMap<String, String>,
}

impl Setup {
    pub(super) fn choose(site: &Site<'_>, lists: &Lists, command: UserCommand) -> Result<Self> {
        let presets = Presets::read(site);
        let mut test_preset = command.test_preset.as_deref();
        let mut preset =
            (command.configure_preset.as_deref()).or_else(|| presets.configured_by(test_preset?));
        let configures = preset.is_some() || !command.definitions.is_empty();
        let mut folder = BuildFolder::find(site, command.folder.as_deref());
        if let Some(folder) = folder.as_mut().filter(|_| preset.is_some()) {
            folder.options.clear();
        }
        let source = site.folder().display().to_string();
        if let Some((usual, test)) = presets.usual().filter(|_| site.command.is_none()) {
            // A folder that the preset made has its options already.
            let is_its_own = |it: &BuildFolder| it.path.trim_end_matches('/').ends_with(usual);
            preset = folder.is_none().then_some(usual);
            test_preset = test.filter(|it| {
                folder.as_ref().is_none_or(is_its_own)
                    && presets.ctest_options(it, &source).is_some()
            });
        }
        let mut ctest = match test_preset {
            None => ctest::Options::default(),
            Some(name) => presets.ctest_options(name, &source).ok_or_else(|| {
                cannot_start(
                    format!("Darner cannot read the test preset `{name}`. It is missing, lies in an included file, or uses macros."),
                    ("Name a command that does not use it.", Remedy::NameTestCommand),
                )
            })?,
        };
        ctest.arguments.extend(command.ctest);

        let mut definitions = BTreeMap::new();
        let has_tests = folder.as_ref().is_some_and(|it| it.has_tests);
        if !has_tests && !configures && test_preset.is_none() {
            let was_off = folder
                .as_ref()
                .and_then(|it| it.options.get_key_value("BUILD_TESTING"));
            let names = lists.test_options().into_iter();
            let names = names.chain(was_off.map(|it| it.0.clone()));
            definitions.extend(names.map(|name| (name, "ON".to_owned())));
        }
        // Darner's build folder holds one configuration.
        let configuration = ctest.arguments.iter().skip_while(|it| *it != "-C").nth(1);
        definitions.extend(configuration.map(|it| ("CMAKE_BUILD_TYPE".to_owned(), it.clone())));
        for (name, value) in command
            .definitions
            .iter()
            .filter_map(|it| it.split_once('='))
        {
            let name = name.split(':').next().unwrap_or(name);
            definitions.insert(name.to_owned(), value.to_owned());
        }
        Ok(Self {
            preset: preset.map(str::to_owned),
            folder,
            ctest,
            presets,
            definitions,
        })
    }

    fn options(&self) -> BTreeMap<&String, &String> {
        let cached = self.folder.iter().flat_map(|it| &it.options);
        cached.chain(&self.definitions).collect()
    }

    pub(super) fn option(&self, name: &str) -> Option<&str> {
        let own = self.options().get(&name.to_owned()).map(|it| it.as_str());
        own.or_else(|| self.presets.variable(self.preset.as_ref()?, name))
    }

    /// For `cmake`.
    pub(super) fn arguments(&self) -> Vec<String> {
        self.arguments_with(self.options())
    }

    fn arguments_with<'a>(
        &self,
        options: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) -> Vec<String> {
        let preset = self.preset.iter().map(|it| format!("--preset={it}"));
        let options = options.into_iter();
        Vec::from_iter(preset.chain(options.map(|(name, value)| format!("-D{name}={value}"))))
    }

    /// What a person would type for the same.
    pub(super) fn command(&self) -> String {
        let folder = self.folder.as_ref().map_or("build", |it| &it.name);
        let steps = [
            Command::new(["cmake", "-B", folder]).args(self.arguments_with(&self.definitions)),
            Command::new(["cmake", "--build", folder]),
            Command::new(["ctest", "--test-dir", folder]).args(&self.ctest.arguments),
        ];
        // The quoting for a shell would put each definition in quotes.
        let line = steps.map(|it| it.line()).join(" && ");
        let plain = pattern!(r"'(-[\w-]+=[\w.-]+)'").replace_all(&line, "$1");
        plain.into_owned()
    }

    pub(super) fn notes(&self, site: &Site<'_>) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(folder) = self.folder.as_ref().filter(|it| !it.options.is_empty()) {
            let path = &folder.path;
            notes.push(format!(
                "The build has the options of {path}CMakeCache.txt."
            ));
        }
        let kind = self.option("CMAKE_BUILD_TYPE").unwrap_or_default();
        let asserts = |file: &str| {
            CPP.is_source(file)
                && darner_syntax::is_test_path(file)
                && (site.text(file)).is_some_and(|it| pattern!(r"\bassert\(").is_match(&it))
        };
        if kind.to_lowercase().contains("rel") && site.files().any(asserts) {
            notes.push(format!(
                "A {kind} build defines NDEBUG, so the `assert` lines in the tests may check nothing."
            ));
        }
        notes
    }

    /// What may help when the project cannot be configured.
    pub(super) fn advice(&self, site: &Site<'_>) -> String {
        let mut values = BTreeSet::from_iter(self.options().into_values().map(String::as_str));
        let of_the_preset = ["CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE"];
        values.extend(of_the_preset.iter().filter_map(|it| self.option(it)));
        let values = values.into_iter().flat_map(|it| it.split(';'));
        let outside = values.map(Path::new).filter(|it| {
            it.is_absolute() && !it.starts_with("/usr") && !it.starts_with(site.root) && it.exists()
        });
        String::from_iter(outside.map(|it| {
            format!(
                "\nAn option names {}, outside the repository. {allow} lets the sandbox read it.",
                it.display(),
                allow = Mention::Allow(Permission::Read(it))
            )
        }))
    }
}
