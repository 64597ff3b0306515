//! Git. The program reads and writes the user's repositories, since only it knows every format that they may have.
//! The library compares texts in memory, and writes the settings of the repositories that Wilco makes.

mod checkout;
mod combine;
mod diff;
mod extras;
mod files;
mod generated;
mod history;
mod hook_stage;
mod objects;
mod own_repository;
mod program;
mod refs;
mod repository;
mod sparse;
mod status;
mod worktree;

pub use self::{
    checkout::{Advance, checkouts_of, common_folder, main_checkout},
    combine::{Combination, TreeChange, is_unresolved},
    diff::{FileChoice, abridge, changed_paths, diff, diff_of, diff_on_disk, fold, follow_lines},
    extras::{checkout_warnings, submodules},
    files::{files_named, is_ignored_file, text_at, tracked_files},
    history::{contains, first_commit, fork_point, has_commit, recent_commits, recent_subjects, tree_of},
    hook_stage::stage_for_hooks,
    own_repository::{make_own_repository, object_folders},
    program::Git,
    refs::{branches, current_branch, head, remote_for, remote_url, tip, tips, was_committed_to},
    repository::{Repository, read},
    status::{WorkStatus, has_uncommitted_work},
    worktree::{Worktree, aside_ref},
};
