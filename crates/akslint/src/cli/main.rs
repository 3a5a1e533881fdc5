//! The command line: a thin layer over the library.

// Each module imports only those above it.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod arguments;
mod cache;
mod hook;

mod failure;
mod inputs;
mod output;

mod pairs;

mod terminal;
mod what_if;

mod progress;

// One for each command.
mod capacity;
mod check;
mod completions;
mod explain;
mod fetch;
mod fix;
#[cfg(feature = "server")]
mod server;
mod size;
mod snapshot;

mod allocate;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use failure::Failure;

/// Checks, before `terraform apply`, that an AKS cluster fits its limits and its address plan.
///
/// With no command, akslint runs `check`.
#[derive(Parser)]
#[command(name = "akslint", bin_name = "akslint", version)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::CheckCommand,
}

// Only the chosen command gets its arguments built. A doc comment on a struct of arguments would
// then replace the command's own.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find what will not fit
    Check(Box<check::CheckCommand>),
    /// Apply the remedies of what will not fit
    Fix(Box<fix::Fix>),
    /// Show how much room is left
    Capacity(Box<capacity::Capacity>),
    /// Download the remote modules and linked repositories that checks need
    Fetch(Box<fetch::Fetch>),
    /// Record what is in Azure, through your own `az`, for --azure
    Snapshot(snapshot::Snapshot),
    /// Work out the subnet and pod range for a planned cluster
    Size(size::Size),
    /// Lay out the address plan of new clusters
    Allocate(Box<allocate::Allocate>),
    /// Run as a language server, for an editor
    #[cfg(feature = "server")]
    Server(server::Command),
    /// List the rules and the dates of akslint's tables, or explain a rule
    Explain(explain::Explain),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::fit_address_space();
    let matches = arguments::parse(Cli::command()).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches
        .subcommand()
        .map_or(&matches, |(_, matches)| matches);
    run(cli, matches).unwrap_or_else(|failure| failure.report())
}

fn run(cli: Cli, matches: &ArgMatches) -> Result<ExitCode, Failure> {
    match cli.command {
        None => cli.check.run(matches),
        Some(Command::Check(check)) => check.run(matches),
        Some(Command::Fix(fix)) => fix.run(matches),
        Some(Command::Capacity(capacity)) => capacity.run(matches),
        Some(Command::Fetch(fetch)) => fetch.run(matches),
        Some(Command::Snapshot(snapshot)) => snapshot.run(),
        Some(Command::Size(size)) => size.run(),
        Some(Command::Allocate(allocate)) => allocate.run(matches),
        #[cfg(feature = "server")]
        Some(Command::Server(server)) => Ok(server.run()),
        Some(Command::Explain(explain)) => explain.run(),
        Some(Command::Completions(completions)) => completions.run(Cli::command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn building_a_command_keeps_its_description() {
        let (listed, mut built) = (Cli::command(), Cli::command());
        built.build();
        for command in listed.get_subcommands() {
            let own = built.find_subcommand(command.get_name()).unwrap();
            assert_eq!(own.get_about(), command.get_about());
        }
    }
}
