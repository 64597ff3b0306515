//! Puts the control plane in front of a Python program that was never written for it.
//!
//! This side reads the packs and the command line, starts the interpreter and judges what it did. The code under
//! `python/` runs inside the interpreter, and needs only the standard library.

mod invocation;
mod launch;
mod pack;
mod supervise;
mod verdict;

pub use self::{
    invocation::Invocation,
    launch::{Governance, Launch, Watch},
    pack::InstrumentPack,
    supervise::{shell_status, supervise},
    verdict::{Decision, RunConclusion, RunVerdict},
};
