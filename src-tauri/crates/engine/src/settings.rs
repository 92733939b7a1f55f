//! The user's own settings: the only source of models, keys and sandbox permissions.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, Repository, Result};
use darner_propose::ModelSettings;
use darner_verify::Policy;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, Item, Table, value};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    model: ModelTable,
    pub(crate) watch: WatchTable,
    /// For every repository.
    sandbox: toml::Table,
    /// By the checkout's path. Each key replaces the one in `sandbox`.
    repository: BTreeMap<String, toml::Table>,
    #[serde(skip)]
    file: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelTable {
    base_url: Option<String>,
    name: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WatchTable {
    /// That run at once, each in another checkout.
    pub(crate) jobs: NonZeroU8,
    /// For one repair's search, in seconds.
    pub(crate) budget: NonZeroU32,
    /// Between two polls of a service, in seconds.
    pub(crate) interval: NonZeroU32,
    /// Whether repairs may ask the model.
    pub(crate) model: bool,
}

impl Default for WatchTable {
    fn default() -> Self {
        Self {
            jobs: const { NonZeroU8::new(2).unwrap() },
            budget: const { NonZeroU32::new(120).unwrap() },
            interval: const { NonZeroU32::new(60).unwrap() },
            model: true,
        }
    }
}

/// What to add to one checkout's sandbox.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    /// Withdraws all that was allowed before.
    pub reset: bool,
    pub network: bool,
    pub no_sandbox: bool,
    pub env: Vec<String>,
    pub read: Vec<PathBuf>,
    pub include: Vec<String>,
}

impl Settings {
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let settings = toml::from_str(&text_of(file)?).map_err(|error| invalid(file, error))?;
        Ok(Self {
            file: file.to_owned(),
            ..settings
        })
    }

    pub(crate) fn policy(&self, repository: &Repository) -> Result<Policy> {
        let mut keys = self.sandbox.clone();
        keys.extend(
            self.repository
                .get(&repository.path)
                .cloned()
                .unwrap_or_default(),
        );
        keys.try_into().map_err(|error| invalid(&self.file, error))
    }

    /// `None` when no model is set up.
    pub(crate) fn model(&self) -> Result<Option<ModelSettings>> {
        let variable = |name| {
            let value = std::env::var(name).ok()?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let unusable = |cause: &str, step| Err(Error::new(ErrorCode::BadInput, cause, step));
        if let Some(provider) = variable("DARNER_PROVIDER").filter(|name| name != "openai") {
            return unusable(
                &format!("DARNER_PROVIDER is `{provider}`, which Darner does not speak."),
                "Unset it, and set DARNER_BASE_URL to an OpenAI-compatible endpoint.",
            );
        }
        let base_url = variable("DARNER_BASE_URL").or_else(|| self.model.base_url.clone());
        let name = variable("DARNER_MODEL").or_else(|| self.model.name.clone());
        match (base_url, name) {
            (None, None) => Ok(None),
            (Some(base_url), Some(model)) => Ok(Some(ModelSettings {
                base_url,
                model,
                api_key: variable("DARNER_API_KEY"),
            })),
            (Some(_), None) => unusable(
                "A model server is set, but no model.",
                "Set DARNER_MODEL, or leave the model out with `--no-model`.",
            ),
            (None, Some(_)) => unusable(
                "A model is named, but no server.",
                "Set DARNER_BASE_URL, or leave the model out with `--no-model`.",
            ),
        }
    }
}

impl Allowance {
    /// Edits `file` in place, keeping the user's comments.
    pub(crate) fn write(&self, file: &Path, repository: &Repository) -> Result<()> {
        let text = text_of(file)?;
        let mut document: DocumentMut = text.parse().map_err(|error| invalid(file, error))?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let not_a_table = || invalid(file, "`repository` must hold one table for each path.");
        let checkouts = document
            .entry("repository")
            .or_insert(Item::Table(implicit));
        let checkouts = checkouts.as_table_like_mut().ok_or_else(not_a_table)?;
        if self.reset {
            checkouts.remove(&repository.path);
        }
        let own = checkouts
            .entry(&repository.path)
            .or_insert(toml_edit::table());
        if !own.is_table_like() {
            return Err(not_a_table());
        }
        self.add_to(own)?;
        if own.as_table_like().is_some_and(|own| own.is_empty()) {
            checkouts.remove(&repository.path);
        }
        let edited = document.to_string();
        if edited == text {
            return Ok(());
        }
        // Through any link, so that settings kept among the user's dotfiles stay there.
        let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let mut draft =
            tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file)).at(&file)?;
        draft.write_all(edited.as_bytes()).at(&file)?;
        draft.persist(&file).map(drop).at(&file)
    }

    fn add_to(&self, table: &mut Item) -> Result<()> {
        if let Some(bad) = self
            .env
            .iter()
            .find(|name| name.is_empty() || name.contains('='))
        {
            return Err(Error::new(
                ErrorCode::BadInput,
                format!(
                    "`{}=…` is not the name of a variable.",
                    bad.split('=').next().unwrap_or_default()
                ),
                "Give the name alone. Its value is taken from your environment at each run.",
            ));
        }
        if self.network {
            table["network"] = value(true);
        }
        if self.no_sandbox {
            table["isolation"] = value("none");
        }
        let real = |path: &PathBuf| Ok(path.canonicalize().at(path)?.display().to_string());
        let read = self.read.iter().map(real).collect::<Result<Vec<_>>>()?;
        for (key, added) in [
            ("env", &self.env),
            ("read", &read),
            ("include", &self.include),
        ] {
            for item in added {
                let known = table.get(key).and_then(Item::as_array);
                let mut list: Array = known.cloned().unwrap_or_default();
                if !list.iter().any(|known| known.as_str() == Some(item)) {
                    list.push(item);
                    table[key] = value(list);
                }
            }
        }
        Ok(())
    }
}

fn text_of(file: &Path) -> Result<String> {
    match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        bytes => Ok(encoding_rs::UTF_8.decode(&bytes.at(file)?).0.into_owned()),
    }
}

fn invalid(file: &Path, problem: impl std::fmt::Display) -> Error {
    // The parser quotes the line, which may be a key that was put there by mistake.
    let problem = darner_intake::redact(problem.to_string().trim_end());
    Error::new(
        ErrorCode::BadInput,
        format!("{} cannot be used: {problem}", file.display()),
        "Correct it; docs/configuration.md lists every setting.",
    )
}
