//! What a subnet must hold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{PoolId, RunId, Subnet, SubnetId, SubnetUser, Unknown};

use super::{Analysis, Consumer, ResolvedPool, Scenario, SubnetRole};
use crate::arithmetic::{
    Amount, Demand, Verdict, cidr, node_addresses, peak_pod_addresses, pod_addresses,
};
use crate::limits::RESERVED_PER_PREFIX;

/// A subnet that pools use, in one environment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubnetLoad<'a> {
    /// Its id.
    pub id: SubnetId,
    /// The subnet as it was read.
    pub subnet: &'a Subnet,
    /// The run that creates it, or else the first that uses it.
    pub run: RunId,
    /// What each pool takes.
    pub shares: Vec<Share>,
    /// Whatever else takes addresses.
    pub users: Vec<&'a SubnetUser>,
    /// The addresses that those other users take, with [`Subnet::used_addresses`].
    pub others: Amount,
    /// The addresses that it must hold.
    pub demand: Demand,
    /// The IPv4 addresses that it offers.
    pub usable: Amount,
}

/// What one pool takes from a subnet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share {
    /// The pool.
    pub pool: PoolId,
    /// The pool's run.
    pub run: RunId,
    /// What it uses the subnet for.
    pub role: SubnetRole,
    /// Its nodes at full autoscale.
    pub nodes: Amount,
    /// Its extra nodes in an upgrade.
    pub surge: Amount,
    /// The addresses that each node takes.
    pub per_node: Amount,
}

impl SubnetLoad<'_> {
    /// Whether any pool uses it for `role`.
    pub fn serves(&self, role: SubnetRole) -> bool {
        self.shares.iter().any(|share| share.role == role)
    }

    /// The same load when every node is full of pods.
    pub fn at_full_density(&self, analysis: &Analysis<'_>) -> Self {
        let mut full = self.clone();
        full.demand = Demand::default();
        full.demand.add_fixed(&self.others);
        for share in &mut full.shares {
            *share = share.at_full_density(analysis);
            full.demand
                .add_pool(&share.nodes, &share.surge, &share.per_node);
        }
        full
    }

    /// Whether Azure would refuse to create the pools of `shares`. Its own check has been seen to
    /// count `max_pods` − 1 addresses a node, two fewer than it documents. It also counts only the
    /// initial nodes: clusters do run whose `max_count` would not fit.
    pub(crate) fn fails_azures_check(&self, analysis: &Analysis<'_>, shares: &[Share]) -> bool {
        let lenient = shares.iter().map(|share| {
            let initial = analysis.pool(share.pool).initial_nodes();
            let nodes = share.nodes.map(|nodes| nodes.min(initial));
            &nodes * &share.per_node.map(|each| each.saturating_sub(2).max(1))
        });
        lenient.sum::<Amount>().exceeds(&self.usable).is_yes()
    }

    /// The runs of the subnet and of everything in it.
    pub fn runs(&self) -> impl Iterator<Item = RunId> {
        let users = self.users.iter().map(|user| user.resource.run);
        let pools = self.shares.iter().map(|share| share.run);
        pools.chain(users).chain([self.run])
    }
}

impl Share {
    pub(crate) fn new(pool: &ResolvedPool<'_>, role: SubnetRole) -> Self {
        Self {
            pool: pool.id,
            run: pool.pool.resource.run,
            role,
            nodes: pool.counted_nodes(),
            surge: pool.counted_surge(),
            per_node: pool.per_node(match role {
                SubnetRole::Nodes => node_addresses,
                SubnetRole::Pods => pod_addresses,
            }),
        }
    }

    /// The same share when every node is full of pods.
    fn at_full_density(&self, analysis: &Analysis<'_>) -> Self {
        let mut full = self.clone();
        if self.role == SubnetRole::Pods {
            full.per_node = analysis.pool(self.pool).per_node(peak_pod_addresses);
        }
        full
    }

    /// The addresses that it takes at full autoscale.
    pub fn steady(&self) -> Amount {
        &self.nodes * &self.per_node
    }

    /// The addresses that it takes on top of that in an upgrade.
    pub fn surging(&self) -> Amount {
        &self.surge * &self.per_node
    }
}

#[derive(Clone)]
enum Member<'a> {
    Pool(Share),
    Other(&'a SubnetUser),
}

