//! Blocking requests to the one configured server, which stop on request or at a deadline.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, Provider};
use darner_http::root_cause;
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::CHECK_SERVER;
use super::Endpoint;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const LARGEST_BODY: usize = 32 << 20;

pub(super) struct Server {
    base_url: Url,
    pub(super) provider: Provider,
    key: Option<SecretString>,
    client: Client,
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
}

pub(super) struct Answer {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: String,
}

pub(super) enum NoAnswer {
    /// By a request to stop, or by the deadline.
    Interrupted,
    Broken(String),
}

impl Server {
    pub(super) fn new(endpoint: &Endpoint) -> darner_domain::Result<Self> {
        let (url, provider) = (
            endpoint.profile.server().unwrap_or_default(),
            endpoint.profile.provider,
        );
        Self::at(url, provider, endpoint.key.as_deref()).map_err(|cause| {
            let message = format!("The model cannot be used: {cause}.");
            Error::new(ErrorCode::ModelUnreachable, message, CHECK_SERVER)
        })
    }

    /// The error is the cause, as a clause.
    fn at(base_url: &str, provider: Provider, key: Option<&str>) -> Result<Self, String> {
        let mut base_url = Url::parse(base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("its base URL is not an http:// or https:// address")?;
        if provider == Provider::Azure && base_url.path() == "/" {
            base_url.set_path("/openai/v1");
        }
        // These take chat completions too, but have rules of their own.
        let known = [
            Provider::Deepseek,
            Provider::Openrouter,
            Provider::Groq,
            Provider::Qwen,
        ];
        let is_here = |it: &Provider| {
            it.preset()
                .url
                .is_some_and(|url| base_url.as_str().starts_with(url))
        };
        let provider = known
            .into_iter()
            .find(is_here)
            .filter(|_| provider == Provider::Openai)
            .unwrap_or(provider);
        let client = darner_http::client_for(&base_url);
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build();
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        Ok(Self {
            base_url,
            provider,
            key: key.map(SecretString::from),
            client: client.build().map_err(root_cause)?,
            runtime: Some(runtime.map_err(|error| error.to_string())?),
        })
    }

    pub(super) fn origin(&self) -> String {
        self.base_url.origin().ascii_serialization()
    }

    /// For messages: without the user name, password and query that the URL may have.
    pub(super) fn address(&self) -> String {
        self.origin() + self.base_url.path()
    }

    pub(super) fn is_openai(&self) -> bool {
        self.base_url.host_str() == Some("api.openai.com")
    }

    pub(super) fn get(
        &self,
        endpoint: &str,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let mut request = self.client.get(self.url_of(endpoint));
        if self.provider == Provider::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        self.send(request, deadline, cancel)
    }

    /// Of `headers`, only those are sent that choose a version of the protocol.
    pub(super) fn post(
        &self,
        endpoint: &str,
        headers: &HeaderMap,
        body: &Value,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let request = self.client.post(self.url_of(endpoint)).json(body);
        let versions = headers
            .iter()
            .filter(|it| it.0.as_str().starts_with("anthropic-"));
        let request = versions.fold(request, |request, (name, value)| {
            request.header(name, value)
        });
        self.send(request, deadline, cancel)
    }

    /// An `endpoint` that starts with a slash lies beside the base URL's version, and not below it.
    fn url_of(&self, endpoint: &str) -> Url {
        let (mut url, base) = (
            self.base_url.clone(),
            self.base_url.path().trim_end_matches('/'),
        );
        let (endpoint, query) = endpoint.split_once('?').unwrap_or((endpoint, ""));
        url.set_path(&match endpoint.starts_with('/') {
            true => format!(
                "{}{endpoint}",
                base.trim_end_matches("/v1").trim_end_matches("/v1beta")
            ),
            false => format!("{base}/{endpoint}"),
        });
        if let Some((name, value)) = query.split_once('=') {
            url.query_pairs_mut().append_pair(name, value);
        }
        url
    }

    fn send(
        &self,
        request: RequestBuilder,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let request = match (
            self.key.as_ref().map(ExposeSecret::expose_secret),
            self.provider,
        ) {
            (Some(key), Provider::Anthropic) => request.header("x-api-key", key),
            (Some(key), Provider::Gemini) => request.header("x-goog-api-key", key),
            (Some(key), Provider::Azure) => request.header("api-key", key),
            (Some(key), _) => request.bearer_auth(key),
            (None, _) => request,
        };
        let exchange = async {
            let mut response = request.send().await.map_err(root_cause)?;
            let mut bytes = Vec::new();
            // A stream that breaks lacks its last event, by which the reader knows.
            let ended = |bytes: &[u8], error| {
                if bytes.is_empty() {
                    Err(root_cause(error))
                } else {
                    Ok(None)
                }
            };
            while let Some(chunk) = response
                .chunk()
                .await
                .or_else(|error| ended(&bytes, error))?
            {
                bytes.extend(chunk);
                if bytes.len() > LARGEST_BODY {
                    return Err(format!(
                        "the answer is larger than {} MiB",
                        LARGEST_BODY >> 20
                    ));
                }
            }
            let body = String::from_utf8_lossy(&bytes).into_owned();
            Ok(Answer {
                status: response.status(),
                headers: response.headers().clone(),
                body,
            })
        };
        self.run(exchange, deadline, cancel)
            .ok_or(NoAnswer::Interrupted)?
            .map_err(NoAnswer::Broken)
    }

    /// Some servers repeat a key that they refuse.
    pub(super) fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text.replace(key.expose_secret(), "[REDACTED]"),
            None => text.to_owned(),
        }
    }

    /// `None` if it is stopped, or the deadline passes.
    pub(super) fn run<T>(
        &self,
        work: impl Future<Output = T>,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Option<T> {
        let interruption = async {
            while !cancel.is_requested() && Instant::now() < deadline {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        };
        self.runtime.as_ref()?.block_on(async {
            tokio::select! {
                biased;
                () = interruption => None,
                result = work => Some(result),
            }
        })
    }
}

/// Dropping a runtime would wait for a name look-up that hangs.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
