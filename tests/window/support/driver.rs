use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};
use ureq::Agent;

use super::process::{Group, start_display};
use super::{Home, PATIENCE, eventually};

/// A WebDriver session with a new `darner-desktop`, on a display of its own.
pub(super) struct Driver {
    // One agent keeps its connection alive; tauri-driver sometimes resets those that close.
    http: Agent,
    url: String,
    pub(super) display: String,
    _driver: Group,
    _display: Group,
}

impl Driver {
    pub(super) fn start(home: &Home, variables: &[(&str, &str)]) -> Self {
        let (display_server, display) = start_display();
        let [port, native_port] = [(); 2]
            .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|listener| listener.local_addr().unwrap().port().to_string());
        let process = Group::spawn(
            home.command("tauri-driver")
                .args(["--port", &port, "--native-port", &native_port])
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
                .stderr(Stdio::null()),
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
        eventually(|| driver.get("status")).expect("tauri-driver and WebKitWebDriver start");

        let options = json!({ "application": env!("CARGO_BIN_EXE_darner-desktop") });
        let request = json!({ "capabilities": { "alwaysMatch": { "tauri:options": options } } });
        let session = driver.post("session", request).expect("the window opens");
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
