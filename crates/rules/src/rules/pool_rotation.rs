use akslint_model::{Action, Amendment, Finding, PoolId};
use rustc_hash::FxHashMap;

use super::shared::differences::{
    SHOWN_AS_UPDATE, refusal, replacement, report_doubts, suggest_reverting,
};
use super::shared::prelude::*;
use super::shared::rotation::{Rotation, SharedCapacity};
use crate::analysis::vcpus::{QuotaDemand, quota_title, quotas_of, region_loads};
use crate::analysis::{Share, SubnetLoad, SubnetRole};
use crate::arithmetic::cidr;
use crate::azurerm::Effect;
use crate::change::{Change, Reason, is_same_subnet};

pub(crate) const RULE: BuiltIn = BuiltIn::of_change(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "pool-rotation",
    Severity::Error,
    "A change rebuilds a pool, with no name or no room for the pool that stands in.",
)
.explained(
    "To change a pool's `vm_size`, `max_pods`, subnets, OS disk, zones or node configuration, \
     azurerm creates a temporary pool with the new settings, deletes the old pool, creates the \
     final one and deletes the temporary one. The plan shows an update in place, and without \
     `temporary_name_for_rotation` the apply fails.\n\n\
     The temporary pool is as large as the final one, `max_count` included. So each of the pool's \
     subnets must hold it beside the old pool and then beside the final one. So must the pod CIDR, \
     the cluster's node limit, its outbound ports, and the vCPU quotas that you supply.\n\n\
     An extra pool that is replaced outright gets a warning. Before azurerm 4.16, each of these \
     changes does that.\n\n\
     The rule needs `--plan`, `--base` or `--azure`.",
)
.refused_with(&["InsufficientSubnetSize", "SubnetIsFull"])
.stated_in(&[source::AZURERM_CLUSTER, source::AZURERM_POOL]);

/// How much of a pool's name goes into the suggested temporary name. With `tmp` appended, it must
/// fit in 6 characters on Windows and 12 on Linux.
const STEM_OF_WINDOWS: usize = 3;
const STEM: usize = 9;

fn check(analysis: &Analysis<'_>, change: &Change<'_>, findings: &mut Findings<'_>) {
    let rotations = rotations(analysis, change, findings);
    if rotations.is_empty() {
        return;
    }
    for rotation in analysis.pools().filter_map(|pool| rotations.get(&pool.id)) {
        check_temporary_name(rotation, findings);
    }
    for load in analysis.subnets() {
        for share in &load.shares {
            if let Some(rotation) = rotations.get(&share.pool) {
                check_subnet([change.before, analysis], rotation, load, share, findings);
            }
        }
    }
    for cluster in analysis.clusters() {
        for rotation in cluster.pools.iter().filter_map(|id| rotations.get(id)) {
            check_pod_cidr(rotation, cluster, findings);
            check_node_limits(analysis, rotation, cluster, findings);
            check_ports(rotation, cluster, findings);
        }
    }
    for demand in region_loads(analysis)
        .iter()
        .flat_map(|load| load.quota_demands.values())
    {
        for (pool, vcpus) in &demand.pools {
            if let Some(rotation) = rotations.get(&pool.id) {
                check_quota(rotation, demand, *vcpus, findings);
            }
        }
    }
}

/// The pools that are rotated. On the way, it reports pools that are replaced, and leaves undecided
/// those whose change is unknown.
fn rotations<'r>(
    analysis: &'r Analysis<'r>,
    change: &'r Change<'r>,
    findings: &mut Findings<'_>,
) -> FxHashMap<PoolId, Rotation<'r>> {
    let rotations = analysis.pools().filter_map(|new| {
        let outcome = change
            .pools
            .of(new.id)
            .filter(|outcome| outcome.is_edited())?;
        let (resource, causes) = (&new.pool.resource, outcome.causing(Effect::Rotate));
        // `autoscaler-bounds` reports a refusal that is about the counts alone.
        let refused = outcome.causing(Effect::Refuse);
        let is_for_counts = !refused.is_empty() && refused.iter().all(|it| it.is_of_count());
        match (outcome.action?, &outcome.reason) {
            (Action::Replaced, Reason::Cluster) => {}
            (Action::Replaced, _) => findings.report(
                resource,
                replacement(Severity::Warning, &new.title(), resource, outcome),
            ),
            (Action::Refused, _) if !is_for_counts => {
                findings.report(resource, refusal(&new.title(), resource, outcome));
            }
            _ if causes.is_empty() => report_doubts(findings, resource, outcome, Effect::Rotate),
            _ => {
                let old = change.before.pool(outcome.old?);
                return Some((new.id, Rotation { old, new, causes }));
            }
        }
        None
    });
    rotations.collect()
}

