use akslint_model::Pool;

use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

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
     from being created, and a warning in other pools.",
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

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for figures in analysis.pools() {
        let pool = figures.pool;
        let fault = negative(figures).or_else(|| match &pool.autoscaling {
            Setting::Known(true, _) => missing(figures)
                .or_else(|| reversed(figures))
                .or_else(|| start_outside(figures)),
            Setting::Unknown(_) => None,
            _ => idle(figures),
        });
        if let Some(draft) = fault {
            findings.report(&pool.resource, draft);
        } else {
            let inputs = [
                pool.autoscaling.unknown(),
                pool.min_count.unknown(),
                pool.max_count.unknown(),
            ];
            findings.doubt(&pool.resource, inputs.into_iter().flatten().next());
        }
    }
}

/// A count with the name that the configuration gives it.
#[derive(Clone, Copy)]
struct Count<'a> {
    value: i64,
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
            name: attribute_name(setting, field),
            origin: setting.origin(),
        })
    })
}

fn negative(figures: &PoolFigures<'_>) -> Option<Draft> {
    let Count {
        value,
        name,
        origin,
    } = counts(figures.pool)
        .into_iter()
        .flatten()
        .find(|it| it.value < 0)?;
    let draft = Draft::error(format!("{} sets `{name}` to {value}", figures.title()));
    Some(
        draft
            .at(origin, "a count cannot be negative")
            .advise("set it to 0 or more"),
    )
}

fn idle(figures: &PoolFigures<'_>) -> Option<Draft> {
    let [least, most, _] = counts(figures.pool).map(|count| count.filter(|it| it.value > 0));
    let first = least.or(most)?;
    let names = listed(
        [least, most]
            .iter()
            .flatten()
            .map(|it| format!("`{}`", it.name)),
        "and",
    );
    let draft = Draft::error(format!(
        "{} sets {names}, but autoscaling is off",
        figures.title()
    ))
    .at(first.origin, "a bound for the autoscaler");
    let draft = match figures.pool.autoscaling.origin() {
        None => {
            let block = figures.pool.resource.location.clone();
            draft.also_at(block, "this does not turn autoscaling on")
        }
        switch => draft.also(switch, "autoscaling is off"),
    };
    Some(
        draft
            .advise("turn autoscaling on")
            .advise(format!("set {names} to null")),
    )
}

fn missing(figures: &PoolFigures<'_>) -> Option<Draft> {
    let pool = figures.pool;
    let needs_least =
        figures.is_system().is_yes() || !is_for_azurerm(&pool.resource, &pool.autoscaling);
    let bounds = [
        (pool.min_count.is_unset() && needs_least, Field::MinCount),
        (pool.max_count.is_unset(), Field::MaxCount),
    ];
    let names = bounds
        .into_iter()
        .filter(|(is_missing, _)| *is_missing)
        .map(|(_, field)| format!("`{}`", pool.resource.name_of(field)));
    let names = Some(listed(names, "and")).filter(|names| !names.is_empty())?;
    let draft = Draft::error(format!("{} autoscales without {names}", figures.title()));
    Some(
        draft
            .at(pool.autoscaling.origin(), "autoscaling is on")
            .advise(format!("set {names}")),
    )
}

fn reversed(figures: &PoolFigures<'_>) -> Option<Draft> {
    let [Some(least), Some(most), start] = counts(figures.pool) else {
        return None;
    };
    (least.value > most.value).then(|| {
        let draft = out_of_order(Severity::Error, figures, least, "above", most);
        let needed = least.value.max(start.map_or(0, |it| it.value));
        let mut remedy = format!("raise `{}` to {needed} or more", most.name);
        let mut edits = vec![(most.origin, needed.to_string())];
        if let Some(start) = start.filter(|it| (1..least.value).contains(&it.value)) {
            remedy = format!("{remedy}, and `{}` to {}", start.name, least.value);
            edits.push((start.origin, least.value.to_string()));
        }
        draft.replace_all(edits, remedy)
    })
}

fn start_outside(figures: &PoolFigures<'_>) -> Option<Draft> {
    let [least, most, start] = counts(figures.pool);
    // The provider takes 0 for unset, and then starts at `min_count`.
    let start = start.filter(|it| it.value > 0)?;
    let below = least
        .filter(|it| start.value < it.value)
        .map(|it| ("below", it));
    let above = most
        .filter(|it| start.value > it.value)
        .map(|it| ("above", it));
    let (side, bound) = below.or(above)?;
    let severity = if figures.pool.is_default {
        Severity::Error
    } else {
        Severity::Warning
    };
    let remedy = format!("set `{}` to {}, or leave it out", start.name, bound.value);
    let draft = out_of_order(severity, figures, start, side, bound);
    Some(draft.replace(start.origin, bound.value, remedy))
}

fn out_of_order(
    severity: Severity,
    figures: &PoolFigures<'_>,
    count: Count<'_>,
    side: &str,
    bound: Count<'_>,
) -> Draft {
    let shown = |Count { name, value, .. }| format!("`{name}` = {value}");
    let message = format!(
        "{} has {}, {side} its {}",
        figures.title(),
        shown(count),
        shown(bound)
    );
    Draft::new(severity, message)
        .beyond(count.value, bound.value)
        .at(count.origin, shown(count))
        .also(bound.origin, shown(bound))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_bounds_may_meet() {
        let outcomes = [-1, 3, 4].map(|least| RULE.on(|m| _ = m.autoscale(least, 3)));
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
        let outcomes = bounds.map(|most| RULE.on(|m| m.pool().max_count = most));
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
