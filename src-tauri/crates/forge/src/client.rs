//! Requests to one service, one at a time: paging, ETags, rate limits and redirects.

use std::fs::File;
use std::io::{Read, Seek};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use darner_domain::{Cancel, Error, ErrorCode, Hosted, Result, Service};
use darner_redact::Redacted;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::blocking::{ClientBuilder, RequestBuilder, Response};
use reqwest::{Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;

use crate::{Polled, Trouble};

const TIMEOUT: Duration = Duration::from_secs(30);
/// A longer wait ends the poll, and is left to the next.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const USUAL_PAUSE: u64 = 60;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 10;
const LARGEST_JSON: u64 = 32 << 20;
/// One byte more than can be read, so that the reader refuses it and does not take it for whole.
const LARGEST_DOWNLOAD: u64 = (1 << 30) + 1;

pub(crate) struct Client<'a> {
    pub(crate) hosted: &'a Hosted,
    root: Url,
    token: Option<SecretString>,
    http: reqwest::blocking::Client,
    cancel: &'a Cancel,
}

pub(crate) struct Listing<T> {
    pub(crate) items: Vec<T>,
    /// Of the first page.
    pub(crate) etag: Option<String>,
    pub(crate) pages: usize,
    pub(crate) is_whole: bool,
}

pub(crate) enum Listed<T> {
    Unchanged,
    /// Not there, or not for this token.
    Unavailable(Error),
    Items(Listing<T>),
}

