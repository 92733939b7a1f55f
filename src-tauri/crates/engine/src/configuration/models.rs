//! The user's own look at their models, and their changes to them.

use std::sync::Arc;

use darner_domain::{
    Abilities, Call, Cancel, Error, IoContext, ModelSetup, NamedProfile, Offer, PRESETS, Profile,
    Provider, Result, Role, now,
};
use darner_models::{Client, Endpoint, Models, Prompts};
use toml_edit::{DocumentMut, Item};

use super::Configuration;
use crate::context::keys;
use crate::queue::Queue;
use crate::settings::{
    Settings, edit, edit_table, invalid, is_reserved, no_model, unknown_profile, variable,
};

impl Configuration<'_> {
    pub fn model_setup(&self) -> Result<ModelSetup> {
        let mut profiles = self.profiles()?;
        for named in &mut profiles {
            named.profile.base_url = named.profile.base_url.as_deref().map(darner_redact::redact);
        }
        Ok(ModelSetup {
            offers: darner_models::offers()
                .into_iter()
                .filter(|it| is_new(it, &profiles))
                .collect(),
            presets: PRESETS.to_vec(),
            profiles,
            prompts: self.prompts()?.versions(),
            spent: self.store.spent_in_day_before(now())?,
        })
    }

    /// The same, after asking this machine's usual ports for local servers.
    pub fn find_models(&self, cancel: &Cancel) -> Result<ModelSetup> {
        let mut setup = self.model_setup()?;
        let running = darner_models::running_servers(cancel).into_iter();
        setup
            .offers
            .extend(running.filter(|it| is_new(it, &setup.profiles)));
        Ok(setup)
    }

    /// Adds or replaces a profile. The first becomes the default. `key` goes to the keychain.
    /// With no model, it gets its provider's usual one, or the first that its own server lists.
    pub fn save_profile(
        &self,
        name: &str,
        mut profile: Profile,
        key: Option<&str>,
    ) -> Result<ModelSetup> {
        let bad = |cause: &str, step: &str| Err(Error::bad_input(cause, step));
        let is_name = |text: &str, more: char| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|it| it.is_alphanumeric() || it == '_' || it == more)
        };
        if !is_name(name, '-') {
            return bad(
                "A profile's name may have letters, digits, `-` and `_`.",
                "Choose one such as `local`.",
            );
        } else if is_reserved(name) {
            return bad(
                "That is the name of a built-in profile.",
                "Choose one such as `local`.",
            );
        } else if profile
            .key_variable
            .as_ref()
            .is_some_and(|it| !is_name(it, '_') || darner_redact::holds_secret(it))
        {
            return bad(
                "That is not the name of an environment variable.",
                "Give the name alone, and not the key.",
            );
        } else if key.is_some_and(|it| it.trim().is_empty()) {
            return bad(
                "The key is empty.",
                "Give one, or leave it out for a server that needs none.",
            );
        }
        let server = profile
            .base_url
            .as_ref()
            .filter(|_| !profile.provider.is_agent());
        if server.is_some_and(|it| !it.starts_with("http://") && !it.starts_with("https://")) {
            return bad(
                "The server's address must start with http:// or https://.",
                "Give one such as http://127.0.0.1:8080/v1.",
            );
        }
        complete(&mut profile, key)?;
        if let Some((cause, step)) = darner_models::missing_adapter(&profile) {
            return bad(&cause, &step);
        }
        let _editing = self.home.lock("settings")?;
        let settings = self.own_settings()?;
        if let Some(server) = profile.server() {
            key.map(|key| keys::store(server, key)).transpose()?;
            profile.key_in_keychain = key.is_some() || has_stored_key(&settings, server);
        } else if key.is_some() {
            return bad("An agent uses its own login.", "Leave the key out.");
        }
        let text = toml::to_string(&profile).map_err(|error| invalid(&settings.file, error))?;
        let table: DocumentMut = text
            .parse()
            .map_err(|error| invalid(&settings.file, error))?;
        edit_table(&settings.file, ("profile", name), |own| {
            *own = Item::Table(table.as_table().clone());
            Ok(())
        })?;
        if !settings.roles.contains_key(&Role::Default) && settings.model.name.is_none() {
            let earlier = settings
                .profile
                .keys()
                .next()
                .filter(|_| settings.roles.is_empty());
            self.write_role(Role::Default, Some(earlier.map_or(name, String::as_str)))?;
        }
        self.model_setup()
    }

    /// With no `name`, the role goes back to the default profile.
    pub fn assign_role(&self, role: Role, name: Option<&str>) -> Result<ModelSetup> {
        let _editing = self.home.lock("settings")?;
        name.map(|name| self.saved_profile(name)).transpose()?;
        self.write_role(role, name)?;
        self.model_setup()
    }

    pub fn remove_profile(&self, name: &str) -> Result<ModelSetup> {
        let _editing = self.home.lock("settings")?;
        let removed = self.saved_profile(name)?;
        for (role, _) in self
            .own_settings()?
            .roles
            .iter()
            .filter(|(_, used)| *used == name)
        {
            self.write_role(*role, None)?;
        }
        edit_table(&self.home.settings(), ("profile", name), |own| {
            *own = toml_edit::table();
            Ok(())
        })?;
        if let Some(server) = removed.server()
            && removed.key_in_keychain
            && !has_stored_key(&self.own_settings()?, server)
        {
            keys::forget(server);
        }
        self.model_setup()
    }

    /// Asks a profile's model, or the default one, a few short questions that hold none of the user's code.
    pub fn test_model(&self, name: Option<&str>, cancel: &Cancel) -> Result<Abilities> {
        let is_wanted = |it: &NamedProfile| {
            name.map_or(it.roles.contains(&Role::Default), |name| it.name == name)
        };
        let named = self
            .profiles()?
            .into_iter()
            .find(is_wanted)
            .ok_or_else(|| name.map_or_else(no_model, unknown_profile))?;
        let client = Client::connect(
            keys::endpoint(named.profile, named.roles.contains(&Role::Default))?,
            cancel,
        )?;
        let models = Models {
            clients: [(Role::Default, Arc::new(client))].into(),
            prompts: self.prompts()?,
        };
        self.ledger(&self.own_settings()?, None, "")
            .consult(&models, cancel)
            .abilities()
    }

    /// Copies a prompt to where it overrides the built-in one, and gives that path.
    pub fn override_prompt(&self, name: &str) -> Result<std::path::PathBuf> {
        let prompts = self.prompts()?;
        let text = prompts.text(name).ok_or_else(|| Prompts::unknown(name))?;
        let folder = self.home.prompts();
        let file = Prompts::file(&folder, name);
        if !file.exists() {
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::write(&file, text))
                .at(&file)?;
        }
        Ok(file)
    }

    /// The latest calls to models, about one defect or about anything. Oldest first.
    pub fn calls(&self, defect: Option<&str>) -> Result<Vec<Call>> {
        let defect = defect.map(|id| Queue(self).named_defect(id)).transpose()?;
        self.store.calls(defect.as_ref().map(|it| &it.id))
    }

    fn own_settings(&self) -> Result<Settings> {
        Settings::read(&self.home.settings())
    }

    pub(crate) fn profiles(&self) -> Result<Vec<NamedProfile>> {
        let settings = self.own_settings()?;
        let saved = settings.profile.clone().into_iter();
        let mut all: Vec<_> = saved
            .map(|(name, profile)| NamedProfile {
                prices: darner_models::prices_of(&profile),
                name,
                profile,
                roles: Vec::new(),
            })
            .collect();
        for (name, profile, role) in settings.role_assignment()? {
            match all
                .iter_mut()
                .find(|it| it.name == name && it.profile == profile)
            {
                Some(known) => known.roles.push(role),
                None => all.insert(
                    0,
                    NamedProfile {
                        prices: darner_models::prices_of(&profile),
                        name,
                        profile,
                        roles: vec![role],
                    },
                ),
            }
        }
        Ok(all)
    }

    fn saved_profile(&self, name: &str) -> Result<Profile> {
        self.own_settings()?
            .profile
            .remove(name)
            .ok_or_else(|| unknown_profile(name))
    }

    fn write_role(&self, role: Role, name: Option<&str>) -> Result<()> {
        let (file, key) = (self.home.settings(), serde_json::json!(role));
        edit(&file, |document| {
            let roles = document
                .entry("roles")
                .or_insert(toml_edit::table())
                .as_table_like_mut();
            let (roles, key) = roles
                .zip(key.as_str())
                .ok_or_else(|| invalid(&file, "`roles` must be a table."))?;
            match name {
                Some(name) => roles.insert(key, toml_edit::value(name)),
                None => roles.remove(key),
            };
            Ok(())
        })
    }
}

