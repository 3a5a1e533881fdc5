use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "system-pool",
    Severity::Error,
    "A system pool cannot keep the cluster's own pods running.",
)
.explained(
    "A system pool runs CoreDNS and the like, and every cluster needs one. It must be Linux, must \
     not be Spot, and must keep at least one node. The default pool is a system pool, and the \
     azurerm provider asks for no nodes at all if `node_count` is left out with autoscaling off.\n\n\
     A B-series size gets a warning: it deploys, but Microsoft does not support it here, since it \
     slows down once its CPU credits are spent. A pool of one node gets a note.",
)
.examples(
    extra_pool!(
        "name       = \"apps\"",
        "mode       = \"System\"",
        "priority   = \"Spot\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 3",
    ),
    extra_pool!(
        "name       = \"apps\"",
        "mode       = \"User\"",
        "priority   = \"Spot\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 3",
    ),
)
.stated_in(&[source::SYSTEM_POOLS, source::SPOT, source::QUOTAS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.pools() {
        let resource = &resolved.pool.resource;
        for (is_faulty, describe) in problems(resolved) {
            if findings.decide(resource, is_faulty.and(resolved.is_system())) {
                findings.report(resource, describe(resolved));
            }
        }
        if resolved.is_system().is_yes() {
            for finding in [burstable(resolved), single_node(resolved)]
                .into_iter()
                .flatten()
            {
                findings.report(resource, finding);
            }
        }
    }
    for resolved in analysis.clusters() {
        let mut pools = analysis.pools_of(resolved);
        let runs_its_own = Verdict::is(&resolved.cluster.auto_provisioning, true) == Verdict::No;
        if let Some(first) = analysis.default_pool_of(resolved)
            && runs_its_own
            && pools.all(|pool| pool.is_system() == Verdict::No)
        {
            let mode = first.pool.mode.origin();
            let finding = FindingBuilder::error("the cluster has no system pool")
                .at(mode, "a user pool")
                .propose_value(
                    &first.pool.resource,
                    Field::PoolMode,
                    "System",
                    format!("make {} a system pool", first.title()),
                );
            findings.report(&resolved.cluster.resource, finding);
        }
    }
}

type Describe = fn(&ResolvedPool<'_>) -> FindingBuilder;

fn problems(resolved: &ResolvedPool<'_>) -> [(Verdict, Describe); 3] {
    [
        (resolved.is_spot(), |pool| {
            wrong_kind(
                pool,
                (pool.pool.priority.origin(), Field::Priority),
                "Spot",
                "Regular",
            )
        }),
        (resolved.is_windows(), |pool| {
            wrong_kind(
                pool,
                (pool.pool.os_type.origin(), Field::OsType),
                "Windows",
                "Linux",
            )
        }),
        (may_be_empty(resolved), empty),
    ]
}

fn wrong_kind(
    resolved: &ResolvedPool<'_>,
    (origin, field): (Option<&Origin>, Field),
    kind: &str,
    needed: &str,
) -> FindingBuilder {
    let message = format!(
        "{} is a system pool, which cannot be {kind}",
        resolved.title()
    );
    let mut finding = FindingBuilder::error(message).at(origin, kind);
    if !resolved.pool.is_default {
        let mode = resolved.pool.mode.origin();
        finding = finding.also(mode, "a system pool").propose_value(
            &resolved.pool.resource,
            Field::PoolMode,
            "User",
            "set `mode` to \"User\"",
        );
    }
    finding.propose_value(
        &resolved.pool.resource,
        field,
        needed,
        format!("make it {needed}"),
    )
}

/// Bounds that are missing, or set with autoscaling off, are left to `autoscaler-bounds`.
fn may_be_empty(resolved: &ResolvedPool<'_>) -> Verdict {
    let pool = resolved.pool;
    let is_zero = |count| Verdict::is_within(count, 0..=0);
    let has_bounds = Verdict::is_within(&pool.max_count, 1..=i64::MAX);
    let when_fixed = is_zero(&pool.node_count).and(!has_bounds);
    let autoscales = resolved.autoscales();
    (autoscales.clone().and(is_zero(&pool.min_count))).or((!autoscales).and(when_fixed))
}

fn empty(resolved: &ResolvedPool<'_>) -> FindingBuilder {
    let (count, field, state) = match resolved.autoscales() {
        Verdict::Yes => (
            &resolved.pool.min_count,
            Field::MinCount,
            "can scale to no nodes",
        ),
        _ => (&resolved.pool.node_count, Field::NodeCount, "has no nodes"),
    };
    let remedy = format!("set `{}` to 1 or more", attribute_name(count, field));
    FindingBuilder::error(format!(
        "{} {state}; a system pool needs at least 1",
        resolved.title()
    ))
    .at(count.origin(), "0 nodes")
    .assuming(count, field, 0)
    .propose_value(&resolved.pool.resource, field, 1_i64, remedy)
}

fn burstable(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let size = &resolved.vm.as_ref()?.value;
    if !size.is_burstable() || resolved.has_undersized_vm().is_yes() {
        return None;
    }
    let (title, origin) = (resolved.title(), resolved.pool.vm_size.origin());
    let message = format!(
        "{title} runs on {}; AKS does not support B-series in a system pool",
        size.name
    );
    let other = size.general_purpose_peer();
    let finding =
        FindingBuilder::warning(message).at(origin, "slows down when its CPU credits are spent");
    Some(finding.propose_value(
        &resolved.pool.resource,
        Field::VmSize,
        &*other,
        format!("use a size such as {other}"),
    ))
}

fn single_node(resolved: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let (size, field) = resolved.size_setting();
    (resolved.nodes.exact() == Some(1)).then(|| {
        let title = resolved.title();
        FindingBuilder::note(format!(
            "{title} has 1 node, so the cluster's DNS goes down with it"
        ))
        .at_size_of(resolved)
        .propose_value(
            &resolved.pool.resource,
            field,
            2_i64,
            format!("raise `{}` to 2 or more", attribute_name(size, field)),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn only_a_user_pool_may_be_spot_or_windows() {
        let changes: [fn(&mut Model); 2] = [
            |m| m.pool().priority = set(Priority::Spot),
            |m| m.pool().os_type = set(OsType::Windows),
        ];
        for change in changes {
            let outcomes = [Setting::Unset, set(PoolMode::System), unknown()].map(|mode| {
                RULE.on(|m| {
                    m.extra_pool().mode = mode;
                    change(m);
                })
            });
            assert_eq!(outcomes, [Pass, Error, Undecided]);
        }
    }

    #[test]
    fn one_node_must_remain() {
        let counts = [set(0), set(1), set(2), unknown()];
        let outcomes = counts.map(|nodes| RULE.on(|m| m.pool().node_count = nodes));
        assert_eq!(outcomes, [Error, Note, Pass, Undecided]);
        assert_eq!(
            [0, 1].map(|least| RULE.on(|m| _ = m.autoscale(least, 3))),
            [Error, Pass]
        );
    }

    #[test]
    fn b_series_warns_unless_it_is_too_small_anyway() {
        let sizes = ["Standard_B2s", "Standard_B1s"];
        assert_eq!(
            sizes.map(|size| RULE.on(|m| m.pool().vm_size = set(size))),
            [Warning, Pass]
        );
    }

    #[test]
    fn some_pool_must_be_a_system_pool() {
        let outcomes = [PoolMode::User, PoolMode::System].map(|mode| {
            RULE.on(|m| {
                m.pool().mode = set(PoolMode::User);
                m.extra_pool().mode = set(mode);
            })
        });
        assert_eq!(outcomes, [Error, Pass]);
    }
}
