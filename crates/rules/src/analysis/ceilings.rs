//! The limits on a cluster's nodes.

use akslint_model::{LoadBalancerSku, NetworkMode, NetworkPolicy, Origin, Tier};

use super::ClusterFigures;
use crate::arithmetic::Verdict;
use crate::limits;
use crate::limits::Limit;
use crate::tuning::{Configured, Tuning};

pub(crate) const FREE_TIER: &str = "the Free tier";
pub(crate) const KUBENET: &str = "kubenet";

/// One of the limits on a cluster's nodes.
pub(crate) struct Ceiling<'a> {
    pub(crate) applies: Verdict,
    pub(crate) nodes: Configured<u64>,
    /// Whether Azure enforces it.
    pub(crate) is_hard: bool,
    /// What sets it, as the subject of "allows".
    pub(crate) cause: &'static str,
    pub(crate) origin: Option<&'a Origin>,
    pub(crate) way_out: &'static str,
}

impl<'a> ClusterFigures<'a> {
    pub(crate) fn ceilings(&self, tuning: &Tuning) -> [Ceiling<'a>; 5] {
        let cluster = self.cluster;
        let profile = &cluster.network;
        [
            Ceiling {
                applies: Verdict::Yes,
                nodes: tuning.limit_of(Limit::NodesPerCluster),
                is_hard: true,
                cause: "AKS",
                origin: None,
                way_out: "move pools to a second cluster",
            },
            Ceiling {
                applies: Verdict::is(&cluster.tier, Tier::Free).or(cluster.tier.is_unset().into()),
                nodes: limits::FREE_TIER_NODES.into(),
                is_hard: true,
                cause: FREE_TIER,
                origin: cluster.tier.origin(),
                way_out: "move to the Standard tier",
            },
            Ceiling {
                applies: self.modes.among(&[NetworkMode::Kubenet]),
                nodes: tuning.limit_of(Limit::KubenetNodes),
                is_hard: true,
                cause: KUBENET,
                origin: profile.plugin.origin(),
                way_out: "move to Azure CNI Overlay",
            },
            Ceiling {
                applies: Verdict::is(&profile.load_balancer_sku, LoadBalancerSku::Basic),
                nodes: limits::BASIC_LOAD_BALANCER_NODES.into(),
                is_hard: true,
                cause: "the basic load balancer",
                origin: profile.load_balancer_sku.origin(),
                way_out: "move to the standard load balancer",
            },
            Ceiling {
                applies: Verdict::is(&profile.policy, NetworkPolicy::Azure),
                nodes: limits::AZURE_POLICY_NODES.into(),
                is_hard: false,
                cause: "the `azure` network policy",
                origin: profile.policy.origin(),
                way_out: "move to the `cilium` network policy",
            },
        ]
    }
}
