use akslint_model::{Action, Pool, PoolId};

use super::shared::differences::{SHOWN_AS_UPDATE, at_differences, changing, suggest_reverting};
use super::shared::prelude::*;
use crate::azurerm::Effect;
use crate::change::{Change, Outcome};

pub(super) const RULE: BuiltIn = BuiltIn::aware_of_change(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "autoscaler-bounds",
    Severity::Error,
    "A pool's `min_count`, `max_count` and `node_count` do not agree.",
)
.explained(
    "With autoscaling on, a pool needs a `max_count` that is no less than its `min_count`. A \
     system pool needs a `min_count` too; for a user pool the azurerm provider sends 0. With \
     autoscaling off, both must be unset or 0. The provider checks this only during the apply.\n\n\
     A `node_count` outside the bounds is an error in the default pool, where it stops the cluster \
     from being created, and a warning in other pools.\n\n\
     With `--base` or `--plan`, akslint knows that a cluster exists. The `node_count` of its \
     autoscaled default pool is then no longer held to the bounds, but azurerm refuses to change it.",
)
.examples(
    cluster!(["min_count = 2", "max_count = 5"]),
    cluster!([
        "auto_scaling_enabled = true",
        "min_count            = 2",
        "max_count            = 5"
    ]),
)
.refused_with(&["InvalidParameter"])
.stated_in(&[source::AUTOSCALER]);

fn check(analysis: &Analysis<'_>, change: Option<&Change<'_>>, findings: &mut Findings<'_>) {
    for resolved in analysis.pools() {
        let pool = resolved.pool;
        let deployed = change.and_then(|change| {
            let outcome = change.pools.of(resolved.id).filter(|_| pool.is_default)?;
            let is_anew = matches!(outcome.action, Some(Action::Created | Action::Replaced));
            Some((change.before.pool(outcome.old?), outcome)).filter(|_| !is_anew)
        });
        let problem =
            negative(resolved).or_else(|| match &pool.autoscaling {
                Setting::Known(true, _) => missing(resolved)
                    .or_else(|| reversed(resolved))
                    .or_else(|| match deployed {
                        Some((old, outcome)) => refused_change(old, resolved, outcome),
                        None => initial_count_outside_bounds(resolved),
                    }),
                Setting::Unknown(_) => None,
                _ => bounds_without_autoscaling(resolved),
            });
        if let Some(finding) = problem {
            findings.report(&pool.resource, finding);
        } else if deployed.is_some() || !is_in_order_for_every_value(pool) {
            let inputs = [
                pool.autoscaling.unknown(),
                pool.min_count.unknown(),
                pool.max_count.unknown(),
            ];
            findings.undecided_if_unknown(&pool.resource, inputs.into_iter().flatten().next());
        }
    }
}

/// Whether `pool` autoscales with 0 ≤ `min_count` ≤ `node_count` ≤ `max_count`, whatever values its
/// unknown counts have within their bounds.
fn is_in_order_for_every_value(pool: &Pool) -> bool {
    let initial = Some(&pool.node_count).filter(|count| !count.is_unset());
    let mut counts = [Some(&pool.min_count), initial, Some(&pool.max_count)]
        .into_iter()
        .flatten();
    let largest = counts.try_fold(0, |floor, count| {
        let known = count.value().map(|&count| count..=count);
        let range = known.or_else(|| count.unknown()?.range())?;
        (*range.start() >= floor).then_some(*range.end())
    });
    pool.autoscaling.value() == Some(&true) && largest.is_some()
}

/// A count with the name that the configuration gives it.
#[derive(Clone, Copy)]
struct Count<'a> {
    value: i64,
    field: Field,
    name: &'a str,
    origin: Option<&'a Origin>,
}

