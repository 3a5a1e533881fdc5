//! The remedies for a subnet that is too small: a larger prefix, fewer nodes, fewer pods, less
//! surge, or Overlay.
//!
//! Each is tried before it is suggested, and must leave the subnet with no finding, not even a
//! warning.

use akslint_model::{Dialect, NetworkMode, SubnetId};

use super::migration::{Migration, clusters_of};
use super::prelude::*;
use crate::analysis::{Placement, Range, Share, SubnetLoad, SubnetRole};
use crate::arithmetic::{
    Demand, Surge, cidr, largest_that_fits, node_addresses, peak_pod_addresses,
};

/// The values of a pool that decide how many addresses it takes.
#[derive(Clone, Copy)]
struct PoolParams {
    mode: NetworkMode,
    nodes: u64,
    max_pods: u64,
    surge: Surge,
}

/// A subnet whose pools are all known exactly, so that its demand can be recomputed with other
/// values.
struct WhatIf<'a> {
    analysis: &'a Analysis<'a>,
    load: &'a SubnetLoad<'a>,
    pools: Vec<Member<'a>>,
}

/// One pool on the subnet.
#[derive(Clone, Copy)]
struct Member<'a> {
    pool: &'a ResolvedPool<'a>,
    share: &'a Share,
    params: PoolParams,
}

/// Adds to `finding` every remedy that makes `load` fit.
pub(super) fn suggest_all(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    load: &SubnetLoad<'_>,
    finding: FindingBuilder,
) -> FindingBuilder {
    let Some(what_if) = WhatIf::new(analysis, load) else {
        return larger_prefix(analysis, allocator, load, &load.demand, finding);
    };
    let finding = larger_prefix(
        analysis,
        allocator,
        load,
        &what_if.demand(|_, params| params),
        finding,
    );
    what_if.overlay(what_if.less_surge(what_if.fewer_pods(what_if.fewer_nodes(finding))))
}

/// The addresses of `usable` that pools may fill, when the configured share is kept free.
pub(crate) fn fillable_addresses(analysis: &Analysis<'_>, usable: u64) -> u64 {
    let percent = analysis.tuning().free_percent.as_ref();
    let free = usable.saturating_mul(percent.map_or(0, |percent| percent.value.into()));
    usable.saturating_sub(free.div_ceil(100))
}

fn fits(analysis: &Analysis<'_>, load: &SubnetLoad<'_>, demand: &Demand, usable: u64) -> bool {
    let required = demand.required().lower_bound();
    if load.serves(SubnetRole::Pods) {
        required <= usable
    } else {
        required <= fillable_addresses(analysis, usable)
            && demand.all_at_once().lower_bound() <= usable
    }
}

fn larger_prefix(
    analysis: &Analysis<'_>,
    allocator: &mut RangeAllocator<'_>,
    load: &SubnetLoad<'_>,
    demand: &Demand,
    finding: FindingBuilder,
) -> FindingBuilder {
    let current = analysis.prefixes(load.id).ipv4().next();
    let replaced = current.map_or(load.usable.lower_bound(), |(net, _)| {
        cidr::usable(net.prefix_len())
    });
    let kept = load.usable.lower_bound().saturating_sub(replaced);
    let mut lengths = limits::SUBNET_LENGTHS.rev();
    let fitting = |&length: &u8| fits(analysis, load, demand, kept + cidr::usable(length));
    let Some(length) = lengths.find(fitting) else {
        return finding.suggest("spread the pools over several subnets: no subnet is this large");
    };
    let size = counted(cidr::usable(length), "address");
    let finding = match current {
        _ if demand.all_at_once().unknown_cause().is_some() => {
            finding.suggest(format!("use a /{length} ({size}) at the least"))
        }
        Some((_, range)) => move_subnet(
            finding,
            allocator,
            load.id,
            range,
            length,
            &format!(" ({size})"),
        ),
        None => finding.suggest(format!("use a /{length} ({size})")),
    };
    finding.with_note("a subnet that is in use cannot be resized: add a new one and move the pools")
}

