//! Stand-ins for the resources that a plan's data sources found.

use std::sync::Arc;

use akslint_model::{Ranges, Resource, RunId, Setting, Unknown};

use super::{Linker, ranges_of, unknown_profile};
use crate::azure_id::AzureId;
use crate::draft::{Draft, Target};

impl Linker<'_> {
    /// Adds what `run` `found`, unless a root declares the same.
    pub(super) fn adopt(&mut self, run: RunId, found: Draft) {
        for mut it in found.networks {
            let Some(id) = it.id else { continue };
            let target = named(&id, &mut it.network.resource);
            let twin = self.networks.find(self.inventory, run, &target).ok();
            let twin = twin.map(|twin| &self.inventory[twin]);
            let twin = twin.map(|twin| (twin.resource.run, &twin.address_space));
            if is_news(run, &it.network.address_space, twin) {
                let added = self.inventory.add_network(it.network);
                self.networks.add_external(run, id, added);
            }
        }
        for mut it in found.subnets {
            let Some(id) = it.id else { continue };
            let target = named(&id, &mut it.subnet.resource);
            let twin = self.subnets.find(self.inventory, run, &target).ok();
            let twin = twin.map(|twin| &self.inventory[twin]);
            let twin = twin.map(|twin| (twin.resource.run, &twin.prefixes));
            if is_news(run, &it.subnet.prefixes, twin) {
                let unsaid = Setting::Unknown(unsaid(&it.subnet.resource));
                it.subnet.delegations = it.subnet.delegations.or_else(|| unsaid);
                it.subnet.network = self.network(run, it.network);
                let added = self.inventory.add_subnet(it.subnet);
                self.subnets.add_external(run, id, added);
            }
        }
        for it in found.clusters {
            let (Some(id), mut cluster) = (it.id, it.cluster) else {
                continue;
            };
            let target = named(&id, &mut cluster.resource);
            if self.clusters.find(self.inventory, run, &target).is_err() {
                let cause = unsaid(&cluster.resource);
                let said = std::mem::replace(&mut cluster.network, unknown_profile(&cause));
                (cluster.network.plugin, cluster.network.overlay) = (said.plugin, said.overlay);
                cluster.tier = Setting::Unknown(cause);
                let added = self.inventory.add_cluster(cluster);
                self.clusters.add_external(run, id, added);
            }
        }
    }
}

/// Marks `resource` as one that is only referred to, and gives the reference.
fn named(id: &AzureId, resource: &mut Resource) -> Target {
    resource.external = true;
    Target::Named(id.clone(), resource.clone().into())
}

/// Whether `run` learns anything from `ranges`, given the run and ranges of a resource with the
/// same names. What another root declares may not have been applied.
fn is_news(run: RunId, ranges: &Ranges, twin: Option<(RunId, &Ranges)>) -> bool {
    let sorted = |ranges| {
        let mut texts = ranges_of(ranges)?;
        texts.sort_unstable();
        Some(texts)
    };
    let found = sorted(ranges);
    found.is_some()
        && twin.is_none_or(|(owner, declared)| owner != run && sorted(declared) != found)
}

fn unsaid(resource: &Resource) -> Arc<Unknown> {
    let reason = format!("`{}` gives only some of the settings", resource.address);
    Unknown::new(reason, resource.location.clone()).into()
}
