//! The parts of a finding about a change: the old and new values, and the remedy of reverting them.

use akslint_model::OriginKind;
use akslint_model::sort::StableSort;

use super::prelude::*;
use crate::azurerm::{Difference, Effect};
use crate::change::{Outcome, Reason};

/// How many attributes a message names at most.
const MAX_NAMED: usize = 3;

/// ``changing `max_pods` from 30 to 50``.
pub(crate) fn changing(differences: &[&Difference]) -> String {
    let named = differences.iter().take(MAX_NAMED).map(|difference| {
        let owner = if difference.is_of_default_pool {
            "the default pool's "
        } else {
            ""
        };
        let name = format!("{owner}`{}`", difference.name());
        let default = if difference.was_set() {
            ""
        } else {
            "the default "
        };
        match difference
            .shown()
            .map(|value| value.unwrap_or("unset".to_owned()))
        {
            [old, new] if old == new => name,
            [old, new] => format!("{name} from {default}{old} to {new}"),
        }
    });
    let more = differences.len().saturating_sub(MAX_NAMED);
    let more = (more > 0).then(|| format!("{more} more"));
    format!("changing {}", listed(named.chain(more), "and"))
}

/// The finding that `resource`, which the message calls `title`, is replaced.
pub(crate) fn replacement<Id>(
    severity: Severity,
    title: &str,
    resource: &Resource,
    outcome: &Outcome<Id>,
) -> FindingBuilder {
    let finding = |message| FindingBuilder::new(severity, message);
    match &outcome.reason {
        Reason::Unmoved(old) => finding(format!(
            "{title} was at `{old}`, and its new address replaces it"
        ))
        .suggest(format!(
            "add a `moved` block with `from = {old}` and `to = {}`",
            resource.address
        )),
        Reason::Triggered(trigger) => finding(format!(
            "`{}` changes, and `replace_triggered_by` replaces {title}",
            trigger.resource
        ))
        .at_location(trigger.location.clone(), "this fires")
        .suggest("take it out of `replace_triggered_by`"),
        Reason::Planned(attributes) if attributes.is_empty() => {
            finding(format!("the plan replaces {title}"))
                .suggest("run `terraform untaint` if it is tainted, and plan without `-replace`")
                .suggest("see whether `replace_triggered_by` names something that changes")
        }
        Reason::Planned(attributes) => {
            let names = listed(
                attributes.iter().map(|attribute| format!("`{attribute}`")),
                "and",
            );
            finding(format!("changing {names} replaces {title}"))
                .suggest(format!("keep the deployed {names}"))
        }
        _ => {
            let causes = outcome.causing(Effect::Replace);
            let finding = finding(format!("{} replaces {title}", changing(&causes)));
            let finding = suggest_reverting(at_differences(finding, &causes), &causes);
            outcome
                .upgrade
                .into_iter()
                .fold(finding, |finding, upgrade| {
                    finding.suggest(format!("{upgrade}, which does not replace it"))
                })
        }
    }
}

/// The error that the apply fails for `resource`, which the message calls `title`.
pub(crate) fn refusal<Id>(
    title: &str,
    resource: &Resource,
    outcome: &Outcome<Id>,
) -> FindingBuilder {
    if let Reason::NotImported(old) = &outcome.reason {
        return FindingBuilder::error(format!(
            "{title} was at `{old}`, and creating it again fails because it exists"
        ))
        .suggest(format!(
            "add an `import` block with `to = {}`",
            resource.address
        ));
    }
    let causes = outcome.causing(Effect::Refuse);
    let finding =
        FindingBuilder::error(format!("azurerm refuses {} in {title}", changing(&causes)));
    suggest_reverting(at_differences(finding, &causes), &causes).with_note(SHOWN_AS_UPDATE)
}

pub(crate) const SHOWN_AS_UPDATE: &str = "the plan shows an update in place, and the apply fails";

/// Leaves the check of `resource` undecided, for each unknown that may hide a change with `effect`
/// or a worse one.
pub(crate) fn report_doubts<Id>(
    findings: &mut Findings<'_>,
    resource: &Resource,
    outcome: &Outcome<Id>,
    effect: Effect,
) {
    let trigger = match &outcome.reason {
        Reason::Unknown(unknown) => Some(&**unknown),
        _ => None,
    };
    for unknown in outcome.doubts(effect).chain(trigger) {
        findings.undecided(resource, unknown);
    }
}

/// Points at one of `differences`, a literal if there is one, and labels the others.
pub(crate) fn at_differences(
    finding: FindingBuilder,
    differences: &[&Difference],
) -> FindingBuilder {
    let label = |difference: &Difference| match difference.shown() {
        [old, new] if old == new => "this changes".to_owned(),
        [old, _] => format!("this was {}", old.as_deref().unwrap_or("unset")),
    };
    let finding = differences.iter().fold(finding, |finding, difference| {
        let label = format!("the deployed `{}`", difference.name());
        finding.also_deployed(difference.old.origin(), label)
    });
    let mut placed: Vec<_> = differences
        .iter()
        .filter(|it| it.origin().is_some())
        .collect();
    placed.stable_sort_by_key(|it| {
        it.origin()
            .map(|origin| origin.choice != OriginKind::Written)
    });
    let mut placed = placed.into_iter();
    let Some(first) = placed.next() else {
        return finding;
    };
    let finding = finding.at(first.origin(), label(first));
    placed.fold(finding, |finding, difference| {
        finding.also(difference.origin(), label(difference))
    })
}

/// Suggests going back to the old values.
pub(crate) fn suggest_reverting(
    finding: FindingBuilder,
    differences: &[&Difference],
) -> FindingBuilder {
    let kept = differences.iter().take(MAX_NAMED).map(|difference| {
        let name = difference.name();
        match difference.shown() {
            [Some(old), _] if difference.was_set() && difference.is_shown_in_full() => {
                format!("`{name}` at {old}")
            }
            [Some(_), _] if difference.was_set() => format!("`{name}` as it was"),
            _ => format!("`{name}` unset"),
        }
    });
    let more = (differences.len() > MAX_NAMED).then(|| "the rest as they were".to_owned());
    finding.suggest(format!("keep {}", listed(kept.chain(more), "and")))
}
