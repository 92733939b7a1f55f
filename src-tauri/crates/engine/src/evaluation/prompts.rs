//! Every version of a prompt, and which one is in use.

use std::path::Path;

use darner_domain::{Error, ErrorCode, IoContext, KeptPrompt, Remedy, Result, now, one_line};
use darner_models::Prompts;
use darner_store::PromptTexts;

use super::Evaluations;
use crate::input::bytes_of;
use crate::settings::replace;

const LONGEST_PROMPT: usize = 256 << 10;
const LONGEST_LABEL: usize = 60;

impl Evaluations<'_> {
    /// By name, the newest first.
    pub fn prompt_versions(&self) -> Result<Vec<KeptPrompt>> {
        let (active, built_in, runs) = (
            self.prompts()?,
            Prompts::built_in(),
            self.store.eval_runs()?,
        );
        let mut all = self.store.kept_prompts()?;
        for prompts in [&active, &built_in] {
            for own in prompts.versions() {
                if all.iter().all(|it| it.0 != own.version) {
                    all.push((own.version, prompts.texts_of(&own.name)));
                }
            }
        }
        let (mut kept, labels) = (Vec::<KeptPrompt>::new(), self.store.prompt_labels()?);
        // Oldest first, so that a version keeps its number.
        for (version, mut texts) in all.into_iter().rev() {
            let Some((name, text)) = texts.pop() else {
                continue;
            };
            let is_active = active.version(&name) == version;
            let used = runs.iter().filter(|it| it.plan.uses(&name, &version));
            let is_built_in = built_in.version(&name) == version;
            let earlier = kept.iter().filter(|it| it.name == name && !it.is_built_in);
            let usual_label = match is_built_in {
                true => "Built in".to_owned(),
                false => format!("Version {}", earlier.count() + 1),
            };
            kept.push(KeptPrompt {
                label: labels.get(&version).cloned().unwrap_or(usual_label),
                runs: used.map(|it| it.id.clone()).collect(),
                replaced: self
                    .store
                    .last_promotion(&name)?
                    .filter(|_| is_active)
                    .map(|it| it.1),
                is_built_in,
                is_active,
                purpose: Prompts::purpose(&name),
                name,
                version,
                text,
            });
        }
        kept.reverse();
        kept.sort_by_key(|it| it.name.clone());
        Ok(kept)
    }

    /// A prompt's name gives its active version. A label may stand in place of the hash.
    pub fn prompt_version(&self, typed: &str) -> Result<KeptPrompt> {
        let typed = typed.trim();
        let mut all = self.prompt_versions()?;
        let is_meant = |it: &KeptPrompt| {
            it.version == typed
                || it.is_active && it.name == typed
                || typed.split_once('@') == Some((&it.name, &it.label))
        };
        if let Some(position) = all.iter().position(is_meant) {
            return Ok(all.swap_remove(position));
        }
        all.retain(|it| typed.split('@').next() == Some(&it.name));
        let versions = Vec::from_iter(all.into_iter().map(|it| it.version));
        Err(Error::new(
            ErrorCode::NotFound,
            format!("No prompt has the name or version `{typed}`."),
            match versions.is_empty() {
                true => "Choose one of the listed prompts.".to_owned(),
                false => format!("Its versions are {}.", versions.join(", ")),
            },
        ))
    }

    /// Keeps `text` as a version, which repairs do not use until it is promoted.
    pub fn save_prompt(&self, name: &str, text: &str) -> Result<KeptPrompt> {
        let problem = if text.trim().is_empty() {
            Some("is empty")
        } else if text.len() > LONGEST_PROMPT {
            Some("is longer than 256 kB")
        } else if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            Some("is not text in UTF-8")
        } else {
            darner_redact::holds_secret(text).then_some("holds what looks like a secret")
        };
        if let Some(problem) = problem {
            return Err(Error::bad_input(
                format!("The prompt {problem}, and was not kept."),
                "Correct it, and save it again.",
            ));
        }
        let text = Prompts::text_in(text.as_bytes());
        // First, so that the list of versions stays in the order of their making.
        self.keep_prompts(&Prompts::built_in())?;
        self.keep_prompts(&self.prompts()?)?;
        let prompts = self.prompts()?.with_texts([(name.to_owned(), text)])?;
        self.store
            .keep_prompt(&prompts.version(name), &prompts.texts_of(name))?;
        self.prompt_version(&prompts.version(name))
    }

    pub fn label_prompt(&self, version: &str, label: &str) -> Result<KeptPrompt> {
        let (prompt, label) = (self.prompt_version(version)?, one_line(label));
        let namesake = self.prompt_version(&format!("{}@{label}", prompt.name));
        if !(1..=LONGEST_LABEL).contains(&label.chars().count())
            || namesake.is_ok_and(|it| it.version != prompt.version)
        {
            return Err(Error::bad_input(
                format!(
                    "A label needs from 1 to {LONGEST_LABEL} characters, and no other version may have it."
                ),
                "Choose another.",
            ));
        }
        self.keep_prompts(&Prompts::built_in())?;
        self.keep_prompts(&self.prompts()?)?;
        self.store.label_prompt(&prompt.version, &label)?;
        self.prompt_version(&prompt.version)
    }

    pub fn save_prompt_file(&self, name: &str, file: &Path) -> Result<KeptPrompt> {
        self.save_prompt(name, &Prompts::text_in(&bytes_of(file)?))
    }

    /// Makes it the version that repairs use. One with no results takes `untested`.
    pub fn promote_prompt(&self, version: &str, untested: bool) -> Result<KeptPrompt> {
        let _editing = self.home.lock("prompts")?;
        let (prompt, active) = (self.prompt_version(version)?, self.prompts()?);
        if prompt.is_active {
            return Ok(prompt);
        }
        let mut has_results = false;
        for run in &prompt.runs {
            has_results |= self
                .store
                .trials(run)?
                .iter()
                .any(|it| it.spend.calls > 0 && it.skipped.is_none());
        }
        if !(has_results || untested || prompt.is_built_in) {
            return Err(Error::new(
                ErrorCode::NeedsConfirmation,
                format!(
                    "No run has results for {}, so it was not promoted.",
                    prompt.version
                ),
                (
                    "Try it in a run first, or promote it untested.",
                    Remedy::TryPrompt,
                ),
            ));
        }
        self.keep_prompts(&active)?;
        self.keep_prompts(&Prompts::built_in())?;
        self.store
            .add_promotion(&prompt.version, &active.version(&prompt.name), now())?;
        self.activate(&prompt.version)
    }

    /// Goes back to the version that the prompt's last promotion replaced.
    pub fn roll_back_prompt(&self, name: &str) -> Result<KeptPrompt> {
        let _editing = self.home.lock("prompts")?;
        let name = self.prompt_version(name)?.name;
        let (promotion, replaced) = self.store.last_promotion(&name)?.ok_or_else(|| {
            Error::bad_input(
                format!("No promotion of `{name}` is left to roll back."),
                ("You can promote any listed version.", Remedy::ListPrompts),
            )
        })?;
        // The user may have edited the file since.
        self.keep_prompts(&self.prompts()?)?;
        let prompt = self.activate(&replaced)?;
        self.store.mark_rolled_back(promotion)?;
        self.prompt_version(&prompt.version)
    }

    fn activate(&self, version: &str) -> Result<KeptPrompt> {
        let (folder, built_in) = (self.home.prompts(), Prompts::built_in());
        std::fs::create_dir_all(&folder).at(&folder)?;
        for (name, text) in self.kept_texts(version)? {
            let file = Prompts::file(&folder, &name);
            if built_in.text(&name) != Some(&text) {
                replace(&file, &text)?;
            } else if file.exists() {
                std::fs::remove_file(&file).at(&file)?;
            }
        }
        self.prompt_version(version)
    }

    pub(super) fn keep_prompts(&self, prompts: &Prompts) -> Result<()> {
        let kept = self.store.kept_prompts()?;
        let mut new = prompts
            .versions()
            .into_iter()
            .filter(|it| kept.iter().all(|(known, _)| *known != it.version));
        new.try_for_each(|it| {
            self.store
                .keep_prompt(&it.version, &prompts.texts_of(&it.name))
        })
    }

    pub(super) fn kept_texts(&self, version: &str) -> Result<PromptTexts> {
        let found = self
            .store
            .kept_prompts()?
            .into_iter()
            .find(|it| it.0 == version);
        found
            .map(|it| it.1)
            .ok_or_else(|| Prompts::unknown(version))
    }
}
