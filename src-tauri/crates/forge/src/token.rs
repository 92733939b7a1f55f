//! Tokens come from the environment, the system's keychain or the host's own command. They are
//! never in Darner's files.

use std::time::{Duration, Instant};

use darner_domain::{Error, ErrorCode, Hosted, Result, Service};
use darner_process::Supervisor;
use keyring::Entry;
use reqwest::Url;
use secrecy::SecretString;

pub(crate) const GITHUB_API: &str = "https://api.github.com";
const TIME_TO_ASK: Duration = Duration::from_secs(10);
/// `gh` and `glab` would give these for any server that they are asked about.
const TOKENS_FOR_ANY_SERVER: [&str; 7] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "OAUTH_TOKEN",
];

/// One for each server, so that no token goes to another.
fn entry(hosted: &Hosted) -> keyring::Result<Entry> {
    Entry::new("darner", &hosted.url)
}

pub(crate) fn usual_variable(service: Service, url: &str) -> &'static str {
    match service {
        // As with `gh`, the token for github.com goes to no other server.
        Service::Github if url == GITHUB_API => "GITHUB_TOKEN",
        Service::Github => "GH_ENTERPRISE_TOKEN",
        Service::Gitlab => "GITLAB_TOKEN",
        Service::Sentry => "SENTRY_AUTH_TOKEN",
    }
}

pub(crate) fn token(hosted: &Hosted) -> Option<SecretString> {
    let stored = || entry(hosted).and_then(|entry| entry.get_password()).ok();
    let token = first_token(
        hosted,
        |name| std::env::var(name).ok(),
        stored,
        || of_the_login(hosted),
    )?;
    Some(token.trim().into())
}

fn first_token(
    hosted: &Hosted,
    variable: impl Fn(&str) -> Option<String>,
    stored: impl FnOnce() -> Option<String>,
    login: impl FnOnce() -> Option<String>,
) -> Option<String> {
    let variable = |name: &str| variable(name).filter(|it| !it.trim().is_empty());
    // Whoever names a variable has chosen a token, and gets none with more rights in its place.
    let is_usual = hosted.token_variable == usual_variable(hosted.service, &hosted.url);
    variable(&hosted.token_variable)
        .or_else(stored)
        .or_else(|| variable("GH_TOKEN").filter(|_| is_usual && hosted.url == GITHUB_API))
        .or_else(|| is_usual.then(login)?)
}

/// The token with which `gh` or `glab` is logged in to this very server.
fn of_the_login(hosted: &Hosted) -> Option<String> {
    let token = login_for(hosted.service, &login_host(&hosted.url)?)?;
    // `glab` falls back on a global token, which was not meant for this server.
    let for_any_server = login_for(hosted.service, "no-such-server.invalid");
    (for_any_server.as_ref() != Some(&token)).then_some(token)
}

/// Both commands only read their own settings for this, and contact no server.
fn login_for(service: Service, host: &str) -> Option<String> {
    let (program, arguments) = match service {
        Service::Github => ("gh", &["auth", "token", "--hostname"][..]),
        Service::Gitlab => ("glab", &["config", "get", "token", "--host"][..]),
        Service::Sentry => return None,
    };
    let mut command = darner_process::users_program(program);
    // Outside any repository, whose own settings `glab` would read.
    command.args(arguments).arg(host).current_dir("/");
    for name in TOKENS_FOR_ANY_SERVER {
        command.env_remove(name);
    }
    let supervisor = Supervisor {
        name: program,
        deadline: Some(Instant::now() + TIME_TO_ASK),
        ..Supervisor::default()
    };
    let exit = supervisor
        .run(command)
        .ok()
        .filter(|it| it.status.success())?;
    let printed = String::from_utf8(exit.captured).ok()?;
    (printed.split_whitespace().count() == 1).then_some(printed)
}

/// None where the token would cross a network unencrypted.
fn login_host(api: &str) -> Option<String> {
    if api == GITHUB_API {
        return Some("github.com".to_owned());
    }
    let url = Url::parse(api).ok()?;
    let is_local = matches!(url.host_str()?, "127.0.0.1" | "[::1]" | "localhost");
    (url.scheme() == "https" || is_local).then(|| url.authority().to_owned())
}

pub fn store_token(hosted: &Hosted, token: &str) -> Result<()> {
    let stored = entry(hosted).and_then(|entry| entry.set_password(token.trim()));
    stored.map_err(|error| {
        Error::new(
            ErrorCode::Storage,
            format!("The system's keychain did not take the token: {error}."),
            format!(
                "Unlock the keychain, or put the token in {} instead.",
                hosted.token_variable
            ),
        )
    })
}

/// Having none is no error.
pub fn forget_token(hosted: &Hosted) {
    drop(entry(hosted).and_then(|entry| entry.delete_credential()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gh_token_is_for_github_com_and_comes_just_before_the_login() {
        let own_server = "https://git.example.com/api/v3";
        // Each place that has a token gives its own name.
        for (url, named, places, expected) in [
            (
                GITHUB_API,
                "GITHUB_TOKEN",
                "GITHUB_TOKEN keychain GH_TOKEN login",
                Some("GITHUB_TOKEN"),
            ),
            (
                GITHUB_API,
                "GITHUB_TOKEN",
                "keychain GH_TOKEN login",
                Some("keychain"),
            ),
            (
                GITHUB_API,
                "GITHUB_TOKEN",
                "GH_TOKEN login",
                Some("GH_TOKEN"),
            ),
            (GITHUB_API, "GITHUB_TOKEN", "login", Some("login")),
            (GITHUB_API, "OWN_TOKEN", "GITHUB_TOKEN GH_TOKEN login", None),
            (
                own_server,
                "GH_ENTERPRISE_TOKEN",
                "GITHUB_TOKEN GH_TOKEN",
                None,
            ),
        ] {
            let hosted = Hosted {
                service: Service::Github,
                project: "acme/shop".into(),
                url: url.into(),
                token_variable: named.into(),
            };
            let from = |place: &str| places.split(' ').find(|it| *it == place).map(str::to_owned);
            let found = first_token(&hosted, from, || from("keychain"), || from("login"));
            assert_eq!(found.as_deref(), expected, "{url} {named} {places}");
        }
    }

    #[test]
    fn a_login_is_used_only_for_its_own_server_and_never_in_the_clear() {
        for (api, host) in [
            (GITHUB_API, Some("github.com")),
            ("https://git.example.com/api/v3", Some("git.example.com")),
            (
                "https://git.example.com:8443/api/v4",
                Some("git.example.com:8443"),
            ),
            ("http://git.example.com/api/v3", None),
        ] {
            assert_eq!(login_host(api).as_deref(), host, "{api}");
        }
    }
}
