//! A session bus of the test's own, with a scripted tray and notification server on it.

use std::collections::HashMap;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use zbus::blocking::{Connection, connection};
use zbus::zvariant::OwnedValue;

use super::Home;
use super::process::Group;

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
const NOTIFICATIONS_PATH: &str = "/org/freedesktop/Notifications";

type Heard = Arc<Mutex<Vec<String>>>;

pub(crate) struct Desktop {
    pub(crate) address: String,
    pub(crate) icons: Heard,
    pub(crate) titles: Heard,
    connection: Connection,
    _bus: Group,
}

impl Desktop {
    pub(crate) fn start(home: &Home) -> Self {
        // It names no services, so the bus starts none of this machine's.
        let rules = "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/>";
        let socket = home.path().join("bus");
        let file = home.path().join("bus.conf");
        let config = format!(
            "<busconfig><type>session</type><listen>unix:path={}</listen><policy context='default'>{rules}</policy></busconfig>",
            socket.display()
        );
        fs::write(&file, config).unwrap();
        let mut daemon = Command::new("dbus-daemon");
        daemon
            .args(["--nofork", "--print-address", "--config-file"])
            .arg(file);
        let mut bus = Group::spawn(daemon.stdout(Stdio::piped()));
        let address = bus.first_line();

        let (icons, titles) = (Heard::default(), Heard::default());
        let connection = connection::Builder::address(address.as_str())
            .and_then(|it| it.serve_at("/StatusNotifierWatcher", Tray(icons.clone())))
            .and_then(|it| it.serve_at(NOTIFICATIONS_PATH, Notifications(titles.clone())))
            .and_then(|it| {
                it.name("org.kde.StatusNotifierWatcher")?
                    .name(NOTIFICATIONS)?
                    .build()
            })
            .unwrap();
        Self {
            address,
            icons,
            titles,
            connection,
            _bus: bus,
        }
    }

    pub(crate) fn click_the_last_notification(&self) {
        let click = (u32::try_from(self.titles.lock().len()).unwrap(), "default");
        self.connection
            .emit_signal(
                None::<&str>,
                NOTIFICATIONS_PATH,
                NOTIFICATIONS,
                "ActionInvoked",
                &click,
            )
            .unwrap();
    }
}

struct Tray(Heard);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Tray {
    fn register_status_notifier_item(&self, service: String) {
        self.0.lock().push(service);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

struct Notifications(Heard);

/// The program, a notification to replace, icon, title, body, actions, hints and timeout.
type Notification = (
    String,
    u32,
    String,
    String,
    String,
    Vec<String>,
    HashMap<String, OwnedValue>,
    i32,
);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    fn notify(&self, notification: Notification) -> u32 {
        let mut titles = self.0.lock();
        titles.push(notification.3);
        u32::try_from(titles.len()).unwrap()
    }
}
