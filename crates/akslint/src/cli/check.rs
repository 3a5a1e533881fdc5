//! `akslint check`

use std::process::ExitCode;

use akslint::{Checker, Format, Reporter, Threshold};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, ValueEnum};

use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::terminal::{self, Color};

#[derive(Args)]
pub(crate) struct Check {
    /// How to write the report
    #[arg(long, default_value = "human", ignore_case = true, value_parser = formats())]
    format: Format,
    /// The least that gives exit status 1
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "error",
        ignore_case = true
    )]
    fail_on: FailOn,
    /// Apply only these rules, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave these rules out, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Also show notes, each undecided check, and the roots and environments that were found
    #[arg(short, long)]
    verbose: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", ignore_case = true)]
    color: Color,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Undecided,
    Never,
}

impl Check {
    pub(crate) fn run(self, matches: &ArgMatches) -> Result<ExitCode, Failure> {
        let checker = self.inputs.checker(matches);
        let checker = rule_names(&self.select).fold(checker, Checker::select);
        let checker = rule_names(&self.ignore).fold(checker, Checker::ignore);
        let report = checker.check()?;
        let reporter = Reporter::new(self.format)
            .verbose(self.verbose)
            .color(self.color.is_on())
            .width(terminal::width())
            .directory(checker.git_prefix()?);
        terminal::print(&reporter.render(&report))?;
        let fails = Threshold::from(self.fail_on).is_reached_by(&report);
        Ok(ExitCode::from(u8::from(fails)))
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
