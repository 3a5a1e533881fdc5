use akslint_model::{DataPlane, Dialect, NetworkMode, NetworkPlugin, NetworkPolicy, OutboundType};

use super::shared::migration::{Migration, Migrations};
use super::shared::prelude::*;

pub(super) const RULE: BuiltIn = BuiltIn::allocating(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "network-profile",
    Severity::Error,
    "A cluster's network settings do not go together.",
)
.explained(
    "These are errors:\n\n\
     - Overlay, the `azure` network policy or the Cilium data plane without the `azure` plugin.\n\
     - The `cilium` policy without the Cilium data plane, or that data plane with the `azure` or \
       `calico` policy.\n\
     - A `pod_cidr` on the `azure` plugin without Overlay, which the provider refuses.\n\
     - IPv6 without IPv4.\n\
     - The outbound types `userDefinedRouting` and `userAssignedNATGateway` with no subnet of your own.\n\
     - The outbound types `managedNATGateway` and `block` in your own VNet.\n\
     - Virtual nodes on kubenet.\n\
     - A Windows pool on kubenet or on the Cilium data plane.\n\
     - Pools with and without a pod subnet, or in different VNets, in one cluster.\n\n\
     These are unsupported, and get a warning:\n\n\
     - Dual stack on Azure CNI without Overlay.\n\
     - A pod subnet on Overlay or kubenet, or one with several IPv4 prefixes.",
)
.examples(
    cluster!(["node_count = 3"], profile!("network_plugin = \"azure\"", "pod_cidr       = \"10.244.0.0/16\"")),
    cluster!(
        ["node_count = 3"],
        profile!("network_plugin      = \"azure\"", "network_plugin_mode = \"overlay\"", "pod_cidr            = \"10.244.0.0/16\""),
    ),
)
.refused_with(&["AzureCNIOnlyForWindows", "CiliumDataplaneRequiresNetworkPolicyCilium", "ManagedNATGatewayWithCustomVNetNotAllowed"])
.stated_in(&[source::KUBENET, source::CILIUM, source::DYNAMIC_ALLOCATION, source::DUAL_STACK, source::OUTBOUND_TYPES]);

fn check(analysis: &Analysis<'_>, allocator: &mut RangeAllocator<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.clusters() {
        let mut checker = ProfileCheck {
            findings,
            resource: &resolved.cluster.resource,
        };
        checker.plugin(resolved);
        checker.ranges(resolved, allocator);
        checker.outbound(resolved);
        checker.virtual_nodes(resolved);
        let default_pool = analysis.default_pool_of(resolved);
        for pool in analysis.pools_of(resolved) {
            checker.resource = &pool.pool.resource;
            checker.windows(resolved, pool);
            if let Some(default_pool) = default_pool {
                checker.subnets(analysis, default_pool, pool);
            }
        }
    }
}

/// Checks one resource.
struct ProfileCheck<'a, 'f> {
    findings: &'a mut Findings<'f>,
    resource: &'a Resource,
}

impl ProfileCheck<'_, '_> {
    /// Reports the finding if `verdict` holds, and says whether it did.
    fn forbid(&mut self, verdict: Verdict, finding: impl FnOnce() -> FindingBuilder) -> bool {
        let holds = self.findings.decide(self.resource, verdict);
        if holds {
            self.findings.report(self.resource, finding());
        }
        holds
    }

    fn plugin(&mut self, resolved: &ResolvedCluster<'_>) {
        let profile = &resolved.cluster.network;
        let (policy, plane) = (&profile.policy, &profile.data_plane);
        let is_other = Verdict::of(&profile.plugin, |&plugin| plugin != NetworkPlugin::Azure);
        let is_cilium = Verdict::is(plane, DataPlane::Cilium);
        let features = [
            (
                "Overlay",
                Verdict::is(&profile.overlay, true),
                profile.overlay.origin(),
            ),
            (
                "the `azure` network policy",
                Verdict::is(policy, NetworkPolicy::Azure),
                policy.origin(),
            ),
            ("the Cilium data plane", is_cilium.clone(), plane.origin()),
        ];
        for (feature, is_on, origin) in features {
            let finding = || {
                FindingBuilder::error(format!("{feature} needs the `azure` network plugin"))
                    .at(origin, "needs the `azure` plugin")
                    .also(profile.plugin.origin(), "another plugin")
                    .propose_overlay(resolved.cluster, "")
                    .suggest(format!("do without {feature}"))
            };
            if self.forbid(is_on.and(is_other.clone()), finding) {
                return;
            }
        }
        self.forbid(
            Verdict::is(policy, NetworkPolicy::Cilium).and(!is_cilium.clone()),
            || {
                let advice = format!(
                    "set `{}` to \"cilium\"",
                    attribute_name(plane, Field::DataPlane)
                );
                FindingBuilder::error("the `cilium` network policy needs the Cilium data plane")
                    .at(policy.origin(), "the network policy")
                    .propose_migration(
                        Migration::DataPlane(DataPlane::Cilium),
                        resolved.cluster,
                        &advice,
                    )
            },
        );
        let has_other_policy = Verdict::of(policy, |policy| {
            matches!(policy, NetworkPolicy::Azure | NetworkPolicy::Calico)
        });
        self.forbid(is_cilium.and(has_other_policy), || {
            FindingBuilder::error("the Cilium data plane takes only the `cilium` network policy")
                .at(policy.origin(), "another policy")
                .also(plane.origin(), "the data plane")
                .propose_migration(Migration::Cilium, resolved.cluster, "set it to \"cilium\"")
        });
    }

