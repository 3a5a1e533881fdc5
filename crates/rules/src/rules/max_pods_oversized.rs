use akslint_model::NetworkMode;

use super::shared::prelude::*;
use crate::limits::{
    GPU_PODS_PER_NODE, Limit, MAX_RESERVED_PERCENT, RESERVED_MB_PER_NODE, RESERVED_MB_PER_POD,
};

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "max-pods-oversized",
    Severity::Warning,
    "A pool's `max_pods` reserves addresses or memory for pods that it is unlikely to run.",
)
.explained(
    "On flat Azure CNI a node takes an address for each of its `max_pods` as it starts. A GPU node \
     runs a few large pods, so a GPU pool that sets more than 110 gets a warning.\n\n\
     A node also keeps back 20 MB of memory for each of its `max_pods`, and 50 MB more, up to a \
     quarter of all that it has. A pool whose own `max_pods` reaches that cap gets a note. \
     AKS's default gets none.",
)
.examples(
    concat!(
        cluster!(["node_count = 3"], profile!("network_plugin = \"azure\"")),
        "\n",
        pool!(
            "name       = \"gpu\"",
            "vm_size    = \"Standard_NC24ads_A100_v4\"",
            "node_count = 4",
            "max_pods   = 250"
        ),
    ),
    concat!(
        cluster!(["node_count = 3"], profile!("network_plugin = \"azure\"")),
        "\n",
        pool!(
            "name       = \"gpu\"",
            "vm_size    = \"Standard_NC24ads_A100_v4\"",
            "node_count = 4",
            "max_pods   = 30"
        ),
    ),
)
.stated_in(&[source::IP_PLANNING, source::RESERVATIONS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let limit = analysis.tuning().limit_of(Limit::PodsPerNode).value;
    for resolved in analysis.pools() {
        let Some(vm) = resolved.vm.as_ref().map(|vm| &vm.value) else {
            continue;
        };
        // `max-pods` reports more than AKS allows.
        if resolved.max_pods.above(limit).is_yes() {
            continue;
        }
        let (pool, title, pods) = (
            resolved.pool,
            resolved.title(),
            resolved.max_pods.lower_bound(),
        );
        let is_flat = resolved.modes.among(&[NetworkMode::NodeSubnet]);
        let is_wasteful = resolved
            .max_pods
            .above(GPU_PODS_PER_NODE)
            .and(is_flat)
            .and(vm.has_gpu().into());
        let cap = vm.memory_mb() * MAX_RESERVED_PERCENT / 100;
        let below_cap = cap.saturating_sub(RESERVED_MB_PER_NODE + 1) / RESERVED_MB_PER_POD;

        let (finding, fitting) = if findings.decide(&pool.resource, is_wasteful) {
            let message = format!("{title} takes {pods} pod addresses for each GPU node");
            (FindingBuilder::warning(message), GPU_PODS_PER_NODE)
        } else if resolved.sets_max_pods()
            && pods > below_cap
            && below_cap >= limits::MIN_PODS_PER_POOL
            && reserves_by_pods(resolved)
        {
            let message = format!(
                "{title} keeps back a quarter of each node's memory, {} MB, for {pods} pods",
                Grouped(cap)
            );
            let saving = format!("each pod fewer frees {RESERVED_MB_PER_POD} MB from there on");
            (FindingBuilder::note(message).with_note(saving), below_cap)
        } else {
            continue;
        };
        let origin = pool.max_pods.origin();
        let remedy = format!(
            "set `{}` to {fitting} or less",
            attribute_name(&pool.max_pods, Field::MaxPods)
        );
        let finding = finding
            .at(origin, format!("{pods} pods on each node"))
            .also(pool.vm_size.origin(), vm.name.clone())
            .assuming_max_pods_of(resolved)
            .over_limit(pods, fitting)
            .propose_value(&pool.resource, Field::MaxPods, fitting, remedy);
        findings.report(&pool.resource, finding);
    }
}

fn reserves_by_pods(resolved: &ResolvedPool<'_>) -> bool {
    let pinned = resolved.cluster.and_then(crate::analysis::pinned_version);
    pinned.is_none_or(|version| version >= limits::RESERVED_BY_PODS_FROM)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(vm: &str, max_pods: Setting<i64>, change: fn(&mut Model)) -> Outcome {
        RULE.on(|m| {
            (m.pool().vm_size, m.pool().max_pods) = (set(vm), max_pods);
            change(m);
        })
    }

    #[test]
    fn a_gpu_pool_wastes_addresses_only_on_a_flat_network() {
        let gpu = "Standard_NC24ads_A100_v4";
        let outcomes =
            [set(110), set(111), set(251), unknown()].map(|pods| with(gpu, pods, Model::flat));
        assert_eq!(outcomes, [Pass, Warning, Pass, Undecided]);
        assert_eq!(with(gpu, set(250), |_| ()), Pass);
    }

    #[test]
    fn the_default_of_aks_gets_no_note() {
        assert_eq!(with("Standard_D2s_v5", Setting::Unset, |_| ()), Pass);
    }

    #[test]
    fn eight_gib_reach_the_cap_at_100_pods() {
        let small = "Standard_D2s_v5";
        assert_eq!(
            [99, 100].map(|pods| with(small, set(pods), |_| ())),
            [Pass, Note]
        );
        assert_eq!(
            with(small, set(100), |m| m.cluster().kubernetes_version =
                set("1.28.3")),
            Pass
        );
    }
}
