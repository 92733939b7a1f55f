//! Which profile serves which role, by the user's settings and environment.

use darner_domain::{Error, ErrorCode, Profile, Provider, Remedy, Result, Role};

use super::file::invalid;
use crate::settings::Settings;

/// The names of the profiles that the user did not name.
const FROM_ENVIRONMENT: &str = "environment";
const FROM_MODEL_TABLE: &str = "model";

pub(crate) fn is_reserved(name: &str) -> bool {
    [FROM_ENVIRONMENT, FROM_MODEL_TABLE].contains(&name)
}

impl Settings {
    /// Each role that has a profile, with that profile and its name.
    pub(crate) fn role_assignment(&self) -> Result<Vec<(String, Profile, Role)>> {
        let default = self.only.clone().or(self.default_profile()?);
        let is_overridden = default
            .as_ref()
            .is_some_and(|(name, _)| self.only.is_some() || name == FROM_ENVIRONMENT);
        let mut role_assignment: Vec<(String, Profile, Role)> = Vec::new();
        for role in Role::ALL {
            let sampler = || {
                role_assignment
                    .iter()
                    .find(|it| it.2 == Role::Sample)
                    .map(|it| (it.0.clone(), it.1.clone()))
            };
            let trial_models = match (self.assigned(role)?.filter(|_| !is_overridden), role) {
                (Some(own), _) => Some(own),
                (None, Role::Tidy) => None,
                (None, Role::Fill) => sampler(),
                (None, _) => default.clone(),
            };
            role_assignment.extend(trial_models.map(|(name, profile)| (name, profile, role)));
        }
        Ok(role_assignment)
    }

    /// Gives the profile with that name every role.
    pub(crate) fn assign_all_roles(&mut self, name: &str) -> Result<()> {
        let own = self
            .profile
            .get(name)
            .map(|it| (name.to_owned(), it.clone()));
        let found = own.or(self.default_profile()?.filter(|it| it.0 == name));
        self.only = Some(found.ok_or_else(|| unknown_profile(name))?);
        Ok(())
    }

    pub(crate) fn is_default(&self, name: &str) -> Result<bool> {
        Ok(self
            .default_profile()?
            .is_some_and(|(default, _)| default == name))
    }

    pub(crate) fn default_profile(&self) -> Result<Option<(String, Profile)>> {
        if let Some(name) = self.profile.keys().find(|it| is_reserved(it)) {
            return Err(invalid(
                &self.file,
                format!("`{name}` is the name of a built-in profile. Rename yours."),
            ));
        }
        let table = &self.model;
        let in_table = (table.base_url.is_some() || table.name.is_some()).then(|| {
            let model = table.name.clone().unwrap_or_default();
            let profile = Profile {
                provider: table.provider,
                base_url: table.base_url.clone(),
                model,
                ..Profile::default()
            };
            (FROM_MODEL_TABLE.to_owned(), profile)
        });
        let only = self
            .profile
            .iter()
            .next()
            .filter(|_| self.profile.len() == 1 && self.roles.is_empty());
        let configured = self
            .assigned(Role::Default)?
            .or(in_table)
            .or(only.map(|(name, it)| (name.clone(), it.clone())));
        let [provider, base_url, model] =
            ["DARNER_PROVIDER", "DARNER_BASE_URL", "DARNER_MODEL"].map(variable);
        if provider.is_none() && base_url.is_none() && model.is_none() {
            return Ok(configured);
        }
        let known = configured.map(|(_, profile)| profile).unwrap_or_default();
        let read = |name: String| {
            serde_json::from_value(name.to_lowercase().replace('-', "_").into()).map_err(|_| {
                let message = format!("DARNER_PROVIDER is `{name}`, which Darner does not speak.");
                Error::bad_input(
                    message,
                    "Set it to a provider such as openai, anthropic, gemini or ollama.",
                )
            })
        };
        let provider = provider.map(read).transpose()?.unwrap_or(known.provider);
        let base_url = base_url.or(known
            .base_url
            .clone()
            .filter(|_| provider == known.provider));
        let is_same_kind = provider.is_agent() == known.provider.is_agent();
        let is_chosen =
            provider != known.provider && provider != Provider::Openai && base_url.is_none();
        let usual = provider
            .preset()
            .model
            .filter(|_| is_chosen)
            .map(str::to_owned);
        let model = model
            .or(usual)
            .or(is_same_kind.then(|| known.model.clone()))
            .unwrap_or_default();
        let is_same_server = (provider, &base_url) == (known.provider, &known.base_url);
        // A key stays with its server, and prices and limits with their model.
        let kept = match (is_same_server, model == known.model) {
            (true, true) => known,
            (true, false) => Profile {
                key_variable: known.key_variable,
                key_in_keychain: known.key_in_keychain,
                ..Profile::default()
            },
            (false, _) => Profile::default(),
        };
        let profile = Profile {
            provider,
            base_url,
            model,
            ..kept
        };
        Ok(
            (profile.base_url.is_some() || !profile.model.is_empty() || provider.is_agent())
                .then(|| (FROM_ENVIRONMENT.to_owned(), profile)),
        )
    }

    fn assigned(&self, role: Role) -> Result<Option<(String, Profile)>> {
        let named = |name: &String| match self.profile.get(name) {
            Some(profile) => Ok((name.clone(), profile.clone())),
            None => Err(invalid(
                &self.file,
                format!("[roles] names `{name}`, which is no profile."),
            )),
        };
        self.roles.get(&role).map(named).transpose()
    }
}

pub(crate) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(crate) fn no_model() -> Error {
    Error::bad_input(
        "No model is set up for this.",
        (
            "Add one, or set DARNER_BASE_URL and DARNER_MODEL.",
            Remedy::AddModel,
        ),
    )
}

pub(crate) fn unknown_profile(name: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("There is no profile `{name}` in your settings."),
        ("Choose one of the listed models.", Remedy::ListModels),
    )
}
