//! One queue for a team, by way of records on their own git remote.

mod claims;
mod gathering;
mod people;
mod receiving;
mod settling;
mod suggestions;

use std::collections::HashSet;
use std::path::Path;

use darner_domain::{
    Cancel, Error, ErrorCode, Exchanged, Remedy, Repository, RepositoryId, Result, Stage,
    SyncState, counted, now,
};
use darner_git::Checkout;
use darner_redact::Redacted;
pub use people::Assignee;
use receiving::{LARGEST_RECORD, read};
pub use suggestions::{Suggested, Withheld};
use toml_edit::value;

use crate::Observer;
use crate::context::{RepositoryContext, service};
use crate::input::text_in;
use crate::settings::{SyncTable, edit_table, replace};

service!(
    /// Shares the queue with teammates.
    Team,
    team
);

/// Each is lost only to a teammate's push that got through.
const MOST_PUSHES: usize = 20;
const LARGEST_BUNDLE_MB: u64 = 1024;

/// What is null stays as it is.
#[derive(Clone, Debug, Default, serde::Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct SyncChoice {
    pub remote: Option<String>,
    pub reference: Option<String>,
    pub follows_codeowners: Option<bool>,
}

impl Team<'_> {
    pub fn sync_state(&self, folder: &Path) -> Result<SyncState> {
        let repo = self.connect(folder)?;
        let own = repo.settings.sync.get(&repo.repository.path);
        let SyncTable {
            remote,
            reference,
            codeowners,
        } = own.cloned().unwrap_or_default();
        let (synced_at, error) = self.store.last_sync(&repo.repository.path)?;
        let waiting = self.store.waiting_records(&repo.repository.id)?;
        Ok(SyncState {
            is_enabled: own.is_some(),
            follows_codeowners: codeowners,
            me: repo.me(),
            waiting: waiting.iter().filter(|(.., is_own)| !is_own).count() as u32,
            set_aside: self.store.set_aside(&repo.repository.id)?,
            repository: repo.repository,
            remote,
            reference,
            synced_at,
            error,
        })
    }

    /// Opts the checkout in, or with `None` out. Nothing is sent yet, and what has arrived stays.
    pub fn switch_sync(&self, folder: &Path, choice: Option<&SyncChoice>) -> Result<SyncState> {
        let (repo, known) = (self.connect(folder)?, self.sync_state(folder)?);
        let chosen = choice.map(|it| {
            let typed = |text: &Option<String>, usual: &String| {
                text.as_deref()
                    .map_or(usual.clone(), |it| it.trim().to_owned())
            };
            (
                typed(&it.remote, &known.remote),
                typed(&it.reference, &known.reference),
                it.follows_codeowners.unwrap_or(known.follows_codeowners),
            )
        });
        if let Some((remote, reference, _)) = &chosen {
            repo.refuse_if_shallow()?;
            repo.checkout
                .sync_ref(&repo.objects, remote, reference, &Cancel::default())?;
            self.store.add_checkout(&repo.repository)?;
        }
        let _editing = self.home.lock("settings")?;
        edit_table(
            &self.home.settings(),
            ("sync", &repo.repository.path),
            |table| {
                table
                    .as_table_like_mut()
                    .into_iter()
                    .for_each(|it| it.clear());
                if let Some((remote, reference, codeowners)) = chosen {
                    (table["remote"], table["ref"], table["codeowners"]) =
                        (value(remote), value(reference), value(codeowners));
                }
                Ok(())
            },
        )?;
        self.sync_state(folder)
    }

    /// With no connection it fails, and loses nothing: the next one catches up.
    pub fn sync(&self, folder: &Path, observer: &Observer) -> Result<Exchanged> {
        let repo = self.connect(folder)?;
        let table = repo.settings.sync.get(&repo.repository.path).ok_or_else(|| {
            Error::bad_input(
                format!("{} does not sync, so nothing was sent.", repo.repository.name),
                ("Sync shares its defects, patches and decisions with all who can read its remote.", Remedy::EnableSync),
            )
        })?;
        observer.step(
            Stage::Snapshot,
            format!("Exchanging records with {}", table.remote),
        );
        let exchanged = self.exchange(&repo, table, &observer.cancel).map_err(|error| match error.code {
            ErrorCode::Git => Error::new(
                ErrorCode::ServiceFailed,
                format!("The records could not be exchanged with {}. {error}", table.remote),
                ("Nothing is lost, and the next sync catches up. If the host allows only branches, use the ref refs/heads/darner-team.", Remedy::EnableSync),
            ),
            _ => error,
        });
        self.store
            .note_sync(&repo.repository.path, exchanged.as_ref().map(|_| now()))?;
        exchanged
    }

    fn exchange(
        &self,
        repo: &RepositoryContext,
        table: &SyncTable,
        cancel: &Cancel,
    ) -> Result<Exchanged> {
        let sync_ref =
            repo.checkout
                .sync_ref(&repo.objects, &table.remote, &table.reference, cancel)?;
        self.refuse_to_share_other_clones(repo, &table.remote)?;
        let (id, mut exchanged) = (&repo.repository.id, Exchanged::default());
        let mut stock = sync_ref.fetch()?;
        for pushes in 1.. {
            let (listing, [usable, aside]) = (stock.listing()?, self.store.record_ids(id)?);
            let unknown = listing
                .iter()
                .filter(|(_, content)| !usable.contains(content) && !aside.contains(content));
            let arrivals = unknown.map(|(name, content)| {
                read(id, (name, content), stock.read(content, LARGEST_RECORD))
            });
            self.take_in(repo, &Vec::from_iter(arrivals), &mut exchanged)?;
            let [mut unsent, _] = self.store.record_ids(id)?;
            for (name, _) in listing.iter().filter(|(name, content)| name == content) {
                unsent.remove(name);
            }
            let bodies = self.sendable(id, &unsent, &mut exchanged.notes)?;
            if bodies.is_empty() {
                break;
            }
            let Err(refusal) = sync_ref.add(&stock, &bodies) else {
                exchanged.sent = bodies.len() as u32;
                break;
            };
            let moved = sync_ref.fetch()?;
            if moved.is_the_same_as(&stock) || pushes == MOST_PUSHES {
                return Err(refusal);
            }
            stock = moved;
        }
        Ok(exchanged)
    }

    /// A record keeps its bytes, so one that holds a secret cannot be sent. An earlier release or a
    /// teammate may have let it through. One that was masked since no longer fits its id.
    fn sendable(
        &self,
        repository_id: &RepositoryId,
        ids: &HashSet<String>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Redacted<Vec<u8>>>> {
        let bodies = self
            .store
            .record_bodies(repository_id, &Vec::from_iter(ids))?;
        let clean: Vec<_> = (bodies.into_iter())
            .filter(|it| ids.contains(&darner_git::name_for(it)))
            .filter_map(Redacted::if_clean)
            .collect();
        let note = format!(
            "Not sent, because of what looks like a secret or personal data: {}.",
            counted(ids.len() - clean.len(), "record")
        );
        if clean.len() < ids.len() && !notes.contains(&note) {
            notes.push(note);
        }
        Ok(clean)
    }

    /// Clones share one queue, so a private fork's defects would go out with those of its public origin.
    fn refuse_to_share_other_clones(&self, repo: &RepositoryContext, remote: &str) -> Result<()> {
        let projects = |checkout: &Checkout, is_wanted: &dyn Fn(&str) -> bool| {
            let remotes = checkout.remotes().into_iter().filter(|it| is_wanted(&it.0));
            Vec::from_iter(remotes.map(|(_, url)| darner_forge::place_of(&url)))
        };
        let own = projects(&repo.checkout, &|name| name == remote);
        let Repository { id, path, .. } = &repo.repository;
        for other in self
            .repositories()?
            .iter()
            .filter(|it| it.id == *id && it.path != *path)
        {
            let theirs = Checkout::open(Path::new(&other.path))
                .map(|it| projects(&it, &|name| name == "origin" || name == remote));
            if !theirs.is_ok_and(|all| all.iter().any(|it| own.contains(it))) {
                return Err(Error::bad_input(
                    format!(
                        "{} is a clone of this repository with another remote, or is gone. Its defects would be shared too, so nothing was sent.",
                        other.path
                    ),
                    (
                        "Take it off the list, or give each clone a DARNER_HOME of its own.",
                        Remedy::RemoveRepository,
                    ),
                ));
            }
        }
        Ok(())
    }

    /// All of the repository's records, one a line. It needs no opting in and no remote.
    pub fn write_bundle(&self, folder: &Path, file: &Path) -> Result<Exchanged> {
        let (repo, mut exchanged) = (self.connect(folder)?, Exchanged::default());
        self.take_in(&repo, &[], &mut exchanged)?;
        let [ids, _] = self.store.record_ids(&repo.repository.id)?;
        let bodies = self.sendable(&repo.repository.id, &ids, &mut exchanged.notes)?;
        let line = |body: &Redacted<Vec<u8>>| {
            format!(
                "{} {}\n",
                darner_git::name_for(body),
                String::from_utf8_lossy(body)
            )
        };
        replace(file, &String::from_iter(bodies.iter().map(line)))?;
        Ok(Exchanged {
            sent: bodies.len() as u32,
            ..exchanged
        })
    }

    pub fn read_bundles(&self, folder: &Path, files: &[std::path::PathBuf]) -> Result<Exchanged> {
        let (repo, mut exchanged, mut arrivals) =
            (self.connect(folder)?, Exchanged::default(), Vec::new());
        for file in files {
            let text = text_in(file, LARGEST_BUNDLE_MB)?;
            let lines = Vec::from_iter(
                text.lines()
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(|it| it.split_once(' ').unwrap_or(("", it))),
            );
            if !lines.is_empty() && lines.iter().all(|(name, _)| name.len() != 40) {
                return Err(Error::bad_input(
                    format!("{} is no bundle. Nothing was read.", file.display()),
                    "Give a bundle that Darner wrote.",
                ));
            }
            let arrival = |(name, body): (&str, &str)| {
                let fitting =
                    Some(body.as_bytes().to_vec()).filter(|it| it.len() <= LARGEST_RECORD);
                read(
                    &repo.repository.id,
                    (name, &darner_git::name_for(body.as_bytes())),
                    fitting,
                )
            };
            arrivals.extend(lines.into_iter().map(arrival));
        }
        self.take_in(&repo, &arrivals, &mut exchanged)?;
        Ok(exchanged)
    }

    /// For the watcher, which has nobody to tell of a failure but the window.
    pub(crate) fn sync_all(&self, observer: &Observer) {
        let paths = crate::settings::Settings::read(&self.home.settings())
            .map(|it| it.sync)
            .unwrap_or_default();
        let quiet = Observer {
            cancel: observer.cancel.clone(),
            listener: None,
        };
        for repository in self
            .repositories()
            .unwrap_or_default()
            .iter()
            .filter(|it| paths.contains_key(&it.path))
        {
            let before = self.store.last_sync(&repository.path).unwrap_or_default().1;
            let news = match self.sync(Path::new(&repository.path), &quiet) {
                Ok(done) => {
                    (done.received > 0).then(|| format!("Records from the team: {}", done.received))
                }
                Err(error) => (before.is_none() && error.code != ErrorCode::Cancelled)
                    .then_some(error.message),
            };
            news.into_iter().for_each(|it| {
                drop(observer.step(Stage::Watch, format!("{}: {it}", repository.name)))
            });
        }
    }
}

impl RepositoryContext {
    /// A repository is known by its first commit.
    fn refuse_if_shallow(&self) -> Result<()> {
        match self.checkout.is_shallow() {
            false => Ok(()),
            true => Err(Error::bad_input(
                "This clone is shallow, so its records could not be told to be of the team's repository.",
                "Run `git fetch --unshallow`, or in CI check out the whole history.",
            )),
        }
    }
}
