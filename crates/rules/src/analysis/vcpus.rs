//! The vCPUs that pools take in each region, and the quotas that they count against.

use std::collections::BTreeMap;
use std::sync::Arc;

use akslint_model::{ClusterId, Quota, RunId, Unknown, VmSizeKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Analysis, ResolvedPool};
use crate::arithmetic::{Amount, Demand, Verdict};
use crate::origins::location_of;

/// The pools of one run in one subscription and region. A cluster whose region is unknown gets a load of its own.
pub(crate) struct RegionLoad<'a> {
    /// The run of their cluster. Pools that other roots add to the cluster count here too.
    pub(crate) run: RunId,
    /// The region, normalised by [`key`].
    pub(crate) region: Option<String>,
    pub(crate) pools: Vec<&'a ResolvedPool<'a>>,
    /// Whether the region is unknown and needed: either quotas are given by region, or the run has
    /// other clusters that may be in the same one.
    pub(crate) region_matters: bool,
    /// Whether it is known which quotas hold here.
    pub(crate) has_known_quotas: bool,
    /// Whether quotas are given for other regions only.
    pub(crate) lacks_quotas: bool,
    /// Keyed by the quota's name, normalised by [`key`].
    pub(crate) quota_demands: BTreeMap<String, QuotaDemand<'a>>,
    /// The pools that count against no quota because their size or priority is unknown, with the
    /// cause.
    pub(crate) uncounted: Vec<(&'a ResolvedPool<'a>, Arc<Unknown>)>,
}

/// The pools that count against one quota.
pub(crate) struct QuotaDemand<'a> {
    /// A family, [`Quota::REGIONAL`] or [`Quota::SPOT`].
    pub(crate) name: &'a str,
    /// The quota, if the user supplied it.
    pub(crate) quota: Option<&'a Quota>,
    /// Each with the vCPUs of one node.
    pub(crate) pools: Vec<(&'a ResolvedPool<'a>, u64)>,
    pub(crate) demand: Demand,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum RegionKey {
    Known(String),
    UnknownRegion(Option<ClusterId>),
}

/// Normalises a region or a VM family. Azure writes both `West Europe` and `westeurope`.
pub(crate) fn key(name: &str) -> String {
    name.replace(' ', "").to_ascii_lowercase()
}

/// What messages call `quota`.
pub(crate) fn quota_title(quota: &Quota) -> String {
    match key(&quota.name) {
        name if name == key(Quota::REGIONAL) => "the regional quota".to_owned(),
        name if name == key(Quota::SPOT) => "the Spot quota".to_owned(),
        _ => format!("the quota of {}", quota.name),
    }
}

/// The vCPUs in use during an upgrade. `used` is the subscription's current usage, which may
/// already include these pools, so the larger of the two counts and not their sum.
pub(crate) fn upgrading(demand: &Demand, used: u64) -> Amount {
    &demand.steady.max(&used.into()) + &demand.largest_surge
}

pub(crate) fn region_loads<'a>(analysis: &'a Analysis<'a>) -> Vec<RegionLoad<'a>> {
    let quotas = analysis.inventory.quotas.iter();
    let quotas: FxHashMap<_, _> = quotas
        .map(|quota| ((quota.region.as_deref().map(key), key(&quota.name)), quota))
        .collect();
    let regions: FxHashSet<_> = quotas.keys().map(|(region, _)| region.as_deref()).collect();
    let has_regions = regions.iter().any(Option::is_some);

    let mut loads = Vec::new();
    for ((run, _), regions_of_run) in pools_by_region(analysis) {
        let has_several = regions_of_run.len() > 1;
        for (place, pools) in regions_of_run {
            let region = match place {
                RegionKey::Known(region) => Some(region),
                RegionKey::UnknownRegion(_) => None,
            };
            let mut load = RegionLoad {
                run,
                region_matters: region.is_none() && (has_regions || has_several),
                has_known_quotas: region.is_some() || !has_regions,
                lacks_quotas: has_regions
                    && !regions.contains(&None)
                    && !regions.contains(&region.as_deref()),
                region,
                pools: Vec::new(),
                quota_demands: BTreeMap::new(),
                uncounted: Vec::new(),
            };
            for pool in pools {
                load.add(pool);
            }
            for (name, quota_demand) in load
                .quota_demands
                .iter_mut()
                .filter(|_| load.has_known_quotas)
            {
                let quota_in = |region| quotas.get(&(region, name.clone())).copied();
                quota_demand.quota = quota_in(load.region.clone()).or_else(|| quota_in(None));
            }
            loads.push(load);
        }
    }
    loads
}

