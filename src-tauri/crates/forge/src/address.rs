//! From what a user types, or a git remote, to the address of a project's API.

use darner_domain::{Error, Hosted, Result, Service};
use reqwest::Url;
use serde::Deserialize;

use crate::token::{GITHUB_API, usual_variable};

/// As the user gave it.
#[derive(Clone, Debug, Deserialize, ts_rs::TS)]
pub struct Address {
    pub service: Service,
    /// Its name, or the URL of its page.
    pub project: Option<String>,
    /// A server of one's own.
    pub url: Option<String>,
    pub token_variable: Option<String>,
}

impl Address {
    /// What is not given comes from `origin`, the URL of the repository's remote.
    pub fn resolve(&self, origin: Option<&str>) -> Result<Hosted> {
        let given = |text: &Option<String>| {
            text.as_deref()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
        };
        let from_origin = origin
            .filter(|_| self.service != Service::Sentry)
            .and_then(server_and_path);
        let (server, project) = match (given(&self.project), from_origin) {
            (Some(typed), from_origin) => match server_and_path(&typed) {
                Some((server, path)) => (Some(server), path),
                None => {
                    let typed = typed.trim_matches('/').to_owned();
                    (
                        from_origin
                            .filter(|(_, path)| *path == typed)
                            .map(|(server, _)| server),
                        typed,
                    )
                }
            },
            (None, Some((server, path))) => (Some(server), path),
            (None, None) if self.service == Service::Sentry => {
                return Err(self.unnamed("No project was named."));
            }
            (None, None) => {
                return Err(
                    self.unnamed("No project was named, and no remote tells which is meant.")
                );
            }
        };
        let parts: Vec<_> = project
            .split("/-/")
            .next()
            .unwrap_or_default()
            .split('/')
            .collect();
        let is_plain = |part: &&str| {
            !part.trim_matches('.').is_empty()
                && part
                    .chars()
                    .all(|it| it.is_alphanumeric() || "-_.".contains(it))
        };
        if !parts.iter().all(is_plain)
            || parts.len() < 2
            || parts.len() > 2 && self.service != Service::Gitlab
        {
            return Err(self.unnamed(format!(
                "That is not the name of a project on {}.",
                self.service.name()
            )));
        }
        let url = self.api_root(given(&self.url).or(server))?;
        let usual = usual_variable(self.service, &url);
        let token_variable = given(&self.token_variable).unwrap_or_else(|| usual.to_owned());
        if !token_variable
            .chars()
            .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_')
        {
            return Err(Error::bad_input(
                "That is not the name of an environment variable.",
                "Give the variable's name in capitals, and not the token itself.",
            ));
        }
        Ok(Hosted {
            service: self.service,
            project: parts.join("/"),
            url,
            token_variable,
        })
    }

    fn api_root(&self, server: Option<String>) -> Result<String> {
        let (public, suffix) = match self.service {
            Service::Github => ("github.com", "/api/v3"),
            Service::Gitlab => ("gitlab.com", "/api/v4"),
            Service::Sentry => ("sentry.io", "/api/0"),
        };
        let server = server.unwrap_or_else(|| public.to_owned());
        let scheme = if server.contains("://") {
            ""
        } else {
            "https://"
        };
        let url = Url::parse(&format!("{scheme}{server}")).ok();
        let url = url
            .filter(|it| matches!(it.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::bad_input(
                    "The server's URL is not an http:// or https:// address.",
                    "Give the address at which you open it in a browser.",
                )
            })?;
        if self.service == Service::Github
            && matches!(url.host_str(), Some("github.com" | "api.github.com"))
        {
            return Ok(GITHUB_API.to_owned());
        }
        let path = url.path().trim_end_matches('/').trim_end_matches(suffix);
        Ok(format!(
            "{}{path}{suffix}",
            url.origin().ascii_serialization()
        ))
    }

    fn unnamed(&self, message: impl Into<String>) -> Error {
        let form = match self.service {
            Service::Github => "OWNER/NAME",
            Service::Gitlab => "GROUP/NAME",
            Service::Sentry => "ORGANISATION/PROJECT",
        };
        Error::bad_input(message, format!("Name it as {form}."))
    }
}

pub fn is_remote_of(remote: &str, hosted: &Hosted) -> bool {
    server_and_path(remote).is_some_and(|(_, path)| path.eq_ignore_ascii_case(&hosted.project))
}

/// As in `owner/name`. `None` for a folder.
pub fn project_of(remote: &str) -> Option<String> {
    server_and_path(remote).map(|(_, path)| path)
}

/// The same for a project's web and SSH addresses.
pub fn place_of(remote: &str) -> String {
    let folder = || {
        remote
            .trim_start_matches("file://")
            .trim_end_matches('/')
            .to_owned()
    };
    let named = server_and_path(remote).map(|(server, path)| {
        let host = server
            .rsplit("://")
            .next()
            .and_then(|it| it.split(':').next());
        format!("{}/{path}", host.unwrap_or_default())
    });
    named.unwrap_or_else(folder)
}

/// Of a web or SSH address. Any credentials in it are dropped.
fn server_and_path(remote: &str) -> Option<(String, String)> {
    let url = match remote.contains("://") {
        true => Url::parse(remote),
        false => Url::parse(&format!(
            "ssh://{}",
            remote
                .split_once(':')
                .map(|(host, path)| format!("{host}/{path}"))?
        )),
    };
    let url = url.ok()?;
    let server = match url.scheme() {
        "http" | "https" => url.origin().ascii_serialization(),
        _ => url.host_str()?.to_owned(),
    };
    Some((
        server,
        url.path()
            .trim_matches('/')
            .trim_end_matches(".git")
            .to_owned(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(service: Service, project: &str, origin: &str) -> Result<String> {
        let address = Address {
            service,
            project: Some(project.to_owned()),
            url: None,
            token_variable: None,
        };
        let hosted = address.resolve(Some(origin))?;
        Ok(format!(
            "{} {} {}",
            hosted.url, hosted.project, hosted.token_variable
        ))
    }

    #[test]
    fn a_remote_or_a_page_names_the_project_and_its_server() {
        for (service, project, origin, expected) in [
            (
                Service::Github,
                "",
                "git@github.com:acme/shop.git",
                "https://api.github.com acme/shop GITHUB_TOKEN",
            ),
            (
                Service::Github,
                "",
                "https://me:pw@git.example/acme/shop",
                "https://git.example/api/v3 acme/shop GH_ENTERPRISE_TOKEN",
            ),
            (
                Service::Gitlab,
                "",
                "ssh://git@git.example:22/a/b/c.git",
                "https://git.example/api/v4 a/b/c GITLAB_TOKEN",
            ),
            (
                Service::Gitlab,
                " https://gitlab.com/a/b/-/pipelines ",
                "",
                "https://gitlab.com/api/v4 a/b GITLAB_TOKEN",
            ),
            (
                Service::Sentry,
                "acme/web/",
                "git@github.com:acme/web",
                "https://sentry.io/api/0 acme/web SENTRY_AUTH_TOKEN",
            ),
        ] {
            assert_eq!(resolved(service, project, origin).unwrap(), expected);
        }
    }

    #[test]
    fn a_name_that_is_none_is_refused() {
        for project in ["", "shop", "acme/../user", "acme/shop?x=1"] {
            assert!(
                resolved(Service::Github, project, "/a/folder").is_err(),
                "{project}"
            );
        }
    }
}