/// Suggests a free range of prefix `length` in place of `current`, with `detail` after it.
pub(crate) fn move_subnet(
    finding: FindingBuilder,
    allocator: &mut RangeAllocator<'_>,
    subnet: SubnetId,
    current: Range<'_>,
    length: u8,
    detail: &str,
) -> FindingBuilder {
    let place = |net| allocator.subnet_range(subnet, net, length);
    match current.ipv4().and_then(place) {
        Some(Placement::Inside(free)) => finding.suggest_edit(
            current.origin,
            free,
            format!("use {free}{detail}, which is free"),
        ),
        Some(Placement::Outside(free)) => finding.suggest(format!(
            "use {free}{detail} and add it to the VNet's address space, \
             which has no free /{length}"
        )),
        None => finding.suggest(format!("use a free /{length}{detail}")),
    }
}

impl<'a> WhatIf<'a> {
    fn new(analysis: &'a Analysis<'a>, load: &'a SubnetLoad<'a>) -> Option<Self> {
        load.demand.all_at_once().exact()?;
        let pools = load.shares.iter().map(|share| {
            let pool = analysis.pool(share.pool);
            let params = PoolParams {
                mode: pool.modes.known()?,
                nodes: share.nodes.exact()?,
                max_pods: pool.max_pods.upper_bound(),
                surge: pool.max_surge?,
            };
            Some(Member {
                pool,
                share,
                params,
            })
        });
        Some(Self {
            analysis,
            load,
            pools: pools.collect::<Option<_>>()?,
        })
    }

    fn demand(&self, change: impl Fn(&ResolvedPool<'_>, PoolParams) -> PoolParams) -> Demand {
        let mut demand = Demand::default();
        demand.add_fixed(&self.load.others);
        for &Member {
            pool,
            share,
            params,
        } in &self.pools
        {
            let params = change(pool, params);
            let per_node = match share.role {
                SubnetRole::Nodes => node_addresses(params.mode, params.max_pods),
                SubnetRole::Pods => peak_pod_addresses(params.mode, params.max_pods),
            };
            let surge = params.surge.nodes(params.nodes);
            demand.add_pool(&params.nodes.into(), &surge.into(), &per_node.into());
        }
        demand
    }

    fn fits(&self, change: impl Fn(&ResolvedPool<'_>, PoolParams) -> PoolParams) -> bool {
        let usable = self.load.usable.lower_bound();
        fits(self.analysis, self.load, &self.demand(change), usable)
    }

    fn fewer_nodes(&self, finding: FindingBuilder) -> FindingBuilder {
        let largest = self
            .pools
            .iter()
            .max_by_key(|member| member.share.steady().lower_bound());
        let Some(&Member { pool, params, .. }) = largest else {
            return finding;
        };
        let (size, field) = pool.size_setting();
        let shares_value = |other: &ResolvedPool<'_>| {
            other.id == pool.id || is_shared(size.origin(), other.size_setting().0.origin())
        };
        let sharing_pools = || {
            self.pools
                .iter()
                .map(|member| member.pool)
                .filter(|other| shares_value(other))
        };
        let least = sharing_pools()
            .map(ResolvedPool::fewest_nodes)
            .max()
            .unwrap_or(1);
        let fitting = largest_that_fits(least..=params.nodes, |nodes| {
            self.fits(|other, params| {
                if shares_value(other) {
                    PoolParams { nodes, ..params }
                } else {
                    params
                }
            })
        });
        let Some(nodes) = fitting else { return finding };
        let (name, pools) = (attribute_name(size, field), self.in_pools(sharing_pools()));
        finding.suggest_edit(
            size.origin(),
            nodes,
            format!("lower `{name}` to {nodes}{pools}"),
        )
    }

    fn fewer_pods(&self, finding: FindingBuilder) -> FindingBuilder {
        let takes_addresses = |params: &PoolParams| {
            let modes = [
                NetworkMode::NodeSubnet,
                NetworkMode::PodSubnet,
                NetworkMode::StaticBlock,
            ];
            modes.contains(&params.mode) && params.nodes > 0
        };
        let using_pod_addresses = || {
            self.pools
                .iter()
                .filter(|member| takes_addresses(&member.params))
        };
        let most = using_pod_addresses()
            .map(|member| member.params.max_pods)
            .max()
            .unwrap_or(0);
        let fitting = largest_that_fits(limits::MIN_PODS_PER_NODE..=most, |cap| {
            self.fits(|_, params| PoolParams {
                max_pods: params.max_pods.min(cap),
                ..params
            })
        });
        let Some(cap) = fitting else { return finding };
        let lowered = || using_pod_addresses().filter(|member| member.params.max_pods > cap);
        if lowered()
            .any(|member| member.params.nodes.saturating_mul(cap) < limits::MIN_PODS_PER_POOL)
        {
            return finding;
        }
        let settings = || lowered().map(|member| &member.pool.pool.max_pods);
        let name = match lowered().next().map(|member| member.pool.pool) {
            Some(pool) => input_name(&pool.resource, &pool.max_pods, Field::MaxPods),
            None => Field::MaxPods.name(Dialect::Azurerm),
        };
        let pools = self.in_pools(lowered().map(|member| member.pool));
        let values = settings().map(|setting| (setting.origin(), cap.to_string()));
        finding.suggest_edits(values, format!("lower `{name}` to {cap}{pools}"))
    }

    fn less_surge(&self, finding: FindingBuilder) -> FindingBuilder {
        let largest_surge = self
            .pools
            .iter()
            .max_by_key(|member| member.share.surging().lower_bound());
        let Some(&Member { pool, share, .. }) = largest_surge else {
            return finding;
        };
        let setting = &pool.pool.max_surge;
        let shares_value = |other: &ResolvedPool<'_>| {
            other.id == pool.id || is_shared(setting.origin(), other.pool.max_surge.origin())
        };
        let fitting = largest_that_fits(1..=share.surge.lower_bound().saturating_sub(1), |nodes| {
            let surge = Surge::Nodes(nodes);
            self.fits(|other, params| {
                if shares_value(other) {
                    PoolParams { surge, ..params }
                } else {
                    params
                }
            })
        });
        let Some(nodes) = fitting else { return finding };
        let pools = self.in_pools(
            self.pools
                .iter()
                .map(|member| member.pool)
                .filter(|other| shares_value(other)),
        );
        let name = input_name(&pool.pool.resource, setting, Field::MaxSurge);
        finding.suggest_edit(
            setting.origin(),
            nodes,
            format!("lower `{name}` to \"{nodes}\"{pools}"),
        )
    }

