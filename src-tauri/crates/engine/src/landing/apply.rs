//! Edits the working tree from a model's reply.

use std::path::Path;
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, ErrorCode, Result, Role};
use darner_locate::Withheld;
use darner_patch::Abbreviated;
use serde::Serialize;

use super::Landings;
use crate::Input;

const MERGE_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Serialize)]
pub struct Applied {
    pub changed: Vec<String>,
    /// Those of them that are gone.
    pub deleted: Vec<String>,
    pub diff: String,
}

impl Landings<'_> {
    /// All or nothing. A model is asked only to merge a snippet that no rule can.
    pub fn apply(
        &self,
        folder: &Path,
        reply: Input,
        use_model: bool,
        cancel: &Cancel,
    ) -> Result<Applied> {
        let repo = self.connect(folder)?;
        let bytes = reply.into_bytes()?;
        let (reply, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            return Err(refusal(
                "The reply is not UTF-8, so its edits cannot be read exactly.".to_owned(),
                "Save it as UTF-8.",
            ));
        }
        let _editing = self.lock_checkout(&repo.repository)?;
        let now = repo.snapshot_for(&bytes)?;
        let merge = |edit: &Abbreviated| {
            if Withheld::new(&now.tree, &repo.withheld()?)?.covers(edit.path) {
                let cause = format!(
                    "The snippet for {} takes a model to merge, and that file is withheld.",
                    edit.path
                );
                return Err(refusal(cause, "Give the change as a SEARCH/REPLACE block."));
            }
            let models = self
                .models(&repo.settings, &[Role::Apply], cancel)?
                .ok_or_else(crate::settings::no_model)?;
            self.ledger(&repo.settings, None, "")
                .consult(&models, cancel)
                .merge(edit, Instant::now() + MERGE_TIME)
        };
        let can_merge = use_model
            && repo
                .settings
                .role_assignment()?
                .iter()
                .any(|it| it.2 == Role::Apply);
        let patch =
            darner_patch::from_reply_merging(&reply, &now.tree, can_merge.then_some(&merge as _))?;
        let patched = now.tree.patched(&patch)?;
        cancel.check()?;
        // git refuses what the snapshot does not show, such as an ignored file in the way.
        let write = repo
            .checkout
            .plan_edit(&now, &patched)
            .map_err(|error| match error.code {
                ErrorCode::Git => refusal(
                    format!("Nothing was written. {error}"),
                    "Check that git does not ignore the files that it names.",
                ),
                _ => error,
            })?;
        self.write(&repo, &repo.checkout, write, None)?;
        Ok(Applied {
            deleted: patch
                .files
                .iter()
                .filter(|(_, file)| file.is_none())
                .map(|(path, _)| path.clone())
                .collect(),
            changed: patch.files.into_keys().collect(),
            diff: now.tree.diff(&patched)?,
        })
    }
}

fn refusal(cause: String, next_step: &str) -> Error {
    Error::new(ErrorCode::PatchRefused, cause, next_step)
}