fn check_temporary_name(rotation: &Rotation<'_>, findings: &mut Findings<'_>) {
    let pool = rotation.new;
    let (resource, setting) = (&pool.pool.resource, &pool.pool.rotation_name);
    findings.known(resource, setting);
    if !setting.is_unset() {
        return;
    }
    let (attribute, name) = (resource.name_of(Field::RotationName), temporary_name(pool));
    let finding = rotation
        .error(&format!("which has no `{attribute}`"))
        .also_at(resource.location.clone(), "the name belongs in this block")
        .propose_value(
            resource,
            Field::RotationName,
            &*name,
            format!("set `{attribute} = \"{name}\"`"),
        );
    let finding = suggest_reverting(finding, &rotation.causes).with_note(SHOWN_AS_UPDATE);
    findings.report(resource, finding);
}

/// Whether `finding` is this rule's error for a pool without a temporary name.
pub(crate) fn asks_for_name(finding: &Finding) -> bool {
    let mut amendments = finding.remedies.iter().flat_map(|it| &it.amendments);
    let is_name =
        |it: &_| matches!(it, Amendment::Set { field, .. } if *field == Field::RotationName);
    finding.rule == INFO.name && amendments.any(is_name)
}

/// A name for the temporary pool of `pool`: `appstmp`.
pub(crate) fn temporary_name(pool: &ResolvedPool<'_>) -> String {
    let length = if pool.is_windows().is_yes() {
        STEM_OF_WINDOWS
    } else {
        STEM
    };
    let stem: String = pool
        .name()
        .unwrap_or_default()
        .chars()
        .take(length)
        .collect();
    let name = format!("{stem}tmp");
    if pool.name() == Some(&name) {
        format!("{stem}rot")
    } else {
        name
    }
}

