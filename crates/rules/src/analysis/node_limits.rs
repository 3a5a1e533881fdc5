//! The limits on a cluster's nodes.

use akslint_model::{LoadBalancerSku, NetworkMode, NetworkPolicy, Origin, Tier};

use super::ResolvedCluster;
use crate::arithmetic::Verdict;
use crate::limits;
use crate::limits::Limit;
use crate::tuning::{Configured, Tuning};

/// What limits a cluster's nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeLimitKind {
    Aks,
    FreeTier,
    Kubenet,
    BasicLoadBalancer,
    AzurePolicy,
}

impl NodeLimitKind {
    /// The subject of a message such as "the Free tier allows 1,000".
    pub(crate) fn subject(self) -> &'static str {
        match self {
            Self::Aks => "AKS",
            Self::FreeTier => "the Free tier",
            Self::Kubenet => "kubenet",
            Self::BasicLoadBalancer => "the basic load balancer",
            Self::AzurePolicy => "the `azure` network policy",
        }
    }
}

/// One of the limits on a cluster's nodes.
pub(crate) struct NodeLimit<'a> {
    pub(crate) applies: Verdict,
    pub(crate) nodes: Configured<u64>,
    /// Whether Azure enforces it.
    pub(crate) is_hard: bool,
    pub(crate) kind: NodeLimitKind,
    /// The setting that makes it apply.
    pub(crate) origin: Option<&'a Origin>,
}

impl<'a> ResolvedCluster<'a> {
    pub(crate) fn node_limits(&self, tuning: &Tuning) -> [NodeLimit<'a>; 5] {
        let cluster = self.cluster;
        let profile = &cluster.network;
        [
            NodeLimit {
                applies: Verdict::Yes,
                nodes: tuning.limit_of(Limit::NodesPerCluster),
                is_hard: true,
                kind: NodeLimitKind::Aks,
                origin: None,
            },
            NodeLimit {
                applies: Verdict::is(&cluster.tier, Tier::Free).or(cluster.tier.is_unset().into()),
                nodes: limits::FREE_TIER_NODES.into(),
                is_hard: true,
                kind: NodeLimitKind::FreeTier,
                origin: cluster.tier.origin(),
            },
            NodeLimit {
                applies: self.modes.among(&[NetworkMode::Kubenet]),
                nodes: tuning.limit_of(Limit::KubenetNodes),
                is_hard: true,
                kind: NodeLimitKind::Kubenet,
                origin: profile.plugin.origin(),
            },
            NodeLimit {
                applies: Verdict::is(&profile.load_balancer_sku, LoadBalancerSku::Basic),
                nodes: limits::BASIC_LOAD_BALANCER_NODES.into(),
                is_hard: true,
                kind: NodeLimitKind::BasicLoadBalancer,
                origin: profile.load_balancer_sku.origin(),
            },
            NodeLimit {
                applies: Verdict::is(&profile.policy, NetworkPolicy::Azure),
                nodes: limits::AZURE_POLICY_NODES.into(),
                is_hard: false,
                kind: NodeLimitKind::AzurePolicy,
                origin: profile.policy.origin(),
            },
        ]
    }
}
