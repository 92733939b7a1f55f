//! Carries the library's requests through Darner's own HTTP client.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use darner_domain::Cancel;
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use rig_core::http_client::{
    BoxedStream, Error, HttpClientExt, LazyBody, MultipartForm, Request, Response, Result,
    StreamingResponse,
};
use serde_json::Value;

use super::Quirk;
use super::dialect::simplify;
use super::http::{Answer, NoAnswer, Server};

/// For one request. Its future blocks, and is ready when it is first polled.
#[derive(Clone)]
pub(super) struct Transport {
    pub(super) server: Arc<Server>,
    pub(super) quirks: BTreeSet<Quirk>,
    pub(super) deadline: Instant,
    pub(super) cancel: Cancel,
    /// What came back. It stays empty if the library made no request.
    pub(super) answer: Arc<Mutex<Option<std::result::Result<Answer, NoAnswer>>>>,
}

impl Transport {
    fn exchange(&self, request: Request<Bytes>) -> Result<StreamingResponse> {
        let mut body: Value = serde_json::from_slice(request.body()).map_err(Error::instance)?;
        let endpoint = match request.uri().path() {
            "/chat/completions" => {
                simplify(&mut body, |it| self.quirks.contains(&it));
                "chat/completions"
            }
            "/responses" => "responses",
            // It is the one parameter that the library puts into an address, besides a key.
            path if path.ends_with(":streamGenerateContent") => &format!("{path}?alt=sse"),
            path => path,
        };
        let answer = self.server.post(
            endpoint,
            request.headers(),
            &body,
            self.deadline,
            &self.cancel,
        );
        let success = answer.as_ref().ok().filter(|it| it.status.is_success());
        let events = success.map(|it| match serde_json::from_str::<Value>(&it.body) {
            // Some servers answer a request for a stream with one whole document.
            Ok(whole) if !endpoint.starts_with("/api/") => format!("data: {whole}\n\n"),
            _ => it.body.clone(),
        });
        *self.answer.lock() = Some(answer);
        let events = futures::stream::iter([Ok(Bytes::from(events.ok_or(Error::StreamEnded)?))]);
        let mut response = Response::new(Box::pin(events) as BoxedStream);
        response
            .headers_mut()
            .insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
        Ok(response)
    }
}

/// Darner asks only for streams, so the other two methods refuse.
impl HttpClientExt for Transport {
    fn send<T: Into<Bytes> + Send, U: From<Bytes> + Send + 'static>(
        &self,
        _: Request<T>,
    ) -> impl Future<Output = Result<Response<LazyBody<U>>>> + Send + 'static {
        std::future::ready(Err(Error::StreamEnded))
    }

    fn send_multipart<U: From<Bytes> + Send + 'static>(
        &self,
        _: Request<MultipartForm>,
    ) -> impl Future<Output = Result<Response<LazyBody<U>>>> + Send + 'static {
        std::future::ready(Err(Error::StreamEnded))
    }

    async fn send_streaming<T: Into<Bytes> + Send>(
        &self,
        request: Request<T>,
    ) -> Result<StreamingResponse> {
        self.exchange(request.map(Into::into))
    }
}