/// `min_count`, `max_count` and `node_count`, each if it is known.
fn counts(pool: &Pool) -> [Option<Count<'_>>; 3] {
    let settings = [
        (&pool.min_count, Field::MinCount),
        (&pool.max_count, Field::MaxCount),
        (&pool.node_count, Field::NodeCount),
    ];
    settings.map(|(setting, field)| {
        Some(Count {
            value: *setting.value()?,
            field,
            name: attribute_name(setting, field),
            origin: setting.origin(),
        })
    })
}

fn negative(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let Count {
        value,
        field,
        name,
        origin,
    } = counts(resolved.pool)
        .into_iter()
        .flatten()
        .find(|count| count.value < 0)?;
    let finding = FindingBuilder::error(format!("{} sets `{name}` to {value}", resolved.title()));
    Some(
        finding
            .at(origin, "a count cannot be negative")
            .propose_value(&resolved.pool.resource, field, 0_i64, "set it to 0 or more"),
    )
}

fn bounds_without_autoscaling(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let [min, max, _] = counts(resolved.pool).map(|count| count.filter(|count| count.value > 0));
    let first = min.or(max)?;
    let names = listed(
        [min, max]
            .iter()
            .flatten()
            .map(|count| format!("`{}`", count.name)),
        "and",
    );
    let finding = FindingBuilder::error(format!(
        "{} sets {names}, but autoscaling is off",
        resolved.title()
    ))
    .at(first.origin, "a bound for the autoscaler");
    let finding = match resolved.pool.autoscaling.origin() {
        None => {
            let block = resolved.pool.resource.location.clone();
            finding.also_at(block, "this does not turn autoscaling on")
        }
        switch => finding.also(switch, "autoscaling is off"),
    };
    let resource = &resolved.pool.resource;
    let unset = [min, max]
        .into_iter()
        .flatten()
        .map(|count| Amendment::set(resource, count.field, Literal::Null));
    Some(
        finding
            .propose_value(resource, Field::Autoscaling, true, "turn autoscaling on")
            .propose(unset, format!("set {names} to null")),
    )
}

fn missing(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let pool = resolved.pool;
    let needs_min =
        resolved.is_system().is_yes() || !is_for_azurerm(&pool.resource, &pool.autoscaling);
    let bounds = [
        (pool.min_count.is_unset() && needs_min, Field::MinCount),
        (pool.max_count.is_unset(), Field::MaxCount),
    ];
    let names = bounds
        .into_iter()
        .filter(|(is_missing, _)| *is_missing)
        .map(|(_, field)| format!("`{}`", pool.resource.name_of(field)));
    let names = Some(listed(names, "and")).filter(|names| !names.is_empty())?;
    let finding = FindingBuilder::error(format!("{} autoscales without {names}", resolved.title()));
    Some(
        finding
            .at(pool.autoscaling.origin(), "autoscaling is on")
            .suggest(format!("set {names}")),
    )
}

fn reversed(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let [Some(min), Some(max), initial] = counts(resolved.pool) else {
        return None;
    };
    (min.value > max.value).then(|| {
        let finding = out_of_order(Severity::Error, resolved, min, "above", max);
        let needed = min.value.max(initial.map_or(0, |count| count.value));
        let mut remedy = format!("raise `{}` to {needed} or more", max.name);
        let resource = &resolved.pool.resource;
        let mut amendments = vec![Amendment::set(resource, max.field, needed)];
        if let Some(initial) = initial.filter(|count| (1..min.value).contains(&count.value)) {
            remedy = format!("{remedy}, and `{}` to {}", initial.name, min.value);
            amendments.push(Amendment::set(resource, initial.field, min.value));
        }
        finding.propose(amendments, remedy)
    })
}

