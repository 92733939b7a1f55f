//! Opens pull requests, and takes their fate as a decision.

use darner_domain::{
    Cancel, Decision, DecisionKind, Error, ErrorCode, Feed, Hosted, Landing, Objection, Remedy,
    Repository, Request, Result, Service, Timestamp, now, unique_id,
};
use darner_forge::{Draft, RequestFate, Trouble};
use darner_git::{Checkout, Head, Write};
use darner_store::Record;

use super::{Landings, refusal};
use crate::Engine;
use crate::context::{Journal, RepositoryContext, Work};
use crate::queue::Branch;

/// Where a checkout's requests go.
pub(super) struct Forge {
    hosted: Hosted,
    remote: String,
    target: String,
}

impl Forge {
    /// Or the request would publish commits that the user has kept to themselves.
    pub(super) fn check_base(&self, checkout: &Checkout, base: &Head) -> Result<()> {
        let Self { remote, target, .. } = self;
        match checkout.is_published(&base.commit, &format!("{remote}/{target}"))? {
            true => Ok(()),
            false => Err(refusal(
                &format!(
                    "{target} has commits that {remote}/{target} lacks, and the request would hold them too."
                ),
                (
                    "Push it first, or name the branch that the request is for.",
                    Remedy::NameBranch,
                ),
            )),
        }
    }

    /// `creation` makes the branch first. It is taken back if the push fails.
    pub(super) fn push(
        &self,
        engine: &Engine,
        repo: &RepositoryContext,
        checkout: &Checkout,
        branch: &str,
        creation: Option<Write>,
    ) -> Result<()> {
        let creation = creation.unwrap_or_default();
        let work = Work::Push {
            creation: creation.clone(),
            branch: branch.to_owned(),
        };
        let pushed = engine.carry_out(&repo.repository, (work, None), |begun| {
            let writer = begun.writer(checkout, &repo.objects);
            writer.carry_out(&creation)?;
            writer.push(&self.remote, branch)
        });
        pushed.map(drop)
    }

    /// Opens the request of a branch that is pushed, and records `acceptance` with it.
    pub(super) fn open(
        &self,
        journal: &Journal<'_>,
        repository: &Repository,
        branch: &str,
        [title, body]: [&str; 2],
        acceptance: Decision,
    ) -> Result<Decision> {
        let Self { hosted, target, .. } = self;
        let intent = |after| {
            let work = Work::OpenRequest {
                hosted: hosted.clone(),
                branch: branch.to_owned(),
                target: target.clone(),
                after,
            };
            (work, Some(Record::Decision(acceptance.clone())))
        };
        let draft = Draft {
            branch,
            target,
            title,
            body,
        };
        let found = darner_forge::find_request(hosted, branch, target, journal.cancel());
        let opened = found.and_then(|found| {
            let last = found.as_ref().map_or(0, |(it, _)| it.number);
            journal.engine.carry_out(repository, intent(last), |begun| {
                // An earlier call may have timed out after the host opened the request.
                begun.set_request(match found {
                    Some((open, true)) => open,
                    _ => darner_forge::open_request(hosted, &draft, journal.cancel())?,
                });
                Ok(())
            })
        });
        match opened {
            Ok(Some(Record::Decision(decision))) => Ok(decision),
            Ok(_) => Ok(acceptance),
            Err(error) => Err(Error {
                code: ErrorCode::Unfinished,
                next_step: format!(
                    "{} The branch {branch} has been pushed; accepting again goes on from there.",
                    error.next_step
                ),
                ..error
            }),
        }
    }
}

impl Landings<'_> {
    /// The connected project of one of the checkout's remotes, with that remote's name.
    pub(crate) fn host_of(&self, repo: &RepositoryContext) -> Result<(Hosted, String)> {
        let remotes = repo.checkout.remotes();
        let own = self
            .store
            .sources()?
            .into_iter()
            .filter(|it| it.repository.id == repo.repository.id);
        let mut forges = own.filter_map(|source| match source.feed {
            Feed::Hosted(hosted) if hosted.service != Service::Sentry => {
                let (remote, _) = remotes
                    .iter()
                    .find(|(_, url)| darner_forge::is_remote_of(url, &hosted))?;
                Some((hosted, remote.clone()))
            }
            _ => None,
        });
        forges.next().ok_or_else(|| {
            refusal(
                "No remote of this checkout is a project that is connected.",
                ("Connect its project on GitHub or GitLab.", Remedy::Connect),
            )
        })
    }

    pub(super) fn forge_of(&self, branch: &Branch) -> Result<Forge> {
        let repo = &branch.repo;
        let (checkout, (hosted, remote)) = (&repo.checkout, self.host_of(repo)?);
        let head = branch.tip()?.head;
        let target = head.branch.clone().ok_or_else(|| {
            refusal(
                "No branch is checked out.",
                ("Name the one that the request is for.", Remedy::NameBranch),
            )
        })?;
        let forge = Forge {
            hosted,
            remote,
            target,
        };
        forge.check_base(checkout, &head).map(|()| forge)
    }

    /// Records what became of the open requests on `hosted`.
    pub(crate) fn follow_requests(
        &self,
        repo: &RepositoryContext,
        hosted: &Hosted,
        cancel: &Cancel,
        tell: &dyn Fn(String),
    ) -> std::result::Result<(), Trouble> {
        for landed in self
            .store
            .landings(Some(&repo.repository.id), Timestamp::MAX)?
        {
            let Some(Landing::Request {
                commit, request, ..
            }) = &landed.acceptance.landing
            else {
                continue;
            };
            if landed.is_reverted
                || (&request.hosted.url, &request.hosted.project) != (&hosted.url, &hosted.project)
            {
                continue;
            }
            // With the token that the source has now.
            let request = Request {
                hosted: hosted.clone(),
                ..request.clone()
            };
            let next = |by: Option<String>| Decision {
                id: unique_id().into(),
                actor: by.unwrap_or_else(|| hosted.service.name().to_owned()),
                decided_at: now(),
                ..landed.acceptance.clone()
            };
            let (decision, fate) = match darner_forge::fate_of(&request, cancel)? {
                RequestFate::Open => continue,
                RequestFate::Merged { commit: merge, by } => {
                    let landing = Landing::Merged {
                        commit: merge.unwrap_or_else(|| commit.clone()),
                        request: request.clone(),
                    };
                    (
                        Decision {
                            landing: Some(landing),
                            ..next(by)
                        },
                        "merged",
                    )
                }
                RequestFate::Closed { by } => {
                    let rejection = Decision {
                        decision: DecisionKind::Rejected,
                        reason: Some("Its request was closed without being merged.".to_owned()),
                        category: Some(Objection::Other),
                        overrode: None,
                        landing: None,
                        ..next(by)
                    };
                    (rejection, "closed")
                }
            };
            // This also settles an undo that closed the request and was then killed.
            let _deciding = self.lock_checkout(&landed.repository)?;
            if self.store.decisions(&decision.candidate_id)?.last() == Some(&landed.acceptance) {
                self.store
                    .add_decision(&decision, Some(&landed.repository))?;
                tell(format!("{} was {fate}: {}", request.url, landed.summary));
            }
        }
        Ok(())
    }
}
