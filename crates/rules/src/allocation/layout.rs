//! Finds each range of a plan its place.
//!
//! Every range is a power of two in size, and takes the smallest free block that holds it. If that
//! fails, so does every other arrangement.

use std::cmp::Reverse;

use akslint_model::sort::StableSort;
use akslint_model::{Allocation, RangeSize, Recommendation};
use ipnet::Ipv4Net;

use crate::analysis::POD_SEARCH_START;
use crate::arithmetic::{FreeSpace, cidr};
use crate::limits::PRIVATE_RANGES;

/// Where a plan may lie.
#[derive(Clone, Copy)]
pub(super) struct Site<'t> {
    pub(super) within: Ipv4Net,
    pub(super) pods_within: Option<Ipv4Net>,
    pub(super) taken: &'t [Ipv4Net],
}

/// The places of all ranges. Each list is in the order of the clusters.
pub(super) struct Layout {
    address_space: Vec<Ipv4Net>,
    /// Each cluster's node subnet, and then any pod subnet.
    subnets: Vec<Ipv4Net>,
    /// Each cluster's service CIDR, and then any pod CIDR.
    cluster_ranges: Vec<Ipv4Net>,
}

/// Ranges that do not all find a place.
pub(super) struct Lack {
    /// Whether they are the subnets, and not the pod and service CIDRs.
    pub(super) is_of_subnets: bool,
    /// The prefix lengths of all of them, and of those that are left over.
    pub(super) wanted: Vec<u8>,
    pub(super) unplaced: Vec<u8>,
    /// What was free for them.
    pub(super) free: FreeSpace,
}

pub(super) fn is_private(range: Ipv4Net) -> bool {
    PRIVATE_RANGES
        .iter()
        .any(|private| private.contains(&range))
}

impl Site<'_> {
    pub(super) fn lay_out(&self, sizes: &[Recommendation]) -> Result<Layout, Lack> {
        let lengths = |pick: fn(&Recommendation) -> [Option<RangeSize>; 2]| -> Vec<u8> {
            sizes
                .iter()
                .flat_map(pick)
                .flatten()
                .map(|size| size.prefix_length)
                .collect()
        };
        let (address_space, subnets) =
            self.network(&lengths(|it| [Some(it.subnet), it.pod_subnet]))?;
        let wanted = lengths(|it| [Some(it.service_cidr), it.pod_cidr]);
        let cluster_ranges = self.cluster_ranges(&wanted, &address_space)?;
        Ok(Layout {
            address_space,
            subnets,
            cluster_ranges,
        })
    }

    /// The address space and the subnets. The space is one range if any free block holds them all.
    fn network(&self, lengths: &[u8]) -> Result<(Vec<Ipv4Net>, Vec<Ipv4Net>), Lack> {
        let free = FreeSpace::new([self.within], self.taken.iter().copied());
        let whole = cidr::smallest_holding(total(lengths))
            .and_then(|length| free.clone().take_tightest(length));
        let room = whole.map_or(free, |whole| FreeSpace::new([whole], []));
        let subnets = place(lengths, room, FreeSpace::take_tightest)?;
        Ok((
            whole.map_or_else(|| Ipv4Net::aggregate(&subnets), |whole| vec![whole]),
            subnets,
        ))
    }

    /// The pod and service CIDRs. No packet is routed to them, so if the user names no place for
    /// them and they do not fit beside the VNet, any free private space will do.
    fn cluster_ranges(
        &self,
        lengths: &[u8],
        address_space: &[Ipv4Net],
    ) -> Result<Vec<Ipv4Net>, Lack> {
        let taken = || self.taken.iter().chain(address_space).copied();
        let space = self.pods_within.unwrap_or(self.within);
        let private = PRIVATE_RANGES
            .into_iter()
            .filter(|&it| cidr::overlap(it, space));
        let private = private.map(|it| if it.contains(&space) { space } else { it });
        let mut placed = place(
            lengths,
            FreeSpace::new(private, taken()),
            FreeSpace::take_tightest,
        );
        if placed.is_err() && self.pods_within.is_none() {
            let elsewhere = FreeSpace::new(PRIVATE_RANGES, taken());
            placed = place(lengths, elsewhere, |free, length| {
                free.take(length, POD_SEARCH_START)
            });
        }
        placed.map_err(|lack| Lack {
            is_of_subnets: false,
            ..lack
        })
    }
}

/// The addresses of ranges of these prefix `lengths`.
pub(super) fn total(lengths: &[u8]) -> u64 {
    lengths.iter().map(|&length| cidr::addresses(length)).sum()
}

/// A range for each of `lengths`, which `take` finds in `free`, the largest first.
fn place(
    lengths: &[u8],
    free: FreeSpace,
    take: impl Fn(&mut FreeSpace, u8) -> Option<Ipv4Net>,
) -> Result<Vec<Ipv4Net>, Lack> {
    let mut order: Vec<_> = lengths.iter().copied().enumerate().collect();
    order.stable_sort_by_key(|&(_, length)| Reverse(cidr::addresses(length)));
    let (mut left, mut ranges, mut unplaced) =
        (free.clone(), vec![None; lengths.len()], Vec::new());
    for (position, length) in order {
        ranges[position] = take(&mut left, length);
        unplaced.extend(ranges[position].is_none().then_some(length));
    }
    let ranges = ranges.into_iter().collect::<Option<_>>();
    ranges.ok_or_else(|| Lack {
        is_of_subnets: true,
        wanted: lengths.to_vec(),
        unplaced,
        free,
    })
}

impl Layout {
    /// Gives `plan`, from whose sizes this was laid out on `site`, its ranges.
    pub(super) fn fill(self, site: &Site<'_>, plan: &mut Allocation) {
        let shown = |range: Ipv4Net| cidr::to_model(range.into());
        let free = FreeSpace::new(
            self.address_space.iter().copied(),
            self.subnets.iter().copied(),
        );
        plan.free = free.blocks().map(shown).collect();
        plan.address_space = self.address_space.into_iter().map(shown).collect();
        let within = site.within;
        match (site.pods_within, self.cluster_ranges.iter().all(|it| within.contains(it))) {
            (Some(_), _) => {}
            (None, true) => plan.notes.push(format!(
                "the pod and service CIDRs lie in {within} too, so keep them from other networks; nothing \
                 routes to them, and `--pods-within` moves them out of routable space"
            )),
            (None, false) => plan.notes.push(format!(
                "the pod and service CIDRs do not fit in {within} and need not, since nothing routes to \
                 them; if pods have to reach hosts in these ranges, choose others with `--pods-within`"
            )),
        }

        let (mut subnets, mut ranges) = (self.subnets.into_iter(), self.cluster_ranges.into_iter());
        for cluster in &mut plan.clusters {
            cluster.node_subnet = subnets.next().map(shown);
            cluster.pod_subnet = cluster
                .sizes
                .pod_subnet
                .and_then(|_| subnets.next())
                .map(shown);
            let services = ranges.next();
            cluster.service_cidr = services.map(shown);
            cluster.dns_service_ip = services.map(cidr::dns_address);
            cluster.pod_cidr = cluster
                .sizes
                .pod_cidr
                .and_then(|_| ranges.next())
                .map(shown);
        }
    }
}