    fn overlay(&self, finding: FindingBuilder) -> FindingBuilder {
        let mode = NetworkMode::Overlay;
        let is_flat = self
            .pools
            .iter()
            .all(|member| member.params.mode == NetworkMode::NodeSubnet);
        let mut clusters = self
            .load
            .shares
            .iter()
            .filter_map(|share| self.analysis.pool(share.pool).cluster);
        let is_offered = clusters.all(|cluster| !cluster.lacks_overlay_input);
        if !is_flat || !is_offered || !self.fits(|_, params| PoolParams { mode, ..params }) {
            return finding;
        }
        let nodes = self
            .demand(|_, params| PoolParams { mode, ..params })
            .required();
        let default = limits::DEFAULT_POD_CIDR;
        let network = self.load.subnet.network.value();
        let is_taken = network.is_some_and(|&id| {
            let mut space = self.analysis.network(id).space.valid.iter();
            space.any(|range| cidr::overlap(range.net, default))
        });
        let length = cidr::smallest_pod_range(nodes.lower_bound()).unwrap_or(0);
        let (migration, pod_cidr) = if is_taken || length < default.prefix_len() {
            let range = format!(", with a `pod_cidr` of /{length} or wider outside the VNet");
            (Migration::OverlayWithPodCidr, range)
        } else {
            (Migration::Overlay, String::new())
        };
        let advice = format!(
            "set `network_plugin_mode = \"overlay\"`{pod_cidr}: pods then leave the subnet, \
             which needs only {}",
            counted(nodes.lower_bound(), "address")
        );
        let clusters = clusters_of(self.pools.iter().map(|member| member.pool));
        finding.suggest(migration.advise(clusters, &advice))
    }

    /// The end of a remedy that names `pools`, such as `` in pool `apps` ``. It is empty if the
    /// subnet has only one pool.
    fn in_pools(&self, pools: impl Iterator<Item = &'a ResolvedPool<'a>>) -> String {
        let titles: Vec<_> = pools.map(ResolvedPool::title).collect();
        match titles.len() {
            _ if self.pools.len() == 1 => String::new(),
            all if all == self.pools.len() => " in every pool".to_owned(),
            ..=3 => format!(" in {}", listed(titles, "and")),
            many => format!(" in the {many} pools that have more"),
        }
    }
}

/// Whether one literal feeds both settings, so that editing it changes both.
fn is_shared(a: Option<&Origin>, b: Option<&Origin>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.location == b.location)
}
