//! Teammates' records. Each is a claim: it is read as data, and nothing in it is run.

use darner_domain::{DefectId, Exchanged, News, RepositoryId, Result, TeamRecord, content_id};
use darner_store::Filed;
use serde_json::Value;

use super::Team;
use crate::context::RepositoryContext;
use crate::landing::Landings;

pub(super) const LARGEST_RECORD: usize = 4 << 20;
const MOST_NOTED: usize = 10;

/// `name` is what it lies under, and `content` the name that its bytes have.
pub(super) fn read(
    repository_id: &RepositoryId,
    (name, content): (&str, &str),
    body: Option<Vec<u8>>,
) -> Filed {
    let checked = match &body {
        None => Err("it is larger than 4 MB".to_owned()),
        Some(_) if name != content => {
            Err("its content does not fit its name, so it is damaged".to_owned())
        }
        Some(body) => defect_in(repository_id, body),
    };
    let known_as = if name.is_empty() { content } else { name };
    let shown = String::from_iter(known_as.chars().filter(char::is_ascii_hexdigit).take(8));
    Filed {
        // By its content, so that a damaged copy does not keep the sound one out.
        id: content.to_owned(),
        body: body.filter(|_| checked.is_ok()).unwrap_or_default(),
        about: checked.map_err(|why| format!("The record {shown} is set aside: {why}.")),
        is_own: false,
    }
}

fn defect_in(repository_id: &RepositoryId, body: &[u8]) -> std::result::Result<DefectId, String> {
    let damaged = |error: serde_json::Error| {
        format!(
            "it is damaged ({})",
            String::from_iter(error.to_string().chars().take(100))
        )
    };
    let data: Value = serde_json::from_slice(body).map_err(damaged)?;
    if data["version"].as_u64() > Some(TeamRecord::VERSION.into()) {
        return Err("a newer Darner wrote it. Upgrade to read it".to_owned());
    }
    let record: TeamRecord = serde_json::from_slice(body).map_err(damaged)?;
    let is_hex = |id: &str, length| {
        id.len() == length && id.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    };
    let (mut ids, mut is_sound) = (
        vec![&*record.defect_id],
        (1..1 << 42).contains(&record.at) && !body.contains(&b'\n'),
    );
    match &record.news {
        News::Proof(patch) => {
            ids.extend(
                [&*patch.candidate_id, &patch.proof.id]
                    .into_iter()
                    .chain(patch.revises.as_deref()),
            );
            is_sound &= [&patch.proof.base_commit, &patch.proof.binding.base_tree]
                .iter()
                .all(|it| is_hex(it, 40));
            is_sound &= patch
                .logs
                .iter()
                .all(|(id, text)| *id == content_id([text]));
        }
        News::Decision {
            decision, order, ..
        } => {
            ids.extend([&decision.id, &*decision.candidate_id]);
            is_sound &= *order > 1 << 40
                && decision
                    .landing
                    .as_ref()
                    .and_then(|it| it.commit())
                    .is_none_or(|it| is_hex(it, 40));
        }
        News::Defect {
            first_seen, commit, ..
        } => {
            is_sound &= (0..=record.at).contains(first_seen)
                && commit.as_ref().is_none_or(|it| is_hex(it, 40));
        }
        _ => {}
    }
    if record.repository_id != *repository_id {
        Err("it is about another repository".to_owned())
    } else if !is_sound || !ids.iter().all(|it| is_hex(it, 16)) {
        Err("it is damaged (an id or a time cannot be)".to_owned())
    } else {
        Ok(record.defect_id)
    }
}

impl Team<'_> {
    /// Records this machine's own work first, so that each decision says truly what its author had seen.
    pub(super) fn take_in(
        &self,
        repo: &RepositoryContext,
        arrivals: &[Filed],
        exchanged: &mut Exchanged,
    ) -> Result<()> {
        repo.refuse_if_shallow()?;
        let repository = &repo.repository;
        Landings(self).note_pushes(Some(&repository.id))?;
        let alone = self.home.lock(&content_id(["team", &repository.id]))?;
        self.store.forget_set_aside_before(TeamRecord::VERSION)?;
        // The second round finds how the defects stand that the first has told of.
        for _ in 0..2 {
            let gathered = self.gather(repo, &mut exchanged.notes)?;
            self.settle(repo, true)?;
            if gathered == 0 {
                break;
            }
        }
        let (usable, aside): (Vec<_>, Vec<_>) = arrivals.iter().partition(|it| it.about.is_ok());
        exchanged.received += self.store.add_records(&repository.id, &usable, &[])?;
        self.store.add_records(&repository.id, &aside, &[])?;
        exchanged.notes.extend(
            aside
                .iter()
                .filter_map(|it| it.about.clone().err())
                .take(MOST_NOTED),
        );
        exchanged.notes.extend(
            (aside.len() > MOST_NOTED)
                .then(|| format!("{} more are set aside.", aside.len() - MOST_NOTED)),
        );
        exchanged.waiting = self.settle(repo, false)?;
        drop(alone);
        Landings(self).note_pushes(Some(&repository.id))
    }
}
