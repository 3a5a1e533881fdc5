//! `akslint explain`

use std::process::ExitCode;

use akslint_reporter::{explanation, rule_list};
use clap::Args;

use crate::failure::Failure;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Explain {
    /// The rule to explain; without it, all are listed
    rule: Option<String>,
}

impl Explain {
    pub(crate) fn run(self) -> Result<ExitCode, Failure> {
        let width = terminal::width();
        let text = match self.rule {
            Some(name) => explanation(akslint::rule(&name)?, width),
            None => rule_list(&akslint::rules().copied().collect::<Vec<_>>(), width),
        };
        terminal::print(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}
