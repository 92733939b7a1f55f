use std::fs::{self, File};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};
use ureq::Agent;

use super::process::{Group, start_display};
use super::{Home, PATIENCE, eventually};

/// A WebDriver session with a new `darner-desktop`, on a display of its own.
pub(super) struct Driver {
    http: Agent,
    url: String,
    pub(super) display: String,
    _driver: Group,
    _display: Group,
}

impl Driver {
    pub(super) fn start(home: &Home, variables: &[(&str, &str)]) -> Self {
        let (display_server, display) = start_display();
        let free = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
        let port = free.unwrap().port();
        let log = home.path().join("window.log");
        let process = Group::spawn(
            home.command("WebKitWebDriver")
                .args(["--host=127.0.0.1", &format!("--port={port}")])
                .env("TAURI_WEBVIEW_AUTOMATION", "true")
                .env("DISPLAY", &display)
                .env("GDK_BACKEND", "x11")
                .env("NO_AT_BRIDGE", "1")
                // Keeps it from the developer's keychain, tray and notifications.
                .env(
                    "DBUS_SESSION_BUS_ADDRESS",
                    format!("unix:path={}/no-bus", home.path().display()),
                )
                .envs(variables.iter().copied())
                .stdout(Stdio::null())
                .stderr(File::create(&log).unwrap()),
        );
        let http = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE));
        let mut driver = Self {
            http: http.build().into(),
            url: format!("http://127.0.0.1:{port}"),
            display,
            _driver: process,
            _display: display_server,
        };
        eventually(|| driver.get("status")).expect("WebKitWebDriver starts");

        let options = json!({ "binary": env!("CARGO_BIN_EXE_darner-desktop") });
        let request =
            json!({ "capabilities": { "alwaysMatch": { "webkitgtk:browserOptions": options } } });
        let session = driver.post("session", request).unwrap_or_else(|error| {
            panic!(
                "The window did not open: {error}\n{:?}",
                fs::read_to_string(&log)
            )
        });
        driver.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        driver
    }

    pub(super) fn get(&self, path: &str) -> Result<Value, String> {
        value_of(self.http.get(format!("{}/{path}", self.url)).call())
    }

    pub(super) fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        value_of(
            self.http
                .post(format!("{}/{path}", self.url))
                .send_json(body),
        )
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Should this fail, the window still goes with the driver's process group.
        let _ = self.http.delete(&self.url).call();
    }
}

fn value_of(reply: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, String> {
    let mut reply = reply.map_err(|error| error.to_string())?;
    let mut body: Value = reply
        .body_mut()
        .read_json()
        .map_err(|error| error.to_string())?;
    if reply.status().is_success() {
        Ok(body["value"].take())
    } else {
        Err(body["value"].to_string())
    }
}
