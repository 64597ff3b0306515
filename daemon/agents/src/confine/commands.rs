//! Keeps an agent's login and variables from the commands that it runs.
//!
//! The agents run each command as `bash -c` or `zsh -c`. Both shells first read a file that a variable names. Ours drops the
//! variables and starts the command again. Under bubblewrap it does so in a second sandbox, in which the login is not there and
//! the agent's own process cannot be looked into.

use std::path::{Path, PathBuf};

use super::Cell;

/// `$1` is the folder to hide. Its subfolders stay, since agents keep their shells' state in them.
const HIDE: &str = r#"folder=$1 shell=$2; shift 2
set -- --ro-bind /dev/null "$HOME/.bash_profile" -- "$shell" "$@"
for inner in "$folder"/*/; do
  if [ -L "${inner%/}" ]; then set -- --symlink "$(readlink "${inner%/}")" "${inner%/}" "$@"
  elif [ -d "$inner" ]; then set -- --bind "$inner" "$inner" "$@"; fi
done
exec "$WILCO_BWRAP" --unshare-user --cap-drop ALL --dev-bind / / --tmpfs "$folder" "$@"
"#;

pub(super) fn quoted(text: impl AsRef<Path>) -> String {
    shlex::try_quote(&text.as_ref().to_string_lossy()).unwrap_or_default().into_owned()
}

impl Cell {
    /// `login_folder` is in its home. It is hidden only if `bubblewrap` is given.
    pub fn keep_from_commands(&mut self, variables: &[String], login_folder: &Path, bubblewrap: Option<PathBuf>) {
        let (helpers, shell) =
            (self.helpers(), r#""${BASH:-zsh}" -c "$BASH_EXECUTION_STRING$ZSH_EXECUTION_STRING" "$0" "$@""#);
        let hide = bubblewrap.map(|program| {
            let (script, folder) = (quoted(helpers.join("hide")), quoted(self.home().join(login_folder)));
            (format!(" WILCO_BWRAP={}", quoted(program)), format!("/bin/sh {script} {folder} "))
        });
        let (program, hide) = hide.unwrap_or_default();
        let names = Vec::from_iter(variables.iter().map(quoted)).join(" ");
        let script = format!(
            "if [ -z \"$WILCO_COMMAND\" ] && [ -n \"$BASH_EXECUTION_STRING$ZSH_EXECUTION_STRING\" ]; then\n  \
             unset WILCO_COMMAND {names}\n  export WILCO_COMMAND=1 PATH={}{program}\n  exec {hide}{shell}\nfi\n",
            quoted(self.path_with_tools()),
        );
        self.scripts.extend([(".zshenv".into(), script), ("hide".into(), HIDE.into())]);
        let starts = [("BASH_ENV", helpers.join(".zshenv")), ("ZDOTDIR", helpers)];
        self.inner_env.extend(starts.map(|(name, place)| (name.into(), place.to_string_lossy().into_owned())));
        // A first bash whose input is a socket believes that ssh started it, and does not read BASH_ENV.
        self.inner_env.insert("SHLVL".into(), "1".into());
        // The agent's own process holds the login, so it runs nothing that the task could have put on its path.
        let users_own = std::env::join_paths(self.search_path()).unwrap_or_default();
        self.inner_env.insert("PATH".into(), users_own.to_string_lossy().into_owned());
    }
}
