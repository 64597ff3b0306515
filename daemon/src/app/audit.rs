//! The audit chain, in pages and in bundles.

use crate::{Daemon, Result, activity, audit, evidence};

impl Daemon {
    /// Up to 100 entries, in order.
    pub async fn audit_entries(&self, scope: String, page: audit::Page) -> Result<Vec<audit::AuditEntry>> {
        self.store.read(move |db| audit::page(db, &scope, page)).await
    }

    pub async fn activity(&self, query: audit::LatestQuery) -> Result<Vec<activity::ActivityRow>> {
        self.store.scan(move |db| activity::latest(db, query)).await
    }

    /// The scopes that have entries.
    pub async fn audit_scopes(&self) -> Result<Vec<String>> {
        self.store.read(audit::scopes).await
    }

    /// The scope's next entry opens another epoch.
    pub async fn close_epoch(&self, scope: String) -> Result<()> {
        self.store.write(move |tx| audit::epochs::close(tx, &scope, audit::epochs::CLEAN)).await
    }

    pub async fn evidence_page(&self, scope: String, from: i64, size: i64) -> Result<evidence::EvidencePage> {
        self.store.read(move |db| evidence::page(db, scope, from, size)).await
    }

    pub async fn export_evidence(&self, scope: String, from: i64, to: Option<i64>) -> Result<evidence::EvidenceExport> {
        let store = self.store.clone();
        self.store.read(move |db| evidence::EvidenceExport::begin(db, store, scope, from, to)).await
    }
}
