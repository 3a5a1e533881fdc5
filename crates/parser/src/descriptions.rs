//! What the configuration says of subnets and clusters that Terraform does not spell out.

use std::path::PathBuf;

use akslint_model::{Location, NetworkMode, Ranges, Setting};

use crate::azure_id::{AzureId, IdKind};

/// The `[[subnets]]` and `[[clusters]]` of a configuration.
#[derive(Clone, Debug, Default)]
pub struct Descriptions {
    /// The folder that the paths in reports start from.
    pub directory: PathBuf,
    /// The folder that holds the configuration, or should if there is none.
    pub folder: PathBuf,
    /// The configuration, as advice names it.
    pub file: String,
    /// The subnets, those of [`ClusterDescription::subnet`] included.
    pub subnets: Vec<SubnetDescription>,
    /// The clusters.
    pub clusters: Vec<ClusterDescription>,
}

/// Facts about a subnet. Whatever Terraform says of it comes first.
#[derive(Clone, Debug)]
pub struct SubnetDescription {
    /// Which subnet.
    pub selector: Selector,
    /// Its ranges.
    pub prefixes: Ranges,
    /// The addresses that are taken by anything that akslint does not see.
    pub used_addresses: Setting<i64>,
}

/// Facts about a cluster that no root creates.
#[derive(Clone, Debug)]
pub struct ClusterDescription {
    /// Which cluster.
    pub selector: Selector,
    /// Where its pods get their addresses.
    pub network_mode: Setting<NetworkMode>,
    /// Its Azure region.
    pub region: Setting<String>,
    /// The position in [`Descriptions::subnets`] of the subnet of pools that name none.
    pub subnet: Option<usize>,
}

/// What a description applies to: whatever has one of the references, or all the names.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    /// Terraform references to the resource or its id, such as `var.subnet_id`.
    pub references: Vec<String>,
    /// Its names in Azure.
    pub names: Option<Names>,
    /// The only root that it applies in.
    pub root: Option<PathBuf>,
    /// The only environment that it applies in.
    pub environment: Option<String>,
    /// Where the description starts.
    pub location: Location,
}

/// Some or all of the names of a resource, in lower case.
#[derive(Clone, Debug)]
pub struct Names {
    pub(crate) name: String,
    network: Option<String>,
    group: Option<String>,
    /// Set if there are enough names to tell it from every other resource.
    pub(crate) id: Option<AzureId>,
}

impl Names {
    /// The names of a subnet.
    pub fn of_subnet(name: &str, network: Option<&str>, group: Option<&str>) -> Self {
        let id = network.zip(group).map(|(network, group)| {
            format!("/resourceGroups/{group}/virtualNetworks/{network}/subnets/{name}")
        });
        Self::new(name, network, group, id.as_deref())
    }

    /// The names of a cluster.
    pub fn of_cluster(name: &str, group: Option<&str>) -> Self {
        let id = group.map(|group| format!("/resourceGroups/{group}/managedClusters/{name}"));
        Self::new(name, None, group, id.as_deref())
    }

    /// The names in `id`, if it is a subnet's.
    pub fn in_subnet_id(id: &str) -> Option<Self> {
        Self::in_id(id, IdKind::Subnet)
    }

    /// The names in `id`, if it is a cluster's.
    pub fn in_cluster_id(id: &str) -> Option<Self> {
        Self::in_id(id, IdKind::Cluster)
    }

    fn new(name: &str, network: Option<&str>, group: Option<&str>, id: Option<&str>) -> Self {
        Self {
            name: name.to_lowercase(),
            network: network.map(str::to_lowercase),
            group: group.map(str::to_lowercase),
            id: id.and_then(AzureId::parse),
        }
    }

    fn in_id(text: &str, kind: IdKind) -> Option<Self> {
        let is_whole = text.to_lowercase().contains("/resourcegroups/");
        let id = AzureId::parse(text).filter(|id| is_whole && id.path.kind == kind)?;
        Some(Self::new(&id.path.name, None, None, Some(text)))
    }

    /// How many names they share, if `id` has all of these. An unknown name is like no other.
    pub(crate) fn shared_with(&self, id: &AzureId) -> Option<usize> {
        if let Some(own) = &self.id {
            return own.is(id).then_some(3);
        }
        let pairs = [(&self.network, &id.path.parent), (&self.group, &id.group)];
        let mut given = pairs
            .iter()
            .filter_map(|(own, it)| Some((own.as_ref()?, *it)));
        let count = 1 + given.clone().count();
        (self.name == id.path.name && given.all(|(own, other)| own == other)).then_some(count)
    }
}

impl Descriptions {
    /// Whether a description may tie the resources of two roots together.
    pub(crate) fn may_link_roots(&self) -> bool {
        let subnets = self.subnets.iter().map(|it| &it.selector);
        let mut selectors = subnets.chain(self.clusters.iter().map(|it| &it.selector));
        selectors.any(|it| it.names.as_ref().is_some_and(|names| names.id.is_some()))
    }
}
