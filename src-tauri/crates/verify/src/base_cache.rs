//! Remembers what the base does, since a real suite can take twenty minutes.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use darner_domain::{Binding, Result, content_id};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::run_results::StepRun;

/// Tests can depend on the date and on system libraries, which no binding records.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

type Slot = Arc<Mutex<Option<Arc<StepRun>>>>;

pub(crate) struct BaseCache {
    /// Where runs are kept for later processes.
    folder: Option<PathBuf>,
    binding: String,
    fresh: bool,
    slots: Mutex<HashMap<String, Slot>>,
}

impl BaseCache {
    pub(crate) fn new(folder: Option<PathBuf>, binding: &Binding, fresh: bool) -> Self {
        Self {
            folder,
            binding: serde_json::json!([env!("CARGO_PKG_VERSION"), binding]).to_string(),
            fresh,
            slots: Mutex::default(),
        }
    }

    /// The run named by `question`, made by `run` unless it is known.
    pub(crate) fn get_or_run(
        &self,
        question: &impl Serialize,
        run: impl FnOnce() -> Result<StepRun>,
    ) -> Result<Arc<StepRun>> {
        self.once(question, || {
            if let Some(known) = self.remembered(question) {
                return Ok(known);
            }
            let run = run()?;
            // A run that broke off is not kept: the user is about to mend what stopped it.
            if run.report.incomplete.is_none() && run.hangs().next().is_none() {
                self.save(question, &run);
            }
            Ok(Arc::new(run))
        })
    }

    /// The same, but only this process knows the answer. It is for runs of patched trees.
    pub(crate) fn once(
        &self,
        question: &impl Serialize,
        run: impl FnOnce() -> Result<Arc<StepRun>>,
    ) -> Result<Arc<StepRun>> {
        let slot = self.slot(question);
        // Held throughout, so that a second thread waits for the answer instead of running it too.
        let mut slot = slot.lock();
        let known = slot.take().map_or_else(run, Ok)?;
        Ok(Arc::clone(slot.insert(known)))
    }

    pub(crate) fn get(&self, question: &impl Serialize) -> Option<Arc<StepRun>> {
        let slot = self.slot(question);
        let known = slot.lock().clone();
        known.or_else(|| self.remembered(question))
    }

    /// What an earlier process saved.
    pub(crate) fn load<T: DeserializeOwned>(&self, question: &impl Serialize) -> Option<T> {
        let file = self
            .folder
            .as_ref()
            .filter(|_| !self.fresh)?
            .join(self.key(question));
        serde_json::from_slice(&fs::read(&file).ok().filter(|_| is_recent(&file))?).ok()
    }

    /// A test's id must stay exact to be run again, so an answer with a secret in one is not kept.
    pub(crate) fn save(&self, question: &impl Serialize, answer: &impl Serialize) {
        let Some(folder) = &self.folder else { return };
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let expired = entries.filter(|entry| !is_recent(&entry.path()));
        expired.for_each(|entry| drop(fs::remove_file(entry.path())));
        let saved = fs::create_dir_all(folder).and_then(|()| {
            let answer = serde_json::to_value(answer)?;
            match texts_in(&answer)
                .into_iter()
                .any(darner_redact::holds_secret)
            {
                true => Ok(()),
                false => fs::write(folder.join(self.key(question)), answer.to_string()),
            }
        });
        if let Err(error) = saved {
            tracing::warn!(%error, "the baseline was not cached");
        }
    }

    fn key(&self, question: &impl Serialize) -> String {
        let mut question = serde_json::json!(question);
        question.sort_all_objects();
        content_id([&self.binding, &question.to_string()])
    }

    fn slot(&self, question: &impl Serialize) -> Slot {
        let mut slots = self.slots.lock();
        Arc::clone(slots.entry(self.key(question)).or_default())
    }

    fn remembered(&self, question: &impl Serialize) -> Option<Arc<StepRun>> {
        Some(Arc::new(StepRun {
            remembered: true,
            ..self.load(question)?
        }))
    }
}

/// With the keys, since results are kept by their test's id.
fn texts_in(value: &Value) -> HashSet<&str> {
    let (mut texts, mut waiting) = (HashSet::new(), vec![value]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) => drop(texts.insert(text.as_str())),
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => {
                texts.extend(fields.keys().map(String::as_str));
                waiting.extend(fields.values());
            }
            _ => {}
        }
    }
    texts
}

fn is_recent(file: &Path) -> bool {
    let modified = file
        .metadata()
        .and_then(|metadata| metadata.modified())
        .ok();
    modified
        .and_then(|time| time.elapsed().ok())
        .is_some_and(|age| age < MAX_AGE)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_answer_without_a_secret_is_kept_on_disk() {
        let folder = tempfile::tempdir().unwrap();
        let cache = BaseCache {
            folder: Some(folder.path().to_owned()),
            binding: String::new(),
            fresh: false,
            slots: Mutex::default(),
        };
        let secret = "test_login[DB_PASSWORD=cache0secret9]";
        for (answer, is_kept) in [
            (json!({ "tests": { secret: "passed" } }), false),
            (json!({ "tests": [{ "test": secret }] }), false),
            (
                json!({ "tests": { "test_password": "passed" }, "log": darner_redact::redact(secret) }),
                true,
            ),
        ] {
            cache.save(&answer, &answer);
            assert_eq!(cache.load::<Value>(&answer).is_some(), is_kept, "{answer}");
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
