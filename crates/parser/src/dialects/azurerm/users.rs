//! Resources other than pools that take addresses from a subnet.

use akslint_model::Setting;

use crate::dialects::Subject;
use crate::draft::{Draft, DraftUser};
use crate::node::Node;

pub(super) fn read_interface(subject: &Subject<'_, '_>, draft: &mut Draft) {
    one_for_each(subject, "ip_configuration", draft);
}

pub(super) fn read_load_balancer(subject: &Subject<'_, '_>, draft: &mut Draft) {
    one_for_each(subject, "frontend_ip_configuration", draft);
}

pub(super) fn read_private_link(subject: &Subject<'_, '_>, draft: &mut Draft) {
    one_for_each(subject, "nat_ip_configuration", draft);
}

pub(super) fn read_private_endpoint(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let fixed = subject.block.get("ip_configuration").known_members().len();
    let addresses = subject
        .block
        .implied(i64::try_from(fixed).unwrap_or(0).max(1));
    add(subject, &subject.block, addresses, draft);
}

pub(super) fn read_scale_set(subject: &Subject<'_, '_>, draft: &mut Draft) {
    for interface in subject.block.get("network_interface").known_members() {
        for configuration in interface.get("ip_configuration").known_members() {
            add(
                subject,
                &configuration,
                subject.block.get("instances").number(),
                draft,
            );
        }
    }
}

pub(super) fn read_application_gateway(subject: &Subject<'_, '_>, draft: &mut Draft) {
    let block = &subject.block;
    let scaling = block.get("autoscale_configuration");
    let instances = (scaling.get("max_capacity").number())
        .or_else(|| scaling.get("min_capacity").number())
        .or_else(|| block.get("sku").get("capacity").number());
    add(
        subject,
        &block.get("gateway_ip_configuration"),
        instances,
        draft,
    );
    one_for_each(subject, "frontend_ip_configuration", draft);
}

fn one_for_each(subject: &Subject<'_, '_>, kind: &'static str, draft: &mut Draft) {
    for configuration in subject.block.get(kind).known_members() {
        add(subject, &configuration, configuration.implied(1), draft);
    }
}

/// Counts `addresses` against the `subnet_id` of `block`, unless they are IPv6.
fn add(
    subject: &Subject<'_, '_>,
    block: &Node<'_, '_>,
    addresses: Setting<i64>,
    draft: &mut Draft,
) {
    let version = block.any(["private_ip_address_version", "version"]).name();
    let is_ipv6 = version
        .value()
        .is_some_and(|version| version.eq_ignore_ascii_case("IPv6"));
    let subnet = block.get("subnet_id").link();
    if subnet.value().is_some() && !is_ipv6 && !addresses.is_unset() {
        let resource = subject.resource();
        draft.users.push(DraftUser {
            resource,
            subnet,
            addresses,
        });
    }
}
