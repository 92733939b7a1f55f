//! What an agent's process gets of the user's files and environment.

use std::path::{Path, PathBuf};
use std::process::Command;

use darner_domain::{Error, Isolation, PRESETS, Profile, Provider, Remedy, Result};
use darner_sandbox::{Confinement, Installed, Policy, Sandbox, host};

/// Every agent gets these. A name that ends in `_` stands for all that start with it.
const VARIABLES: [&str; 17] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_",
    "TZ",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_",
    "NODE_EXTRA_CA_CERTS",
    "DO_NOT_TRACK",
    "DISABLE_",
    "PYENV_VERSION",
];

const ACCOUNT: [&str; 5] = [
    "oauthAccount",
    "primaryApiKey",
    "customApiKeyResponses",
    "hasCompletedOnboarding",
    "userID",
];

/// What a known agent keeps in the user's home. Its history of other work is no part of this.
#[derive(Default)]
struct Belongings {
    /// It renews the tokens in these, so they are the user's own files.
    login: Vec<PathBuf>,
    settings: Vec<PathBuf>,
    variables: &'static [&'static str],
}

impl Belongings {
    fn of(provider: Provider) -> Self {
        let within =
            |folder: &Path, names: &[&str]| names.iter().map(|it| folder.join(it)).collect();
        match provider {
            Provider::ClaudeCode => {
                let folder = host::folder("CLAUDE_CONFIG_DIR", ".claude");
                let account = host::folder("CLAUDE_CONFIG_DIR", "").join(".claude.json");
                Self {
                    login: within(&folder, &[".credentials.json"]),
                    settings: vec![folder.join("settings.json"), account],
                    variables: &["CLAUDE_", "ANTHROPIC_"],
                }
            }
            Provider::Codex => {
                let folder = host::folder("CODEX_HOME", ".codex");
                Self {
                    login: within(&folder, &["auth.json"]),
                    settings: within(&folder, &["config.toml"]),
                    variables: &["CODEX_", "OPENAI_"],
                }
            }
            Provider::GeminiCli => {
                let folder = host::folder("GEMINI_CLI_HOME", "").join(".gemini");
                Self {
                    login: within(&folder, &["oauth_creds.json", "gemini-credentials.json"]),
                    settings: within(&folder, &["settings.json", "google_accounts.json", ".env"]),
                    variables: &[
                        "GEMINI_",
                        "GOOGLE_CLOUD_",
                        "GOOGLE_GEMINI_",
                        "GOOGLE_GENAI_",
                    ],
                }
            }
            _ => Self::default(),
        }
    }
}

/// The command that starts the agent of `profile` in `folder`.
pub(super) fn command(
    profile: &Profile,
    folder: &Path,
    dependencies: &[Installed],
) -> Result<Command> {
    let own = Belongings::of(profile.provider);
    let env = std::env::vars_os()
        .filter_map(|it| Some((it.0.into_string().ok()?, it.1.into_string().ok()?)));
    let named = profile.folders.iter().flatten();
    let confinement = Confinement {
        folder: folder.to_owned(),
        dependencies,
        writable: (named.map(|it| host::home().join(it.strip_prefix("~/").unwrap_or(it))))
            .chain(own.login)
            .collect(),
        settings: own
            .settings
            .into_iter()
            .filter_map(without_other_work)
            .collect(),
        env: env
            .filter(|it| is_passed(profile, own.variables, &it.0))
            .collect(),
    };
    confinement.command(
        &sandbox(profile)?,
        profile.agent_command().unwrap_or_default(),
    )
}

/// Claude Code keeps its account in one file with the user's other projects and their servers' tokens.
fn without_other_work(file: PathBuf) -> Option<(PathBuf, String)> {
    let mut text = std::fs::read_to_string(&file).ok()?;
    if file.ends_with(".claude.json") {
        let mut all: serde_json::Map<_, _> = serde_json::from_str(&text).ok()?;
        all.retain(|key, _| ACCOUNT.contains(&key.as_str()));
        text = serde_json::Value::Object(all).to_string();
    }
    Some((file, text))
}

fn is_passed(profile: &Profile, own: &[&str], name: &str) -> bool {
    let mut named = profile
        .variables
        .iter()
        .flatten()
        .chain(&profile.key_variable);
    // A key would be billed in place of the login.
    let is_a_key =
        name == "DARNER_API_KEY" || PRESETS.iter().any(|it| it.key_variable == Some(name));
    let upper = name.to_uppercase();
    let covers = |it: &&str| upper == *it || it.ends_with('_') && upper.starts_with(it);
    let is_usual = match profile.sandbox {
        // Git's variables would lead it to the user's checkout.
        Some(false) => !name.starts_with("GIT_"),
        _ => (VARIABLES.iter().chain(own)).any(covers),
    };
    named.any(|it| it == name) || is_usual && !is_a_key
}

fn sandbox(profile: &Profile) -> Result<Sandbox> {
    let isolation = match profile.sandbox {
        Some(false) => Isolation::None,
        _ if cfg!(target_os = "macos") => Isolation::SandboxExec,
        _ => Isolation::Copy,
    };
    let policy = Policy {
        isolation: Some(isolation),
        ..Policy::default()
    };
    Sandbox::probe(&std::env::temp_dir(), &policy).map_err(|error| {
        let step = "Install bubblewrap, or set `sandbox = false` in the agent's profile, at your own risk.";
        Error::new(error.code, error.message, (step, Remedy::NoModel))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_gets_its_own_variables_and_those_that_the_user_names() {
        let profile = Profile {
            variables: Some(vec!["AWS_PROFILE".to_owned()]),
            ..Profile::default()
        };
        let passed = |name| is_passed(&profile, Belongings::of(Provider::Codex).variables, name);
        for name in ["PATH", "https_proxy", "CODEX_HOME", "AWS_PROFILE"] {
            assert!(passed(name), "{name}");
        }
        for name in [
            "DATABASE_URL",
            "OPENAI_API_KEY",
            "GIT_DIR",
            "SSH_AUTH_SOCK",
            "USERS_DB_PASSWORD",
            "HOMEBREW_GITHUB_API_TOKEN",
        ] {
            assert!(!passed(name), "{name}");
        }
    }
}
