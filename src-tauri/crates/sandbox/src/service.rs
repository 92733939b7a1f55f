//! A server that the tests need, and that is started in the sandbox for each run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, Mention, Permission, Result, content_id};
use serde::{Deserialize, Serialize};

use crate::host;
use crate::needs::{Needs, program_needs};
use crate::policy::Policy;

const POSTGRES: &str = r#"cd "$DARNER_SERVICE_DIR"
[ -d data ] || initdb --pgdata=data --auth=trust --username=postgres --encoding=UTF8 --no-sync || exit
exec postgres -D data -p "$PORT" -k "$TMPDIR" -c fsync=off"#;
const REDIS: &str = r#"exec redis-server --port "$PORT" --dir "$DARNER_SERVICE_DIR" --save 60 1"#;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    /// A line for `sh` that stays in the foreground. `postgres` and `redis` need none.
    pub command: Option<String>,
    /// It is ready when this port answers.
    pub port: Option<u16>,
    /// It is ready when this line succeeds.
    pub ready: Option<String>,
    /// Runs when it is first ready, to create databases and the like.
    pub setup: Option<String>,
    /// For the tests, and for the lines above.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl Service {
    /// Fills in what a known server leaves out, and adds its programs to `needs`. Gives a value
    /// that changes with the service and with its program.
    pub fn complete(&mut self, needs: &mut Needs) -> Result<String> {
        let program = match (&self.command, self.name.as_str()) {
            (Some(_), _) if self.port.is_none() && self.ready.is_none() => {
                return Err(self.unusable(
                    "has neither `port` nor `ready`",
                    "Give one, so that the tests can wait for it.",
                ));
            }
            (Some(line), _) => {
                needs.merge(program_needs(line));
                None
            }
            (None, "postgres") => {
                let port = *self.port.get_or_insert(5432);
                let url = format!("postgresql://postgres@127.0.0.1:{port}/postgres");
                let env = [
                    ("DATABASE_URL", &*url),
                    ("PGHOST", "127.0.0.1"),
                    ("PGPORT", &port.to_string()),
                    ("PGUSER", "postgres"),
                ];
                self.preset(POSTGRES, "pg_isready --quiet", &env);
                Some(host::program("initdb").or_else(debians_initdb))
            }
            (None, "redis") => {
                let port = *self.port.get_or_insert(6379);
                let ready = r#"redis-cli -p "$PORT" ping | grep -q PONG"#;
                self.preset(
                    REDIS,
                    ready,
                    &[("REDIS_URL", &format!("redis://127.0.0.1:{port}"))],
                );
                Some(host::program("redis-server"))
            }
            (None, _) => {
                return Err(self.unusable(
                    "has no `command`",
                    "Give one. Only `postgres` and `redis` need none.",
                ));
            }
        };
        let mut stamp = String::new();
        if let Some(found) = program {
            let program = found.and_then(|it| it.canonicalize().ok());
            let program = program.ok_or_else(|| {
                self.unusable(
                    "is not installed",
                    "Install its server, and put it on the PATH.",
                )
            })?;
            needs.path.extend(program.parent().map(Into::into));
            needs.read.extend(host::installation(&program));
            needs
                .read
                .extend(program.ancestors().nth(2).map(data_files));
            stamp = host::stamp(&program);
        }
        for line in self.ready.iter().chain(&self.setup) {
            needs.merge(program_needs(line));
        }
        Ok(content_id([stamp, serde_json::json!(self).to_string()]))
    }

    /// On macOS its port is one of the machine's, which a repository may not open by itself.
    pub(crate) fn check_shared_port(&self, policy: &Policy) -> Result<()> {
        let is_open = |port: &u16| policy.network || policy.loopback || policy.ports.contains(port);
        match self.port.filter(|it| !is_open(it)) {
            None => Ok(()),
            Some(port) => Err(self.unusable(
                &format!("needs port {port}. On macOS the sandbox has no ports of its own"),
                &format!(
                    "Let it use this Mac's port with {allow}.",
                    allow = Mention::Allow(Permission::Port(port))
                ),
            )),
        }
    }

    fn preset(&mut self, command: &str, ready: &str, env: &[(&str, &str)]) {
        self.command = Some(command.to_owned());
        self.ready.get_or_insert_with(|| ready.to_owned());
        for (name, value) in env {
            self.env
                .entry((*name).to_owned())
                .or_insert_with(|| (*value).to_owned());
        }
    }

    fn unusable(&self, cause: &str, step: &str) -> Error {
        let cause = format!("The service `{}` of darner.toml {cause}.", self.name);
        Error::new(ErrorCode::TestsCannotStart, cause, step)
    }
}

/// Debian and Ubuntu keep it off the PATH.
fn debians_initdb() -> Option<PathBuf> {
    let folder = Path::new("/usr/lib/postgresql");
    let versions = host::names_in(folder)
        .into_iter()
        .filter_map(|it| it.parse::<u32>().ok());
    let programs = versions.map(|it| folder.join(format!("{it}/bin/initdb")));
    programs.filter(|it| it.exists()).max()
}

/// The `share` of a prefix such as `~/.local` holds the user's own data too.
fn data_files(prefix: &Path) -> PathBuf {
    match prefix.join("share/postgres.bki").exists() || prefix.join("conda-meta").exists() {
        true => prefix.join("share"),
        false => prefix.join("share/postgresql"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_of_the_machine_needs_the_users_consent() {
        let service: Service = toml::from_str("name = 'redis'\nport = 6379").unwrap();
        for (settings, is_allowed) in [
            ("", false),
            ("ports = [5432]", false),
            ("ports = [6379]", true),
            ("loopback = true", true),
        ] {
            let checked = service.check_shared_port(&toml::from_str(settings).unwrap());
            assert_eq!(checked.is_ok(), is_allowed, "{settings}");
        }
    }
}
