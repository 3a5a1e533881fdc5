//! The parts of a finding about changed attributes: their old and new values, and the remedy of
//! reverting them.

use super::prelude::*;
use crate::azurerm::{Difference, Replaced};

/// How many attributes a message names at most.
const MAX_NAMED: usize = 3;

/// ``changing `max_pods` from 30 to 50``.
pub(crate) fn changing(differences: &[Difference]) -> String {
    let value = |text: &str| {
        if text.is_empty() {
            "unset".to_owned()
        } else {
            text.to_owned()
        }
    };
    let named = differences.iter().take(MAX_NAMED).map(|difference| {
        let default = if difference.was_set || difference.old.is_empty() {
            ""
        } else {
            "the default "
        };
        let owner = if difference.is_of_default_pool {
            "the default pool's "
        } else {
            ""
        };
        format!(
            "{owner}`{}` from {default}{} to {}",
            difference.name(),
            value(&difference.old),
            value(&difference.new)
        )
    });
    let more = differences.len().saturating_sub(MAX_NAMED);
    let more = (more > 0).then(|| format!("{more} more"));
    format!("changing {}", listed(named.chain(more), "and"))
}

/// The finding that the resource at `address`, which the message calls `title`, is replaced.
pub(crate) fn replacement(
    severity: Severity,
    title: &str,
    address: &str,
    why: &Replaced<'_>,
) -> FindingBuilder {
    match why {
        Replaced::By(differences) => {
            let message = format!("{} replaces {title}", changing(differences));
            let finding = at_differences(FindingBuilder::new(severity, message), differences);
            let finding = suggest_reverting(finding, differences);
            let milder = differences
                .iter()
                .map(|difference| difference.milder_in)
                .collect::<Option<Vec<_>>>();
            match milder.and_then(|releases| releases.into_iter().max()) {
                Some((current, later)) => finding.suggest(format!(
                    "upgrade azurerm from {current} to {later} or later, which does not replace it"
                )),
                None => finding,
            }
        }
        Replaced::Unmoved(old) => {
            let message = format!("{title} was at `{old}`, and its new address replaces it");
            FindingBuilder::new(severity, message).suggest(format!(
                "add a `moved` block with `from = {old}` and `to = {address}`"
            ))
        }
        Replaced::Planned([]) => {
            FindingBuilder::new(severity, format!("the plan replaces {title}"))
                .suggest("run `terraform untaint` if it is tainted, and plan without `-replace`")
                .suggest("see whether `replace_triggered_by` names something that changes")
        }
        Replaced::Planned(attributes) => {
            let names = listed(
                attributes.iter().map(|attribute| format!("`{attribute}`")),
                "and",
            );
            FindingBuilder::new(severity, format!("changing {names} replaces {title}"))
                .suggest(format!("keep the deployed {names}"))
        }
    }
}

/// Points at the first of `differences` that has a place, and labels the others.
pub(crate) fn at_differences(
    finding: FindingBuilder,
    differences: &[Difference],
) -> FindingBuilder {
    let label = |difference: &Difference| match difference.old.as_str() {
        "" => "this was unset".to_owned(),
        old => format!("this was {old}"),
    };
    let mut placed = differences
        .iter()
        .filter(|difference| difference.origin.is_some());
    let Some(first) = placed.next() else {
        return finding;
    };
    let finding = finding.at(first.origin.as_deref(), label(first));
    placed.fold(finding, |finding, difference| {
        finding.also(difference.origin.as_deref(), label(difference))
    })
}

/// Suggests going back to the old values.
pub(crate) fn suggest_reverting(
    finding: FindingBuilder,
    differences: &[Difference],
) -> FindingBuilder {
    let kept = differences
        .iter()
        .map(|difference| match difference.old.as_str() {
            "" => format!("`{}` unset", difference.name()),
            old => format!("`{}` at {old}", difference.name()),
        });
    finding.suggest(format!("keep {}", listed(kept, "and")))
}
