//! The user's own settings: the only source of models, keys and sandbox permissions.

mod allowance;
mod file;
mod profiles;
mod scorer;
mod whole_file;

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};

pub use allowance::Allowance;
use darner_domain::{
    Caps, Error, Overrides, Profile, Provider, RankWeights, Repository, Result, RiskRules, Role,
};
use darner_repair::AgentTable;
use darner_sandbox::Policy;
pub(crate) use file::{WITHHOLD, add_to_list, edit, edit_repository, edit_table, invalid, text_of};
pub(crate) use profiles::{is_reserved, no_model, unknown_profile, variable};
pub(crate) use scorer::Scorer;
use serde::{Deserialize, Serialize};
pub(crate) use whole_file::{create, replace};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) model: ModelTable,
    pub(crate) profile: BTreeMap<String, Profile>,
    /// The name of each role's profile.
    pub(crate) roles: BTreeMap<Role, String>,
    pub(crate) caps: Caps,
    pub(crate) rank: RankWeights,
    pub(crate) watch: WatchTable,
    pub(crate) risk: RiskRules,
    pub(crate) landing: LandingTable,
    pub(crate) window: WindowTable,
    pub(crate) disk: DiskTable,
    /// By the checkout's path.
    commands: BTreeMap<String, CommandsTable>,
    /// By the checkout's path.
    pub(crate) auto_merge: BTreeMap<String, AutoMergeTable>,
    /// By the checkout's path. Only those that have a table sync.
    pub(crate) sync: BTreeMap<String, SyncTable>,
    pub(crate) team: TeamTable,
    /// By the name that the user gave it.
    pub(crate) agent: BTreeMap<String, AgentTable>,
    /// For every repository.
    sandbox: toml::Table,
    /// By the checkout's path. Each key replaces the one in `sandbox`.
    repository: BTreeMap<String, toml::Table>,
    /// The profile that has every role for now, with its name.
    #[serde(skip)]
    pub(crate) only: Option<(String, Profile)>,
    #[serde(skip)]
    pub(crate) file: PathBuf,
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelTable {
    /// These three make the default profile, when no other is.
    pub(crate) provider: Provider,
    pub(crate) base_url: Option<String>,
    pub(crate) name: Option<String>,
    /// For the defect and its code.
    pub(crate) context_tokens: NonZeroU32,
    /// The most that are asked for.
    pub(crate) samples: u8,
    pub(crate) agent_steps: u32,
    /// Whether the judge writes tests for the challenge.
    pub(crate) opinion: bool,
    /// For every repository.
    withhold: Vec<String>,
}

