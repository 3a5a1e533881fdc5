use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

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
    for figures in analysis.pools() {
        let resource = &figures.pool.resource;
        for (is_faulty, describe) in faults(figures) {
            if findings.holds(resource, is_faulty.and(figures.is_system())) {
                findings.report(resource, describe(figures));
            }
        }
        if figures.is_system().is_yes() {
            for draft in [burstable(figures), lone_node(figures)]
                .into_iter()
                .flatten()
            {
                findings.report(resource, draft);
            }
        }
    }
    for figures in analysis.clusters() {
        let mut pools = analysis.pools_of(figures);
        let runs_its_own = Verdict::is(&figures.cluster.auto_provisioning, true) == Verdict::No;
        if let Some(first) = analysis.default_pool_of(figures)
            && runs_its_own
            && pools.all(|it| it.is_system() == Verdict::No)
        {
            let mode = first.pool.mode.origin();
            let draft = Draft::error("the cluster has no system pool")
                .at(mode, "a user pool")
                .replace(
                    mode,
                    "System",
                    format!("make {} a system pool", first.title()),
                );
            findings.report(&figures.cluster.resource, draft);
        }
    }
}

type Describe = fn(&PoolFigures<'_>) -> Draft;

fn faults(figures: &PoolFigures<'_>) -> [(Verdict, Describe); 3] {
    [
        (figures.is_spot(), |it| {
            misfit(it, it.pool.priority.origin(), "Spot", "Regular")
        }),
        (figures.is_windows(), |it| {
            misfit(it, it.pool.os_type.origin(), "Windows", "Linux")
        }),
        (may_be_empty(figures), empty),
    ]
}

fn misfit(figures: &PoolFigures<'_>, origin: Option<&Origin>, kind: &str, needed: &str) -> Draft {
    let message = format!(
        "{} is a system pool, which cannot be {kind}",
        figures.title()
    );
    let mut draft = Draft::error(message).at(origin, kind);
    if !figures.pool.is_default {
        let mode = figures.pool.mode.origin();
        draft = draft
            .also(mode, "a system pool")
            .replace(mode, "User", "set `mode` to \"User\"");
    }
    draft.replace(origin, needed, format!("make it {needed}"))
}

/// Bounds that are missing, or set with autoscaling off, are left to `autoscaler-bounds`.
fn may_be_empty(figures: &PoolFigures<'_>) -> Verdict {
    let pool = figures.pool;
    let is_zero = |count| Verdict::is(count, 0);
    let has_bounds = Verdict::of(&pool.max_count, |&most| most > 0);
    let when_fixed = is_zero(&pool.node_count).and(!has_bounds);
    let autoscales = figures.autoscales();
    (autoscales.clone().and(is_zero(&pool.min_count))).or((!autoscales).and(when_fixed))
}

fn empty(figures: &PoolFigures<'_>) -> Draft {
    let (count, field, state) = match figures.autoscales() {
        Verdict::Yes => (
            &figures.pool.min_count,
            Field::MinCount,
            "can scale to no nodes",
        ),
        _ => (&figures.pool.node_count, Field::NodeCount, "has no nodes"),
    };
    let remedy = format!("set `{}` to 1 or more", attribute_name(count, field));
    Draft::error(format!(
        "{} {state}; a system pool needs at least 1",
        figures.title()
    ))
    .at(count.origin(), "0 nodes")
    .assuming(count, field, 0)
    .replace(count.origin(), 1, remedy)
}

fn burstable(figures: &PoolFigures<'_>) -> Option<Draft> {
    let size = &figures.vm.as_ref()?.value;
    if !size.is_burstable() || figures.has_small_vm().is_yes() {
        return None;
    }
    let (title, origin) = (figures.title(), figures.pool.vm_size.origin());
    let message = format!(
        "{title} runs on {}; AKS does not support B-series in a system pool",
        size.name
    );
    let other = size.general_purpose_peer();
    let draft = Draft::warning(message).at(origin, "slows down when its CPU credits are spent");
    Some(draft.replace(origin, &other, format!("use a size such as {other}")))
}

fn lone_node(figures: &PoolFigures<'_>) -> Option<Draft> {
    let (size, field) = figures.size_setting();
    (figures.nodes.exact() == Some(1)).then(|| {
        let title = figures.title();
        Draft::note(format!(
            "{title} has 1 node, so the cluster's DNS goes down with it"
        ))
        .at_size_of(figures)
        .replace(
            size.origin(),
            2,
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