impl Settings {
    /// The default model's name, if it is set up whole.
    pub(crate) fn model_name(&self) -> Result<Option<String>> {
        let named = self
            .default_profile()?
            .map(|(_, profile)| keys::check(&profile).map(|()| profile.label()));
        named.transpose()
    }
}

fn complete(profile: &mut Profile, key: Option<&str>) -> Result<()> {
    let preset = profile.provider.preset();
    if profile.model.is_empty() && !profile.provider.is_agent() && profile.server().is_some() {
        let is_usual = profile.provider != Provider::Openai || profile.server() == preset.url;
        profile.model = match preset.model.filter(|_| is_usual) {
            Some(usual) => usual.to_owned(),
            None if profile.provider == Provider::Azure => String::new(),
            None => {
                let named = profile.key_variable.as_deref().and_then(variable);
                let endpoint = Endpoint {
                    profile: profile.clone(),
                    key: key.map(str::to_owned).or(named),
                };
                darner_models::first_model(&endpoint, &Cancel::default())?
            }
        };
    }
    keys::check(profile)
}

fn is_new(offer: &Offer, profiles: &[NamedProfile]) -> bool {
    let preset = offer.provider.preset();
    let is_it = |it: &Profile| {
        it.provider == offer.provider
            && (it.provider != Provider::Openai || it.server() == preset.url)
    };
    !profiles.iter().any(|it| is_it(&it.profile))
}

fn has_stored_key(settings: &Settings, server: &str) -> bool {
    settings
        .profile
        .values()
        .any(|it| it.key_in_keychain && it.server() == Some(server))
}
