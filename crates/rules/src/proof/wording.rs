//! Orders a finding's remedies, and writes its help.

use akslint_model::sort::StableSort;
use akslint_model::{Effect, Finding};

/// Sets [`Finding::help`]: a line for each remedy, the mildest first, and then the notes.
pub(super) fn write_help(finding: &mut Finding) {
    // Advice that was not tried comes after that for a running cluster.
    finding.remedies.stable_sort_by_key(|remedy| {
        (
            remedy.effect == Some(Effect::Recreate),
            remedy.effect.is_none(),
            remedy.effect,
        )
    });
    let needs_telling_apart = finding
        .remedies
        .iter()
        .any(|remedy| remedy.effect > Some(Effect::Safe));
    let mut previous = None;
    let remedies = finding.remedies.iter().map(|remedy| {
        let lead = match (previous.replace(remedy.effect), remedy.effect) {
            (Some(Some(Effect::Recreate)), _) => "or ",
            (_, Some(Effect::Recreate)) => "before the first apply, ",
            (None, Some(_)) if needs_telling_apart => "on a running cluster, ",
            (None, _) => "",
            (Some(_), _) => "or ",
        };
        match remedy.effect {
            Some(effect) => format!("{lead}{} ({effect})", remedy.message),
            None => format!("{lead}{}", remedy.message),
        }
    });
    let lines: Vec<_> = remedies.chain(finding.notes.iter().cloned()).collect();
    finding.help = lines.join("\n");
}
