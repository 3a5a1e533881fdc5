//! Everything that was read, across all roots and environments.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::Serialize;

use crate::{
    Base, Before, Cluster, Location, Move, Network, Peering, Pool, Quota, Subnet, SubnetUser,
    Unknown,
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
    /// Clusters and pools that may exist but could not be read.
    #[doc(hidden)]
    pub gaps: Vec<Gap>,
    /// Where a plan and the configuration disagree.
    #[doc(hidden)]
    pub mismatches: Vec<Mismatch>,
    /// Files that do not parse.
    #[doc(hidden)]
    pub syntax_errors: Vec<SyntaxError>,
    /// The ignore comments in the files that were read.
    #[doc(hidden)]
    pub ignores: Vec<IgnoreComment>,
    /// The entries of the configuration that describe no subnet or cluster of any run.
    #[doc(hidden)]
    pub unused_entries: Vec<Location>,
    /// Var files that belong to no root.
    #[doc(hidden)]
    pub unclaimed: Vec<UnclaimedFile>,
    /// Earlier addresses, from `moved` blocks or a plan.
    #[doc(hidden)]
    pub moves: Vec<Move>,
    /// The state before the change, if a plan was read.
    #[doc(hidden)]
    pub before: Option<Box<Before>>,
    /// The configuration before the change, if an earlier revision was read.
    #[doc(hidden)]
    pub base: Option<Box<Base>>,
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
}

impl Resource {
    /// What to write in order to set `attribute`, which is azurerm's name for it.
    pub fn input_for<'a>(&'a self, attribute: &'a str) -> &'a str {
        let found = self.inputs.iter().find(|(name, _)| *name == attribute);
        found.map_or(attribute, |(_, input)| input)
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
        }
    }
}

/// A cluster or pool that may exist but could not be read: a remote module, another workspace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// The block that may make it.
    pub resource: Resource,
    /// What hides it.
    pub cause: Arc<Unknown>,
}

impl Gap {
    /// A gap at `resource`.
    pub fn new(resource: Resource, cause: Arc<Unknown>) -> Self {
        Self { resource, cause }
    }
}

/// A sign that a plan was not made from the configuration at hand.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// The resource or variable that they disagree on; its address is empty if it is the whole plan.
    pub resource: Resource,
    /// What the plan says.
    pub message: String,
    /// Where the configuration says otherwise.
    pub location: Location,
}

impl Mismatch {
    /// A disagreement on `resource`, at `location`.
    pub fn new(resource: Resource, message: impl Into<String>, location: Location) -> Self {
        Self {
            resource,
            message: message.into(),
            location,
        }
    }
}

/// A file that does not parse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyntaxError {
    /// The root that uses the file, or else the file's folder.
    pub root: String,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub location: Location,
    /// Whether this is a var file that was only discovered, so that Terraform may never read it.
    pub discovered: bool,
}

impl SyntaxError {
    /// An error in a file that Terraform reads.
    pub fn new(root: impl Into<String>, message: impl Into<String>, location: Location) -> Self {
        Self {
            root: root.into(),
            message: message.into(),
            location,
            discovered: false,
        }
    }
}

/// An `akslint-ignore` or `akslint-ignore-file` comment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IgnoreComment {
    /// The comment itself.
    pub location: Location,
    /// The rule names in it, as written.
    pub rules: Vec<String>,
    /// The line, block or file that it covers.
    pub covers: Location,
    /// Whether every run that reads the file was checked, so that the comment can be called unused.
    pub fully_checked: bool,
}

impl IgnoreComment {
    /// A comment at `location` that silences `rules` within `covers`.
    pub fn new(location: Location, rules: Vec<String>, covers: Location) -> Self {
        Self {
            location,
            rules,
            covers,
            fully_checked: true,
        }
    }
}

/// A var file that belongs to no root.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnclaimedFile {
    /// Its path.
    pub file: String,
    /// Why no root took it.
    pub reason: String,
}

impl UnclaimedFile {
    /// `file`, which was left out for `reason`.
    pub fn new(file: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            reason: reason.into(),
        }
    }
}