impl Consumer for Member<'_> {
    fn run(&self) -> RunId {
        match self {
            Self::Pool(share) => share.run,
            Self::Other(user) => user.resource.run,
        }
    }

    fn add_to(&self, demand: &mut Demand) {
        match self {
            Self::Pool(share) => demand.add_pool(&share.nodes, &share.surge, &share.per_node),
            Self::Other(user) => demand.add_fixed(&addresses_of(user)),
        }
    }
}

fn addresses_of(user: &SubnetUser) -> Amount {
    let each = Amount::of(&user.addresses).unwrap_or_else(|| 1.into());
    let each = match &user.maybe_elsewhere {
        Some(cause) => each.union(&0.into(), cause),
        None => each,
    };
    each.times_instances(user.resource.uncertain.as_ref())
}

/// The users of each subnet that pools use, in every environment.
fn members<'a>(analysis: &Analysis<'a>) -> Vec<Vec<Member<'a>>> {
    let inventory = analysis.inventory;
    let mut members = vec![Vec::new(); inventory.subnets.len()];
    for pool in &analysis.pools {
        for (role, subnet) in pool.subnets() {
            let Some(subnet) = subnet.value() else {
                continue;
            };
            let share = Share::new(pool, role);
            // On Overlay or kubenet, a `pod_subnet_id` is ignored and no address is taken from it.
            if share.per_node.above(0) != Verdict::No {
                members[subnet.index()].push(Member::Pool(share));
            }
        }
    }
    for user in &inventory.subnet_users {
        let members = &mut members[user.subnet.index()];
        if !members.is_empty() {
            members.push(Member::Other(user));
        }
    }
    members
}

pub(super) fn loads<'a>(analysis: &Analysis<'a>) -> Vec<SubnetLoad<'a>> {
    let mut loads = Vec::new();
    for ((id, subnet), members) in analysis.inventory.each_subnet().zip(members(analysis)) {
        if !members.is_empty() {
            let owner = (!subnet.resource.external).then_some(subnet.resource.run);
            let scenarios = analysis.runs.scenarios(owner, members).into_iter();
            loads.extend(scenarios.map(|scenario| add_up(analysis, id, scenario)));
        }
    }
    loads.retain(|load| !load.shares.is_empty());
    loads
}

fn add_up<'a>(
    analysis: &Analysis<'a>,
    id: SubnetId,
    scenario: Scenario<Member<'a>>,
) -> SubnetLoad<'a> {
    let scenario = analysis.runs.count_once(scenario, |member| match member {
        Member::Pool(share) => Some((&analysis.inventory[share.pool], share.role)),
        Member::Other(_) => None,
    });
    let mut demand = Demand::default();
    let (mut shares, mut users) = (Vec::new(), Vec::new());
    for member in scenario.members {
        member.add_to(&mut demand);
        match member {
            Member::Pool(share) => shares.push(share),
            Member::Other(user) => users.push(user),
        }
    }
    let stated = Amount::of(&analysis.inventory[id].used_addresses).unwrap_or_default();
    demand.add_fixed(&stated);
    demand.steady = demand.steady.or_more(scenario.unknown_cause.as_ref());
    SubnetLoad {
        id,
        subnet: &analysis.inventory[id],
        run: scenario.run,
        shares,
        others: users
            .iter()
            .copied()
            .map(addresses_of)
            .chain([stated])
            .sum(),
        users,
        demand,
        usable: analysis.usable(id),
    }
}

/// The fullest load of a subnet that holds the pools of some runs.
pub(crate) struct RunLoad<'a> {
    pub(crate) runs: BTreeSet<RunId>,
    /// Its shares include those of `runs`. The other roots may be only in its demand.
    pub(crate) load: SubnetLoad<'a>,
    /// The same when every node is full of pods, if that takes more.
    pub(crate) full: Option<SubnetLoad<'a>>,
}

impl<'a> RunLoad<'a> {
    fn of_one_run(run: RunId, load: SubnetLoad<'a>, full: SubnetLoad<'a>) -> Self {
        Self {
            runs: BTreeSet::from([run]),
            full: (full.demand != load.demand).then_some(full),
            load,
        }
    }
}

