//! `Microsoft.ContainerService/managedClusters` and their `agentPools`.

use akslint_model::{Gap, NetworkProfile, PoolKind, Setting, Tier};

use super::{apply, names};
use crate::dialects::azurerm::own_outbound_ips;
use crate::dialects::spellings::{
    AUTO_PROVISIONING, DATA_PLANES, DEALLOCATES, DISK_TYPES, LOAD_BALANCERS, OS_TYPES,
    OUTBOUND_TYPES, OVERLAY, PLUGINS, POD_ALLOCATIONS, POLICIES, POOL_KINDS, POOL_MODES,
    PRIORITIES, TIERS,
};
use crate::dialects::{Subject, pool_name};
use crate::draft::{Draft, DraftCluster, DraftPool, Target};
use crate::node::Node;

pub(super) fn create(subject: &Subject<'_, '_>, body: &Node<'_, '_>, draft: &mut Draft) {
    let mut found = DraftCluster::new(subject.resource(), subject.azure_id());
    found.cluster.lifecycle = super::lifecycle(subject);
    found.cluster.name = subject.block.get("name").name();
    found.cluster.region = subject
        .block
        .get("location")
        .name()
        .or_else(|| body.get("location").name());
    apply_cluster(body, &mut found);

    let profiles = body.get("properties").get("agentPoolProfiles");
    if let Setting::Unknown(cause) = profiles.each() {
        draft.gaps.push(Gap::new(subject.resource(), cause));
    }
    for (index, profile) in profiles.known_members().iter().enumerate() {
        let resource = subject.nested("agentPoolProfiles", index, profile);
        let mut pool = DraftPool::new(resource, Target::parent(&found.cluster.resource));
        pool.pool.is_default = index == 0;
        pool.pool.name = profile.get("name").name();
        apply_pool(profile, &mut pool);
        draft.pools.push(pool);
    }
    draft.clusters.push(found);
}

pub(super) fn update(subject: &Subject<'_, '_>, body: &Node<'_, '_>, draft: &mut Draft) {
    let is_it = names(subject);
    let mut clusters = draft.clusters.iter_mut();
    let Some(found) = clusters.find(|it| is_it(&it.cluster.resource.address, it.id.as_ref()))
    else {
        return;
    };
    apply_cluster(body, found);
    let address = &found.cluster.resource.address;
    for profile in body
        .get("properties")
        .get("agentPoolProfiles")
        .known_members()
    {
        let name = profile.get("name").name();
        let mut pools = draft.pools.iter_mut();
        if let Some(pool) = pools.find(|pool| is_pool(pool, address, name.value())) {
            apply_pool(&profile, pool);
        }
    }
}

/// A pool with the name of one in its cluster's own body is that pool, as Azure sees it.
pub(super) fn read_pool(
    subject: &Subject<'_, '_>,
    body: &Node<'_, '_>,
    is_update: bool,
    draft: &mut Draft,
) {
    let (id, is_it) = (subject.azure_id(), names(subject));
    let parent = id.as_ref().and_then(crate::azure_id::AzureId::parent);
    let is_parent = |it: &&DraftCluster| {
        it.id
            .as_ref()
            .zip(parent.as_ref())
            .is_some_and(|(a, b)| a.is(b))
    };
    let cluster = draft
        .clusters
        .iter()
        .find(is_parent)
        .map(|it| &it.cluster.resource.address);
    let existing = draft.pools.iter_mut().find(|pool| {
        let is_inline =
            cluster.is_some_and(|it| pool.pool.resource.address.starts_with(&format!("{it}.")));
        let name = id.as_ref().map(|id| &id.path.name);
        is_it(&pool.pool.resource.address, None)
            || (is_update || is_inline) && cluster.is_some_and(|it| is_pool(pool, it, name))
    });
    if let Some(pool) = existing {
        apply_pool(&body.get("properties"), pool);
    } else if !is_update {
        let mut pool = DraftPool::new(subject.resource(), subject.block.get("parent_id").link());
        pool_name::read(&subject.block.get("name"), &mut pool.pool);
        apply_pool(&body.get("properties"), &mut pool);
        draft.pools.push(pool);
    }
}

fn is_pool(pool: &DraftPool, cluster: &str, name: Option<&String>) -> bool {
    matches!(pool.cluster.value(), Some(Target::Declared(own)) if own == cluster)
        && name.is_some()
        && pool.pool.name.value() == name
}

fn apply_cluster(body: &Node<'_, '_>, found: &mut DraftCluster) {
    let (properties, sku, cluster) = (body.get("properties"), body.get("sku"), &mut found.cluster);
    if let automatic @ Setting::Known(true, _) = sku.get("name").choice(&[("Automatic", true)]) {
        cluster.auto_provisioning = automatic;
        cluster.tier = sku.get("tier").implied(Tier::Standard);
    }
    apply(&mut cluster.tier, sku.get("tier").choice(TIERS));
    apply(
        &mut cluster.kubernetes_version,
        properties.get("kubernetesVersion").name(),
    );
    let provisioning = properties.get("nodeProvisioningProfile").get("mode");
    apply(
        &mut cluster.auto_provisioning,
        provisioning.choice(AUTO_PROVISIONING),
    );
    apply_network(&properties.get("networkProfile"), &mut cluster.network);
    let api_server = properties.get("apiServerAccessProfile").get("subnetId");
    apply(&mut found.api_server_subnet, api_server.link());
    let hosted = ["nodeSubnetID", "systemNodeSubnetID"]
        .map(|it| properties.get("hostedSystemProfile").get(it));
    let hosted = hosted
        .iter()
        .map(Node::link)
        .filter(|link| link.value().is_some());
    found.hosted_subnets.extend(hosted);
}

