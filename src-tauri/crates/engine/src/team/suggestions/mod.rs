//! Offers verified patches on a pull request, to people who need no Darner to take them.

mod comment;
mod file;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use darner_domain::{Cancel, Candidate, Defect, Error, ErrorCode, Result, Verdict};
use darner_forge::{Address, Commented};
use darner_git::Tree;
use darner_redact::Redacted;
pub use file::Withheld;
use file::{Content, Suggestion, Suggestions};
use serde::Serialize;

use super::Team;
use crate::context::RepositoryContext;
use crate::queue::Queue;
use crate::settings::replace;

/// What was written or posted.
#[derive(Debug, Serialize)]
pub struct Suggested {
    pub commit: String,
    pub patches: u32,
    /// One reason for each verified patch whose diff is left out.
    pub withheld: Vec<Withheld>,
    /// The open requests whose head is the commit. Empty for a file that was only written.
    pub requests: Vec<Commented>,
}

impl Team<'_> {
    /// Writes each open defect's best patch that was verified here, on the commit that is checked out.
    pub fn write_suggestions(&self, folder: &Path, file: &Path) -> Result<Suggested> {
        let repo = self.connect(folder)?;
        let commit = repo.checkout.head()?.commit;
        let defects = Queue(self).queue(Some(folder), false)?;
        let (mut patches, mut repaired, mut unrepaired) = (Vec::new(), Vec::new(), Vec::new());
        for defect in &defects {
            let patch = repo.suggestion(defect, &commit);
            match patch {
                Some(_) => repaired.push(defect.id.clone()),
                None => unrepaired.push(defect.id.clone()),
            }
            patches.extend(patch);
        }
        let mut suggestions = Suggestions {
            version: file::VERSION,
            repaired,
            unrepaired,
            commit: commit.clone(),
            patches,
        };
        // Another field can give away that a value in a diff is a secret. A masked diff is not the proven one.
        let (masked, mut withheld) = (Redacted::json(&suggestions), Vec::new());
        for (at, patch) in suggestions.patches.iter_mut().enumerate() {
            if matches!(&patch.content, Content::Diff(diff) if masked["patches"][at]["diff"] != *diff)
            {
                patch.content = Content::Withheld(Withheld::Secret);
            }
            if let Content::Withheld(why) = patch.content {
                withheld.push(why);
            }
        }
        replace(file, &format!("{:#}\n", *Redacted::json(&suggestions)))?;
        Ok(Suggested {
            commit,
            patches: (suggestions.patches.len() - withheld.len()) as u32,
            withheld,
            requests: Vec::new(),
        })
    }

    /// The files are data, and nothing is run. They cannot choose the commit, the host or the request.
    pub fn post_suggestions(
        &self,
        folder: &Path,
        files: &[PathBuf],
        revision: &str,
        address: &Address,
        cancel: &Cancel,
    ) -> Result<Suggested> {
        let repo = self.look_at(folder)?;
        let remotes = repo.checkout.remotes();
        let hosted = address.resolve(remotes.first().map(|(_, url)| url.as_str()))?;
        let base = repo.checkout.at_commit(&repo.objects, revision)?;
        let base = base.ok_or_else(|| {
            Error::bad_input(
                format!("This clone has no commit {revision}. Nothing was posted."),
                "Fetch it first.",
            )
        })?;
        let commit = base.head.commit;
        let mut patches = Vec::<Suggestion>::new();
        let (mut repaired, mut unrepaired) = (HashSet::new(), HashSet::new());
        for file in files {
            let read = Suggestions::read(file)?;
            if read.commit != commit {
                return Err(Error::new(
                    ErrorCode::Stale,
                    format!(
                        "The patches in {} are not for the commit {commit}. Nothing was posted.",
                        file.display()
                    ),
                    "Repair that commit, and write its suggestions again.",
                ));
            }
            repaired.extend(read.repaired);
            unrepaired.extend(read.unrepaired);
            for mut patch in read.patches {
                if let Content::Diff(diff) = &patch.content {
                    patch.content = checked(diff, &base.tree);
                }
                // Two shards can find one patch, for failures with one cause.
                let is_known = matches!(patch.content, Content::Diff(_))
                    && patches.iter().any(|it| it.content == patch.content);
                if patch.verdict == Verdict::Verified && !is_known {
                    patches.push(patch);
                }
            }
        }
        patches.sort_by_key(|it| it.confidence.level);
        let unrepaired = unrepaired.difference(&repaired).count() as u32;
        let comment = comment::comment(&commit, &patches, unrepaired);
        let text = Some(comment.text.as_str()).filter(|_| !patches.is_empty());
        let withdrawal = comment::withdrawal(&commit);
        let _posting = self.home.lock("comments")?;
        Ok(Suggested {
            requests: darner_forge::post_suggestions(&hosted, &commit, text, &withdrawal, cancel)?,
            patches: comment.shown,
            withheld: comment.withheld,
            commit,
        })
    }
}

impl RepositoryContext {
    fn suggestion(&self, defect: &Defect, commit: &str) -> Option<Suggestion> {
        let holds = |it: &&Candidate| {
            let proof = it.proof.as_ref();
            it.is_waiting()
                && it.stale.is_none()
                && proof.is_some_and(|it| it.base_commit == commit)
        };
        let best = defect.candidates.iter().find(holds)?;
        let (mut confidence, mut behaviour) = (best.confidence.clone(), best.behaviour.clone());
        let rows = behaviour
            .iter_mut()
            .flat_map(|it| [&mut it.call, &mut it.before, &mut it.after]);
        for text in rows.chain(&mut confidence.reasons) {
            *text = self.publishable(text);
        }
        Some(Suggestion {
            defect: self.publishable(&defect.title),
            summary: self.publishable(&best.summary),
            verdict: best.verdict,
            confidence,
            behaviour,
            changed: best.challenge().map_or(0, |it| it.changed),
            unchanged: best.challenge().map_or(0, |it| it.unchanged),
            content: match best.proof.as_ref()?.uncommitted {
                true => Content::Withheld(Withheld::Uncommitted),
                false => Content::of(best.diff.clone()?),
            },
        })
    }
}

/// Applies the diff and makes it anew, so that no other text can pass for one.
fn checked(diff: &str, base: &Tree) -> Content {
    // The ids in these lines may be shortened differently in another clone.
    fn lines(diff: &str) -> impl Iterator<Item = &str> {
        diff.split('\n').filter(|it| !it.starts_with("index "))
    }
    let remade = || {
        let edits = darner_patch::from_diff(diff.as_bytes(), base).ok()?;
        base.diff(&base.patched(&edits).ok()?).ok()
    };
    remade()
        .filter(|it| !it.is_empty() && lines(it).eq(lines(diff)))
        .map_or(Content::Withheld(Withheld::DoesNotApply), Content::of)
}