fn check_subnet(
    [before, after]: [&Analysis<'_>; 2],
    rotation: &Rotation<'_>,
    load: &SubnetLoad<'_>,
    share: &Share,
    findings: &mut Findings<'_>,
) {
    let (old, new) = (rotation.old, rotation.new);
    let old_subnet = match share.role {
        SubnetRole::Nodes => &old.subnet,
        SubnetRole::Pods => &old.pool.pod_subnet,
    };
    let stays = old_subnet.value().is_some_and(|&id| {
        is_same_subnet([before.inventory(), after.inventory()], id, load.id) != Some(false)
    });
    let before = if stays {
        Share::new(old, share.role).steady()
    } else {
        0.into()
    };
    let title = if share.role == SubnetRole::Pods {
        "its pod subnet"
    } else {
        "its subnet"
    };
    let room = SharedCapacity {
        title,
        unit: "address",
        steady: &load.demand.steady,
        offered: &load.usable,
        each: &share.per_node,
        before,
    };
    let Some(mut finding) = room.shortage(rotation, findings) else {
        return;
    };
    let range = load
        .subnet
        .prefixes
        .value()
        .and_then(|all| all.first()?.origin());
    finding = finding.also(range, format!("{} usable addresses", load.usable));
    let alone = share.steady().lower_bound().saturating_mul(2);
    if let Some(length) = cidr::smallest_subnet(alone) {
        finding = finding.suggest(format!(
            "move the pool to a new /{length} in the same change"
        ));
    }
    if share.per_node.lower_bound() > 1 {
        finding = finding.assuming_max_pods_of(new);
    }
    findings.report(&new.pool.resource, finding.affecting_runs(load.runs()));
}

fn check_pod_cidr(
    rotation: &Rotation<'_>,
    cluster: &ResolvedCluster<'_>,
    findings: &mut Findings<'_>,
) {
    let Some((range, written)) = cluster.pod_ranges.ipv4().next() else {
        return;
    };
    if !cluster.uses_pod_cidr().is_yes() {
        return;
    }
    let blocks = Amount::from(cidr::pod_range_nodes(range.prefix_len()));
    let room = SharedCapacity {
        title: "its pod CIDR",
        unit: "node range",
        steady: &cluster.nodes.steady,
        offered: &blocks,
        each: &1.into(),
        before: rotation.old.counted_nodes(),
    };
    if let Some(finding) = room.shortage(rotation, findings) {
        let finding = finding.also(written.origin, format!("room for {blocks} nodes"));
        findings.report(&rotation.new.pool.resource, finding);
    }
}

fn check_node_limits(
    analysis: &Analysis<'_>,
    rotation: &Rotation<'_>,
    cluster: &ResolvedCluster<'_>,
    findings: &mut Findings<'_>,
) {
    let limits = cluster.node_limits(analysis.tuning());
    let hard = limits
        .iter()
        .filter(|limit| limit.is_hard && limit.applies.is_yes());
    let Some(limit) = hard.min_by_key(|limit| limit.nodes.value) else {
        return;
    };
    let room = SharedCapacity {
        title: &format!("the node limit of {}", limit.kind.subject()),
        unit: "node",
        steady: &cluster.nodes.steady,
        offered: &limit.nodes.value.into(),
        each: &1.into(),
        before: rotation.old.counted_nodes(),
    };
    if let Some(finding) = room.shortage(rotation, findings) {
        findings.report(
            &rotation.new.pool.resource,
            finding.also(limit.origin, "this sets the limit"),
        );
    }
}

fn check_ports(
    rotation: &Rotation<'_>,
    cluster: &ResolvedCluster<'_>,
    findings: &mut Findings<'_>,
) {
    let setting = &cluster.cluster.network.outbound_ports;
    let Some(ports) = Amount::of(setting).filter(|_| cluster.allocates_ports() != Verdict::No)
    else {
        return;
    };
    let room = SharedCapacity {
        title: "the load balancer",
        unit: "outbound port",
        steady: &(&cluster.nodes.steady * &ports),
        offered: &(&cluster.outbound_addresses() * &limits::PORTS_PER_ADDRESS.into()),
        each: &ports,
        before: &rotation.old.counted_nodes() * &ports,
    };
    let resource = &rotation.new.pool.resource;
    if let Some(finding) = room.shortage(rotation, findings)
        && findings.decide(resource, cluster.allocates_ports())
    {
        findings.report(
            resource,
            finding.also(setting.origin(), "the ports of each node"),
        );
    }
}

/// `vcpus` are those of one new node.
fn check_quota(
    rotation: &Rotation<'_>,
    demand: &QuotaDemand<'_>,
    vcpus: u64,
    findings: &mut Findings<'_>,
) {
    let Some(quota) = demand.quota else { return };
    let before = match quotas_of(rotation.old) {
        Ok((vcpus, names)) if names.contains(&Some(demand.name)) => {
            &rotation.old.counted_nodes() * &vcpus.into()
        }
        Ok(_) => 0.into(),
        Err(unknown) => Amount::unknown(&unknown),
    };
    // The current usage has the old pool in it, and whatever else the subscription runs.
    let own = &rotation.new.counted_nodes() * &vcpus.into();
    let in_use = &Amount::from(quota.used).saturating_sub(&before) + &own;
    let room = SharedCapacity {
        title: &quota_title(&quota),
        unit: "vCPU",
        steady: &demand.demand.steady.max(&in_use),
        offered: &quota.limit.into(),
        each: &vcpus.into(),
        before,
    };
    if let Some(finding) = room.shortage(rotation, findings) {
        findings.report(
            &rotation.new.pool.resource,
            finding.also_at(quota.location.clone(), "the quota"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn resize(m: &mut Model) {
        m.pool().vm_size = set("Standard_D16ds_v5");
    }

    #[test]
    fn a_plan_that_replaces_the_cluster_rotates_nothing() {
        let outcomes = [None, Some(&[][..])].map(|replaced| RULE.on(|m| m.plan(replaced, resize)));
        assert_eq!(outcomes, [Error, Pass]);
    }

    #[test]
    fn the_last_address_can_go_to_the_temporary_pool() {
        let with = |nodes| {
            RULE.on(|m| {
                m.node_subnet("10.64.0.0/27");
                m.subnet_user(set(1));
                (m.pool().node_count, m.pool().rotation_name) = (nodes, set("spare"));
                m.plan(None, resize);
            })
        };
        assert_eq!(
            [set(13), set(14), unknown()].map(with),
            [Pass, Error, Undecided]
        );
    }
}
