//! `akslint check`

use std::process::ExitCode;

use akslint::{Checker, Format, Report, Reporter, Threshold};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, ValueEnum};

use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::output::Output;
use crate::terminal::{self, Color};
use crate::what_if::WhatIf;
use crate::{cache, hook, progress};

const EXAMPLES: &str = "\
Examples:
  akslint                               Every root, in each environment
  akslint check modules/aks             The roots that call this module
  akslint check --var-file prod.tfvars  One set of variables
  akslint check --base origin/main      What this branch adds or makes worse
  akslint check --scale 3               What if every pool tripled
  akslint check --output sarif=a.sarif  Write a file as well
  akslint explain subnet-capacity       What a rule checks, and why

Exit status:
  0  Nothing at or above --fail-on
  1  Findings at or above --fail-on
  2  Could not run: bad usage, bad input, or no Terraform";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CheckCommand {
    #[command(flatten)]
    check: Check,

    #[command(flatten)]
    what_if: WhatIf,
}

// The flags that `fix` takes too.
#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    reporting: Reporting,
    /// Report only what is new or worse since HEAD left this git revision, such as origin/main
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Apply only these rules or groups, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave these rules or groups out, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Run as a git hook: check what the PATHs, and the files that the commit deletes, affect
    #[arg(long)]
    hook: bool,
    #[command(flatten)]
    inputs: Inputs,
}

// The flags that say what to do with a report.
#[derive(Args)]
pub(crate) struct Reporting {
    /// How to write the report
    #[arg(long, default_value = "human", ignore_case = true, value_parser = formats())]
    format: Format,
    /// Also write the report to a file, in any of those formats; may be repeated
    #[arg(long, value_name = "FORMAT=FILE")]
    output: Vec<Output>,
    /// The least that gives exit status 1
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "error",
        ignore_case = true
    )]
    fail_on: FailOn,
    /// Also show notes, each undecided check, and the roots and environments that were found
    #[arg(short, long)]
    verbose: bool,
    /// In the human and compact formats, print nothing unless there is a problem, an undecided check or a disruptive change
    #[arg(short, long)]
    pub(crate) quiet: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", ignore_case = true)]
    pub(crate) color: Color,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Undecided,
    Never,
}

impl CheckCommand {
    pub(crate) fn run(self, matches: &ArgMatches) -> Result<ExitCode, Failure> {
        let (checker, reporting) = self.check.prepare(matches)?;
        let checker = self.what_if.apply(checker, matches);
        let report = progress::during(|| checker.check_and_leak(reporting.may_show_all()))?;
        reporting.report(&checker, report)
    }
}

impl Check {
    pub(crate) fn prepare(self, matches: &ArgMatches) -> Result<(Checker, Reporting), Failure> {
        Output::all_distinct(&self.reporting.output)?;
        Output::none_is_stdin(&self.reporting.output)?;
        let files = self.inputs.paths.clone();
        let checker = self.inputs.checker(matches)?;
        let outputs = self.reporting.output.iter().map(|output| &output.file);
        let checker = outputs.fold(checker, Checker::output);
        let deleted = self.hook.then(hook::deleted_files).transpose()?;
        let checker = deleted.into_iter().fold(checker, Checker::changes);
        let checker = match self.base {
            Some(given) if self.hook => match hook::base(given, &files) {
                Some(base) => checker.base(base),
                // There is no revision to compare with, so everything is new.
                None => checker.changes(["."]),
            },
            base => base.into_iter().fold(checker, Checker::base),
        };
        let checker = rule_names(&self.select).fold(checker, Checker::select);
        let checker = rule_names(&self.ignore).fold(checker, Checker::ignore);
        Ok((checker, self.reporting))
    }
}

impl Reporting {
    /// Prints `report`, writes the `--output` files, and gives the exit status.
    pub(crate) fn report(&self, checker: &Checker, report: &Report) -> Result<ExitCode, Failure> {
        let prefix = checker.git_prefix()?;
        let reporter = |format| {
            Reporter::new(format)
                .verbose(self.verbose)
                .directory(&prefix)
        };
        let mut changes = report.changes.iter().flatten();
        let has_anything_to_say = self.verbose
            || Threshold::Undecided.is_reached_by(report)
            || changes.any(|change| change.action.is_disruptive());
        if !self.quiet || !self.is_for_terminal() || has_anything_to_say {
            let reporter = reporter(self.format).color(self.color.is_on());
            terminal::print(&reporter.width(terminal::width()).render(report))?;
            cache::note_ages(report);
        }
        for output in &self.output {
            output.write(&reporter(output.format).render(report))?;
        }
        Ok(self.status(report))
    }

    pub(crate) fn status(&self, report: &Report) -> ExitCode {
        ExitCode::from(u8::from(
            Threshold::from(self.fail_on).is_reached_by(report),
        ))
    }

    /// Whether a report may list notes, or old or ignored findings.
    fn may_show_all(&self) -> bool {
        self.verbose || !self.is_for_terminal() || !self.output.is_empty()
    }

    pub(crate) fn is_for_terminal(&self) -> bool {
        matches!(self.format, Format::Human | Format::Compact)
    }
}

impl From<FailOn> for Threshold {
    fn from(level: FailOn) -> Self {
        match level {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
            FailOn::Undecided => Self::Undecided,
            FailOn::Never => Self::Never,
        }
    }
}

fn rule_names(given: &[String]) -> impl Iterator<Item = &str> {
    given
        .iter()
        .map(|name| name.trim())
        .filter(|name| !name.is_empty())
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().map(|format| format.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}
