//! Finds signs of providers on this machine. Nothing here sends a key or any code.

use darner_domain::{Cancel, Offer, PRESETS, Preset, Profile, ProviderKind};

use crate::Endpoint;
use crate::agent::{installation, is_installed};
use crate::server::listed_models;

/// The agents that are installed, and the keys that are in their usual variables.
pub fn offers() -> Vec<Offer> {
    let is_set = |name: &&str| std::env::var(name).is_ok_and(|it| !it.trim().is_empty());
    let agent = |preset: &Preset| {
        let (own_program, package) = installation(preset.provider)?;
        let is_ready = is_installed(preset.command?);
        (is_ready || is_installed(own_program)).then(|| Offer {
            provider: preset.provider,
            sign: format!("{} is installed.", preset.title),
            lacks: (!is_ready)
                .then(|| format!("Install its adapter first: npm install --global {package}")),
        })
    };
    let key = |preset: &Preset| {
        Some(Offer {
            provider: preset.provider,
            sign: format!("{} is set.", preset.key_variable.filter(is_set)?),
            lacks: (preset.url.is_none())
                .then(|| "Add it with its server and the name of your deployment.".to_owned()),
        })
    };
    PRESETS
        .iter()
        .filter_map(agent)
        .chain(PRESETS.iter().filter_map(key))
        .collect()
}

/// Asks the usual loopback port of each local server for its list of models.
pub fn running_servers(cancel: &Cancel) -> Vec<Offer> {
    let running = |preset: &Preset| {
        let profile = Profile {
            provider: preset.provider,
            ..Profile::default()
        };
        let models = listed_models(&Endpoint { profile, key: None }, cancel).ok()?;
        Some(Offer {
            provider: preset.provider,
            sign: format!(
                "A server at {} has {}.",
                preset.url?,
                darner_domain::one_line(models.first()?)
            ),
            lacks: None,
        })
    };
    let local = PRESETS.iter().filter(|it| it.kind == ProviderKind::Local);
    local.filter_map(running).collect()
}
