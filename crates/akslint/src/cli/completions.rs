//! `akslint completions`

use std::process::ExitCode;

use clap::{Args, Command};
use clap_complete::Shell;

use crate::failure::Failure;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  akslint completions bash > ~/.local/share/bash-completion/completions/akslint
  akslint completions zsh > \"${fpath[1]}/_akslint\"
  akslint completions fish > ~/.config/fish/completions/akslint.fish";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, mut command: Command) -> Result<ExitCode, Failure> {
        // Given stdout, clap_complete would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "akslint", &mut script);
        terminal::print(&String::from_utf8_lossy(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
