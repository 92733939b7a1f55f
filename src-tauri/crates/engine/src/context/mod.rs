//! What all services share: the home, the store, checkouts, runs and the way to models.

mod bindings;
mod home;
mod intents;
mod journal;
pub(crate) mod keys;
mod ledger;
mod log;
mod models;
mod notify;
mod old_secrets;
mod records;
mod repository;
mod secrets;

use std::path::Path;
use std::sync::Arc;

use bindings::Bindings;
pub(crate) use bindings::Look;
use darner_domain::Result;
use darner_store::Store;
use home::Home;
pub use home::home_folder;
pub(crate) use intents::{Work, work_of};
pub(crate) use journal::Journal;
pub use journal::{Observer, Progress};
use ledger::Payer;
pub use log::start_logging;
pub use notify::{Notice, show_notices_with};
pub(crate) use records::sealed;
pub(crate) use repository::{RepositoryContext, actor, missing, which_branch};

/// One Darner home. Each service is a view of it, such as `Queue(engine).queue()`.
///
/// Calls block until they are done. Several threads and processes may use one home at once.
pub struct Engine {
    pub(crate) home: Home,
    pub(crate) store: Arc<Store>,
    /// Set for one that stands apart.
    pub(crate) payer: Option<Payer>,
    pub(crate) bindings: Bindings,
}

impl Engine {
    pub fn open(home: &Path) -> Result<Self> {
        let home = Home::create(home)?;
        darner_redact::learn_key(&home.placeholder_key()?);
        secrets::learn_from_environment();
        let engine = Self {
            store: Store::open(&home.database())?.into(),
            payer: None,
            home,
            bindings: Bindings::default(),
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
    pub(crate) fn apart(&self, database: &Path) -> Result<Self> {
        Ok(Self {
            home: self.home.clone(),
            store: Store::open(database)?.into(),
            payer: Some(Payer::new(Arc::clone(&self.store))),
            bindings: Bindings::default(),
        })
    }
}

/// Declares a service, and the method of `Engine` that gives it.
macro_rules! service {
    ($(#[$doc:meta])* $name:ident, $method:ident) => {
        $(#[$doc])*
        pub struct $name<'a>(pub(crate) &'a $crate::context::Engine);

        impl $crate::context::Engine {
            pub fn $method(&self) -> $name<'_> {
                $name(self)
            }
        }

        impl std::ops::Deref for $name<'_> {
            type Target = $crate::context::Engine;

            fn deref(&self) -> &Self::Target {
                self.0
            }
        }
    };
}
pub(crate) use service;
