use std::sync::{Arc, OnceLock};

use darner_domain::{Call, Cancel, Caps, DefectId, Error, Result, RunId, now, unique_id};
use darner_models::{Ledger, Models, Session};
use darner_propose::Assistant;
use darner_store::Store;
use serde_json::Value;

use super::Engine;
use crate::settings::Settings;

/// The record of one run's calls about one defect.
pub(crate) struct UsageLedger<'a> {
    pub(crate) store: &'a Store,
    pub(crate) payer: Option<&'a Payer>,
    pub(crate) caps: Caps,
    /// Empty for none.
    pub(crate) run_id: RunId,
    /// Empty for none.
    pub(crate) defect_id: DefectId,
}

/// The database whose daily caps hold for a book that is kept elsewhere. It gets no texts.
pub(crate) struct Payer {
    store: Arc<Store>,
    refusal: OnceLock<Error>,
}

impl Payer {
    pub(crate) fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            refusal: OnceLock::new(),
        }
    }

    /// The first call that it did not allow.
    pub(crate) fn refusal(&self) -> Option<Error> {
        self.refusal.get().cloned()
    }

    fn open(&self, call: &Call, caps: &Caps) -> Result<()> {
        let call = Call {
            defect_id: DefectId::default(),
            purpose: "evaluation".to_owned(),
            ..call.clone()
        };
        let opened = self.store.open_call(
            &call,
            &RunId::default(),
            "Its prompt and reply are kept with the evaluation.",
            caps,
        );
        opened.map_err(|error| self.refusal.get_or_init(|| error).clone())
    }
}

impl Engine {
    /// `subject` is the id of a defect or of a review's run, or else empty.
    pub(crate) fn ledger<'a>(
        &'a self,
        settings: &Settings,
        run_id: Option<&RunId>,
        subject: &str,
    ) -> UsageLedger<'a> {
        UsageLedger {
            store: &self.store,
            payer: self.payer.as_ref(),
            caps: settings.caps,
            run_id: run_id.cloned().unwrap_or_default(),
            defect_id: subject.to_owned().into(),
        }
    }
}

impl UsageLedger<'_> {
    pub(crate) fn consult<'a>(&'a self, models: &'a Models, cancel: &'a Cancel) -> Assistant<'a> {
        Assistant(Session::new(models, self, cancel))
    }
}

impl Ledger for UsageLedger<'_> {
    fn open(&self, call: &mut Call, prompt: &str) -> Result<()> {
        (call.id, call.defect_id, call.at) = (unique_id(), self.defect_id.clone(), now());
        self.payer.map(|it| it.open(call, &self.caps)).transpose()?;
        let opened = self.store.open_call(call, &self.run_id, prompt, &self.caps);
        if let (Err(refusal), Some(payer)) = (&opened, self.payer) {
            let unmade = Call {
                id: call.id.clone(),
                error: Some(refusal.message.clone()),
                ..Call::default()
            };
            payer.store.close_call(&unmade, "", None)?;
        }
        opened
    }

    fn close(&self, call: &Call, reply: Option<(&str, &str)>) -> Result<()> {
        let data = reply.and_then(|(_, data)| serde_json::from_str::<Value>(data).ok());
        let shown = reply.map(|(shown, _)| shown).or(call.error.as_deref());
        self.payer
            .map(|it| it.store.close_call(call, "", None))
            .transpose()?;
        self.store
            .close_call(call, shown.unwrap_or_default(), data.as_ref())
    }

    fn recorded(&self, purpose: &str) -> Option<(String, String)> {
        self.store.recorded_reply(&self.defect_id, purpose).ok()?
    }
}
