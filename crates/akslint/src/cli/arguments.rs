//! Parses the arguments, and improves on two of clap's errors.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use akslint_reporter::printable;
use clap::error::ErrorKind;
use clap::{ArgMatches, ColorChoice, Command, Error};

/// How alike a word and a command must be for the word to count as a typo.
const MIN_SIMILARITY: f64 = 0.7;

/// The process's arguments, as `command` reads them. Help and the version come as errors too.
pub(crate) fn parse(command: Command) -> Result<ArgMatches, Error> {
    let given: Vec<_> = env::args_os().collect();
    let mut command = command.color(color_in(&given));
    match command.try_get_matches_from_mut(&given) {
        Ok(matches) => match misplaced_command(&command, &matches) {
            Some(message) => Err(command.error(ErrorKind::InvalidSubcommand, message)),
            None => Ok(matches),
        },
        // clap's message quotes an argument verbatim, terminal escapes included. So parse escaped
        // copies of the arguments, and report that error instead.
        Err(error) => {
            let escaped = given
                .iter()
                .map(|argument| printable(&argument.to_string_lossy()));
            let again = command.try_get_matches_from_mut(escaped).err();
            Err(again.unwrap_or_else(|| Error::new(error.kind()).with_cmd(&command)))
        }
    }
}

/// Finds `--color WHEN` by hand, since clap needs it before parsing to colour help and errors.
fn color_in(arguments: &[OsString]) -> ColorChoice {
    let words = arguments.iter().filter_map(|argument| argument.to_str());
    let words: Vec<_> = words.flat_map(|word| word.splitn(2, '=')).collect();
    let flag = words.windows(2).rfind(|pair| pair[0] == "--color");
    flag.and_then(|pair| clap::ValueEnum::from_str(pair[1], true).ok())
        .unwrap_or_default()
}

/// An error message if the first path is really a command. Bare `akslint` takes paths, so clap
/// reads `akslint chekc` and `akslint -v check` as a check of a folder with that name.
fn misplaced_command(command: &Command, matches: &ArgMatches) -> Option<String> {
    let path = matches.get_one::<PathBuf>("paths")?;
    let word = path.to_str().filter(|_| !path.exists())?;
    let similarity = |name| strsim::normalized_damerau_levenshtein(word, name);
    let mut names = command.get_subcommands().map(Command::get_name);
    let meant = names.find(|name| similarity(name) >= MIN_SIMILARITY)?;
    Some(if meant == word {
        format!("the command comes before the options: `akslint {meant} …`")
    } else {
        let word = printable(word);
        format!("`{word}` is neither a command nor a path; did you mean `{meant}`?")
    })
}