    fn ranges(&mut self, resolved: &ResolvedCluster<'_>, allocator: &mut RangeAllocator<'_>) {
        let profile = &resolved.cluster.network;
        let is_flat = Verdict::is(&profile.plugin, NetworkPlugin::Azure)
            .and(!Verdict::is(&profile.overlay, true));
        let pods = &profile.pod_cidrs;
        // azurerm refuses `pod_cidr` here but not `pod_cidrs`. Azure ignores the value.
        let is_checked = |origin: &Origin| {
            origin.dialect == Dialect::Azurerm && origin.field != Some(Field::PodCidrs)
        };
        let is_refused = pods.origin().is_none_or(is_checked) && !resolved.pod_ranges.is_empty();
        self.forbid(Verdict::any(pods, |_| is_refused).and(is_flat.clone()), || {
            let finding = FindingBuilder::error("`pod_cidr` is set, but without Overlay pods take their addresses from a subnet")
                .at(pods.origin(), "the provider refuses this")
                .also(profile.plugin.origin(), "Azure CNI without Overlay")
                .propose_value(&resolved.cluster.resource, Field::PodCidr, Literal::Null, "unset `pod_cidr`");
            if resolved.cluster.lacks_overlay_input {
                return finding;
            }
            finding.propose_migration(Migration::Overlay, resolved.cluster, "set `network_plugin_mode = \"overlay\"`")
        });

        let versions = &profile.ip_versions;
        let [has_v4, has_v6] = ["IPv4", "IPv6"]
            .map(|version| Verdict::any(versions, |given| given.eq_ignore_ascii_case(version)));
        let _ = self.forbid(has_v6.clone().and(!has_v4), || {
            FindingBuilder::error("a cluster cannot use IPv6 alone")
                .at(versions.origin(), "the IP versions")
                .propose_value(
                    &resolved.cluster.resource,
                    Field::IpVersions,
                    "IPv4",
                    "add \"IPv4\"",
                )
        }) || self.forbid(has_v6.and(is_flat), || {
            let cluster = resolved.cluster;
            let finding =
                FindingBuilder::warning("Azure CNI supports dual stack only with Overlay")
                    .at(versions.origin(), "the IP versions");
            let needs_range = pods.is_unset() && !cluster.lacks_overlay_input;
            let range = needs_range.then(|| allocator.pod_range_for_overlay(resolved));
            let Some(range) = range.flatten() else {
                return finding.propose_overlay(cluster, "");
            };
            let advice =
                format!("set `network_plugin_mode = \"overlay\"` and `pod_cidr = \"{range}\"`");
            let mut amendments = Migration::Overlay.amendments(cluster);
            amendments.push(Amendment::set(
                &cluster.resource,
                Field::PodCidr,
                range.to_string(),
            ));
            finding.propose(amendments, advice)
        });
    }

