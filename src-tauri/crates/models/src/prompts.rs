//! The prompts: built in, or the user's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Error, ErrorCode, IoContext, PromptVersion, Remedy, Result, content_id};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

macro_rules! built_in {
    ($($name:literal: $purpose:literal),*) => {
        [$(($name, $purpose, include_str!(concat!("../../../../prompts/", $name, ".md.jinja")))),*]
    };
}

/// Each name, with what the prompt is for and its text.
const BUILT_IN: [(&str, &str, &str); 16] = built_in!(
    "agent": "The agent's standing instructions",
    "agreement": "Judges a trial's patch against the human fix",
    "challenge": "Writes the tests that challenge a defect's patches",
    "check": "Writes the test for a review's finding",
    "compare": "Chooses the better of two patches",
    "context": "The defect and its code, inside other prompts",
    "delegate": "The task for an agent that is started as a command",
    "detect": "Finds the problems in a change",
    "grade": "Gives a review's findings their severity",
    "merge": "Merges an abbreviated snippet into its file",
    "more": "Gives the code that a reply asked for",
    "repair": "Asks for a patch",
    "retry": "Asks again, when a patch failed or is doubted",
    "session": "The standing instructions for a coding agent such as Claude Code",
    "task": "The agent's first message",
    "tidy": "Brings a patch into the style around it"
);

#[derive(Clone)]
pub struct Prompts {
    /// Each text, with the user's file if it comes from one.
    by_name: BTreeMap<&'static str, (String, Option<PathBuf>)>,
}

impl Prompts {
    pub fn built_in() -> Self {
        Self {
            by_name: BUILT_IN
                .map(|(name, _, text)| (name, (text.to_owned(), None)))
                .into(),
        }
    }

    /// A file `NAME.md.jinja` in `folder` takes the place of the built-in one.
    pub fn with_overrides(folder: &Path) -> Result<Self> {
        let mut prompts = Self::built_in();
        for (name, own) in &mut prompts.by_name {
            let file = Self::file(folder, name);
            if file.exists() {
                *own = (Self::text_in(&std::fs::read(&file).at(&file)?), Some(file));
            }
        }
        prompts.with_texts([])
    }

    pub fn file(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}.md.jinja"))
    }

    /// The same whichever editor saved it.
    pub fn text_in(file: &[u8]) -> String {
        encoding_rs::UTF_8.decode(file).0.replace("\r\n", "\n")
    }

    /// With other texts for the prompts that are named.
    pub fn with_texts(mut self, texts: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        for (name, text) in texts {
            let own = self
                .by_name
                .get_mut(&*name)
                .ok_or_else(|| Self::unknown(&name))?;
            *own = (text, None);
        }
        self.environment().map_err(|error| unusable(&error))?;
        Ok(self)
    }

    /// Stored runs may also name prompts that Darner no longer has.
    pub fn exists(name: &str) -> bool {
        BUILT_IN.iter().any(|it| it.0 == name)
    }

    pub fn unknown(name: &str) -> Error {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no prompt `{name}`."),
            ("Choose one of the listed prompts.", Remedy::ListPrompts),
        )
    }

    pub fn purpose(name: &str) -> String {
        let known = BUILT_IN.iter().find(|it| it.0 == name);
        known.map(|it| it.1.to_owned()).unwrap_or_default()
    }

    pub fn versions(&self) -> Vec<PromptVersion> {
        let version = |(name, (_, file)): (&&str, &(_, Option<PathBuf>))| PromptVersion {
            name: (*name).to_owned(),
            purpose: Self::purpose(name),
            version: self.version(name),
            file: file.as_ref().map(|it| it.display().to_string()),
        };
        self.by_name.iter().map(version).collect()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        Some(&self.by_name.get(name)?.0)
    }

    /// It changes with the prompt's text, and with that of any prompt that it includes.
    pub fn version(&self, name: &str) -> String {
        match self.texts_of(name).as_slice() {
            [] => name.to_owned(),
            texts => format!("{name}@{}", &content_id(texts.iter().map(|it| &it.1))[..8]),
        }
    }

    /// The prompts that it includes and then itself, each with its text.
    pub fn texts_of(&self, name: &str) -> Vec<(String, String)> {
        let Some((name, own)) = self.by_name.get_key_value(name) else {
            return Vec::new();
        };
        let included = self
            .by_name
            .iter()
            .filter(|(other, _)| own.0.contains(&format!("include \"{other}\"")));
        let all = included.chain([(name, own)]);
        all.map(|(name, (text, _))| ((*name).to_owned(), text.clone()))
            .collect()
    }

    pub fn render(&self, name: &str, values: &serde_json::Value) -> Result<String> {
        let render = || {
            self.environment()?
                .get_template(name)?
                .render(Serde(values))
        };
        render().map_err(|error| unusable(&error))
    }

    fn environment(&self) -> std::result::Result<Environment<'_>, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        for (name, (text, _)) in &self.by_name {
            environment.add_template(name, text)?;
        }
        Ok(environment)
    }
}

fn unusable(error: &minijinja::Error) -> Error {
    Error::bad_input(
        format!("A prompt cannot be used: {error}."),
        (
            "Correct your own copy of it, or delete that.",
            Remedy::ListModels,
        ),
    )
}
