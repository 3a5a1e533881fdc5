//! Parses the arguments, and words what is wrong with them.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use akslint_reporter::printable;
use clap::error::ErrorKind;
use clap::{ArgMatches, ColorChoice, Command, Error};

/// How alike a word and a command must be for the word to count as a slip.
const LEAST_LIKENESS: f64 = 0.7;

/// The process's arguments, as `command` reads them. Help and the version come as errors too.
pub(crate) fn parse(command: Command) -> Result<ArgMatches, Error> {
    let given: Vec<_> = env::args_os().collect();
    let mut command = command.color(color_in(&given));
    match command.try_get_matches_from_mut(&given) {
        Ok(matches) => match command_taken_for_path(&command, &matches) {
            Some(message) => Err(command.error(ErrorKind::InvalidSubcommand, message)),
            None => Ok(matches),
        },
        // clap quotes arguments as they are, so it is made to fail again on harmless copies.
        Err(error) => {
            let harmless = given.iter().map(|it| printable(&it.to_string_lossy()));
            let again = command.try_get_matches_from_mut(harmless).err();
            Err(again.unwrap_or_else(|| Error::new(error.kind()).with_cmd(&command)))
        }
    }
}

/// `--color`, which help and usage errors need before anything is parsed.
fn color_in(arguments: &[OsString]) -> ColorChoice {
    let words = arguments.iter().filter_map(|it| it.to_str());
    let words: Vec<_> = words.flat_map(|it| it.splitn(2, '=')).collect();
    let flag = words.windows(2).rfind(|pair| pair[0] == "--color");
    flag.and_then(|pair| clap::ValueEnum::from_str(pair[1], true).ok())
        .unwrap_or_default()
}

/// Bare `akslint` takes paths, so a command that is mistyped or follows a flag arrives as one.
fn command_taken_for_path(command: &Command, matches: &ArgMatches) -> Option<String> {
    let path = matches.get_one::<PathBuf>("paths")?;
    let word = path.to_str().filter(|_| !path.exists())?;
    let likeness = |name| strsim::normalized_damerau_levenshtein(word, name);
    let mut names = command.get_subcommands().map(Command::get_name);
    let meant = names.find(|name| likeness(name) >= LEAST_LIKENESS)?;
    Some(if meant == word {
        format!("the command comes before the options: `akslint {meant} …`")
    } else {
        let word = printable(word);
        format!("`{word}` is neither a command nor a path; did you mean `{meant}`?")
    })
}