    fn outbound(&mut self, resolved: &ResolvedCluster<'_>) {
        let outbound = &resolved.cluster.network.outbound_type;
        let needs_subnet = Verdict::of(outbound, |kind| {
            matches!(
                kind,
                OutboundType::UserDefinedRouting | OutboundType::UserAssignedNatGateway
            )
        });
        self.forbid(
            needs_subnet.and(resolved.has_managed_network().into()),
            || {
                FindingBuilder::error(
                    "the outbound type needs a subnet of your own, and the cluster names none",
                )
                .at(outbound.origin(), "the outbound type")
                .suggest("set `vnet_subnet_id` in the default pool")
                .propose_value(
                    &resolved.cluster.resource,
                    Field::OutboundType,
                    "loadBalancer",
                    "use \"loadBalancer\"",
                )
            },
        );
        let has_subnet = !resolved.subnets.is_empty();
        let (problem, advice) = match outbound.value() {
            Some(OutboundType::Block) => (
                "the outbound type `block`",
                "use \"none\", and block the traffic in a network security group",
            ),
            _ => (
                "a managed NAT gateway",
                "attach a NAT gateway to the subnet, and use \"userAssignedNATGateway\"",
            ),
        };
        let needs_managed_network = Verdict::of(outbound, |&kind| {
            kind.is_managed_nat_gateway() || kind == OutboundType::Block
        });
        self.forbid(needs_managed_network.and(has_subnet.into()), || {
            FindingBuilder::error(format!(
                "{problem} needs the VNet that AKS makes, not your own"
            ))
            .at(outbound.origin(), "the outbound type")
            .suggest(advice)
        });
    }

    fn virtual_nodes(&mut self, resolved: &ResolvedCluster<'_>) {
        let (add_on, plugin) = (
            &resolved.cluster.has_virtual_nodes,
            &resolved.cluster.network.plugin,
        );
        if add_on.value() == Some(&true) {
            self.forbid(Verdict::is(plugin, NetworkPlugin::Kubenet), || {
                FindingBuilder::error("virtual nodes need the `azure` network plugin")
                    .at(add_on.origin(), "virtual nodes")
                    .also(plugin.origin(), "kubenet")
                    .suggest("turn the add-on off, or make the cluster with Azure CNI")
            });
        }
    }

    fn windows(&mut self, cluster: &ResolvedCluster<'_>, pool: &ResolvedPool<'_>) {
        let profile = &cluster.cluster.network;
        let finding = |network: &str, origin| {
            FindingBuilder::error(format!(
                "{} runs Windows, which {network} does not support",
                pool.title()
            ))
            .at(pool.pool.os_type.origin(), "a Windows pool")
            .also(origin, network)
        };
        let _ = self.forbid(
            pool.is_windows()
                .and(pool.modes.among(&[NetworkMode::Kubenet])),
            || {
                finding("kubenet", profile.plugin.origin())
                    .assuming(&profile.plugin, Field::NetworkPlugin, "kubenet")
                    .propose_overlay(cluster.cluster, "")
            },
        ) || self.forbid(
            pool.is_windows()
                .and(Verdict::is(&profile.data_plane, DataPlane::Cilium)),
            || {
                finding("the Cilium data plane", profile.data_plane.origin()).propose_migration(
                    Migration::DataPlane(DataPlane::Azure),
                    cluster.cluster,
                    "use the `azure` data plane",
                )
            },
        );
    }

