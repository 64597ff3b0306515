//! Whole lives of a task in a made-up world. Between any two steps the user may act, the target may move, an answer may
//! come late, and the daemon may crash. A failure names its seed.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use wilco_model::{
    Answer, CardId, ExecutionMode, Hold, MergeTerms, Occasion, Operation, Owner, Pack, PackStep, Reason, Run, Setback,
    SignedAgent, Task, TaskState, VerifyResult, Wait,
};

use super::{AgentNews, Command, Effect, Event, HookOutcome, Report, Situation, Snapshot, Target, WorktreeState, next};

const STORMY_STEPS: usize = 250;
const CALM_STEPS: usize = 400;
const PATIENCE: SignedDuration = SignedDuration::from_hours(72);

enum Runner {
    Absent,
    /// It is about to perform the task's operation.
    Ready(Operation),
    /// It has, and its answer is on its way.
    Answering(Result<Report, Setback>),
    Ending,
}

#[derive(Default)]
struct Worktree {
    exists: bool,
    /// Stands for its content.
    tree: u32,
    has_uncommitted_work: bool,
    has_litter_from_a_check: bool,
}

struct World {
    random: fastrand::Rng,
    /// Nothing goes wrong any more, and the user only helps.
    is_calm: bool,
    now: Timestamp,
    task: Task,
    runner: Runner,
    worktree: Worktree,
    target: u32,
    hold: Option<Hold>,
    requests: Vec<CardId>,
    open_calls: usize,
    /// The instructions and change requests that were accepted, and how many of them an agent has been given.
    asked: usize,
    told: usize,
    passed_tree: Option<String>,
    /// The latest tree that failed its check, and whether the user has waived that check.
    failed_tree: Option<String>,
    has_waived: bool,
    signed_tree: Option<String>,
    /// The merge commit that the target holds.
    landed: Option<String>,
    deliveries: usize,
    seen: Vec<TaskState>,
}

