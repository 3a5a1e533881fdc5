//! The names that identify a resource in Azure.

/// Stands on both sides of a token for unknown text. Equal tokens are the same unknown.
pub(crate) const HOLE: char = '\0';

/// No name or id in Azure is longer. Longer text is not copied into each resource that uses it.
pub(crate) const LONGEST_TEXT: usize = 2_048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IdKind {
    Network,
    Subnet,
    Cluster,
    Pool,
}

/// A resource's names, in lower case. Any of them may hold a [`HOLE`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AzureId {
    pub(crate) path: IdPath,
    pub(crate) group: String,
    subscription: Option<String>,
}

/// The names within a resource group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct IdPath {
    pub(crate) kind: IdKind,
    /// The network of a subnet or the cluster of a pool; otherwise empty.
    pub(crate) parent: String,
    pub(crate) name: String,
}

impl AzureId {
    /// Reads a resource id. Its start may be a hole, which then stands for every name it lacks.
    pub(crate) fn parse(id: &str) -> Option<Self> {
        let id = id.to_lowercase();
        let steps: Vec<_> = id.split('/').filter(|step| !step.is_empty()).collect();
        let (kind, parent, name) = match *steps.as_slice() {
            [.., parent, "subnets", name] => (IdKind::Subnet, parent, name),
            [.., parent, "agentpools", name] => (IdKind::Pool, parent, name),
            [.., "virtualnetworks", name] => (IdKind::Network, "", name),
            [.., "managedclusters", name] => (IdKind::Cluster, "", name),
            _ => return None,
        };
        let after = |key| {
            steps
                .windows(2)
                .find(|pair| pair[0] == key)
                .map(|pair| pair[1])
        };
        let (parent, name) = (parent.to_owned(), name.to_owned());
        Some(Self {
            path: IdPath { kind, parent, name },
            group: after("resourcegroups")
                .or(steps.first().copied())?
                .to_owned(),
            subscription: after("subscriptions")
                .filter(|it| is_known(it))
                .map(str::to_owned),
        })
    }

    /// The network of a subnet, or the cluster of a pool.
    pub(crate) fn parent(&self) -> Option<Self> {
        let kind = match self.path.kind {
            IdKind::Subnet => IdKind::Network,
            IdKind::Pool => IdKind::Cluster,
            IdKind::Network | IdKind::Cluster => return None,
        };
        let (parent, name) = (String::new(), self.path.parent.clone());
        let path = IdPath { kind, parent, name };
        Some(Self {
            path,
            ..self.clone()
        })
    }

    /// The subnet of this network that is called `name`.
    pub(crate) fn subnet(&self, name: &str) -> Self {
        let (parent, name) = (self.path.name.clone(), name.to_lowercase());
        let path = IdPath {
            kind: IdKind::Subnet,
            parent,
            name,
        };
        Self {
            path,
            ..self.clone()
        }
    }

    /// Whether both have the same names. A subscription counts only if both know theirs.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.group == other.group && self.may_be(other)
    }

    /// Like [`Self::is`], but an unknown resource group may be any.
    pub(crate) fn may_be(&self, other: &Self) -> bool {
        let subscriptions = self.subscription.as_ref().zip(other.subscription.as_ref());
        self.path == other.path
            && subscriptions.is_none_or(|(one, other)| one == other)
            && (self.group == other.group || !is_known(&self.group) || !is_known(&other.group))
    }

    /// Whether another root could name it.
    pub(crate) fn is_known(&self) -> bool {
        [&self.group, &self.path.parent, &self.path.name]
            .iter()
            .all(|name| is_known(name))
    }
}

pub(crate) fn is_known(name: &str) -> bool {
    !name.contains(HOLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subnet(subscription: &str, group: &str) -> AzureId {
        let network = "providers/Microsoft.Network/virtualNetworks/V";
        let id =
            format!("/subscriptions/{subscription}/resourceGroups/{group}/{network}/subnets/S");
        AzureId::parse(&id).unwrap()
    }

    #[test]
    fn case_and_an_unknown_subscription_do_not_matter() {
        assert!(subnet("1", "RG").is(&subnet("\0a\0", "rg")));
        assert!(!subnet("1", "rg").is(&subnet("2", "rg")));
    }

    #[test]
    fn an_unknown_group_is_only_itself() {
        assert!(subnet("1", "\0a\0").is(&subnet("1", "\0a\0")));
        assert!(!subnet("1", "\0a\0").is(&subnet("1", "rg")));
        assert!(subnet("1", "\0a\0").may_be(&subnet("1", "rg")));
    }

    #[test]
    fn a_subnet_knows_its_network() {
        let id = subnet("1", "rg");
        assert_eq!(id.parent().unwrap().subnet("s"), id);
    }
}
