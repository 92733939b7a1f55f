//! Connects to the user's models, and keeps the record of what they are asked.

use std::collections::BTreeMap;
use std::sync::Arc;

use darner_domain::{Cancel, Result, Role};
use darner_models::{Client, Models};

use super::keys;
use crate::Engine;
use crate::settings::Settings;

impl Engine {
    /// The models for `roles`. `None` when none is set up.
    pub(crate) fn models(
        &self,
        settings: &Settings,
        roles: &[Role],
        cancel: &Cancel,
    ) -> Result<Option<Models>> {
        let prompts = self.prompts()?;
        let (mut clients, mut by_name) = (BTreeMap::new(), BTreeMap::new());
        for (name, profile, role) in settings
            .role_assignment()?
            .into_iter()
            .filter(|it| roles.contains(&it.2))
        {
            if !by_name.contains_key(&name) {
                let is_default = settings.is_default(&name)?;
                let client = Client::connect(keys::endpoint(profile, is_default)?, cancel)?;
                by_name.insert(name.clone(), Arc::new(client));
            }
            clients.insert(role, Arc::clone(&by_name[&name]));
        }
        Ok((!clients.is_empty()).then_some(Models { clients, prompts }))
    }

    /// No model at all, so that replies come from the record.
    pub(crate) fn replayed_models(&self) -> Result<Models> {
        Ok(Models {
            clients: BTreeMap::new(),
            prompts: self.prompts()?,
        })
    }

    pub(crate) fn prompts(&self) -> Result<darner_models::Prompts> {
        darner_models::Prompts::with_overrides(&self.home.prompts())
    }
}
