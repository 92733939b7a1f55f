//! The one API under the command line and the window. It only puts the stages in order.

mod allowance;
mod apply;
mod arrange;
mod branch;
mod bulk;
mod configure;
mod connected;
mod decide;
mod demo;
mod disk;
mod doctor;
mod drafts;
mod edit;
mod editor;
mod evaluation;
mod home;
mod intake;
mod jobs;
mod journal;
mod judge;
mod landing;
mod locating;
mod log;
mod metrics;
mod models;
mod notify;
mod old_secrets;
mod own_editor;
mod queue;
mod record;
mod repair;
mod review;
mod risk;
mod secrets;
mod settings;
mod settings_file;
mod setup;
mod signal;
mod similar;
mod sources;
mod staleness;
mod submit;
mod sweep;
mod team;
mod watch;
mod whole_file;

use std::path::Path;
use std::sync::Arc;

pub use allowance::Allowance;
pub use apply::Applied;
pub use bulk::AcceptedInBulk;
pub use configure::Changes;
pub use darner_domain::*;
pub use darner_forge::{Address, Posted};
pub use darner_redact::Redacted;
pub use darner_repair::Location;
use darner_store::Store;
pub use darner_verify::Overrides;
pub use decide::AcceptOptions;
pub use doctor::checkup_of_a_home;
pub use editor::Drafts;
pub use evaluation::{KnownFix, MineOptions, Portion};
pub use home::home_folder;
pub use intake::{Input, parse};
pub use journal::{Observer, Progress};
pub use judge::{Change, Judgement};
pub use landing::{RevertOptions, Switch};
pub use log::start_logging;
pub use queue::Shown;
pub use repair::{FixOptions, FixReport, Revised};
pub use review::{MissedFinding, ReviewOptions, Reviewed};
pub use signal::Signal;
pub use sources::Connection;
pub use team::{Assignee, SyncChoice};
pub use watch::WatchOptions;

/// Calls block until they are done. Several threads and processes may use one home at once.
pub struct Engine {
    home: home::Home,
    store: Arc<Store>,
    /// Set for one that stands apart.
    payer: Option<models::Payer>,
    bindings: staleness::Bindings,
}

impl Engine {
    pub fn open(home: &Path) -> Result<Self> {
        let home = home::Home::create(home)?;
        darner_redact::learn_key(&home.placeholder_key()?);
        secrets::learn_from_environment();
        let engine = Self {
            store: Store::open(&home.database())?.into(),
            payer: None,
            home,
            bindings: staleness::Bindings::default(),
        };
        // A full disk or a damaged page must not lock the user out. `doctor` shows the error.
        if let Err(error) = engine.mask_old_secrets() {
            tracing::warn!(%error, "old secrets were not masked");
        }
        engine.settle_interrupted();
        Ok(engine)
    }

    /// One with a database of its own, which knows no earlier fix or decision. Its calls to models
    /// still count against this one's caps.
    fn apart(&self, database: &Path) -> Result<Self> {
        Ok(Self {
            home: self.home.clone(),
            store: Store::open(database)?.into(),
            payer: Some(models::Payer::new(Arc::clone(&self.store))),
            bindings: staleness::Bindings::default(),
        })
    }
}
