//! From nodes, pods and surge to the ranges that hold them.

mod broken_limits;

use akslint_model::text::{Grouped, counted};
use akslint_model::{NetworkMode, RangeSize, Sizing};

use crate::arithmetic::{Surge, cidr, largest_that_fits, node_addresses, peak_pod_addresses};
use crate::limits::{SUBNET_LENGTHS, default_max_pods};

/// The pool that the user wants to size. A field that is `None` gets AKS's default.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Its nodes at full autoscale.
    pub nodes: u64,
    /// The most pods on one node.
    pub max_pods: Option<u64>,
    /// Its `max_surge`, as written in Terraform: `1` or `33%`.
    pub max_surge: Option<String>,
}

/// A kind of range: what it is counted in, and how large it can be.
struct RangeKind {
    name: &'static str,
    unit: &'static str,
    widest: u8,
    smallest: fn(u64) -> Option<u8>,
    usable: fn(u8) -> u64,
}

const SUBNET: RangeKind = RangeKind {
    name: "subnet",
    unit: "address",
    widest: *SUBNET_LENGTHS.start(),
    smallest: cidr::smallest_subnet,
    usable: cidr::usable,
};

const POD_SUBNET: RangeKind = RangeKind {
    name: "pod subnet",
    ..SUBNET
};

const POD_CIDR: RangeKind = RangeKind {
    name: "pod CIDR",
    unit: "node range",
    widest: 0,
    smallest: cidr::smallest_pod_range,
    usable: cidr::pod_range_nodes,
};

/// The smallest ranges for `request` in `mode`, or why the request makes no sense.
pub fn size(request: &Request, mode: NetworkMode) -> Result<Sizing, String> {
    let (nodes, max_surge) = (request.nodes, max_surge(request)?);
    if nodes == 0 {
        return Err("there is nothing to size for 0 nodes; ask for at least 1".to_owned());
    }
    let max_pods = request.max_pods.unwrap_or(default_max_pods(mode));
    if max_pods == 0 {
        return Err("no pod runs with a max_pods of 0; leave it out for AKS's default".to_owned());
    }
    let peak = |nodes: u64| nodes.saturating_add(max_surge.nodes(nodes));
    let range = |kind: RangeKind, per_node| kind.holding(peak(nodes), per_node, mode);

    let mut sizing = Sizing::new(mode);
    (sizing.nodes, sizing.max_pods, sizing.surge) = (nodes, max_pods, max_surge.nodes(nodes));
    sizing.subnet = range(SUBNET, node_addresses(mode, max_pods))?;
    if matches!(mode, NetworkMode::Kubenet | NetworkMode::Overlay) {
        sizing.pod_cidr = Some(range(POD_CIDR, 1)?);
    } else if let per_node @ 1.. = peak_pod_addresses(mode, max_pods) {
        sizing.pod_subnet = Some(range(POD_SUBNET, per_node)?);
    }

    let ranges = [Some(sizing.subnet), sizing.pod_cidr, sizing.pod_subnet];
    let fits = |nodes| {
        let mut ranges = ranges.iter().flatten();
        ranges.all(|range| peak(nodes).saturating_mul(range.per_node) <= range.usable)
    };
    sizing.more_nodes = largest_that_fits(nodes..=u64::MAX, fits).map_or(0, |most| most - nodes);
    sizing.broken_limits = broken_limits::of(&sizing, max_surge);
    Ok(sizing)
}

fn max_surge(request: &Request) -> Result<Surge, String> {
    let Some(text) = &request.max_surge else {
        return Ok(Surge::default());
    };
    let surge = Surge::parse(text).filter(|surge| !matches!(surge, Surge::Percent(101..)));
    surge.ok_or_else(|| {
        format!("`{text}` is not a max_surge; give nodes such as 1, or a percentage up to 100%")
    })
}

impl RangeKind {
    fn holding(&self, nodes: u64, per_node: u64, mode: NetworkMode) -> Result<RangeSize, String> {
        let mut range = RangeSize::default();
        range.per_node = per_node;
        range.required = nodes.saturating_mul(per_node);
        range.prefix_length = (self.smallest)(range.required).ok_or_else(|| {
            let bound = if range.required == u64::MAX {
                "at least "
            } else {
                ""
            };
            format!(
                "on {mode} this needs {bound}{}, more than any {} holds: a /{} has {}",
                counted(range.required, self.unit),
                self.name,
                self.widest,
                Grouped((self.usable)(self.widest)),
            )
        })?;
        range.usable = (self.usable)(range.prefix_length);
        range.free = range.usable - range.required;
        Ok(range)
    }
}