fn apply_network(body: &Node<'_, '_>, profile: &mut NetworkProfile) {
    let ranges = |many, one| body.get(many).texts().or_else(|| body.get(one).texts());
    apply(
        &mut profile.plugin,
        body.get("networkPlugin").choice(PLUGINS),
    );
    apply(
        &mut profile.overlay,
        body.get("networkPluginMode").choice(OVERLAY),
    );
    apply(
        &mut profile.policy,
        body.get("networkPolicy").choice(POLICIES),
    );
    apply(
        &mut profile.data_plane,
        body.get("networkDataplane").choice(DATA_PLANES),
    );
    apply(&mut profile.pod_cidrs, ranges("podCidrs", "podCidr"));
    apply(
        &mut profile.service_cidrs,
        ranges("serviceCidrs", "serviceCidr"),
    );
    apply(&mut profile.dns_service_ip, body.get("dnsServiceIP").text());
    apply(&mut profile.ip_versions, body.get("ipFamilies").texts());
    apply(
        &mut profile.load_balancer_sku,
        body.get("loadBalancerSku").choice(LOAD_BALANCERS),
    );
    apply(
        &mut profile.outbound_type,
        body.get("outboundType").choice(OUTBOUND_TYPES),
    );
    let gateway = body
        .get("natGatewayProfile")
        .get("managedOutboundIPProfile");
    apply(&mut profile.nat_gateway_ips, gateway.get("count").number());

    let balancer = body.get("loadBalancerProfile");
    apply(
        &mut profile.outbound_ports,
        balancer.get("allocatedOutboundPorts").number(),
    );
    apply(
        &mut profile.managed_outbound_ips,
        balancer.get("managedOutboundIPs").get("count").number(),
    );
    let ids = |group, list| {
        let members = balancer.get(group).get(list).each();
        members.map(|members| members.iter().map(|member| member.get("id")).collect())
    };
    let (addresses, prefixes) = (
        ids("outboundIPs", "publicIPs"),
        ids("outboundIPPrefixes", "publicIPPrefixes"),
    );
    apply(
        &mut profile.own_outbound_ips,
        own_outbound_ips(addresses, prefixes),
    );
}

fn apply_pool(body: &Node<'_, '_>, found: &mut DraftPool) {
    apply(&mut found.subnet, body.get("vnetSubnetID").link());
    apply(&mut found.pod_subnet, body.get("podSubnetID").link());

    let pool = &mut found.pool;
    apply(&mut pool.mode, body.get("mode").choice(POOL_MODES));
    apply(&mut pool.kind, body.get("type").choice(POOL_KINDS));
    apply(
        &mut pool.priority,
        body.get("scaleSetPriority").choice(PRIORITIES),
    );
    apply(&mut pool.os_type, body.get("osType").choice(OS_TYPES));
    apply(&mut pool.os_sku, body.get("osSKU").text());
    apply(&mut pool.vm_size, body.get("vmSize").text());
    apply(&mut pool.node_count, body.get("count").number());
    apply(&mut pool.autoscaling, body.get("enableAutoScaling").flag());
    apply(&mut pool.min_count, body.get("minCount").number());
    apply(&mut pool.max_count, body.get("maxCount").number());
    apply(&mut pool.max_pods, body.get("maxPods").number());
    apply(
        &mut pool.max_surge,
        body.get("upgradeSettings").get("maxSurge").text(),
    );
    apply(
        &mut pool.max_unavailable,
        body.get("upgradeSettings").get("maxUnavailable").text(),
    );
    apply(
        &mut pool.pod_allocation,
        body.get("podIPAllocationMode").choice(POD_ALLOCATIONS),
    );
    apply(&mut pool.os_disk_size_gb, body.get("osDiskSizeGB").number());
    apply(
        &mut pool.os_disk_type,
        body.get("osDiskType").choice(DISK_TYPES),
    );
    apply(
        &mut pool.deallocates,
        body.get("scaleDownMode").choice(DEALLOCATES),
    );

    let machines = body.get("virtualMachinesProfile");
    if machines.is_set() && pool.kind.value() == Some(&PoolKind::VirtualMachines) {
        let scale = machines.get("scale");
        match scale.get("manual").known_members().as_slice() {
            [only] if scale.get("autoscale").each().is_unset() => {
                (pool.vm_size, pool.node_count) =
                    (only.get("size").text(), only.get("count").number());
            }
            _ => {
                pool.node_count =
                    machines.unknown("the pool's machines are not of one size and number");
            }
        }
    }
}