/// For each run and each subnet that its pools use, the fullest load that holds them.
///
/// [`Analysis::subnets`] counts only the largest environment of another root. This adds a load for
/// each smaller environment too, since `akslint capacity` shows every pool.
pub(crate) fn worst_loads_by_run<'a>(analysis: &Analysis<'a>) -> Vec<RunLoad<'a>> {
    let mut counted: Vec<_> = analysis.subnets.iter().collect();
    counted.stable_sort_by_cached_key(|load| Reverse(load.demand.required().lower_bound()));
    let mut covered = BTreeSet::new();
    let claim = |load: &SubnetLoad<'a>| {
        let runs = load.shares.iter().map(|share| share.run);
        let runs = runs.filter(|&run| covered.insert((load.id, run))).collect();
        let full = load
            .serves(SubnetRole::Pods)
            .then(|| load.at_full_density(analysis));
        let mut shares = full.iter().flat_map(|full| &full.shares).zip(&load.shares);
        let takes_more = shares.any(|(full, starting)| full.per_node != starting.per_node);
        RunLoad {
            runs,
            load: load.clone(),
            full: full.filter(|_| takes_more),
        }
    };
    let mut loads: Vec<_> = counted.into_iter().map(claim).collect();
    for ((id, _), members) in analysis.inventory.each_subnet().zip(members(analysis)) {
        let is_left = |run| !covered.contains(&(id, run));
        loads.extend(smaller_loads(analysis, id, members, is_left));
    }
    loads
}

/// A load of the subnet `id` for each run that has pools among `members` and `is_left`.
fn smaller_loads<'a>(
    analysis: &Analysis<'a>,
    id: SubnetId,
    members: Vec<Member<'a>>,
    is_left: impl Fn(RunId) -> bool,
) -> Vec<RunLoad<'a>> {
    let mut by_run: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in members.iter().filter(|member| is_left(member.run())) {
        by_run.entry(member.run()).or_default().push(member.clone());
    }
    by_run.retain(|_, own| own.iter().any(|member| matches!(member, Member::Pool(_))));
    if by_run.is_empty() {
        return Vec::new();
    }
    // Which of Azure's pools count depends on the run, so no sum can be shared among the runs.
    let is_taken = |member: &Member<'_>| match member {
        Member::Pool(share) => analysis.inventory[share.pool].resource.external,
        Member::Other(_) => false,
    };
    if members.iter().any(is_taken) {
        let loads = by_run.into_keys().filter_map(|run| {
            let load = add_up(
                analysis,
                id,
                analysis.runs.scenario_of(run, members.clone())?,
            );
            let full = load.at_full_density(analysis);
            Some(RunLoad::of_one_run(run, load, full))
        });
        return loads.collect();
    }
    let starting = analysis.runs.neighbours(members.clone(), Member::add_to);
    let when_full = analysis
        .runs
        .neighbours(members, |member, demand| match member {
            Member::Pool(share) => Member::Pool(share.at_full_density(analysis)).add_to(demand),
            Member::Other(_) => member.add_to(demand),
        });
    let loads = by_run.into_iter().map(|(run, members)| {
        let mut load = add_up(analysis, id, Scenario::of_one_run(run, members));
        let mut full = load.at_full_density(analysis);
        load.demand = load.demand.plus(&starting[&run]);
        full.demand = full.demand.plus(&when_full[&run]);
        RunLoad::of_one_run(run, load, full)
    });
    loads.collect()
}

/// The usable IPv4 addresses of a subnet, from its prefixes or from the size that it asks of an IP
/// address pool.
pub(super) fn usable(analysis: &Analysis<'_>, id: SubnetId) -> Amount {
    let (subnet, prefixes) = (&analysis.inventory[id], analysis.prefixes(id));
    let unknown = |reason, location| Amount::unknown(&Arc::new(Unknown::new(reason, location)));
    if let Some((_, origin, _)) = prefixes.invalid.first() {
        return unknown("the subnet's prefix is not valid", origin.location.clone());
    }
    if prefixes.valid.is_empty()
        && let Some(asked) = Amount::of(&subnet.pool_addresses)
    {
        let block = asked.map(|count| count.checked_next_power_of_two().unwrap_or(u64::MAX));
        return block.map(|size| size.saturating_sub(RESERVED_PER_PREFIX));
    }
    if prefixes.is_empty() {
        let location = subnet.resource.location.clone();
        return unknown("the subnet's range is not given", location);
    }
    let sizes = prefixes
        .ipv4()
        .map(|(net, _)| cidr::usable(net.prefix_len()));
    let known = Amount::from(sizes.sum::<u64>());
    known.or_more(prefixes.unknown_cause)
}
