//! `akslint fetch`

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use akslint::Checker;
use akslint_fetch::{Fetched, Fetcher};
use akslint_model::Fetchable;
use akslint_model::text::counted;
use akslint_parser::{Label, Package};
use akslint_reporter::printable;
use clap::{ArgAction, ArgMatches, Args};

use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::{cache, progress, terminal};

const EXAMPLES: &str = "\
Examples:
  akslint fetch                     What the undecided checks need, and the linked repositories
  akslint fetch --base origin/main  The same for the revision that `check --base` compares with

The cache is AKSLINT_CACHE_DIR, or else `akslint` in the platform's cache folder.

Exit status:
  0  Everything that is needed is in the cache
  1  A source could not be fetched; the others were
  2  Could not run: bad usage, bad input, or no Terraform";

/// Fetched modules may call others without end.
const MAX_SOURCES: usize = 1_000;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fetch {
    /// Also fetch what the check of this git revision needs
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Print only failures
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    unused: CheckFlags,
    #[command(flatten)]
    inputs: Inputs,
}

// The other flags of `check`. They do nothing, but let a pipeline give both commands one list.
#[derive(Args)]
struct CheckFlags {
    #[arg(long, hide = true, aliases = ["output", "fail-on", "select", "ignore", "color", "set", "scale", "add-pool"])]
    format: Vec<String>,
    #[arg(short = 'v', long, hide = true, aliases = ["hook"], action = ArgAction::Count)]
    verbose: u8,
}

/// What has been done so far.
struct Session {
    fetcher: Fetcher,
    is_quiet: bool,
    /// The keys of the packages that have been tried, and the names of the refused sources.
    tried: HashSet<String>,
    fetched: u64,
    failed: u64,
}

impl Fetch {
    pub(crate) fn run(self, matches: &ArgMatches) -> Result<ExitCode, Failure> {
        let checker = self.inputs.checker(matches)?;
        let checker = self.base.into_iter().fold(checker, Checker::base);
        let may_prompt = terminal::is_interactive(&io::stdin());
        let mut session = Session {
            fetcher: Fetcher::new(&cache::folder().ok_or(Failure::NoCache)?, may_prompt),
            is_quiet: self.quiet,
            tried: HashSet::new(),
            fetched: 0,
            failed: 0,
        };
        // What a module needs shows only once it can be read.
        loop {
            let before = session.tried.len();
            for source in progress::during(|| checker.wanted())? {
                session.fetch(&source)?;
            }
            if session.tried.len() == before {
                break;
            }
        }
        session.say(&match (session.fetched, session.failed) {
            (0, 0) => "Nothing new to fetch".to_owned(),
            (fetched, 0) => format!("Fetched {}", counted(fetched, "source")),
            (fetched, failed) => format!("Fetched {}; {failed} failed", counted(fetched, "source")),
        })?;
        Ok(ExitCode::from(u8::from(session.failed > 0)))
    }
}

impl Session {
    /// Fetches `source`, unless its package has been tried, and says what came of it.
    fn fetch(&mut self, source: &Fetchable) -> Result<(), Failure> {
        let package = Package::of(source);
        let key = (package.as_ref()).map_or_else(|_| source.name().to_owned(), Package::key);
        if !self.tried.insert(key) {
            return Ok(());
        }
        if self.tried.len() > MAX_SOURCES {
            return Err(Failure::TooManySources(MAX_SOURCES));
        }
        let package = match package {
            Ok(package) => package,
            Err(why) => {
                self.fail(&format!("{}: {why}", source.name()));
                return Ok(());
            }
        };
        match self.fetcher.fetch(&package) {
            Ok(Fetched::Pinned) => {}
            Ok(Fetched::Unchanged(label)) => {
                self.say(&format!("unchanged {}", describe(&label)))?;
            }
            Ok(Fetched::New(label)) => {
                self.fetched += 1;
                self.say(&format!("fetched {}", describe(&label)))?;
            }
            Err(why) => {
                let kept = self.fetcher.cached(&package).map(|label| {
                    let age = cache::age(label.fetched_at());
                    format!(" (checks go on reading the copy that was fetched {age})")
                });
                self.fail(&format!("{package}: {why}{}", kept.unwrap_or_default()));
            }
        }
        Ok(())
    }

    fn say(&self, line: &str) -> Result<(), Failure> {
        if self.is_quiet {
            return Ok(());
        }
        terminal::print(&format!("{}\n", printable(line)))
    }

    fn fail(&mut self, message: &str) {
        self.failed += 1;
        writeln!(io::stderr(), "error: cannot fetch {}", printable(message)).ok();
    }
}

/// The name of a pack, and what its revision stands for if that may change.
fn describe(label: &Label) -> String {
    match label.resolved.as_ref().filter(|_| label.is_moving) {
        Some(resolved) => format!("{}, now {resolved:.12}", label.name),
        None => label.name.clone(),
    }
}
