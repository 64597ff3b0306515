//! What crosses the call socket and the HTTP routes. The console's TypeScript is generated from these types.

mod bodies;
mod call;
mod pairing;

pub use self::{bodies::*, call::*, pairing::*};

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, env, fs};

    use ts_rs::{Config, TS, TypeVisitor};
    use wilco_daemon::{
        audit, callbacks, cards::Card, costs, devices, grounding, ledger, memory, passkeys, projects, records,
        settings, supply, tasks,
    };

    use super::*;

    struct Declarations(Config, BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_some() && self.1.insert(T::ident(&self.0), T::decl(&self.0)).is_none() {
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_console_has_the_current_types() {
        type Socket = (ClientMessage, ServerMessage);
        type Requests = (
            NewNote,
            CardAnswer,
            ProjectPath,
            projects::NewProject,
            tasks::NewTask,
            Approval,
            Changes,
            ManagedProject,
            Cleaning,
        );
        type Work = (projects::Listing, tasks::Steered, tasks::LogLine, wilco_daemon::agents::AgentPreset);
        type Answers =
            (Status, ledger::Today, Card, Problem, projects::Project, projects::ProjectPreview, tasks::Review);
        type Calls = (callbacks::Outbox, callbacks::TestOutcome, CallHold, wilco_brain::Briefing);
        type Signing =
            (passkeys::Passkey, passkeys::Challenge, passkeys::Enrolment, tasks::MergeRequest, tasks::MergePlan);
        type Records =
            (records::Record, records::Event, records::Query, NewRecords, Dismissal, Undo, tasks::NewComment);
        type Memory = (
            memory::Context,
            memory::Forgotten,
            Forgetting,
            grounding::Knowledge,
            KnowledgeExport,
            ReadDate,
            ProjectMove,
        );
        type Models =
            (crate::self_checks::ModelsView, supply::Inventory, supply::CliModels, Look, NewKey, costs::Costs);
        type Packs = (tasks::PackEdit, tasks::PackVersion, Link);
        type Pairing = (
            DevicesView,
            Invitation,
            PairingInfo,
            PairingClaim,
            devices::Claimed,
            PairingPoll,
            PairingProgress,
            PairingAnswer,
        );
        type Machine = (Models, Pairing, settings::Form, settings::Rescue, audit::Entry);
        let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
        <(Socket, Requests, Answers, Work, Calls, Signing, Records, Memory, Packs, Machine)>::visit_generics(
            &mut declarations,
        );
        let body: String = declarations.1.values().map(|declaration| format!("\nexport {declaration}\n")).collect();
        let generated = format!("// Generated from the Rust wire types by `make wire`. Do not edit.\n{body}");
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/src/wire.ts");
        if env::var_os("WILCO_WRITE_WIRE").is_some() {
            fs::write(path, &generated).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == generated, "run `make wire`");
    }
}
