//! Inventories with every input known and a few faults each.

use akslint_model::{
    DataPlane, DiskType, LoadBalancerSku, NetworkPolicy, OutboundType, PodAllocation, Quota,
    Setting, SubnetId, Tier,
};
use fastrand::Rng;
use ipnet::Ipv4Net;

use crate::arithmetic::cidr;
use crate::limits::AKS_DELEGATION;
use crate::testing::*;

struct Dice(Rng);

impl Dice {
    fn one_in(&mut self, chances: u32) -> bool {
        self.0.u32(..chances) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    /// One of `choices` one time in `chances`, and otherwise unset.
    fn rarely<T, C: Copy + Into<T>>(&mut self, chances: u32, choices: &[C]) -> Setting<T> {
        if self.one_in(chances) {
            set(self.pick(choices))
        } else {
            Setting::Unset
        }
    }

    /// A range with a prefix length among `lengths`, in `space`.
    fn range(&mut self, space: &str, lengths: std::ops::RangeInclusive<u8>) -> Ipv4Net {
        let space: Ipv4Net = space.parse().unwrap();
        let address = self
            .0
            .u32(space.network().to_bits()..=space.broadcast().to_bits());
        Ipv4Net::new(address.into(), self.0.u8(lengths))
            .unwrap()
            .trunc()
    }
}

pub(super) fn model(seed: u64) -> Model {
    let dice = &mut Dice(Rng::with_seed(seed));
    Model::new(|m| {
        let subnets = if dice.one_in(5) {
            Vec::new()
        } else {
            network(dice, m)
        };
        cluster(dice, m, &subnets);
        if dice.one_in(4) {
            m.add_cluster();
            m.cluster().resource.address.push('2');
            m.pool().resource.address.push('2');
            cluster(dice, m, &subnets);
        }
        if dice.one_in(4) {
            let limit = dice.pick(&[50, 500]);
            m.inventory
                .quotas
                .push(Quota::new(Quota::REGIONAL, limit, place()));
        }
        if dice.one_in(6) {
            m.settings = Settings::default()
                .keep_free_percent(20)
                .largest_image_gb(60);
        }
    })
}

fn network(dice: &mut Dice, m: &mut Model) -> Vec<SubnetId> {
    let space = dice.pick(&[
        "10.0.0.0/16",
        "10.64.0.0/14",
        "10.64.0.0/14",
        "10.244.0.0/16",
        "172.28.0.0/14",
    ]);
    m.add_network(space);
    let mut subnets = Vec::new();
    for _ in 0..dice.0.usize(1..=4) {
        let home = if dice.one_in(20) { "10.0.0.0/8" } else { space };
        let prefix = dice.range(home, 17..=29).to_string();
        let prefix = if dice.one_in(30) {
            prefix.replace(".0/", ".1/")
        } else {
            prefix
        };
        subnets.push(m.add_subnet(&prefix));
        let service = dice.pick(&[AKS_DELEGATION, "Microsoft.Web/serverFarms"]);
        if dice.one_in(12) {
            m.subnet().delegations = ranges([service]);
        }
        if dice.one_in(4) {
            m.subnet_user(set(dice.0.i64(1..20)));
        }
    }
    for _ in 0..dice.0.usize(..3) {
        m.peer(&dice.range("10.0.0.0/9", 11..=16).to_string());
    }
    subnets
}

fn cluster(dice: &mut Dice, m: &mut Model, subnets: &[SubnetId]) {
    let is_flat = dice.one_in(2);
    if is_flat {
        m.flat();
    } else if dice.one_in(3) {
        m.kubenet();
    }
    m.cluster().tier = dice.rarely(2, &[Tier::Standard]);
    if !subnets.is_empty() {
        m.cluster().api_server_subnet = dice.rarely(10, subnets);
    }
    let profile = m.profile();
    if dice.one_in(if is_flat { 20 } else { 2 }) {
        let space = dice.pick(&["10.0.0.0/9", "172.24.0.0/13", "192.168.0.0/16"]);
        profile.pod_cidrs = ranges([&dice.range(space, 16..=23).to_string()]);
    }
    if dice.one_in(2) {
        let space = dice.pick(&["10.0.0.0/9", "172.24.0.0/13", "10.244.0.0/15"]);
        let services = dice.range(space, 11..=24);
        let address = if dice.one_in(8) {
            services.network()
        } else {
            cidr::dns_address(services)
        };
        profile.service_cidrs = ranges([&services.to_string()]);
        profile.dns_service_ip = set(address.to_string());
    }
    profile.policy = dice.rarely(
        6,
        &[
            NetworkPolicy::Azure,
            NetworkPolicy::Calico,
            NetworkPolicy::Cilium,
        ],
    );
    profile.data_plane = dice.rarely(10, &[DataPlane::Cilium]);
    profile.load_balancer_sku = dice.rarely(20, &[LoadBalancerSku::Basic]);
    profile.outbound_type = dice.rarely(10, &[OutboundType::UserDefinedRouting]);
    profile.outbound_ports = dice.rarely(4, &[1000, 1001, 8000]);
    profile.managed_outbound_ips = dice.rarely(2, &[1, 4]);

    let has_pod_subnets = is_flat && subnets.len() > 1 && dice.one_in(3);
    let allocation = dice.pick(&[PodAllocation::Dynamic, PodAllocation::StaticBlock]);
    for index in 0..dice.0.usize(1..=3) {
        if index > 0 {
            m.extra_pool();
        }
        pool(dice, m);
        if let [nodes @ .., last] = subnets {
            let choices = if has_pod_subnets { nodes } else { subnets };
            m.pool().subnet = dice.rarely(if index == 0 { 1 } else { 2 }, choices);
            if has_pod_subnets {
                (m.pool().pod_subnet, m.pool().pod_allocation) = (set(*last), set(allocation));
            }
        }
    }
}

fn pool(dice: &mut Dice, m: &mut Model) {
    let most = dice.pick(&[3, 10, 10, 40, 40, 300, 1200]);
    let nodes = dice.0.i64(0..=most);
    if dice.one_in(2) {
        let least = if dice.one_in(15) {
            nodes + 1
        } else {
            nodes.min(dice.0.i64(0..4))
        };
        m.autoscale(least, nodes).node_count = dice.rarely(10, &[2]);
    } else {
        m.pool().node_count = set(nodes);
    }
    let pool = m.pool();
    pool.max_pods = dice.rarely(2, &[5, 10, 30, 50, 110, 250, 300]);
    pool.max_surge = dice.rarely(2, &["1", "1", "5", "33%", "100%", "0", "many"]);
    pool.rotation_name = dice.rarely(10, &["spare", "Spare-Pool-Name"]);
    pool.os_disk_size_gb = dice.rarely(3, &[20, 64, 128, 1024]);
    pool.os_disk_type =
        set(dice.pick(&[DiskType::Managed, DiskType::Managed, DiskType::Ephemeral]));
    if dice.one_in(3) {
        let sizes = [
            "Standard_B1s",
            "Standard_B4ms",
            "Standard_D2s_v5",
            "Standard_NC24ads_A100_v4",
            "D4s_v5",
        ];
        pool.vm_size = set(dice.pick(&sizes));
    }
    if !pool.is_default {
        pool.priority = dice.rarely(6, &[Priority::Spot]);
        pool.os_type = dice.rarely(8, &[OsType::Windows]);
        pool.mode = dice.rarely(8, &[PoolMode::System]);
    }
}