impl Default for ModelTable {
    fn default() -> Self {
        Self {
            provider: Provider::default(),
            base_url: None,
            name: None,
            context_tokens: const { NonZeroU32::new(8000).unwrap() },
            samples: 8,
            agent_steps: 30,
            opinion: true,
            withhold: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LandingTable {
    pub(crate) observe_days: u16,
    /// A line for `sh`, which gets the news in `$DARNER_MESSAGE`.
    pub(crate) notify: String,
}

impl Default for LandingTable {
    fn default() -> Self {
        Self {
            observe_days: 7,
            notify: ON_THE_DESKTOP.to_owned(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AutoMergeTable {
    pub(crate) branch: String,
    /// In place of `auto_below`.
    pub(crate) threshold: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WindowTable {
    /// A line for `sh`, which gets `$DARNER_FILE` and `$DARNER_LINE`.
    pub(crate) editor: String,
    /// Closing the window leaves Darner watching, where the desktop has a tray.
    pub(crate) tray: bool,
}

impl Default for WindowTable {
    fn default() -> Self {
        Self {
            editor: USUAL_EDITORS.to_owned(),
            tray: true,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DiskTable {
    pub(crate) cache_mb: u32,
}

impl Default for DiskTable {
    fn default() -> Self {
        Self { cache_mb: 20_000 }
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SyncTable {
    pub(crate) remote: String,
    #[serde(rename = "ref")]
    pub(crate) reference: String,
    pub(crate) codeowners: bool,
}

impl Default for SyncTable {
    fn default() -> Self {
        Self {
            remote: "origin".to_owned(),
            reference: "refs/darner/team".to_owned(),
            codeowners: false,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TeamTable {
    /// The handle by which the user is assigned defects, in place of their address in git.
    pub(crate) me: Option<String>,
}

/// In place of what is detected or stands in `darner.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommandsTable {
    test: Option<String>,
    timeout: Option<NonZeroU32>,
}

impl Settings {
    /// `given` comes first.
    pub(crate) fn overrides(&self, repository: &Repository, given: &Overrides) -> Overrides {
        let own = self.commands.get(&repository.path);
        Overrides {
            test_command: given.test_command.clone().or_else(|| own?.test.clone()),
            timeout: given.timeout.or_else(|| Some(own?.timeout?.get().into())),
        }
    }

    pub(crate) fn risk_rules(
        &self,
        repository: &Repository,
        threshold: Option<f64>,
    ) -> Result<RiskRules> {
        let own = threshold.or_else(|| self.auto_merge.get(&repository.path)?.threshold);
        let rules = RiskRules {
            auto_below: own.unwrap_or(self.risk.auto_below),
            ..self.risk.clone()
        };
        match (rules.fault(), threshold) {
            (None, _) => Ok(rules),
            (Some(fault), None) => Err(invalid(&self.file, format!("under [risk], {fault}"))),
            (Some(_), Some(typed)) => Err(Error::bad_input(
                format!("{typed} cannot be the threshold."),
                format!(
                    "Give one from 0 to {}, above which a patch goes to review.",
                    rules.review_above
                ),
            )),
        }
    }

    pub(crate) fn read(file: &Path) -> Result<Self> {
        Self::parse(&text_of(file)?, file)
    }

    pub(crate) fn parse(text: &str, file: &Path) -> Result<Self> {
        let settings: Self = toml::from_str(text).map_err(|error| invalid(file, error))?;
        if !settings.rank.are_usable() {
            return Err(invalid(file, "a weight under [rank] is below 0."));
        }
        Ok(Self {
            file: file.to_owned(),
            ..settings
        })
    }

    pub(crate) fn policy(&self, repository: &Repository) -> Result<Policy> {
        if self.sandbox.contains_key(WITHHOLD) {
            return Err(invalid(
                &self.file,
                "`withhold` belongs in [model], not in [sandbox].",
            ));
        }
        let mut keys = self.sandbox.clone();
        keys.extend(
            self.repository
                .get(&repository.path)
                .cloned()
                .unwrap_or_default(),
        );
        keys.remove(WITHHOLD);
        keys.try_into().map_err(|error| invalid(&self.file, error))
    }

    pub(crate) fn withheld(&self, repository: &Repository) -> Result<Vec<String>> {
        let own = self
            .repository
            .get(&repository.path)
            .and_then(|table| table.get(WITHHOLD));
        let own: Vec<String> = own
            .cloned()
            .map_or(Ok(Vec::new()), toml::Value::try_into)
            .map_err(|error| invalid(&self.file, error))?;
        Ok([&self.model.withhold[..], &own].concat())
    }
}

/// On Linux the text is the notification's title, which unlike its body is never read as markup.
pub(crate) const ON_THE_DESKTOP: &str = match cfg!(target_os = "macos") {
    true => {
        r#"osascript -e 'on run a' -e 'display notification (item 2 of a) with title (item 1 of a)' -e end Darner "$DARNER_MESSAGE""#
    }
    false => r#"notify-send --app-name=Darner -- "$DARNER_MESSAGE""#,
};
/// Never the desktop's "open", which for some files means running them.
const USUAL_EDITORS: &str = r#"at="$DARNER_FILE:$DARNER_LINE"; code -g "$at" || codium -g "$at" || zed "$at" || subl "$at""#;
