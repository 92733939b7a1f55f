//! Blocking requests to the one configured server, which stop on request or at a deadline.

use std::time::{Duration, Instant};

use darner_domain::{Cancel, Provider};
use darner_http::root_cause;
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const LARGEST_BODY: usize = 32 << 20;

pub(super) struct Server {
    base_url: Url,
    provider: Provider,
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
    /// The error is the cause, as a clause.
    pub(super) fn new(
        base_url: &str,
        provider: Provider,
        key: Option<&str>,
    ) -> Result<Self, String> {
        let base_url = Url::parse(base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("its base URL is not an http:// or https:// address")?;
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

    /// For messages: without the user name, password and query that the URL may have.
    pub(super) fn address(&self) -> String {
        format!(
            "{}{}",
            self.base_url.origin().ascii_serialization(),
            self.base_url.path()
        )
    }

    /// A POST when there is a body, and otherwise a GET. An `endpoint` that starts with a slash
    /// lies beside the base URL's `/v1`, and not below it.
    pub(super) fn request(
        &self,
        endpoint: &str,
        body: Option<&Value>,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let mut url = self.base_url.clone();
        let base = self.base_url.path().trim_end_matches('/');
        url.set_path(&match endpoint.starts_with('/') {
            true => format!("{}{endpoint}", base.strip_suffix("/v1").unwrap_or(base)),
            false => format!("{base}/{endpoint}"),
        });
        let mut request = match body {
            Some(body) => self.client.request(Method::POST, url).json(body),
            None => self.client.request(Method::GET, url),
        };
        if self.provider == Provider::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (
            self.key.as_ref().map(ExposeSecret::expose_secret),
            self.provider,
        ) {
            (Some(key), Provider::Anthropic) => request.header("x-api-key", key),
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

    fn run<T>(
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
