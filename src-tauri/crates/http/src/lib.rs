//! What requests to model servers and to hosted services have in common.

use std::net::IpAddr;
use std::time::{Duration, Instant, SystemTime};

use darner_domain::{Cancel, Result};
use reqwest::header::HeaderMap;
use reqwest::{ClientBuilder, Url, redirect};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// One for each retry, used when the server names no wait.
const BACKOFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

pub fn client_for(server: &Url) -> ClientBuilder {
    let client = ClientBuilder::new()
        .user_agent(concat!("darner/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would take a key to a place that the user did not name.
        .redirect(redirect::Policy::none());
    let host = server
        .host_str()
        .unwrap_or_default()
        .trim_matches(['[', ']']);
    match host == "localhost" || host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback()) {
        true => client.no_proxy(),
        false => client,
    }
}

/// The retries of one request.
#[derive(Default)]
pub struct Retries(usize);

impl Retries {
    /// How long to wait before the next try. `None` when none is left.
    pub fn next_wait(&mut self, asked: Option<Duration>) -> Option<Duration> {
        self.0 += 1;
        BACKOFF.get(self.0 - 1).map(|usual| asked.unwrap_or(*usual))
    }
}

pub fn wait(time: Duration, cancel: &Cancel) -> Result<()> {
    let end = Instant::now() + time;
    while Instant::now() < end {
        cancel.check()?;
        std::thread::sleep(Duration::from_millis(25));
    }
    Ok(())
}

/// How long the server asks to be left alone.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let in_units = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let until_date = || {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    in_units("retry-after-ms", 1000.0)
        .or_else(|| in_units("retry-after", 1.0))
        .or_else(until_date)
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// Without the address, which may be a secret itself.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