/// A run, and one of its subscriptions if it is known to have several.
type Account<'a> = (RunId, Option<&'a str>);

fn pools_by_region<'a>(
    analysis: &'a Analysis<'a>,
) -> BTreeMap<Account<'a>, BTreeMap<RegionKey, Vec<&'a ResolvedPool<'a>>>> {
    let mut subscriptions = FxHashMap::<_, FxHashSet<_>>::default();
    for cluster in &analysis.inventory.clusters {
        let of_run = subscriptions.entry(cluster.resource.run).or_default();
        of_run.extend(cluster.subscription.as_deref());
    }
    let declared = analysis
        .clusters()
        .iter()
        .flat_map(|cluster| analysis.pools_of(cluster));
    let others = analysis
        .pools()
        .filter(|pool| pool.cluster.is_none_or(|cluster| cluster.resource.external));
    let mut runs: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for pool in declared.chain(others) {
        let run = pool
            .cluster
            .map_or(pool.pool.resource.run, |cluster| cluster.resource.run);
        let place = match pool.cluster.and_then(|cluster| cluster.region.value()) {
            Some(region) => RegionKey::Known(key(region)),
            None => RegionKey::UnknownRegion(pool.pool.cluster.value().copied()),
        };
        let subscription = pool.cluster.filter(|_| subscriptions[&run].len() > 1);
        let subscription = subscription.and_then(|cluster| cluster.subscription.as_deref());
        runs.entry((run, subscription))
            .or_default()
            .entry(place)
            .or_default()
            .push(pool);
    }
    runs
}

impl<'a> RegionLoad<'a> {
    fn add(&mut self, pool: &'a ResolvedPool<'a>) {
        self.pools.push(pool);
        let (vcpus, names) = match quotas_of(pool) {
            Ok(quota_demands) => quota_demands,
            Err(unknown) => return self.uncounted.push((pool, unknown)),
        };
        for name in names.into_iter().flatten() {
            let quota_demand = self
                .quota_demands
                .entry(key(name))
                .or_insert_with(|| QuotaDemand {
                    name,
                    quota: None,
                    pools: Vec::new(),
                    demand: Demand::default(),
                });
            let (nodes, surge) = (pool.counted_nodes(), pool.counted_surge());
            quota_demand.demand.add_pool(&nodes, &surge, &vcpus.into());
            quota_demand.pools.push((pool, vcpus));
        }
    }
}

/// The vCPUs of one node of the pool, and the names of the quotas that they count against.
pub(crate) fn quotas_of<'a>(
    resolved: &'a ResolvedPool<'_>,
) -> Result<(u64, [Option<&'a str>; 2]), Arc<Unknown>> {
    let size = &resolved.pool.vm_size;
    let Some(vm) = resolved.vm.as_ref().map(|vm| &vm.value) else {
        let place = location_of(&resolved.pool.resource, size);
        let reason = "the vCPUs of the pool's VM size are not known";
        let unlisted = || {
            let unknown = Unknown::new(reason, place.clone());
            let keys = vec![VmSizeKey::Vcpus, VmSizeKey::Memory];
            Arc::new(match size.value() {
                Some(_) => unknown.with_typed_help(resolved.vm_size_help(keys)),
                None => unknown.with_help("Set `vm_size`."),
            })
        };
        return Err(size.unknown().map_or_else(unlisted, Arc::clone));
    };
    let names = match resolved.is_spot() {
        Verdict::Yes => [None, Some(Quota::SPOT)],
        Verdict::No => [vm.family.as_deref(), Some(Quota::REGIONAL)],
        Verdict::Maybe(unknown) => return Err(unknown),
    };
    Ok((vm.vcpus.into(), names))
}
