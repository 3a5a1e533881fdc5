//! The remedies for a subnet that is too small. Each leaves it with no finding, not even a warning.

use akslint_model::{Dialect, NetworkMode, SubnetId};

use super::prelude::*;
use crate::analysis::{Placement, Range, Role, Share, SubnetLoad};
use crate::arithmetic::{
    Demand, Surge, cidr, largest_that_fits, node_addresses, peak_pod_addresses,
};

/// A pool, as far as a subnet cares.
#[derive(Clone, Copy)]
struct Shape {
    mode: NetworkMode,
    nodes: u64,
    max_pods: u64,
    surge: Surge,
}

/// A subnet whose pools are all known, so that changes to them can be tried.
struct Trial<'a> {
    analysis: &'a Analysis<'a>,
    load: &'a SubnetLoad<'a>,
    pools: Vec<(&'a PoolFigures<'a>, &'a Share, Shape)>,
}

/// Adds the remedies for `load` to `draft`.
pub(super) fn offer(
    analysis: &Analysis<'_>,
    allocator: &mut Planner<'_>,
    load: &SubnetLoad<'_>,
    draft: Draft,
) -> Draft {
    let Some(trial) = Trial::new(analysis, load) else {
        return larger_prefix(analysis, allocator, load, &load.demand, draft);
    };
    let draft = larger_prefix(analysis, allocator, load, &trial.demand(|_, it| it), draft);
    trial.overlay(trial.less_surge(trial.fewer_pods(trial.fewer_nodes(draft))))
}

/// The addresses of `usable` that pools may fill, when the configured share is kept free.
pub(crate) fn room(analysis: &Analysis<'_>, usable: u64) -> u64 {
    let percent = analysis.tuning().free_percent.as_ref();
    let free = usable.saturating_mul(percent.map_or(0, |it| it.value.into()));
    usable.saturating_sub(free.div_ceil(100))
}

fn fits(analysis: &Analysis<'_>, load: &SubnetLoad<'_>, demand: &Demand, usable: u64) -> bool {
    let required = demand.required().least();
    if load.serves(Role::Pods) {
        required <= usable
    } else {
        required <= room(analysis, usable) && demand.all_at_once().least() <= usable
    }
}

fn larger_prefix(
    analysis: &Analysis<'_>,
    allocator: &mut Planner<'_>,
    load: &SubnetLoad<'_>,
    demand: &Demand,
    draft: Draft,
) -> Draft {
    let current = analysis.prefixes(load.id).ipv4().next();
    let replaced = current.map_or(load.usable.least(), |(net, _)| {
        cidr::usable(net.prefix_len())
    });
    let kept = load.usable.least().saturating_sub(replaced);
    let mut lengths = limits::SUBNET_LENGTHS.rev();
    let fitting = |&length: &u8| fits(analysis, load, demand, kept + cidr::usable(length));
    let Some(length) = lengths.find(fitting) else {
        return draft.advise("spread the pools over several subnets: no subnet is this large");
    };
    let size = counted(cidr::usable(length), "address");
    let draft = match current {
        _ if demand.all_at_once().doubt().is_some() => {
            draft.advise(format!("use a /{length} ({size}) at the least"))
        }
        Some((_, range)) => move_subnet(
            draft,
            allocator,
            load.id,
            range,
            length,
            &format!(" ({size})"),
        ),
        None => draft.advise(format!("use a /{length} ({size})")),
    };
    draft.remark("a subnet that is in use cannot be resized: add a new one and move the pools")
}

/// Suggests a free range of prefix `length` in place of `current`, with `detail` after it.
pub(crate) fn move_subnet(
    draft: Draft,
    allocator: &mut Planner<'_>,
    subnet: SubnetId,
    current: Range<'_>,
    length: u8,
    detail: &str,
) -> Draft {
    let place = |net| allocator.subnet_range(subnet, net, length);
    match current.ipv4().and_then(place) {
        Some(Placement::Inside(free)) => draft.replace(
            current.origin,
            free,
            format!("use {free}{detail}, which is free"),
        ),
        Some(Placement::Outside(free)) => draft.advise(format!(
            "use {free}{detail} and add it to the VNet's address space, \
                 which has no free /{length}"
        )),
        None => draft.advise(format!("use a free /{length}{detail}")),
    }
}

impl<'a> Trial<'a> {
    fn new(analysis: &'a Analysis<'a>, load: &'a SubnetLoad<'a>) -> Option<Self> {
        load.demand.all_at_once().exact()?;
        let pools = load.shares.iter().map(|share| {
            let pool = analysis.pool(share.pool);
            let shape = Shape {
                mode: pool.modes.known()?,
                nodes: share.nodes.exact()?,
                max_pods: pool.max_pods.most(),
                surge: pool.max_surge?,
            };
            Some((pool, share, shape))
        });
        Some(Self {
            analysis,
            load,
            pools: pools.collect::<Option<_>>()?,
        })
    }

