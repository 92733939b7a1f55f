//! What a server's error answer means for the next request.

use std::time::Duration;

use darner_http::{header, retry_after};
use serde_json::Value;

use super::Quirk;
use super::http::Answer;

const QUOTA_SIGNS: [&str; 7] = [
    "credit balance is too low",
    "specified api usage limits",
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "usage_limit_exceeded",
];
const CONTEXT_SIGNS: [&str; 10] = [
    "exceeds the context length",
    "longer than the context length",
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "context window",
    "prompt is too long",
    "range of input length",
    "with context length of only",
    "input token count",
];
/// With the limit's name, these say that it is too high for the model.
const LIMIT_SIGNS: [&str; 5] = [
    "too large",
    "less than",
    "range",
    "at most",
    "maximum allowed",
];

#[derive(Debug, PartialEq)]
pub(super) enum Rejection {
    /// Worth another try, after the wait that the server names.
    Passing(Option<Duration>),
    PromptTooLong,
    /// The request had something that this model does not take.
    Refuses(Quirk),
    QuotaExhausted,
    KeyRefused,
    Final,
}

impl Rejection {
    pub(super) fn of(answer: &Answer) -> Self {
        let body = answer.body.to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
        let status = answer.status.as_u16();
        let is_passing = match header(&answer.headers, "x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 408 | 409 | 429 | 500..),
        };
        match status {
            _ if status == 402 || shows(&QUOTA_SIGNS) => Self::QuotaExhausted,
            401 | 403 => Self::KeyRefused,
            400 if shows(&["api_key_invalid"]) => Self::KeyRefused,
            _ if shows(&["context size has been exceeded"]) => Self::Refuses(Quirk::Parallel),
            _ if status == 413 || shows(&CONTEXT_SIGNS) => Self::PromptTooLong,
            400 | 404 if shows(&["v1/responses", "responses api"]) => {
                Self::Refuses(Quirk::ChatCompletions)
            }
            400 | 422 if shows(&["max_tokens", "max_completion_tokens"]) && shows(&LIMIT_SIGNS) => {
                Self::Refuses(Quirk::LongReplies)
            }
            400 | 422 if shows(&["max_completion_tokens"]) => Self::Refuses(Quirk::MaxTokens),
            400 | 422 if shows(&["temperature"]) => Self::Refuses(Quirk::Temperature),
            400 | 422 if shows(&["stream_options"]) => Self::Refuses(Quirk::StreamOptions),
            400 | 422 | 500 if shows(&["tool"]) => Self::Refuses(Quirk::Tools),
            501 => Self::Final,
            _ if is_passing => Self::Passing(retry_after(&answer.headers)),
            _ => Self::Final,
        }
    }
}

/// The server's own explanation, wherever its dialect puts it.
pub(super) fn explanation(answer: &Answer) -> String {
    let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
    let stated = ["/error/message", "/error", "/message", "/detail"]
        .iter()
        .find_map(|path| json.pointer(path)?.as_str());
    stated.unwrap_or(&answer.body).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate_limited(headers: &[(&'static str, &str)]) -> Rejection {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        Rejection::of(&Answer {
            status: reqwest::StatusCode::TOO_MANY_REQUESTS,
            headers: headers.collect(),
            body: String::new(),
        })
    }

    #[test]
    fn the_wait_is_read_in_each_form() {
        let wait = |millis| Rejection::Passing(Some(Duration::from_millis(millis)));
        assert_eq!(rate_limited(&[("retry-after", "2")]), wait(2000));
        assert_eq!(
            rate_limited(&[("retry-after", "2"), ("retry-after-ms", "250")]),
            wait(250)
        );
        assert_eq!(
            rate_limited(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")]),
            wait(0)
        );
        assert_eq!(
            rate_limited(&[("retry-after", "-1")]),
            Rejection::Passing(None)
        );
    }

    #[test]
    fn the_server_may_forbid_a_retry() {
        assert_eq!(
            rate_limited(&[("x-should-retry", "false")]),
            Rejection::Final
        );
    }
}
