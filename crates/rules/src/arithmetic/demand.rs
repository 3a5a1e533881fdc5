//! What pools take from something that they share: addresses, nodes, vCPUs.

use std::ops::RangeInclusive;

use akslint_model::NetworkMode;

use super::Amount;
use crate::limits::POD_ADDRESS_BATCH;

/// The addresses that one node takes from its own subnet.
pub fn node_addresses(mode: NetworkMode, max_pods: u64) -> u64 {
    match mode {
        NetworkMode::NodeSubnet => max_pods.saturating_add(1),
        _ => 1,
    }
}

/// The addresses that one node takes from its pod subnet as it starts.
pub fn pod_addresses(mode: NetworkMode, max_pods: u64) -> u64 {
    match mode {
        NetworkMode::PodSubnet => POD_ADDRESS_BATCH,
        _ => peak_pod_addresses(mode, max_pods),
    }
}

/// The addresses that one node takes from its pod subnet when it is full of pods.
pub fn peak_pod_addresses(mode: NetworkMode, max_pods: u64) -> u64 {
    let addresses = match mode {
        NetworkMode::PodSubnet => max_pods.max(1),
        // One address of the blocks is the node's own.
        NetworkMode::StaticBlock => max_pods.saturating_add(1),
        _ => 0,
    };
    let batches = addresses.div_ceil(POD_ADDRESS_BATCH);
    batches.saturating_mul(POD_ADDRESS_BATCH)
}

/// The total that several pools take.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Demand {
    /// At full autoscale.
    pub steady: Amount,
    /// The most that any one pool takes on top of [`Self::steady`] while it upgrades.
    pub largest_surge: Amount,
    /// What all pools take on top of [`Self::steady`] if they upgrade together.
    pub every_surge: Amount,
}

impl Demand {
    /// Adds a pool of `nodes`, and `surge` more in an upgrade, that take `per_node` each.
    pub fn add_pool(&mut self, nodes: &Amount, surge: &Amount, per_node: &Amount) {
        let surge = surge * per_node;
        self.add_fixed(&(nodes * per_node));
        self.largest_surge = self.largest_surge.max(&surge);
        self.every_surge = &self.every_surge + &surge;
    }

    /// Gives one of its pools `more` nodes, which raises that pool's surge from `before` to
    /// `after`.
    pub fn grow_pool(&mut self, more: &Amount, [before, after]: [&Amount; 2], per_node: &Amount) {
        self.add_fixed(&(more * per_node));
        self.largest_surge = self.largest_surge.max(&(after * per_node));
        self.every_surge = &self.every_surge + &(&after.saturating_sub(before) * per_node);
    }

    /// The demand multiplied by `each`: from nodes to ports, for example.
    pub fn times(&self, each: &Amount) -> Self {
        Self {
            steady: &self.steady * each,
            largest_surge: &self.largest_surge * each,
            every_surge: &self.every_surge * each,
        }
    }

    /// The demand of its pools and those of `other` together.
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            steady: &self.steady + &other.steady,
            largest_surge: self.largest_surge.max(&other.largest_surge),
            every_surge: &self.every_surge + &other.every_surge,
        }
    }

    /// Adds something that does not surge.
    pub fn add_fixed(&mut self, amount: &Amount) {
        self.steady = &self.steady + amount;
    }

    /// The peak while pools upgrade one after another, as in a cluster upgrade.
    pub fn required(&self) -> Amount {
        &self.steady + &self.largest_surge
    }

    /// The peak if all pools upgrade together.
    pub fn all_at_once(&self) -> Amount {
        &self.steady + &self.every_surge
    }
}

/// The largest of `values` that `fits`, by binary search. Every value below one that fits must fit
/// too.
pub fn largest_that_fits(values: RangeInclusive<u64>, fits: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = values.into_inner();
    if low > high || !fits(low) {
        return None;
    }
    while low < high {
        let middle = high - (high - low) / 2;
        if fits(middle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    Some(low)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arithmetic::cidr;

    #[test]
    fn one_pool_needs_what_microsoft_documents() {
        for (mode, nodes, max_pods, required, length) in [
            (NetworkMode::Kubenet, 50, 110, 51, 26),
            (NetworkMode::Kubenet, 4_999, 110, 5_000, 19),
            (NetworkMode::NodeSubnet, 50, 30, 1_581, 21),
            (NetworkMode::NodeSubnet, 50, 250, 12_801, 18),
            (NetworkMode::NodeSubnet, 4_999, 250, 1_255_000, 11),
        ] {
            let mut demand = Demand::default();
            let per_node = node_addresses(mode, max_pods);
            demand.add_pool(&nodes.into(), &1.into(), &per_node.into());
            assert_eq!(demand.required().exact(), Some(required));
            assert_eq!(cidr::smallest_subnet(required), Some(length));
        }
    }

    #[test]
    fn static_blocks_keep_an_address_for_the_node() {
        let blocks = [30, 31, 32].map(|pods| pod_addresses(NetworkMode::StaticBlock, pods));
        assert_eq!(blocks, [32, 32, 48]);
    }

    #[test]
    fn the_search_finds_the_last_value_that_fits() {
        assert_eq!(largest_that_fits(1..=u64::MAX, |n| n <= 7), Some(7));
        assert_eq!(largest_that_fits(8..=9, |n| n <= 7), None);
    }
}