fn initial_count_outside_bounds(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let [min, max, initial] = counts(resolved.pool);
    // The provider takes 0 for unset, and then starts at `min_count`.
    let initial = initial.filter(|count| count.value > 0)?;
    let below = min
        .filter(|min| initial.value < min.value)
        .map(|min| ("below", min));
    let above = max
        .filter(|max| initial.value > max.value)
        .map(|max| ("above", max));
    let (side, bound) = below.or(above)?;
    let severity = if resolved.pool.is_default {
        Severity::Error
    } else {
        Severity::Warning
    };
    let remedy = format!("set `{}` to {}, or leave it out", initial.name, bound.value);
    let finding = out_of_order(severity, resolved, initial, side, bound);
    Some(finding.propose_value(&resolved.pool.resource, initial.field, bound.value, remedy))
}

/// A change of the counts of a deployed default pool that azurerm refuses.
fn refused_change(
    old: &ResolvedPool<'_>,
    new: &ResolvedPool<'_>,
    outcome: &Outcome<PoolId>,
) -> Option<FindingBuilder> {
    let mut causes = outcome.causing(Effect::Refuse);
    causes.retain(|cause| cause.is_of_count());
    if causes.is_empty() {
        return None;
    }
    let message = format!(
        "azurerm refuses {} while {} autoscales",
        changing(&causes),
        new.title()
    );
    // With a count outside its bounds, the cluster may never have been created.
    let was_valid = initial_count_outside_bounds(old).is_none();
    let severity = if was_valid {
        Severity::Error
    } else {
        Severity::Warning
    };
    let name = attribute_name(&new.pool.node_count, Field::NodeCount);
    let finding = at_differences(FindingBuilder::new(severity, message), &causes)
        .suggest(format!("leave `{name}` out, since the autoscaler sets it"));
    Some(suggest_reverting(finding, &causes).with_note(SHOWN_AS_UPDATE))
}

fn out_of_order(
    severity: Severity,
    resolved: &ResolvedPool<'_>,
    count: Count<'_>,
    side: &str,
    bound: Count<'_>,
) -> FindingBuilder {
    let assignment = |Count { name, value, .. }| format!("`{name}` = {value}");
    let message = format!(
        "{} has {}, {side} its {}",
        resolved.title(),
        assignment(count),
        assignment(bound)
    );
    FindingBuilder::new(severity, message)
        .outside_limit(count.value, bound.value)
        .at(count.origin, assignment(count))
        .also(bound.origin, assignment(bound))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_bounds_may_meet() {
        let outcomes = [-1, 3, 4].map(|min| RULE.on(|m| _ = m.autoscale(min, 3)));
        assert_eq!(outcomes, [Error, Pass, Error]);
    }

    #[test]
    fn only_a_user_pool_may_leave_out_min_count() {
        assert_eq!(
            RULE.on(|m| m.autoscale(1, 3).min_count = Setting::Unset),
            Error
        );
        let in_user_pool = |change: fn(&mut Pool)| {
            RULE.on(|m| {
                m.extra_pool();
                change(m.autoscale(1, 3));
            })
        };
        assert_eq!(in_user_pool(|pool| pool.min_count = Setting::Unset), Pass);
        assert_eq!(in_user_pool(|pool| pool.max_count = Setting::Unset), Error);
        assert_eq!(in_user_pool(|pool| pool.node_count = set(4)), Warning);
    }

    #[test]
    fn a_fixed_pool_has_no_bounds() {
        let bounds = [set(0), set(1), unknown()];
        let outcomes = bounds.map(|max| RULE.on(|m| m.pool().max_count = max));
        assert_eq!(outcomes, [Pass, Error, Undecided]);
    }

    #[test]
    fn the_default_pool_starts_within_its_bounds() {
        let outcomes =
            [0, 1, 2, 4, 5].map(|nodes| RULE.on(|m| m.autoscale(2, 4).node_count = set(nodes)));
        assert_eq!(outcomes, [Pass, Error, Pass, Pass, Error]);
    }

    #[test]
    fn an_unknown_switch_is_undecided() {
        assert_eq!(
            RULE.on(|m| m.autoscale(1, 3).autoscaling = unknown()),
            Undecided
        );
    }
}
