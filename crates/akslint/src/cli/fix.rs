//! `akslint fix`

use std::process::ExitCode;

use akslint::FixReporter;
use akslint::model::Effect;
use clap::{ArgMatches, Args, ValueEnum};

use crate::check::Check;
use crate::failure::Failure;
use crate::{progress, terminal};

const EXAMPLES: &str = "\
Examples:
  akslint fix                        Apply the remedies that are safe on a running cluster
  akslint fix --diff --allow shrink  Show what lowering the capacity would change
  akslint fix --allow recreate       Before the first apply: resize subnets too

The exit status is the one that `akslint check` gives afterwards.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fix {
    /// Also apply the remedies with these effects, separated by commas
    #[arg(
        long,
        value_name = "EFFECTS",
        value_delimiter = ',',
        ignore_case = true
    )]
    allow: Vec<Allow>,
    /// Print the changes as a diff, and write nothing
    #[arg(long, conflicts_with_all = ["format", "output"])]
    diff: bool,
    #[command(flatten)]
    check: Check,
}

#[derive(Clone, Copy, ValueEnum)]
enum Allow {
    #[value(hide = true)]
    Safe,
    /// In place, but lowers the capacity
    Shrink,
    /// Rotates, reimages or replaces pools
    Rebuild,
    /// Only before the first apply: replaces the cluster, or resizes a subnet in use
    Recreate,
}

impl Fix {
    pub(crate) fn run(self, matches: &ArgMatches) -> Result<ExitCode, Failure> {
        let (checker, reporting) = self.check.prepare(matches)?;
        let allowed: Vec<_> = self.allow.into_iter().map(Effect::from).collect();
        let fix = progress::during(|| checker.fix(allowed))?;
        let reporter = FixReporter::new()
            .color(reporting.color.is_on())
            .width(terminal::width());
        if self.diff {
            terminal::print(&reporter.diff(&fix))?;
            terminal::print_aside(&reporter.color(false).render(&fix));
            return Ok(reporting.status(&fix.before));
        }
        checker.write(&fix)?;
        if !reporting.is_for_terminal() {
            terminal::print_aside(&reporter.color(false).render(&fix));
        } else if !reporting.quiet || !fix.applied.is_empty() {
            terminal::print(&(reporter.render(&fix) + "\n"))?;
        }
        reporting.report(&checker, &fix.after)
    }
}

impl From<Allow> for Effect {
    fn from(allowed: Allow) -> Self {
        match allowed {
            Allow::Safe => Self::Safe,
            Allow::Shrink => Self::Shrink,
            Allow::Rebuild => Self::Rebuild,
            Allow::Recreate => Self::Recreate,
        }
    }
}
