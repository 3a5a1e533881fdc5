//! Everything that was read, across all roots and environments.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::Serialize;

use crate::{
    Address, Cluster, Dialect, Extraction, Field, Location, Network, Peering, Pool, Quota, Subnet,
    SubnetUser, Unknown,
};

/// The clusters and networks of every run.
///
/// Resources refer to each other by id, across runs too: a pool in one root may use the subnet of
/// another. Index the inventory with an id that it handed out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inventory {
    /// Each root in each of its environments.
    pub runs: Vec<Run>,
    /// The clusters, including those that are only referred to.
    pub clusters: Vec<Cluster>,
    /// The node pools, default pools included.
    pub pools: Vec<Pool>,
    /// The virtual networks, including those that are only referred to.
    pub networks: Vec<Network>,
    /// The subnets, including those that are only referred to.
    pub subnets: Vec<Subnet>,
    /// The peerings, one for each declared direction.
    pub peerings: Vec<Peering>,
    /// Whatever else takes addresses from a subnet.
    pub subnet_users: Vec<SubnetUser>,
    /// The vCPU quotas that the user supplied.
    pub quotas: Vec<Quota>,
    /// What the parser found besides resources.
    #[doc(hidden)]
    pub extraction: Extraction,
}

macro_rules! ids {
    ($($id:ident => $item:ident in $list:ident, $add:ident, $iter:ident;)*) => {$(
        #[doc = concat!("Names a [`", stringify!($item), "`] of one [`Inventory`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(usize);

        impl $id {
            #[doc = concat!("The position in [`Inventory::", stringify!($list), "`].")]
            pub fn index(self) -> usize {
                self.0
            }
        }

        impl Inventory {
            #[doc = concat!("Adds a [`", stringify!($item), "`].")]
            pub fn $add(&mut self, item: $item) -> $id {
                self.$list.push(item);
                $id(self.$list.len() - 1)
            }

            #[doc = concat!("Each [`", stringify!($item), "`] with its id.")]
            pub fn $iter(&self) -> impl Iterator<Item = ($id, &$item)> {
                self.$list.iter().enumerate().map(|(index, item)| ($id(index), item))
            }
        }

        impl Index<$id> for Inventory {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Inventory {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

ids! {
    RunId => Run in runs, add_run, each_run;
    ClusterId => Cluster in clusters, add_cluster, each_cluster;
    PoolId => Pool in pools, add_pool, each_pool;
    NetworkId => Network in networks, add_network, each_network;
    SubnetId => Subnet in subnets, add_subnet, each_subnet;
}

/// One root with one set of variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The root's folder.
    pub root: String,
    /// The var file's path or the configured name; `None` for the plain run.
    pub environment: Option<String>,
    /// The var files that were loaded, in order of precedence, weakest first.
    pub var_files: Vec<String>,
    /// `false` if the run was read only because a selected run shares resources with it. Findings
    /// that concern no selected run are left out.
    #[serde(skip)]
    pub selected: bool,
}

impl Run {
    /// The plain run of `root`.
    pub fn new(root: impl Into<String>) -> Self {
        Self {
            root: root.into(),
            environment: None,
            var_files: Vec::new(),
            selected: true,
        }
    }
}

/// What every resource has: a run, an address and a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// The run that declares it.
    pub run: RunId,
    /// Its address, such as `module.aks.azurerm_subnet.this["nodes"]`.
    pub address: String,
    /// The header of its block.
    pub location: Location,
    /// The headers of the module calls that make it, outermost first.
    pub calls: Vec<Location>,
    /// Set if its `count` or `for_each` is unknown: it then stands for none, one or many.
    pub uncertain: Option<Arc<Unknown>>,
    /// Whether it is only referred to. Its names may then be known, and little else is.
    pub external: bool,
    /// The inputs of a remote module that set its attributes, where their names differ:
    /// `max_pods`, `agents_max_pods`.
    pub inputs: Vec<(&'static str, String)>,
    /// The dialect of the block that declares it.
    #[doc(hidden)]
    pub dialect: Dialect,
}

impl Resource {
    /// What to write in order to set `attribute`, which is azurerm's name for it.
    pub fn input_for<'a>(&'a self, attribute: &'a str) -> &'a str {
        let found = self.inputs.iter().find(|(name, _)| *name == attribute);
        found.map_or(attribute, |(_, input)| input)
    }

    /// As [`Self::input_for`], for a field that the block leaves unset.
    #[doc(hidden)]
    pub fn name_of(&self, field: Field) -> &str {
        self.input_for(field.name(Dialect::Azurerm))
    }

    /// A view of [`Self::address`] that can take it apart.
    #[doc(hidden)]
    pub fn typed_address(&self) -> Address<'_> {
        Address::new(&self.address)
    }

    /// A resource of `run`, at no place.
    pub fn new(run: RunId, address: impl Into<String>) -> Self {
        Self {
            run,
            address: address.into(),
            location: Location::default(),
            calls: Vec::new(),
            uncertain: None,
            external: false,
            inputs: Vec::new(),
            dialect: Dialect::default(),
        }
    }
}
