use akslint_model::{ClusterId, PoolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shared::differences::{at_differences, changing, replacement, suggest_reverting};
use super::shared::prelude::*;
use crate::analysis::{Share, SubnetLoad, SubnetRole};
use crate::arithmetic::{cidr, largest_that_fits};
use crate::azurerm::{Change, Difference, Effect, cluster_action, is_same_subnet, pool_action};

pub(super) const RULE: BuiltIn = BuiltIn::of_change(INFO, check);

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
     subnets, and the pod CIDR, must hold it beside the old pool and then beside the final one.\n\n\
     An extra pool that is replaced outright gets a warning. Before azurerm 4.16, each of these \
     changes does that.\n\n\
     The rule needs `--plan` or `--base`.",
)
.refused_with(&["InsufficientSubnetSize", "SubnetIsFull"])
.stated_in(&[source::AZURERM_CLUSTER, source::AZURERM_POOL]);

/// How much of a pool's name goes into the suggested temporary name. With `tmp` appended, it must
/// fit in 6 characters on Windows and 12 on Linux.
const STEM_OF_WINDOWS: usize = 3;
const STEM: usize = 9;

/// A pool that azurerm rebuilds by way of a temporary pool.
struct Rotation<'r> {
    old: &'r ResolvedPool<'r>,
    new: &'r ResolvedPool<'r>,
    causes: Vec<Difference>,
}

fn check(analysis: &Analysis<'_>, change: &Change<'_>, findings: &mut Findings<'_>) {
    let rotations = rotations(analysis, change, findings);
    for rotation in rotations.values() {
        check_temporary_name(rotation, findings);
    }
    for load in analysis.subnets() {
        for share in &load.shares {
            if let Some(rotation) = rotations.get(&share.pool) {
                check_subnet(change, rotation, load, share, findings);
            }
        }
    }
    for cluster in analysis.clusters() {
        for rotation in cluster.pools.iter().filter_map(|id| rotations.get(id)) {
            check_pod_cidr(rotation, cluster, findings);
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
    let is_replaced = |cluster: &&ResolvedCluster<'_>| {
        let action = cluster_action(change, analysis, cluster);
        action.is_some_and(|action| action.replaced.is_some())
    };
    let replaced_clusters: FxHashSet<ClusterId> = analysis
        .clusters()
        .iter()
        .filter(is_replaced)
        .map(|cluster| cluster.id)
        .collect();
    let survives = |pool: &&ResolvedPool<'_>| {
        pool.pool
            .cluster
            .value()
            .is_none_or(|id| !replaced_clusters.contains(id))
    };
    let rotations = analysis.pools().filter(survives).filter_map(|new| {
        let (old, mut action) = (change.pool_before(new)?, pool_action(change, new)?);
        let resource = &new.pool.resource;
        if let Some(why) = action.replaced.filter(|_| !new.pool.is_default) {
            let finding = replacement(Severity::Warning, &new.title(), &resource.address, &why);
            findings.report(resource, finding);
            return None;
        }
        let causes = action.other_changes.take(Effect::Rotate);
        if causes.is_empty() {
            for unknown in action.other_changes.unknowns(Effect::Rotate) {
                findings.undecided(resource, unknown);
            }
            return None;
        }
        Some((new.id, Rotation { old, new, causes }))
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
    // Only azurerm has this attribute, so it is not a `Field`.
    let attribute = pool.pool.resource.input_for("temporary_name_for_rotation");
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
    let ending = if pool.name() == Some(&format!("{stem}tmp")) {
        "rot"
    } else {
        "tmp"
    };
    let finding = rotation
        .error(&format!("which has no `{attribute}`"))
        .also_at(resource.location.clone(), "the name belongs in this block")
        .suggest(format!("set `{attribute} = \"{stem}{ending}\"`"));
    let finding = suggest_reverting(finding, &rotation.causes)
        .with_note("the plan shows an update in place, and the apply fails");
    findings.report(resource, finding);
}

fn check_subnet(
    change: &Change<'_>,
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
    let stays = old_subnet
        .value()
        .is_some_and(|&id| is_same_subnet(change, id, load.id) == Some(true));
    let before = if stays {
        Share::new(old, share.role).steady()
    } else {
        0.into()
    };
    let noun = if share.role == SubnetRole::Pods {
        "pod subnet"
    } else {
        "subnet"
    };
    let room = SharedCapacity {
        noun,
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
        noun: "pod CIDR",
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

/// A subnet or pod CIDR that must hold the temporary pool as well.
struct SharedCapacity<'r> {
    noun: &'static str,
    unit: &'static str,
    /// What is taken once the change is made.
    steady: &'r Amount,
    offered: &'r Amount,
    /// What each new node takes.
    each: &'r Amount,
    /// What the old pool takes.
    before: Amount,
}

impl SharedCapacity<'_> {
    /// The finding for the rotation, if its peak does not fit.
    fn shortage(
        &self,
        rotation: &Rotation<'_>,
        findings: &mut Findings<'_>,
    ) -> Option<FindingBuilder> {
        let pool = rotation.new;
        let temporary = &pool.counted_nodes() * self.each;
        // `steady` counts one pool of the new size: take that as the temporary pool. Beside it runs
        // first the old pool and then the final one, so the peak adds the larger of those two.
        let beside = self.before.max(&temporary);
        let peak = self.steady + &beside;
        if !findings.decide(&pool.pool.resource, peak.exceeds(self.offered)) {
            return None;
        }
        let which = if self.before.lower_bound() >= temporary.lower_bound() {
            "old"
        } else {
            "final"
        };
        let others = self
            .steady
            .lower_bound()
            .saturating_sub(temporary.lower_bound());
        let mut sum = format!(
            "{} (temporary) + {} ({which})",
            Grouped(temporary.lower_bound()),
            Grouped(beside.lower_bound())
        );
        if others > 0 {
            sum = format!("{sum} + {} (the rest)", Grouped(others));
        }
        let (noun, offered) = (self.noun, counted(self.offered.upper_bound(), self.unit));
        let problem =
            format!("and its {noun} has no room for both pools: {sum} = {peak}; it has {offered}");
        let mut finding = rotation
            .error(&problem)
            .also_size_of(pool, &counted(pool.nodes.lower_bound(), "node"));

        // The old pool keeps its size until it is deleted, so it has to shrink in an apply of its
        // own.
        let old_each = self.before.lower_bound() / rotation.old.nodes.lower_bound().max(1);
        let each = self
            .each
            .lower_bound()
            .saturating_add(self.each.lower_bound().max(old_each));
        let fits = |nodes: u64| {
            others.saturating_add(nodes.saturating_mul(each)) <= self.offered.upper_bound()
        };
        if let Some(nodes) = largest_that_fits(1..=pool.nodes.lower_bound(), fits) {
            let (size, field) = pool.size_setting();
            let name = attribute_name(size, field);
            finding = finding.suggest(format!(
                "lower `{name}` to {nodes} and apply that, before this change"
            ));
        }
        Some(suggest_reverting(finding, &rotation.causes))
    }
}

impl Rotation<'_> {
    fn error(&self, problem: &str) -> FindingBuilder {
        let (cause, title) = (changing(&self.causes), self.new.title());
        let finding = FindingBuilder::error(format!("{cause} rotates {title}, {problem}"));
        at_differences(finding, &self.causes)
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
