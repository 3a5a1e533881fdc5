//! Advice to change a cluster's network. Whether azurerm does that in place depends on its release.

use akslint_model::{Cluster, DataPlane, LoadBalancerSku, NetworkPlugin, NetworkPolicy, Setting};
use rustc_hash::FxHashSet;

use crate::analysis::ResolvedPool;
use crate::azurerm::{Edit, Effect, Upgrade};
use crate::limits::DEFAULT_POD_CIDR;

/// A change of a cluster's network that a remedy proposes.
#[derive(Clone, Copy)]
pub(crate) enum Migration {
    Overlay,
    /// To Overlay, with a `pod_cidr` where there was none.
    OverlayWithPodCidr,
    /// To Cilium's data plane and network policy.
    Cilium,
    /// To this data plane, with the policy as it is.
    DataPlane(DataPlane),
    StandardLoadBalancer,
}

/// Whether a migration replaces a cluster, the mildest answer first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Replaces {
    No,
    Maybe,
    Without(Upgrade),
    Always,
}

impl Migration {
    /// `advice`, which proposes this for `clusters`. If it would replace one, the result says so,
    /// and names the release of azurerm that does not.
    pub(crate) fn advise<'c>(
        self,
        clusters: impl IntoIterator<Item = &'c Cluster>,
        advice: &str,
    ) -> String {
        let worst = clusters
            .into_iter()
            .map(|cluster| self.replaces(cluster))
            .max();
        let harm = "this replaces a running cluster";
        match worst.unwrap_or(Replaces::No) {
            Replaces::No => advice.to_owned(),
            Replaces::Maybe => format!("{advice}; see in a plan whether {harm}"),
            Replaces::Without(upgrade) => format!("{advice}; first {upgrade}, or {harm}"),
            Replaces::Always => format!("{advice}; {harm}"),
        }
    }

    fn replaces(self, cluster: &Cluster) -> Replaces {
        let edited = self.applied_to(cluster.clone());
        let edit = Edit::of_cluster([cluster, &edited]);
        let mut replacing = edit.differences();
        replacing.retain(|difference| difference.effect == Effect::Replace);
        if replacing.is_empty() {
            Replaces::No
        } else if let Some(upgrade) = edit.upgrade() {
            Replaces::Without(upgrade)
        } else if replacing
            .iter()
            .any(|difference| difference.doubt.is_none())
        {
            Replaces::Always
        } else {
            Replaces::Maybe
        }
    }

    fn applied_to(self, mut cluster: Cluster) -> Cluster {
        let network = &mut cluster.network;
        match self {
            Self::Overlay => {
                network.plugin = Setting::known(NetworkPlugin::Azure);
                network.overlay = Setting::known(true);
            }
            Self::OverlayWithPodCidr => {
                // Any range will do.
                let range = Setting::known(DEFAULT_POD_CIDR.to_string());
                network.pod_cidrs = Setting::known(vec![range]);
                return Self::Overlay.applied_to(cluster);
            }
            Self::Cilium => {
                network.data_plane = Setting::known(DataPlane::Cilium);
                network.policy = Setting::known(NetworkPolicy::Cilium);
            }
            Self::DataPlane(plane) => network.data_plane = Setting::known(plane),
            Self::StandardLoadBalancer => {
                network.load_balancer_sku = Setting::known(LoadBalancerSku::Standard);
            }
        }
        cluster
    }
}

/// The remedy of moving `cluster` to Azure CNI Overlay. `remark` follows the attributes to set.
pub(crate) fn use_overlay(cluster: &Cluster, remark: &str) -> String {
    let first = if cluster.lacks_overlay_input {
        "move to a version of the module that offers Overlay, and then "
    } else {
        ""
    };
    let attributes = "`network_plugin = \"azure\"` and `network_plugin_mode = \"overlay\"`";
    Migration::Overlay.advise([cluster], &format!("{first}set {attributes}{remark}"))
}

/// The clusters of `pools`, each once.
pub(crate) fn clusters_of<'p>(
    pools: impl Iterator<Item = &'p ResolvedPool<'p>>,
) -> impl Iterator<Item = &'p Cluster> {
    let mut seen = FxHashSet::default();
    pools
        .filter(move |pool| seen.insert(pool.pool.cluster.value()))
        .filter_map(|pool| pool.cluster)
}
