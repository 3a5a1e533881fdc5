//! The lines of configuration that would describe a subnet or cluster.

use std::sync::Arc;

use akslint_model::{Location, RunId, Unknown, paths};

use super::Linker;
use crate::azure_id::AzureId;
use crate::toml_text::quoted;

const PREFIXES: &str = r#"address-prefixes = ["<CIDR>"]"#;
const NETWORK_MODE: &str = r#"network-mode = "<kubenet|node-subnet|overlay|pod-subnet|none>""#;

/// How advice names a resource.
pub(super) enum Handle {
    /// By a reference, which means something only in its own run.
    Reference(String),
    Names(AzureId),
}

impl Linker<'_> {
    /// `cause`, with the lines that give a subnet's range.
    pub(super) fn ask_for_subnet(&self, run: RunId, it: &Handle, cause: &Unknown) -> Arc<Unknown> {
        let lines = format!("[[subnets]]\n{}\n{PREFIXES}", self.selector(run, it));
        self.ask(cause, "give the subnet's range", &lines)
    }

    /// `cause`, with the lines that give a cluster's network mode, and its subnet if that is needed.
    pub(super) fn ask_for_cluster(
        &self,
        run: RunId,
        it: &Handle,
        cause: &Unknown,
        needs_subnet: bool,
    ) -> Arc<Unknown> {
        let mut lines = vec![format!("[[clusters]]\n{}", self.selector(run, it))];
        lines.push(NETWORK_MODE.to_owned());
        lines.extend(needs_subnet.then(subnet_line));
        self.ask(cause, "describe the cluster", &lines.join("\n"))
    }

    fn ask(&self, cause: &Unknown, what: &str, lines: &str) -> Arc<Unknown> {
        let file = &self.descriptions.file;
        // Lines that the other way needs would be pasted along with these.
        let other = cause.help.as_ref().and_then(|help| help.lines().next());
        let help = match other.map(|it| it.trim_end_matches(['.', ':'])) {
            Some(other) => format!("{other}. Or {what} in {file}:\n{lines}"),
            None => format!("You can {what} in {file}:\n{lines}"),
        };
        cause.clone().with_help(help).into()
    }

    fn selector(&self, run: RunId, handle: &Handle) -> String {
        let scope = &self.scopes[run.index()];
        let root = paths::relative(&self.descriptions.folder, &scope.root);
        let keys = match handle {
            Handle::Reference(reference) => [
                ("reference", reference.as_str()),
                ("root", &root),
                ("environment", scope.environment.as_deref().unwrap_or("")),
            ],
            Handle::Names(id) => [
                ("name", id.path.name.as_str()),
                ("virtual-network", &id.path.parent),
                ("resource-group", &id.group),
            ],
        };
        let given = keys.iter().filter(|(_, value)| !value.is_empty());
        let lines: Vec<_> = given
            .map(|(key, value)| format!("{key} = {}", quoted(value)))
            .collect();
        lines.join("\n")
    }
}

/// A key that a description lacks.
#[derive(Clone, Copy)]
pub(super) enum Lack {
    NetworkMode,
    Region,
    Subnet,
}

impl Lack {
    /// The unknown that it leaves in the description at `place`.
    pub(super) fn at(self, place: &Location) -> Arc<Unknown> {
        let (what, line) = match self {
            Self::NetworkMode => ("the cluster's network mode", NETWORK_MODE.into()),
            Self::Region => ("the cluster's region", r#"region = "<REGION>""#.into()),
            Self::Subnet => ("the subnet of pools that name none", subnet_line()),
        };
        let cause = Unknown::new(format!("this entry does not give {what}"), place.clone());
        cause.with_help(format!("Add to the entry:\n{line}")).into()
    }
}

/// Whether `cause` already has lines to add.
pub(super) fn asks(cause: &Unknown) -> bool {
    cause.help.as_ref().is_some_and(|help| help.contains('\n'))
}

fn subnet_line() -> String {
    format!("subnet = {{ {PREFIXES} }}")
}
