//! The lines that help proposes for `akslint.toml`. Only this file formats them.

use std::fmt::{self, Display, Formatter};

use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::Quota;

/// Lines to add to `akslint.toml`, with `<PLACEHOLDERS>` for what the user must fill in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConfigSnippet {
    /// A `[[subnets]]` entry that gives a subnet's range.
    Subnet(EntryTarget),
    /// A `[[clusters]]` entry with these keys.
    Cluster(EntryTarget, Vec<ClusterKey>),
    /// A key for a `[[clusters]]` entry that exists.
    ClusterKey(ClusterKey),
    /// An `[[environments]]` entry for one workspace.
    Environment {
        /// Its name; by default, that of the workspace.
        name: Option<String>,
        /// Its root, relative to `akslint.toml`.
        root: String,
        /// Its var file, relative to `akslint.toml`.
        var_file: Option<String>,
    },
    /// The `workspace` key for an `[[environments]]` entry that exists.
    Workspace,
    /// A `[modules]` table that names the checkout of a remote module.
    Checkout {
        /// The module's source.
        source: String,
        /// The folder to propose.
        folder: String,
    },
    /// A `[[vm-sizes]]` entry with these keys. The name is `None` if it must not be printed.
    VmSize(Option<String>, Vec<VmSizeKey>),
    /// A `[[quotas]]` entry.
    Quota {
        /// As in [`Quota::name`].
        name: String,
        /// The region, if it is known.
        region: Option<String>,
    },
    /// An `exclude` key with this pattern.
    Exclude(String),
    /// Lines that a caller of the library wrote.
    Verbatim(String),
}

/// The keys by which a `[[subnets]]` or `[[clusters]]` entry selects its resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EntryTarget {
    /// By a Terraform reference, which means something only in one run.
    Reference {
        /// Such as `var.subnet_id`.
        reference: String,
        /// The run's root, relative to `akslint.toml`.
        root: String,
        /// The run's environment.
        environment: Option<String>,
    },
    /// By its names in Azure.
    Names {
        /// Its own name.
        name: String,
        /// The name of a subnet's virtual network.
        network: Option<String>,
        /// The name of its resource group.
        resource_group: String,
    },
}

/// A fact that a `[[clusters]]` entry can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClusterKey {
    /// Where its pods get their addresses.
    NetworkMode,
    /// Its Azure region.
    Region,
    /// The subnet of the pools that name none.
    Subnet,
}

/// A fact that a `[[vm-sizes]]` entry can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VmSizeKey {
    /// The vCPUs that count against a quota.
    Vcpus,
    /// Its memory.
    Memory,
    /// Its temp disk.
    TempDisk,
    /// Its disk cache.
    Cache,
    /// Its local `NVMe` disks.
    Nvme,
}

const PREFIXES: &str = r#"address-prefixes = ["<CIDR>"]"#;
const WORKSPACE: &str = "<WORKSPACE>";

impl Display for ConfigSnippet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subnet(target) => write!(f, "[[subnets]]{target}\n{PREFIXES}"),
            Self::Cluster(target, keys) => {
                write!(f, "[[clusters]]{target}")?;
                keys.iter().try_for_each(|key| write!(f, "\n{key}"))
            }
            Self::ClusterKey(key) => key.fmt(f),
            Self::Environment {
                name,
                root,
                var_file,
            } => {
                f.write_str("[[environments]]")?;
                line(f, "name", Some(name.as_deref().unwrap_or(WORKSPACE)))?;
                line(f, "root", Some(root))?;
                if let Some(file) = var_file {
                    write!(f, "\nvar-files = [{}]", quoted(file))?;
                }
                write!(f, "\n{}", Self::Workspace)
            }
            Self::Workspace => write!(f, "workspace = {}", quoted(WORKSPACE)),
            Self::Checkout { source, folder } => {
                write!(f, "[modules]\n{} = {}", quoted(source), quoted(folder))
            }
            Self::VmSize(name, keys) => {
                f.write_str("[[vm-sizes]]")?;
                line(f, "name", Some(name.as_deref().unwrap_or("<SIZE>")))?;
                keys.iter().try_for_each(|key| write!(f, "\n{key}"))
            }
            Self::Quota { name, region } => {
                f.write_str("[[quotas]]")?;
                line(f, "region", region.as_deref())?;
                write!(f, "\n{} = <NUMBER>", quota_key(name))
            }
            Self::Exclude(pattern) => write!(f, "exclude = [{}]", quoted(pattern)),
            Self::Verbatim(text) => f.write_str(text),
        }
    }
}

/// Its keys, each after a line break.
impl Display for EntryTarget {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference {
                reference,
                root,
                environment,
            } => {
                line(f, "reference", Some(reference))?;
                line(f, "root", Some(root))?;
                line(f, "environment", environment.as_deref())
            }
            Self::Names {
                name,
                network,
                resource_group,
            } => {
                line(f, "name", Some(name))?;
                line(f, "virtual-network", network.as_deref())?;
                line(f, "resource-group", Some(resource_group))
            }
        }
    }
}

impl Display for ClusterKey {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NetworkMode => {
                f.write_str(r#"network-mode = "<kubenet|node-subnet|overlay|pod-subnet|none>""#)
            }
            Self::Region => f.write_str(r#"region = "<REGION>""#),
            Self::Subnet => write!(f, "subnet = {{ {PREFIXES} }}"),
        }
    }
}

impl Display for VmSizeKey {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let key = match self {
            Self::Vcpus => "vcpus",
            Self::Memory => "memory-gib",
            Self::TempDisk => "temp-disk-gib",
            Self::Cache => "cache-gib",
            Self::Nvme => "nvme-gib",
        };
        write!(f, "{key} = <NUMBER>")
    }
}

fn quota_key(name: &str) -> String {
    match name {
        _ if name.eq_ignore_ascii_case(Quota::REGIONAL) => "vcpus".to_owned(),
        _ if name.eq_ignore_ascii_case(Quota::SPOT) => "spot-vcpus".to_owned(),
        family => format!("families.{}", quoted(family)),
    }
}

/// Writes `key = "value"` on a new line, if there is a value.
fn line(f: &mut Formatter<'_>, key: &str, value: Option<&str>) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, "\n{key} = {}", quoted(value)))
}

/// `text` as a TOML string on one line.
fn quoted(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    let plain = builder.as_basic_pretty().or_else(|| builder.as_literal());
    plain.unwrap_or_else(|| builder.as_basic()).to_toml_value()
}
