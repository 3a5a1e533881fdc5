//! Resolves a pool's cluster with the help of the `[[clusters]]` in `akslint.toml`.

use akslint_model::{
    Cluster, ClusterId, ClusterKey, NetworkMode, NetworkPlugin, RunId, Setting, Unknown,
};
use rustc_hash::FxHashMap;

use super::advice::{Advisor, has_snippet, missing_key};
use super::external_ref::{ExternalRef, LinkSite};
use super::matching::{EntryMatch, Matcher};
use super::resolver::{Resolver, unknown_profile};
use crate::descriptions::ClusterDescription;
use crate::unlinked::Link;

pub(super) struct DescribedClusters<'d> {
    advisor: Advisor<'d>,
    pub(super) matcher: Matcher<'d>,
    /// The placeholder of each entry in each run. All the references of an entry lead to it.
    placeholders: FxHashMap<(RunId, usize), ClusterId>,
}

/// A pool's cluster.
pub(super) struct ResolvedCluster<'d> {
    pub(super) id: Setting<ClusterId>,
    /// The entry that applies to it, even if a run creates it.
    pub(super) entry: Option<&'d ClusterDescription>,
}

impl<'d> DescribedClusters<'d> {
    pub(super) fn new(advisor: Advisor<'d>) -> Self {
        let selectors = advisor
            .descriptions
            .clusters
            .iter()
            .map(|entry| &entry.selector);
        Self {
            advisor,
            matcher: Matcher::new(advisor.scopes, selectors),
            placeholders: FxHashMap::default(),
        }
    }

    /// The cluster that `link` names. If nothing creates or describes it, its unknown settings get
    /// help that proposes an entry, with a `subnet` key if that is needed.
    pub(super) fn resolve(
        &mut self,
        resolver: &mut Resolver<'_>,
        link: Link,
        site: LinkSite<'_>,
        needs_subnet: bool,
    ) -> ResolvedCluster<'d> {
        let run = site.resource.run;
        let undescribed = |id| ResolvedCluster { id, entry: None };
        let Some(external) = ExternalRef::of(&link, site) else {
            return undescribed(resolver.cluster(run, link));
        };
        if let Some(found) = self
            .matcher
            .find(run, &external.references(), external.names.as_ref())
        {
            return self.described(resolver, found, external);
        }
        let ask = |cause: &Unknown| {
            self.advisor
                .ask_for_cluster(run, external.proposed_selector(), cause, needs_subnet)
        };
        if let Some(cause) = external.cause_with_reference() {
            return undescribed(Setting::Unknown(ask(&cause)));
        }
        let id = resolver.cluster(run, link);
        if let Some(cluster) = id.value().map(|&id| &mut resolver.inventory[id])
            && cluster.resource.external
            && let Some(cause) = cluster.network.plugin.unknown()
            && !has_snippet(cause)
        {
            let cause = ask(cause);
            cluster.network = unknown_profile(&cause);
            cluster.region = Setting::Unknown(cause);
        }
        undescribed(id)
    }

    fn described(
        &mut self,
        resolver: &mut Resolver<'_>,
        found: EntryMatch,
        external: ExternalRef,
    ) -> ResolvedCluster<'d> {
        let run = external.placeholder.run;
        let entry = &self.advisor.descriptions.clusters[found.index];
        let external = external.named_by(&entry.selector);
        let earlier = self.placeholders.get(&(run, found.index));
        let id = match (earlier.filter(|_| found.is_by_reference), external.target()) {
            (Some(&id), _) => Setting::Known(id, external.origin),
            (None, Some(target)) => resolver.cluster(run, Setting::Known(target, external.origin)),
            (None, None) => {
                let place = entry.selector.location.clone();
                let cause = Unknown::new("the cluster is defined elsewhere", place).into();
                let mut cluster = Cluster::new(external.placeholder);
                cluster.network = unknown_profile(&cause);
                cluster.tier = Setting::Unknown(cause);
                Setting::Known(resolver.inventory.add_cluster(cluster), external.origin)
            }
        };
        if let Some(&id) = id
            .value()
            .filter(|&&id| resolver.inventory[id].resource.external)
        {
            if found.is_by_reference {
                self.placeholders.insert((run, found.index), id);
            }
            fill(&mut resolver.inventory[id], entry);
        }
        let entry = Some(entry);
        ResolvedCluster { id, entry }
    }
}

fn fill(cluster: &mut Cluster, entry: &ClusterDescription) {
    let missing = |key| missing_key(key, &entry.selector.location);
    let region = entry.region.clone();
    cluster.region = region.or_else(|| Setting::Unknown(missing(ClusterKey::Region)));
    let mode = entry.network_mode.clone();
    let mode = mode.or_else(|| Setting::Unknown(missing(ClusterKey::NetworkMode)));
    cluster.network.overlay = mode.clone().map(|mode| mode == NetworkMode::Overlay);
    cluster.network.plugin = mode.map(|mode| match mode {
        NetworkMode::Kubenet => NetworkPlugin::Kubenet,
        NetworkMode::None => NetworkPlugin::None,
        _ => NetworkPlugin::Azure,
    });
}
