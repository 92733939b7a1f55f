//! Cases leave as files, and come back.

use std::collections::HashMap;
use std::path::Path;

use darner_domain::{
    Case, CaseFilter, CaseImport, Error, ErrorCode, ExportFormat, Exported, Label, Result, Split,
    counted, now,
};
use darner_redact::Redacted;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Evaluations;
use super::decided::withhold_secrets;
use crate::input::text_in;

/// A case with all its candidates takes about 20 kB.
pub(super) const LARGEST_FILE_MB: u64 = 1024;

impl Evaluations<'_> {
    /// The blind set, and an edit that waits for its decision, come only when they are asked for.
    pub fn export_cases(&self, filter: &CaseFilter, format: ExportFormat) -> Result<Exported> {
        let collection = self.collection()?;
        let mut cases = collection.chosen(filter)?;
        cases.retain(|it| it.decision != Label::Edited || !filter.decisions.is_empty());
        let blind = cases.iter().filter(|it| it.split == Some(Split::Blind));
        let note = match (blind.count(), filter.split) {
            _ if cases.is_empty() => {
                Some("There is no such case. Each decision makes one.".to_owned())
            }
            (0, _) => None,
            (_, Some(Split::Blind)) => {
                self.store.count_blind_use("export", now())?;
                Some("This export counts as a use of the blind set.".to_owned())
            }
            (blind, _) => {
                cases.retain(|it| it.split != Some(Split::Blind));
                Some(format!(
                    "It leaves out {}. To export those, choose the split `blind`.",
                    counted(blind, "blind case")
                ))
            }
        };
        let cases = redacted(&self.whole(&collection, cases)?)?;
        let mut exported = darner_evaluate::export(&cases, format);
        exported.notes.extend(note);
        Ok(exported)
    }

    pub fn export_cases_to(
        &self,
        filter: &CaseFilter,
        format: ExportFormat,
        file: &Path,
    ) -> Result<Exported> {
        let exported = self.export_cases(filter, format)?;
        crate::settings::replace(file, &exported.text).map(|()| exported)
    }

    /// As JSON Lines.
    pub fn export_review_cases(
        &self,
        filter: &CaseFilter,
        file: Option<&Path>,
    ) -> Result<Exported> {
        let cases = self.review_cases(filter)?;
        let mut exported = darner_evaluate::export_reviews(&redacted(&cases)?);
        let built_in = cases.iter().filter(|it| it.set == "starter").count();
        if filter.set.is_none() && built_in > 0 {
            exported.notes.push(format!(
                "{built_in} of these cases come with Darner. The reviews that you marked are in the set `marks`."
            ));
        }
        file.map_or(Ok(()), |it| crate::settings::replace(it, &exported.text))
            .map(|()| exported)
    }

    /// Of two labels for one case, the later stands. Nothing in the file is run.
    pub fn import_cases(&self, file: &Path) -> Result<CaseImport> {
        let (arrivals, reviews) = darner_evaluate::read_cases(&text_in(file, LARGEST_FILE_MB)?)?;
        // A person's check of a mined commit, or its proof, comes later than the commit does.
        let standing = |it: &Case| (it.decided_at, it.label_source == "person", it.is_proven());
        let stored = self.store.cases()?.into_iter().map(|it| it.0);
        let all = stored.chain(self.collection()?.cases);
        let mut known: HashMap<_, _> = all.map(|it| (it.id.clone(), standing(&it))).collect();
        let (mut import, mut taken) = (CaseImport::default(), Vec::new());
        for mut case in arrivals {
            match known.get(&case.id) {
                None => import.added += 1,
                Some(own) if *own < standing(&case) => import.superseding += 1,
                Some(_) => {
                    import.known += 1;
                    continue;
                }
            }
            known.insert(case.id.clone(), standing(&case));
            withhold_secrets(&mut case);
            taken.push(case);
        }
        let mut known = HashMap::<_, _>::from_iter(
            self.review_cases(&CaseFilter::default())?
                .into_iter()
                .map(|it| (it.id.clone(), it)),
        );
        let mut taken_reviews = Vec::new();
        for mut case in reviews {
            let texts = case
                .files
                .iter()
                .map(|it| &it.text)
                .chain(&case.base_patch)
                .chain(&case.diff);
            if texts.clone().any(|it| darner_redact::holds_secret(it)) {
                (case.diff, case.base_patch) = (None, None);
            }
            match known.get(&case.id) {
                None => import.added += 1,
                Some(own) if own.labelled_at < case.labelled_at => import.superseding += 1,
                Some(_) => {
                    import.known += 1;
                    continue;
                }
            }
            known.insert(case.id.clone(), case.clone());
            taken_reviews.push(case);
        }
        self.store.save_cases(&taken, true)?;
        self.store.save_review_cases(&taken_reviews)?;
        Ok(import)
    }
}

fn redacted<T: Serialize + DeserializeOwned>(cases: &T) -> Result<Redacted<T>> {
    Redacted::of(cases).map_err(|error| {
        Error::new(
            ErrorCode::Storage,
            format!("The cases could not be redacted, so nothing was exported: {error}."),
            "Report this as a bug.",
        )
    })
}