    fn subnets(
        &mut self,
        analysis: &Analysis<'_>,
        default_pool: &ResolvedPool<'_>,
        pool: &ResolvedPool<'_>,
    ) {
        let (title, pod_subnet) = (pool.title(), &pool.pool.pod_subnet);
        let [has_one, default_has_one] =
            [pool, default_pool].map(|pool| Verdict::of(&pool.pool.pod_subnet, |_| true));
        let differs = (has_one.clone().and(!default_has_one.clone()))
            .or(default_has_one.and(!has_one.clone()));
        let is_mixed = self.forbid(differs.and((pool.id != default_pool.id).into()), || {
            let (has, other_has) = if has_one.is_yes() {
                ("a", "none")
            } else {
                ("no", "one")
            };
            FindingBuilder::error(format!(
                "{title} has {has} pod subnet, and the default pool has {other_has}"
            ))
            .at(
                pod_subnet.origin(),
                "the pools of a cluster all have one, or none",
            )
            .also(default_pool.pool.pod_subnet.origin(), "the default pool's")
            .suggest("set `pod_subnet_id` in every pool of the cluster, or in none")
        });
        if pool.id == default_pool.id
            || !is_mixed && pod_subnet.value() != default_pool.pool.pod_subnet.value()
        {
            let is_unused = pool
                .modes
                .among(&[NetworkMode::Overlay, NetworkMode::Kubenet]);
            let prefixes = pod_subnet
                .value()
                .map_or(0, |&id| analysis.prefixes(id).ipv4().count());
            let finding = |problem: &str| {
                FindingBuilder::warning(format!("{title} has a pod subnet{problem}"))
                    .at(pod_subnet.origin(), "the pod subnet")
            };
            let _ = self.forbid(has_one.and(is_unused), || {
                finding(", but its pods take their addresses from the pod CIDR")
                    .suggest("remove `pod_subnet_id`")
            }) || self.forbid((prefixes > 1).into(), || {
                finding(" with several IPv4 prefixes, which AKS does not support")
                    .suggest("give it one prefix")
            });
        }

        let Some(&home) = default_pool.subnet.value() else {
            return;
        };
        let is_away = |subnet: &&Setting<_>| {
            subnet
                .value()
                .is_some_and(|&id| analysis.are_in_different_networks(home, id))
        };
        if let Some(away) = [&pool.pool.subnet, pod_subnet].into_iter().find(is_away) {
            let finding = FindingBuilder::error(format!(
                "{title} uses a subnet in another VNet than the default pool's nodes"
            ))
            .at(away.origin(), "in another VNet")
            .also(default_pool.subnet.origin(), "the default pool's subnet");
            self.findings.report(
                self.resource,
                finding.suggest("keep all subnets of a cluster in one VNet"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    /// The outcomes on Overlay, flat Azure CNI and kubenet.
    fn in_each_mode(change: impl Fn(&mut Model)) -> [Outcome; 3] {
        [|_: &mut Model| (), Model::flat, Model::kubenet].map(|mode| {
            RULE.on(|m| {
                mode(m);
                change(m);
            })
        })
    }

    #[test]
    fn some_features_need_the_azure_plugin() {
        assert_eq!(
            in_each_mode(|m| m.profile().overlay = set(true)),
            [Pass, Pass, Error]
        );
        assert_eq!(
            in_each_mode(|m| m.profile().policy = set(NetworkPolicy::Azure)),
            [Pass, Pass, Error]
        );
        assert_eq!(
            in_each_mode(|m| m.cluster().has_virtual_nodes = set(true)),
            [Pass, Pass, Error]
        );
        assert_eq!(
            in_each_mode(|m| m.extra_pool().os_type = set(OsType::Windows)),
            [Pass, Pass, Error]
        );
        assert_eq!(
            in_each_mode(|m| m.extra_pool().os_type = unknown()),
            [Pass, Pass, Undecided]
        );
    }

    #[test]
    fn the_cilium_policy_and_data_plane_go_together() {
        let with = |policy, plane| {
            RULE.on(|m| (m.profile().policy, m.profile().data_plane) = (policy, plane))
        };
        let policies = [
            Setting::Unset,
            set(NetworkPolicy::Cilium),
            set(NetworkPolicy::Calico),
        ];
        assert_eq!(
            policies.map(|policy| with(policy, set(DataPlane::Cilium))),
            [Pass, Pass, Error]
        );
        let planes = [Setting::Unset, unknown()];
        assert_eq!(
            planes.map(|plane| with(set(NetworkPolicy::Cilium), plane)),
            [Error, Undecided]
        );
    }

    #[test]
    fn a_flat_network_takes_no_pod_cidr_or_ipv6() {
        assert_eq!(
            in_each_mode(|m| m.profile().pod_cidrs = ranges(["10.244.0.0/16"])),
            [Pass, Error, Pass]
        );
        assert_eq!(
            in_each_mode(|m| m.profile().ip_versions = ranges(["IPv4", "IPv6"])),
            [Pass, Warning, Pass]
        );
        assert_eq!(
            in_each_mode(|m| m.profile().ip_versions = ranges(["IPv6"])),
            [Error; 3]
        );
    }

    #[test]
    fn the_outbound_type_suits_the_network() {
        let with = |outbound| {
            [
                |_: &mut Model| (),
                |m: &mut Model| _ = m.node_subnet("10.64.0.0/24"),
            ]
            .map(|network| {
                RULE.on(|m| {
                    network(m);
                    m.profile().outbound_type = set(outbound);
                })
            })
        };
        assert_eq!(with(OutboundType::UserDefinedRouting), [Error, Pass]);
        assert_eq!(with(OutboundType::ManagedNatGateway), [Pass, Error]);
        assert_eq!(with(OutboundType::Block), [Pass, Error]);
    }

    #[test]
    fn every_pool_has_a_pod_subnet_or_none_has() {
        let pod_subnet = |m: &mut Model| m.pool().pod_subnet = set(m.add_subnet("10.64.4.0/22"));
        assert_eq!(in_each_mode(pod_subnet), [Warning, Pass, Warning]);
        let outcomes = in_each_mode(|m| {
            pod_subnet(m);
            m.extra_pool();
        });
        assert_eq!(outcomes, [Error; 3]);
    }

    #[test]
    fn the_pools_share_one_network() {
        let outcome = RULE.on(|m| {
            m.node_subnet("10.64.0.0/24");
            m.extra_pool();
            m.add_network("10.1.0.0/16");
            m.node_subnet("10.1.0.0/24");
        });
        assert_eq!(outcome, Error);
    }
}
