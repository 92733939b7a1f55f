//! What the user allows one checkout's tests.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use darner_domain::{Error, IoContext, Repository, Result};
use darner_sandbox::FIRST_OPEN_PORT;
use toml_edit::{Item, value};

use super::file::{WITHHOLD, add_to_list, edit_repository};

/// What to add to one checkout's sandbox.
#[derive(Clone, Debug, Default, serde::Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct Allowance {
    /// Withdraws all that was allowed before.
    pub reset: bool,
    pub network: bool,
    /// Only on macOS.
    pub loopback: bool,
    pub no_sandbox: bool,
    /// Lets altered code and made-up inputs reach what the tests can reach.
    pub experiments: bool,
    pub ports: Vec<u16>,
    pub sockets: Vec<PathBuf>,
    pub env: Vec<String>,
    pub read: Vec<PathBuf>,
    pub include: Vec<String>,
}

impl Allowance {
    pub(crate) fn write(&self, file: &Path, repository: &Repository) -> Result<()> {
        edit_repository(file, repository, |table| {
            if let Some(table) = table.as_table_like_mut().filter(|_| self.reset) {
                let allowed = table.iter().map(|(key, _)| key.to_owned());
                for key in allowed.filter(|key| key != WITHHOLD).collect::<Vec<_>>() {
                    table.remove(&key);
                }
            }
            self.add_to(table)
        })
    }

    fn add_to(&self, table: &mut Item) -> Result<()> {
        if let Some(bad) = self
            .env
            .iter()
            .find(|name| name.is_empty() || name.contains('='))
        {
            return Err(Error::bad_input(
                format!(
                    "`{}=…` is not the name of a variable.",
                    bad.split('=').next().unwrap_or_default()
                ),
                "Give the name alone. Its value is taken from your environment at each run.",
            ));
        }
        if self.network {
            table["network"] = value(true);
        }
        if self.loopback && !cfg!(target_os = "macos") {
            return Err(Error::bad_input(
                "Only macOS needs this. Here the sandbox has a loopback of its own.",
                "To reach a server of this machine, allow its port.",
            ));
        } else if self.loopback {
            table["loopback"] = value(true);
        }
        if self.no_sandbox {
            table["isolation"] = value("none");
        }
        if self.experiments {
            table["experiments"] = value(true);
        }
        let real = |path: &PathBuf| Ok(path.canonicalize().at(path)?.display().to_string());
        let read = self.read.iter().map(real).collect::<Result<Vec<_>>>()?;
        let sockets = self
            .sockets
            .iter()
            .map(|it| socket(it))
            .collect::<Result<Vec<_>>>()?;
        for &port in &self.ports {
            if port < FIRST_OPEN_PORT {
                let cause =
                    format!("The sandbox cannot open port {port}, since that takes root's rights.");
                return Err(Error::bad_input(
                    cause,
                    format!(
                        "Let the server use one from {FIRST_OPEN_PORT} up, or allow the network."
                    ),
                ));
            }
            let mut known = table
                .get("ports")
                .and_then(Item::as_array)
                .cloned()
                .unwrap_or_default();
            if known.iter().all(|it| it.as_integer() != Some(port.into())) {
                known.push(i64::from(port));
                table["ports"] = value(known);
            }
        }
        for (key, added) in [
            ("sockets", &sockets),
            ("env", &self.env),
            ("read", &read),
            ("include", &self.include),
        ] {
            add_to_list(table, key, added);
        }
        Ok(())
    }
}

/// Links stay in its path, since the tests know it by that name.
fn socket(path: &Path) -> Result<String> {
    match path.metadata().at(path)?.file_type().is_socket() {
        true => Ok(std::path::absolute(path).at(path)?.display().to_string()),
        false => Err(Error::bad_input(
            format!("{} is no socket.", path.display()),
            "Name the socket itself, such as /var/run/postgresql/.s.PGSQL.5432.",
        )),
    }
}