    fn demand(&self, change: impl Fn(&PoolFigures<'_>, Shape) -> Shape) -> Demand {
        let mut demand = Demand::default();
        demand.add_fixed(&self.load.others);
        for &(pool, share, shape) in &self.pools {
            let shape = change(pool, shape);
            let per_node = match share.role {
                Role::Nodes => node_addresses(shape.mode, shape.max_pods),
                Role::Pods => peak_pod_addresses(shape.mode, shape.max_pods),
            };
            let surge = shape.surge.nodes(shape.nodes);
            demand.add_pool(&shape.nodes.into(), &surge.into(), &per_node.into());
        }
        demand
    }

    fn fits(&self, change: impl Fn(&PoolFigures<'_>, Shape) -> Shape) -> bool {
        let usable = self.load.usable.least();
        fits(self.analysis, self.load, &self.demand(change), usable)
    }

    fn fewer_nodes(&self, draft: Draft) -> Draft {
        let largest = self.pools.iter().max_by_key(|it| it.1.steady().least());
        let Some(&(pool, _, shape)) = largest else {
            return draft;
        };
        let (size, field) = pool.size_setting();
        let follows = |other: &PoolFigures<'_>| {
            other.id == pool.id || is_shared(size.origin(), other.size_setting().0.origin())
        };
        let followers = || self.pools.iter().map(|it| it.0).filter(|it| follows(it));
        let least = followers()
            .map(PoolFigures::fewest_nodes)
            .max()
            .unwrap_or(1);
        let fitting = largest_that_fits(least..=shape.nodes, |nodes| {
            self.fits(|it, shape| {
                if follows(it) {
                    Shape { nodes, ..shape }
                } else {
                    shape
                }
            })
        });
        let Some(nodes) = fitting else { return draft };
        let (name, pools) = (attribute_name(size, field), self.naming(followers()));
        draft.replace(
            size.origin(),
            nodes,
            format!("lower `{name}` to {nodes}{pools}"),
        )
    }

    fn fewer_pods(&self, draft: Draft) -> Draft {
        let takes_addresses = |shape: &Shape| {
            let modes = [
                NetworkMode::NodeSubnet,
                NetworkMode::PodSubnet,
                NetworkMode::StaticBlock,
            ];
            modes.contains(&shape.mode) && shape.nodes > 0
        };
        let dense = || self.pools.iter().filter(|it| takes_addresses(&it.2));
        let most = dense().map(|it| it.2.max_pods).max().unwrap_or(0);
        let fitting = largest_that_fits(limits::MIN_PODS_PER_NODE..=most, |cap| {
            self.fits(|_, shape| Shape {
                max_pods: shape.max_pods.min(cap),
                ..shape
            })
        });
        let Some(cap) = fitting else { return draft };
        let lowered = || dense().filter(|it| it.2.max_pods > cap);
        if lowered().any(|it| it.2.nodes.saturating_mul(cap) < limits::MIN_PODS_PER_POOL) {
            return draft;
        }
        let settings = || lowered().map(|it| &it.0.pool.max_pods);
        let name = match lowered().next().map(|it| it.0.pool) {
            Some(pool) => input_name(&pool.resource, &pool.max_pods, Field::MaxPods),
            None => Field::MaxPods.name(Dialect::Azurerm),
        };
        let pools = self.naming(lowered().map(|it| it.0));
        let values = settings().map(|it| (it.origin(), cap.to_string()));
        draft.replace_all(values, format!("lower `{name}` to {cap}{pools}"))
    }

    fn less_surge(&self, draft: Draft) -> Draft {
        let hungriest = self.pools.iter().max_by_key(|it| it.1.surging().least());
        let Some(&(pool, share, _)) = hungriest else {
            return draft;
        };
        let setting = &pool.pool.max_surge;
        let follows = |other: &PoolFigures<'_>| {
            other.id == pool.id || is_shared(setting.origin(), other.pool.max_surge.origin())
        };
        let fitting = largest_that_fits(1..=share.surge.least().saturating_sub(1), |nodes| {
            let surge = Surge::Nodes(nodes);
            self.fits(|it, shape| {
                if follows(it) {
                    Shape { surge, ..shape }
                } else {
                    shape
                }
            })
        });
        let Some(nodes) = fitting else { return draft };
        let pools = self.naming(self.pools.iter().map(|it| it.0).filter(|it| follows(it)));
        let name = input_name(&pool.pool.resource, setting, Field::MaxSurge);
        draft.replace(
            setting.origin(),
            nodes,
            format!("lower `{name}` to \"{nodes}\"{pools}"),
        )
    }

    fn overlay(&self, draft: Draft) -> Draft {
        let mode = NetworkMode::Overlay;
        let is_flat = self
            .pools
            .iter()
            .all(|it| it.2.mode == NetworkMode::NodeSubnet);
        if !is_flat || !self.fits(|_, shape| Shape { mode, ..shape }) {
            return draft;
        }
        let nodes = self.demand(|_, shape| Shape { mode, ..shape }).required();
        let default = limits::DEFAULT_POD_CIDR;
        let network = self.load.subnet.network.value();
        let is_taken = network.is_some_and(|&id| {
            let mut space = self.analysis.network(id).space.valid.iter();
            space.any(|range| cidr::overlap(range.net, default))
        });
        let length = cidr::smallest_pod_range(nodes.least()).unwrap_or(0);
        let pod_cidr = if is_taken || length < default.prefix_len() {
            format!(", with a `pod_cidr` of /{length} or wider outside the VNet")
        } else {
            String::new()
        };
        draft.advise(format!(
            "set `network_plugin_mode = \"overlay\"`{pod_cidr}: pods then leave the subnet, \
             which needs only {}",
            counted(nodes.least(), "address")
        ))
    }

    /// `` in pool `a` ``, or nothing if the subnet has only one pool.
    fn naming(&self, pools: impl Iterator<Item = &'a PoolFigures<'a>>) -> String {
        let titles: Vec<_> = pools.map(PoolFigures::title).collect();
        match titles.len() {
            _ if self.pools.len() == 1 => String::new(),
            all if all == self.pools.len() => " in every pool".to_owned(),
            ..=3 => format!(" in {}", listed(titles, "and")),
            many => format!(" in the {many} pools that have more"),
        }
    }
}

/// Whether one written value feeds both settings, so that an edit changes both.
fn is_shared(a: Option<&Origin>, b: Option<&Origin>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.location == b.location)
}
