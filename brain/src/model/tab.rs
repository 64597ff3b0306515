//! One call's line in the cost ledger. It is written however the call ends, even if it is dropped half way.

use wilco_daemon::{costs::Used, memory::tokens};

use super::{Model, ModelError};
use crate::stage::Fate;

pub struct Tab {
    model: Model,
    fate: Option<Fate>,
    /// None if the server did no work.
    used: Option<Used>,
    output: String,
}

impl Tab {
    pub fn open(model: &Model, fate: Option<Fate>) -> Result<Self, ModelError> {
        model.desk.may_spend_on(&model.supply).map_err(|refusal| ModelError::OverBudget(refusal.message))?;
        Ok(Self { model: model.clone(), fate, used: None, output: String::new() })
    }

    /// For a second try.
    pub fn another(&self) -> Self {
        Self { model: self.model.clone(), fate: self.fate.clone(), used: None, output: String::new() }
    }

    /// Until the server gives its own counts, the text's length stands for them.
    pub fn sent(&mut self, request: &str) {
        self.used = Some(Used { input_tokens: tokens(request) as u64, estimated: true, ..Used::default() });
    }

    pub fn refused(&mut self) {
        self.used = None;
    }

    pub fn received(&mut self, output: &str) {
        self.output += output;
    }

    pub fn counted(&mut self, counts: Used) {
        self.used = Some(Used { served: self.served(), ..counts });
    }

    pub fn served_by(&mut self, model: Option<String>) {
        self.used.iter_mut().for_each(|used| used.served = used.served.take().or(model.clone()));
    }

    pub fn served(&self) -> Option<String> {
        self.used.as_ref()?.served.clone()
    }

    pub fn set_discarded(&mut self, discarded: bool) {
        self.used.iter_mut().for_each(|used| used.discarded = discarded);
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let (Some(mut used), Ok(runtime)) = (self.used.take(), tokio::runtime::Handle::try_current()) else { return };
        if used.estimated {
            used.output_tokens = tokens(&self.output) as u64;
        }
        let (Model { desk, supply, purpose, .. }, fate) = (self.model.clone(), self.fate.take());
        runtime.spawn(async move {
            if let Some(fate) = fate {
                used.discarded |= !fate.was_of_use().await;
            }
            if let Err(error) = desk.record_call(&supply, purpose, used).await {
                tracing::error!(%error, "a model call is missing from the cost ledger");
            }
        });
    }
}
