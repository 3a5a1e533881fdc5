//! The finding for attributes that change: their old and new values, and the way back.

use super::prelude::*;
use crate::azurerm::{Difference, Replaced};

/// How many attributes a message spells out.
const MOST_NAMED: usize = 3;

/// ``changing `max_pods` from 30 to 50``.
pub(crate) fn changing(differences: &[Difference]) -> String {
    let value = |text: &str| {
        if text.is_empty() {
            "unset".to_owned()
        } else {
            text.to_owned()
        }
    };
    let named = differences.iter().take(MOST_NAMED).map(|it| {
        let default = if it.was_set || it.old.is_empty() {
            ""
        } else {
            "the default "
        };
        let owner = if it.is_of_default_pool {
            "the default pool's "
        } else {
            ""
        };
        format!(
            "{owner}`{}` from {default}{} to {}",
            it.name(),
            value(&it.old),
            value(&it.new)
        )
    });
    let more = differences.len().saturating_sub(MOST_NAMED);
    let more = (more > 0).then(|| format!("{more} more"));
    format!("changing {}", listed(named.chain(more), "and"))
}

/// The finding that `resource`, which messages call `title`, is replaced.
pub(crate) fn replacement(
    severity: Severity,
    title: &str,
    address: &str,
    why: &Replaced<'_>,
) -> Draft {
    match why {
        Replaced::By(differences) => {
            let message = format!("{} replaces {title}", changing(differences));
            let draft = at_differences(Draft::new(severity, message), differences);
            let draft = suggest_reverting(draft, differences);
            let eased = differences
                .iter()
                .map(|it| it.eased_in)
                .collect::<Option<Vec<_>>>();
            match eased.and_then(|releases| releases.into_iter().max()) {
                Some((current, later)) => draft.advise(format!(
                    "upgrade azurerm from {current} to {later} or later, which does not replace it"
                )),
                None => draft,
            }
        }
        Replaced::Unmoved(old) => {
            let message = format!("{title} was at `{old}`, and its new address replaces it");
            Draft::new(severity, message).advise(format!(
                "add a `moved` block with `from = {old}` and `to = {address}`"
            ))
        }
        Replaced::Planned([]) => Draft::new(severity, format!("the plan replaces {title}"))
            .advise("run `terraform untaint` if it is tainted, and plan without `-replace`")
            .advise("see whether `replace_triggered_by` names something that changes"),
        Replaced::Planned(attributes) => {
            let names = listed(attributes.iter().map(|it| format!("`{it}`")), "and");
            Draft::new(severity, format!("changing {names} replaces {title}"))
                .advise(format!("keep the deployed {names}"))
        }
    }
}

/// Points at the first of `differences` that has a place, and labels the others.
pub(crate) fn at_differences(draft: Draft, differences: &[Difference]) -> Draft {
    let label = |it: &Difference| match it.old.as_str() {
        "" => "this was unset".to_owned(),
        old => format!("this was {old}"),
    };
    let draft = draft.sensitive_if(differences.iter().any(|it| it.is_sensitive));
    let mut placed = differences.iter().filter(|it| it.origin.is_some());
    let Some(first) = placed.next() else {
        return draft;
    };
    let draft = draft.at(first.origin.as_deref(), label(first));
    placed.fold(draft, |draft, it| {
        draft.also(it.origin.as_deref(), label(it))
    })
}

/// Offers to go back to the old values.
pub(crate) fn suggest_reverting(draft: Draft, differences: &[Difference]) -> Draft {
    let kept = differences.iter().map(|it| match it.old.as_str() {
        "" => format!("`{}` unset", it.name()),
        old => format!("`{}` at {old}", it.name()),
    });
    draft.advise(format!("keep {}", listed(kept, "and")))
}
