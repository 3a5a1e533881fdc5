//! Advice to change a cluster's network. Whether azurerm does that in place depends on its release.

use akslint_model::{
    Amendment, AzureEnum, Cluster, DataPlane, Field, Handle, Inventory, NetworkPlugin,
};
use rustc_hash::FxHashSet;

use crate::analysis::ResolvedPool;
use crate::azurerm::{Edit, Effect, Upgrade};
use crate::engine::FindingBuilder;

/// A change of a cluster's network that a remedy proposes.
#[derive(Clone, Copy)]
pub(crate) enum Migration {
    Overlay,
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

impl Replaces {
    fn of(sides: [&Cluster; 2]) -> Self {
        let edit = Edit::of_cluster(sides);
        let mut replacing = edit.differences();
        replacing.retain(|difference| difference.effect == Effect::Replace);
        if replacing.is_empty() {
            Self::No
        } else if let Some(upgrade) = edit.upgrade(&replacing) {
            Self::Without(upgrade)
        } else if replacing.iter().any(|it| it.doubt.is_none()) {
            Self::Always
        } else {
            Self::Maybe
        }
    }
}

/// `advice`, which migrates each of `clusters` from its first version to its second. If that would
/// replace one, the result says so, and names the release of azurerm that does not.
pub(crate) fn with_caveat<'c>(
    advice: &str,
    clusters: impl Iterator<Item = [&'c Cluster; 2]>,
) -> String {
    let harm = "this replaces a running cluster";
    match clusters.map(Replaces::of).max().unwrap_or(Replaces::No) {
        Replaces::No => advice.to_owned(),
        Replaces::Maybe => format!("{advice}; see in a plan whether {harm}"),
        Replaces::Without(upgrade) => format!("{advice}; first {upgrade}, or {harm}"),
        Replaces::Always => format!("{advice}; {harm}"),
    }
}

/// The cluster that `amendment` migrates, if it is part of a [`Migration`].
pub(crate) fn migrated_by(amendment: &Amendment) -> Option<&Handle> {
    match amendment {
        Amendment::Set {
            resource,
            field:
                Field::NetworkPlugin
                | Field::NetworkPluginMode
                | Field::NetworkPolicy
                | Field::DataPlane
                | Field::LoadBalancerSku,
            ..
        } => Some(resource),
        _ => None,
    }
}

impl Migration {
    /// `advice` for `clusters` [with its caveat](with_caveat), for advice that is not tried. A
    /// proposal gets that from its proof.
    pub(crate) fn advise<'c>(
        self,
        clusters: impl IntoIterator<Item = &'c Cluster>,
        advice: &str,
    ) -> String {
        let migrate = |cluster: &'c Cluster| {
            let mut edited = Inventory::default();
            edited.add_cluster(cluster.clone());
            for amendment in self.amendments(cluster) {
                edited.apply(&amendment);
            }
            (cluster, edited)
        };
        let pairs: Vec<_> = clusters.into_iter().map(migrate).collect();
        with_caveat(
            advice,
            pairs.iter().map(|(old, new)| [old, &new.clusters[0]]),
        )
    }

    /// What it changes in `cluster`.
    pub(crate) fn amendments(self, cluster: &Cluster) -> Vec<Amendment> {
        let set = |field, value: &str| Amendment::set(&cluster.resource, field, value);
        match self {
            Self::Overlay => {
                let is_azure = cluster.network.plugin.value() == Some(&NetworkPlugin::Azure);
                let plugin = (!is_azure).then(|| set(Field::NetworkPlugin, "azure"));
                plugin
                    .into_iter()
                    .chain([set(Field::NetworkPluginMode, "overlay")])
                    .collect()
            }
            Self::Cilium => {
                let is_cilium = cluster.network.data_plane.value() == Some(&DataPlane::Cilium);
                let plane = (!is_cilium).then(|| set(Field::DataPlane, "cilium"));
                plane
                    .into_iter()
                    .chain([set(Field::NetworkPolicy, "cilium")])
                    .collect()
            }
            Self::DataPlane(plane) => vec![set(Field::DataPlane, plane.azure_name())],
            Self::StandardLoadBalancer => vec![set(Field::LoadBalancerSku, "standard")],
        }
    }
}

/// Extends [`FindingBuilder`] with the remedy of a [`Migration`].
pub(crate) trait Migrations {
    /// Proposes `migration` for `cluster`, in the words of `advice`.
    fn propose_migration(self, migration: Migration, cluster: &Cluster, advice: &str) -> Self;

    /// Proposes moving `cluster` to Azure CNI Overlay. `remark` follows the attributes to set.
    fn propose_overlay(self, cluster: &Cluster, remark: &str) -> Self;
}

impl Migrations for FindingBuilder {
    fn propose_migration(self, migration: Migration, cluster: &Cluster, advice: &str) -> Self {
        self.propose(migration.amendments(cluster), advice)
    }

    fn propose_overlay(self, cluster: &Cluster, remark: &str) -> Self {
        let advice = format!(
            "set `network_plugin = \"azure\"` and `network_plugin_mode = \"overlay\"`{remark}"
        );
        if !cluster.lacks_overlay_input {
            return self.propose_migration(Migration::Overlay, cluster, &advice);
        }
        let advice =
            format!("move to a version of the module that offers Overlay, and then {advice}");
        self.suggest(Migration::Overlay.advise([cluster], &advice))
    }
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