fn agent(identity: &str) -> SignedAgent {
    SignedAgent { name: None, title: "Agent".into(), identity: identity.into() }
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let owners = Vec::from_iter(
            (0..random.usize(1..4)).map(|_| if random.u8(..4) == 0 { Owner::User } else { Owner::Agent }),
        );
        let owners = [Owner::Agent].into_iter().filter(|_| !owners.contains(&Owner::Agent)).chain(owners.clone());
        let steps = owners.chain([Owner::User]).map(|owner| PackStep { owner, text: "A step".into() }).collect();
        let mode = if random.bool() { ExecutionMode::StepConfirm } else { ExecutionMode::DirectToReview };
        let (pack, now) =
            (Pack { steps, mode, agent: Some(agent("signed")), ..Pack::default() }, Timestamp::UNIX_EPOCH);
        let task = json!({
            "id": "t", "card": "c", "state": "queued", "branch": "b", "worktree": "w", "round": 1, "pack": pack,
            "pack_digest": "d", "spent": {}, "kept": false, "cleaned": false, "created_at": now, "updated_at": now,
        });
        let (is_calm, worktree, target, hold, requests, open_calls, asked, told) = Default::default();
        let (failed_tree, has_waived) = Default::default();
        let (passed_tree, signed_tree, landed, deliveries, seen) = Default::default();
        let task = serde_json::from_value(task).unwrap();
        Self {
            random,
            is_calm,
            now,
            task,
            runner: Runner::Absent,
            worktree,
            target,
            hold,
            requests,
            open_calls,
            asked,
            told,
            failed_tree,
            has_waived,
            passed_tree,
            signed_tree,
            landed,
            deliveries,
            seen,
        }
    }

    fn mishap(&mut self, one_in: u32) -> bool {
        !self.is_calm && self.random.u32(..one_in) == 0
    }

    /// Returns whether the machine took it.
    fn send(&mut self, event: Event) -> bool {
        let is_the_users = matches!(event, Event::User(_));
        let (situation, before) = (Situation { now: self.now, is_asking: !self.requests.is_empty() }, self.task.state);
        let transition = match next(self.task.clone(), event, situation) {
            Ok(transition) => transition,
            Err(_) if is_the_users => return false,
            Err(error) => panic!("{error}"),
        };
        self.task = transition.task;
        for effect in transition.effects {
            match effect {
                Effect::RaiseHold(hold) => self.hold = Some(hold),
                Effect::WithdrawCards => (self.hold, self.requests) = (None, Vec::new()),
                Effect::WithdrawRequests => self.requests.clear(),
                Effect::EndCalls => self.open_calls = 0,
                Effect::Call | Effect::CallForParked => self.open_calls += 1,
                Effect::ResolveObligations => self.deliveries += 1,
                _ => {}
            }
        }
        self.check(before);
        true
    }

    fn check(&mut self, before: TaskState) {
        use TaskState::*;
        let Task { state, work, .. } = &self.task;
        self.seen.extend((!self.seen.contains(state)).then_some(*state));
        assert_eq!(self.deliveries, usize::from(*state == TaskDone), "a task is delivered once");
        assert!(*state != TaskDone || self.landed.is_some(), "it was delivered, but not merged");
        match state {
            Blocked if work.reason == Some(Reason::TakenOver) => assert_eq!(self.open_calls, 0),
            Blocked | Failed | PausedStepBoundary | ReadyForReview | MergeFailed => {
                assert_eq!(self.open_calls, 1, "nobody is called")
            }
            Queued | Running | Merging | CancelRequested | CancelSettled => {
                assert_eq!(self.open_calls, 0, "a call is left over")
            }
            ReviewApprovedWaitingMerge | TaskDone => assert!(self.open_calls <= 1),
        }

        if matches!(before, Running | Blocked) && matches!(state, ReadyForReview | ReviewApprovedWaitingMerge) {
            assert_eq!(
                work.result.proof.as_ref().map(|proof| &proof.tree),
                self.passed_tree.as_ref(),
                "it was not verified"
            );
            assert_eq!(self.told, self.asked, "an instruction was lost");
            assert!(work.agent.step + 1 >= self.task.pack.work_steps().len(), "a step was left out");
            let is_the_users = |step: &PackStep| step.owner == Owner::User;
            assert!(
                !self.task.pack.work_steps().get(work.agent.step).is_some_and(is_the_users),
                "the user's step was left out"
            );
            assert!(!self.worktree.has_uncommitted_work, "work was left out of the commit");
        }
    }

    /// What the supervisor and the runner do next.
    fn work(&mut self) {
        let operation = |task: &Task| {
            task.work.run.clone().filter(Run::is_going).map_or(Runner::Ending, |run| Runner::Ready(run.operation))
        };
        self.runner = match std::mem::replace(&mut self.runner, Runner::Absent) {
            Runner::Ready(operation) => Runner::Answering(self.perform(operation)),
            Runner::Answering(answer) => {
                self.send(Event::Done(answer));
                operation(&self.task)
            }
            Runner::Absent if !self.task.has_a_run_to_end() => {
                if (self.task.state != TaskState::Queued && !self.task.is_landing())
                    || self.task.work.agent.wait.is_some()
                {
                    return;
                }
                let identity = if self.mishap(30) { "other" } else { "signed" };
                self.send(Event::Start(
                    (!self.task.work.merge.combining && !self.task.work.agent.by_hand).then(|| agent(identity)),
                ));
                operation(&self.task)
            }
            Runner::Absent | Runner::Ending => {
                self.send(Event::RunEnded { log_lines: 0, is_shutdown: false });
                Runner::Absent
            }
        };
    }

    fn tidy(&mut self) {
        assert!(!self.worktree.has_uncommitted_work, "the agent's work was thrown away");
        self.worktree.has_litter_from_a_check = false;
    }

    fn perform(&mut self, operation: Operation) -> Result<Report, Setback> {
        let is_a_check = matches!(operation, Operation::Verify(_) | Operation::RunHooks { .. } | Operation::SetUp);
        self.worktree.has_litter_from_a_check |= is_a_check;
        if self.mishap(25) {
            return Err(Setback::Failed(Reason::Crashed));
        }
        if is_a_check {
            self.tidy();
        }
        let (tree, signed) = (self.worktree.tree.to_string(), self.task.work.merge.signed.clone());
        Ok(match operation {
            Operation::Prepare => Report::Prepared {
                base: self.task.work.checkout.base.clone().unwrap_or(self.target.to_string()),
                gaps: Vec::from_iter(self.mishap(40).then(|| "read keys".to_owned())),
                memories: Vec::new(),
                worktree: if self.worktree.exists { WorktreeState::Present } else { WorktreeState::Absent },
            },
            Operation::CreateWorktree => {
                self.tidy();
                self.worktree.exists = true;
                Report::WorktreeCreated
            }
            Operation::SetUp => Report::SetUp { set_aside: Vec::new(), ignored_checks: Vec::new() },
            Operation::Tidy => {
                self.tidy();
                Report::Finished
            }
            Operation::Verify(occasion) => {
                let passed = !self.mishap(5);
                if occasion == Occasion::Work {
                    *(if passed || self.has_waived { &mut self.passed_tree } else { &mut self.failed_tree }) =
                        Some(tree);
                }
                Report::Verified(vec![VerifyResult { name: "test".into(), passed, ..VerifyResult::default() }])
            }
            Operation::RunAgent => return self.run_agent(),
            Operation::Commit => {
                assert!(!self.worktree.has_litter_from_a_check, "what a check wrote was committed");
                self.worktree.has_uncommitted_work = false;
                let changed_checks = Vec::from_iter(self.mishap(20).then(|| "Makefile".to_owned()));
                let files_changed = usize::from(!self.mishap(30));
                Report::Committed(
                    Snapshot { commit: tree.clone(), tree, files_changed, changed_checks, ..Snapshot::default() }
                        .into(),
                )
            }
            Operation::Combine => {
                self.tidy();
                self.worktree.tree += 1;
                let conflicts = Vec::from_iter(self.mishap(3).then(|| "file".to_owned()));
                Report::Combined {
                    onto: self.target.to_string(),
                    tree: self.worktree.tree.to_string(),
                    conflicts,
                    messages: Vec::new(),
                }
            }
            Operation::CompareWorktree => Report::Finished,
            Operation::RunHooks { .. } if self.mishap(6) => Report::HooksRan(HookOutcome::ChangedTheTree),
            Operation::RunHooks { .. } => Report::HooksRan(HookOutcome::Passed("Message".into())),
            // It was ordered, and then stopped. A runner would have its terms still.
            Operation::MakeBranch { .. } if !self.task.work.run.as_ref().is_some_and(Run::is_going) => {
                Report::CommitMade("late".into())
            }
            Operation::MakeBranch { .. } => {
                let terms = self.task.work.merge.keeping.clone();
                assert_eq!(terms.map(|terms| terms.tree), self.passed_tree, "that tree was not verified");
                Report::CommitMade("kept".into())
            }
            Operation::MakeMergeCommit { .. } => Report::CommitMade(self.random.u64(..).to_string()),
            Operation::LookAtTarget | Operation::MoveTarget => Report::Target(match signed {
                Some(signed) if signed.commit.is_some() && signed.commit == self.landed => Target::HoldsTheMerge,
                Some(signed) if signed.terms.onto != self.target.to_string() => Target::Moved,
                _ if operation == Operation::LookAtTarget => Target::Unmoved,
                signed => {
                    let signed = signed.expect("the target was moved with no signature");
                    assert_eq!(self.signed_tree.take().as_ref(), Some(&signed.terms.tree), "that tree was not signed");
                    assert_eq!(self.passed_tree, Some(signed.terms.tree), "that tree was not verified");
                    assert_eq!(
                        self.landed.replace(signed.commit.expect("the commit is not on record")),
                        None,
                        "it was merged twice"
                    );
                    self.target += 1;
                    Target::HoldsTheMerge
                }
            }),
            Operation::UpdateCheckouts => Report::CheckoutsUpdated(None),
            Operation::Stop(_) => unreachable!(),
        })
    }

    fn run_agent(&mut self) -> Result<Report, Setback> {
        assert!(!self.worktree.has_litter_from_a_check, "the agent found what a check wrote");
        let agent = &self.task.work.agent;
        assert!(!agent.by_hand, "an agent ran on what the user had only asked to have verified");
        assert!(
            self.task.pack.work_steps().get(agent.step).is_none_or(|step| step.owner == Owner::Agent),
            "the agent got the user's step"
        );
        let (in_the_prompt, new) = (agent.instructions.len() + agent.feedback.len(), agent.new_instructions().len());
        self.told = in_the_prompt;
        self.send(Event::Agent(AgentNews::Told(new)));
        (self.worktree.tree, self.worktree.has_uncommitted_work) = (self.worktree.tree + 1, true);
        if self.task.has_agent() && self.mishap(3) {
            self.requests.push(self.random.u64(..).to_string().into());
            if self.mishap(2) {
                self.send(Event::Agent(AgentNews::Unanswered));
            }
        }
        if self.mishap(15) {
            let wait = Wait { until: self.now + SignedDuration::from_hours(1), time: "later".into() };
            return Err(Setback::Offer(
                Reason::UsageLimit { text: String::new() },
                Hold::UsageLimit { wait, is_known: true }.into(),
            ));
        }
        if self.mishap(10) { Err(Setback::Question("Which?".into())) } else { Ok(Report::Finished) }
    }

    /// What a user who wants the task delivered would do now.
    fn help(&mut self) {
        let command = match self.task.state {
            _ if !self.requests.is_empty() => {
                Command::Answer { card: self.requests.remove(0), action: "run".into(), answer: Answer::Accept }
            }
            _ if self.task.work.agent.wait.is_some() => {
                self.now += SignedDuration::from_mins(20);
                self.send(Event::Tick { patience: None });
                return;
            }
            _ if self.task.work.merge.keeping.is_some() => return,
            _ if self.hold.is_some() => Command::AcceptHold(self.hold.take().unwrap()),
            TaskState::Blocked | TaskState::Failed | TaskState::PausedStepBoundary => Command::Retry,
            TaskState::ReadyForReview => Command::Approve { commit: self.task.commit.clone() },
            state if !state.is_approved() => return,
            _ if self.landed.is_some() => {
                self.send(Event::FoundMerged { commit: self.task.commit.clone() });
                return;
            }
            _ if self.task.proof().unwrap().base != self.target.to_string() => Command::Combine,
            _ => {
                let terms = MergeTerms::of(&self.task, "Message".into()).unwrap();
                self.signed_tree = Some(terms.tree.clone());
                Command::Sign { terms, card: "receipt".into(), passkey: "passkey".into() }
            }
        };
        assert!(self.send(Event::User(command)), "the way forward was refused");
    }

    fn disturb(&mut self) {
        match self.random.u32(..50) {
            0..12 => {
                // Only what was stored is left.
                self.runner = Runner::Absent;
                self.task.work = serde_json::from_value(json!(self.task.work)).unwrap();
                if self.mishap(12) {
                    self.send(Event::Restored);
                }
            }
            12..18 => self.asked += usize::from(self.send(Event::User(Command::Steer("More".into())))),
            18..21 if self.landed.is_none() => {
                self.asked += usize::from(self.send(Event::User(Command::RequestChanges(Some("Again".into())))))
            }
            21..25 => drop(self.send(Event::User(Command::Retry))),
            25..30 => self.target += 1,
            30..32 => {
                let terms = MergeTerms::of(&self.task, "Message".into()).ok().filter(|_| self.random.bool());
                self.send(Event::User(Command::KeepBranch(terms)));
            }
            40..43 => {
                let before = self.passed_tree.clone();
                self.passed_tree.clone_from(&self.failed_tree);
                match self.send(Event::User(Command::Waive { check: "test".into(), log_lines: 0 })) {
                    true => self.has_waived = true,
                    false => self.passed_tree = before,
                }
            }
            43..47 if self.task.work.checkout.prepared && self.landed.is_none() => self.take_over(),
            47 => drop(self.send(Event::Overtaken(true))),
            32..36 => {
                self.now += PATIENCE + SignedDuration::from_secs(1);
                if self.landed.is_none() {
                    self.send(Event::Tick { patience: Some(PATIENCE) });
                }
            }
            36..38 if matches!(self.runner, Runner::Absent) => {
                self.worktree = Worktree { tree: self.worktree.tree, ..Worktree::default() }
            }
            38 => {
                let is_landing = self.landed.is_some() && self.task.state == TaskState::Merging;
                assert!(!(self.send(Event::User(Command::Void)) && is_landing), "a merge that had landed was voided");
            }
            _ => {}
        }
    }

    /// As the shell does it: stop, wait for the run to end, tidy, and let the user edit.
    fn take_over(&mut self) {
        let was_at_work = self.task.state.is_under_way() || self.task.has_agent();
        if !self.worktree.exists || !self.send(Event::User(Command::TakeOver)) {
            return;
        }
        while !matches!(self.runner, Runner::Absent) || self.task.has_a_run_to_end() {
            self.work();
        }
        if was_at_work && self.task.work.checkout.verifying {
            self.tidy();
        }
        let is_taken = self.send(Event::User(Command::TakeOver));
        // In a task that had stopped earlier, litter cannot be told from the user's edits, and so is theirs.
        self.worktree.has_litter_from_a_check &= !is_taken;
        if is_taken && self.send(Event::User(Command::TakeBack { base: None })) {
            self.worktree = Worktree {
                tree: self.worktree.tree + 1,
                has_uncommitted_work: true,
                exists: true,
                has_litter_from_a_check: false,
            };
            self.told = self.asked;
        }
    }

    fn is_over(&self) -> bool {
        self.task.state.is_closed() && self.hold.is_none()
    }

    fn live(&mut self) {
        for step in 0..STORMY_STEPS + CALM_STEPS {
            self.is_calm = step >= STORMY_STEPS;
            match self.random.u32(..10) {
                _ if self.is_over() => return,
                0 if !self.is_calm => self.disturb(),
                1 | 2 => self.help(),
                _ => self.work(),
            }
        }
        panic!("it is stuck: {:?}", self.task.state);
    }
}

#[test]
fn no_work_is_lost_repeated_or_merged_unsigned() {
    let lives: u64 = std::env::var("WILCO_LIVES").map_or(500, |lives| lives.parse().unwrap());
    let (mut seen, mut delivered) = (Vec::new(), 0);
    for seed in 0..lives {
        let mut world = World::new(seed);
        let lived = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.live()));
        assert!(lived.is_ok(), "seed {seed}: {:#?}", world.task.work);
        delivered += u64::from(world.task.state == TaskState::TaskDone);
        seen.extend(world.seen.into_iter().filter(|state| !seen.contains(state)).collect::<Vec<_>>());
    }
    println!("{delivered} of {lives} tasks were delivered, and the rest voided");
    assert_eq!(seen.len(), 12, "not every state was reached: {seen:?}");
    assert!(delivered > lives / 2);
}