/// As one part of a path or a query.
pub(crate) fn escaped(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

impl<'a> Client<'a> {
    pub(crate) fn new(
        hosted: &'a Hosted,
        token: Option<SecretString>,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let root = Url::parse(&hosted.url).map_err(|error| failed(hosted, error))?;
        let http = ClientBuilder::from(darner_http::client_for(&root)).timeout(TIMEOUT);
        Ok(Self {
            http: http.build().map_err(|error| failed(hosted, error))?,
            token,
            hosted,
            root,
            cancel,
        })
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, path: &str) -> Polled<T> {
        self.parsed(self.successful(self.get(self.url(path)?, None)?)?)
    }

    pub(crate) fn json_if_present<T: DeserializeOwned>(&self, path: &str) -> Polled<Option<T>> {
        self.present(path)?.map(|it| self.parsed(it)).transpose()
    }

    /// Sent once and to this address alone, since it may have taken effect whatever the answer.
    #[expect(clippy::disallowed_methods, reason = "its body is redacted")]
    pub(crate) fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &Redacted<serde_json::Value>,
    ) -> Polled<T> {
        self.cancel.check()?;
        let response = self
            .signed(self.http.request(method, self.url(path)?))
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()
            .map_err(|error| failed(self.hosted, darner_http::root_cause(error)))?;
        match (rate_limit(&response), response.status()) {
            (Some(pause), _) => Err(self.limited(pause)),
            (
                _,
                status @ (StatusCode::BAD_REQUEST
                | StatusCode::CONFLICT
                | StatusCode::UNPROCESSABLE_ENTITY),
            ) => {
                let said: serde_json::Value = self.parsed(response).unwrap_or_default();
                let cause = said
                    .pointer("/errors/0/message")
                    .unwrap_or(&said["message"]);
                let message = format!(
                    "{} refused it ({status}): {cause}",
                    self.hosted.service.name()
                );
                Err(Error::new(
                    ErrorCode::ServiceRefused,
                    message,
                    "Mend that, then try again.",
                )
                .into())
            }
            _ => self.parsed(self.successful(response)?),
        }
    }

    /// `None` when it is gone.
    pub(crate) fn optional<T: DeserializeOwned>(&self, path: &str) -> Polled<Option<T>> {
        self.present(path)?
            .map(|response| self.parsed(response))
            .transpose()
    }

    /// `None` when GitHub does not give it to a token of this kind.
    pub(crate) fn if_allowed<T: DeserializeOwned>(&self, path: &str) -> Polled<Option<T>> {
        let response = self.get(self.url(path)?, None)?;
        match response.status() {
            StatusCode::FORBIDDEN if self.hosted.service == Service::Github => Ok(None),
            _ => self.parsed(self.successful(response)?).map(Some),
        }
    }

    /// Into a nameless file. `None` when it has expired, or is empty.
    pub(crate) fn download(&self, path: &str) -> Polled<Option<File>> {
        let Some(response) = self.present(path)? else {
            return Ok(None);
        };
        let saved = tempfile::tempfile().and_then(|mut file| {
            let size = std::io::copy(&mut response.take(LARGEST_DOWNLOAD), &mut file)?;
            file.rewind()?;
            Ok((size > 0).then_some(file))
        });
        Ok(saved.map_err(|error| failed(self.hosted, error))?)
    }

    /// Every item of a list that must be there.
    pub(crate) fn all<P: DeserializeOwned, T>(
        &self,
        path: &str,
        items: fn(P) -> Vec<T>,
    ) -> Polled<Vec<T>> {
        match self.list(path, None, items, |_| false)? {
            Listed::Items(listing) => Ok(listing.items),
            Listed::Unavailable(error) => Err(error.into()),
            Listed::Unchanged => Ok(Vec::new()),
        }
    }

    /// Follows pages until one ends in an item that `is_past` what is wanted.
    pub(crate) fn list<P: DeserializeOwned, T>(
        &self,
        path: &str,
        etag: Option<&String>,
        items: fn(P) -> Vec<T>,
        is_past: impl Fn(&T) -> bool,
    ) -> Polled<Listed<T>> {
        let mut response = self.get(self.url(path)?, etag)?;
        match response.status() {
            StatusCode::NOT_MODIFIED => return Ok(Listed::Unchanged),
            StatusCode::NOT_FOUND | StatusCode::FORBIDDEN => {
                return Ok(Listed::Unavailable(self.refusal(&response)));
            }
            _ => {}
        }
        let mut listing = Listing {
            items: Vec::new(),
            etag: header(&response, "etag").map(str::to_owned),
            pages: 0,
            is_whole: false,
        };
        loop {
            let next = next_page(&response);
            listing
                .items
                .extend(items(self.parsed(self.successful(response)?)?));
            listing.pages += 1;
            listing.is_whole = next.is_none();
            let goes_on = listing.pages < MOST_PAGES && !listing.items.last().is_some_and(&is_past);
            let Some(next) = next.filter(|_| goes_on) else {
                return Ok(Listed::Items(listing));
            };
            // A server behind a proxy may not know its own name, so only the path is taken.
            let mut url = self.root.clone();
            url.set_path(next.path());
            url.set_query(next.query());
            response = self.get(url, None)?;
        }
    }

    fn url(&self, path: &str) -> Result<Url> {
        Url::parse(&format!("{}{path}", self.hosted.url))
            .map_err(|error| failed(self.hosted, error))
    }

    fn present(&self, path: &str) -> Polled<Option<Response>> {
        let response = self.get(self.url(path)?, None)?;
        match response.status() {
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(None),
            _ => self.successful(response).map(Some),
        }
    }

    fn get(&self, url: Url, etag: Option<&String>) -> Polled<Response> {
        let mut retries = darner_http::Retries::default();
        loop {
            let response = self.following_redirects(url.clone(), etag)?;
            let pause = rate_limit(&response);
            let may_pass = pause.is_some() || response.status().is_server_error();
            let wait = retries.next_wait(pause.map(Duration::from_secs));
            match (wait.filter(|it| may_pass && *it <= LONGEST_WAIT), pause) {
                (Some(wait), _) => darner_http::wait(wait, self.cancel)?,
                (_, Some(pause)) => return Err(self.limited(pause)),
                _ => return Ok(response),
            }
        }
    }

    fn following_redirects(&self, mut url: Url, etag: Option<&String>) -> Result<Response> {
        for _ in 0..=MOST_REDIRECTS {
            self.cancel.check()?;
            let mut request = self.http.get(url.clone());
            if url.origin() == self.root.origin() {
                request = self.signed(request);
            }
            if let Some(etag) = etag {
                request = request.header("if-none-match", etag);
            }
            // A link to a download is itself a secret, so errors go without it.
            let response = request
                .send()
                .map_err(|error| failed(self.hosted, darner_http::root_cause(error)))?;
            let location =
                header(&response, "location").filter(|_| response.status().is_redirection());
            match location.and_then(|location| url.join(location).ok()) {
                Some(next) if next.scheme() == "https" || next.scheme() == self.root.scheme() => {
                    url = next
                }
                Some(_) => {
                    return Err(failed(
                        self.hosted,
                        "it redirects to an address that is not encrypted",
                    ));
                }
                None => return Ok(response),
            }
        }
        Err(failed(self.hosted, "it redirects without end"))
    }

    fn signed(&self, mut request: RequestBuilder) -> RequestBuilder {
        if self.hosted.service == Service::Github {
            request = request
                .header("accept", "application/vnd.github+json")
                .header("x-github-api-version", "2022-11-28");
        }
        // GitLab takes every kind of token in this way, and those of `glab` in no other.
        match &self.token {
            Some(token) => request.bearer_auth(token.expose_secret()),
            None => request,
        }
    }

    fn parsed<T: DeserializeOwned>(&self, response: Response) -> Polled<T> {
        let body = std::io::BufReader::new(response.take(LARGEST_JSON));
        let unexpected = |error| {
            failed(
                self.hosted,
                format!("its answer is not what its API gives ({error})"),
            )
        };
        Ok(serde_json::from_reader(body).map_err(unexpected)?)
    }

    fn successful(&self, response: Response) -> Polled<Response> {
        match response.status().is_success() {
            true => Ok(response),
            false => Err(self.refusal(&response).into()),
        }
    }

    fn refusal(&self, response: &Response) -> Error {
        let Hosted {
            service,
            project,
            token_variable,
            ..
        } = self.hosted;
        let login = match service {
            Service::Github => "log in with `gh auth login`, ",
            Service::Gitlab => "log in with `glab auth login`, ",
            Service::Sentry => "",
        };
        let (service, status) = (service.name(), response.status());
        let permission =
            header(response, "x-accepted-github-permissions").map(|it| format!(" It needs {it}."));
        let cause = match (status.as_u16(), &self.token) {
            (401 | 403 | 404, None) => format!("{service} does not show {project} without a token"),
            (401, _) => format!("{service} does not accept the token"),
            (403, _) => format!("The token lacks a permission for {project}"),
            (404, _) => format!("{service} has no {project}, or the token cannot see it"),
            _ => return failed(self.hosted, format!("it answered {status}")),
        };
        Error::new(
            ErrorCode::ServiceFailed,
            format!("{cause} ({status}).{}", permission.unwrap_or_default()),
            format!(
                "Check the name, and give a token: {login}set {token_variable}, or connect again with one for the keychain."
            ),
        )
    }

    fn limited(&self, seconds: u64) -> Trouble {
        Trouble {
            error: Error::new(
                ErrorCode::RateLimited,
                format!("{}'s rate limit is reached.", self.hosted.service.name()),
                format!("Darner waits {seconds} s, as it was asked to."),
            ),
            pause: Some(seconds),
        }
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    darner_http::header(response.headers(), name)
}

/// The seconds to wait. GitHub's limits also come as 403.
fn rate_limit(response: &Response) -> Option<u64> {
    let until = |time: SystemTime| {
        time.duration_since(SystemTime::now())
            .unwrap_or_default()
            .as_secs()
            + 1
    };
    let asked =
        darner_http::retry_after(response.headers()).map(|it| it.as_secs_f64().ceil() as u64);
    let reset = ["x-ratelimit", "ratelimit", "x-sentry-rate-limit"]
        .iter()
        .find_map(|family| {
            header(response, &format!("{family}-remaining")).filter(|left| *left == "0")?;
            let epoch = header(response, &format!("{family}-reset"))?.parse().ok()?;
            UNIX_EPOCH
                .checked_add(Duration::from_secs(epoch))
                .map(until)
        });
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => asked.or(reset).or(Some(USUAL_PAUSE)),
        StatusCode::FORBIDDEN | StatusCode::SERVICE_UNAVAILABLE => asked.or(reset),
        _ => None,
    }
}

/// Sentry always names a next page, and says whether it holds anything.
fn next_page(response: &Response) -> Option<Url> {
    let mut links = header(response, "link")?.split('<');
    let next =
        links.find(|link| link.contains("rel=\"next\"") && !link.contains("results=\"false\""))?;
    response.url().join(next.split('>').next()?).ok()
}

fn failed(hosted: &Hosted, cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::ServiceFailed,
        format!(
            "{} at {} cannot be read: {cause}.",
            hosted.service.name(),
            hosted.url
        ),
        "Check the address and the network.",
    )
}
