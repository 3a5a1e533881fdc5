//! The figures in words. Nothing here is escaped yet.

use akslint_model::{ClusterCapacity, Count, Fit, LimitKind, Quota, RegionVcpus, Report, Usage};

use crate::cause::Cause;
use crate::summary::plain_summary;
use crate::text::words::grouped;

pub(super) const MORE_NODES: &str =
    "\"More nodes\" is what one pool can gain, with the others as they are, and still upgrade.";

/// `1,019`, `at least 124`, `3 to 10`, `unknown` or `hidden`.
pub(super) fn figure(count: Count) -> String {
    match (count, count.at_least(), count.at_most()) {
        (Count::Hidden, ..) => "hidden".to_owned(),
        (Count::Exact(value), ..) => grouped(value),
        (_, 0, None) => "unknown".to_owned(),
        (_, 0, Some(most)) => format!("at most {}", grouped(most)),
        (_, least, None) => format!("at least {}", grouped(least)),
        (_, least, Some(most)) => format!("{} to {}", grouped(least), grouped(most)),
    }
}

/// `1 node`, `at least 3 nodes`, `an unknown number of nodes`.
pub(super) fn amount(count: Count, noun: &str) -> String {
    let number = match count {
        Count::Exact(1) => return format!("1 {noun}"),
        Count::Hidden => "a hidden number of".to_owned(),
        Count::UNKNOWN => "an unknown number of".to_owned(),
        _ => figure(count),
    };
    format!("{number} {}", plural(noun))
}

fn plural(noun: &str) -> String {
    format!("{noun}{}", if noun.ends_with('s') { "es" } else { "s" })
}

pub(super) fn kind(kind: LimitKind) -> &'static str {
    match kind {
        LimitKind::Subnet => "subnet",
        LimitKind::PodSubnet => "pod subnet",
        LimitKind::FullPodSubnet => "pod subnet at max_pods",
        LimitKind::PodCidr => "pod CIDR",
        LimitKind::OutboundPorts => "outbound ports",
        LimitKind::Quota => "quota",
        LimitKind::ClusterNodes => "node limit",
        LimitKind::PoolNodes => "pool size",
        _ => "limit",
    }
}

fn unit(kind: LimitKind) -> &'static str {
    match kind {
        kind if kind.is_subnet() => "address",
        LimitKind::OutboundPorts => "port",
        LimitKind::Quota => "vCPU",
        _ => "node",
    }
}

/// What `az` calls a quota, and what that means if it is no family.
pub(super) fn quota(name: Option<&str>) -> &str {
    match name {
        Some(Quota::REGIONAL) => "regional total",
        Some(Quota::SPOT) => "Spot total",
        name => name.unwrap_or("(hidden)"),
    }
}

/// ``subnet `nodes` 10.0.0.0/22``
pub(super) fn title(usage: &Usage) -> String {
    titled(usage, usage.name.as_deref().or(usage.resource.as_deref()))
}

/// [`title`], without a subnet's name where its range will do.
pub(super) fn short_title(usage: &Usage) -> String {
    match usage.prefixes.as_slice() {
        [] => title(usage),
        _ => titled(usage, None),
    }
}

fn titled(usage: &Usage, name: Option<&str>) -> String {
    let prefixes = usage.prefixes.iter().map(ToString::to_string);
    let details = name
        .map(|name| format!("`{name}`"))
        .into_iter()
        .chain(prefixes);
    let details = details.collect::<Vec<_>>().join(" ");
    match (usage.kind, name) {
        (LimitKind::Quota, Some(Quota::REGIONAL)) => "regional quota".to_owned(),
        (LimitKind::Quota, Some(Quota::SPOT)) => "Spot quota".to_owned(),
        (LimitKind::ClusterNodes, Some(cause)) => format!("node limit of {cause}"),
        (LimitKind::PoolNodes, _) => format!("size of pool {details}"),
        (limit, _) if details.is_empty() => kind(limit).to_owned(),
        (LimitKind::FullPodSubnet, _) => format!("pod subnet {details} at max_pods"),
        (limit, _) => format!("{} {details}", kind(limit)),
    }
}

/// `124 + 31 surge of 251 addresses; 96 free`
pub(super) fn figures(usage: &Usage) -> String {
    let unit = unit(usage.kind);
    let sum = match (usage.steady, usage.surge) {
        (Count::Exact(steady), Count::Exact(surge @ 1..)) => {
            Some(format!("{} + {} surge", grouped(steady), grouped(surge)))
        }
        _ => None,
    };
    let mut parts = Vec::new();
    if matches!(usage.usable, Count::Hidden | Count::UNKNOWN) {
        let sum = sum.map_or_else(String::new, |sum| format!("{sum} = "));
        parts.push(format!("takes {sum}{}", amount(usage.required, unit)));
        parts.push(format!("the limit is {}", figure(usage.usable)));
    } else {
        let taken = sum.unwrap_or_else(|| match usage.required {
            Count::Hidden => "a hidden share".to_owned(),
            Count::UNKNOWN => "an unknown share".to_owned(),
            required => figure(required),
        });
        parts.push(format!("{taken} of {}", amount(usage.usable, unit)));
    }
    if usage.others.at_least() > 0 {
        parts.push(format!("others take {}", figure(usage.others)));
    }
    if let Some(shortfall) = shortfall(usage) {
        parts.push(shortfall);
    } else if usage.required != Count::UNKNOWN
        && !matches!(usage.free, Count::Hidden | Count::UNKNOWN)
    {
        parts.push(format!("{} free", figure(usage.free)));
    }
    if let Some(length) = usage
        .smallest_prefix_length
        .filter(|_| usage.fit != Fit::Fits)
    {
        parts.push(format!("needs a /{length}"));
    }
    parts.join("; ")
}

/// `too small by 5,377 addresses`, if the limit is passed.
fn shortfall(usage: &Usage) -> Option<String> {
    let fault = match usage.fit {
        Fit::Exceeded => "too small",
        Fit::NoRoomToUpgrade => "no room to upgrade",
        _ => return None,
    };
    let usable = usage.usable.at_most();
    let short = usable.map_or(0, |it| usage.required.at_least().saturating_sub(it));
    let is_exact = usage.required.value().and(usage.usable.value()).is_some();
    let bound = if is_exact { "" } else { "at least " };
    Some(match short {
        0 => fault.to_owned(),
        _ => format!("{fault}, {bound}{} short", grouped(short)),
    })
}

/// `room for 12 more nodes`, or what is wrong.
pub(super) fn room(usage: &Usage) -> String {
    shortfall(usage).unwrap_or_else(|| match usage.more_nodes {
        Count::Exact(0) => "no room for more nodes".to_owned(),
        more @ (Count::Hidden | Count::UNKNOWN) => format!("room {}", figure(more)),
        more => format!("room for {}", amount(more, "more node")),
    })
}

/// `96 of 251 free`, or what is wrong.
pub(super) fn spare(usage: &Usage) -> String {
    shortfall(usage).unwrap_or_else(|| match (usage.free, usage.usable) {
        (Count::Hidden | Count::UNKNOWN, _) => format!("room {}", figure(usage.free)),
        (free, usable) => format!("{} of {} free", figure(free), figure(usable)),
    })
}

/// `overlay, westeurope`; it may be empty.
pub(super) fn traits(cluster: &ClusterCapacity) -> String {
    let mode = cluster.network_mode.map(|mode| mode.to_string());
    let region = cluster.region.as_ref().map(|it| format!("`{it}`"));
    let added = cluster.elsewhere && cluster.resource.is_some();
    let added = added.then(|| "pools that this run adds".to_owned());
    let traits: Vec<_> = [mode, region, added].into_iter().flatten().collect();
    traits.join(", ")
}

/// Which limit a cluster meets first.
pub(super) fn first_limit(cluster: &ClusterCapacity) -> String {
    let first = cluster.limits.first();
    match (first, cluster.first_limit) {
        (Some(first), Some(_)) => format!("{}: {}", title(first), room(first)),
        (Some(first), None) if first.more_nodes.at_most().is_some() => {
            format!("not known; {} has {}", title(first), room(first))
        }
        _ => "not known".to_owned(),
    }
}

/// `20,460 on 186 nodes; AKS's maximum is 1,250,000`
pub(super) fn pod_ceiling(cluster: &ClusterCapacity) -> String {
    let (pods, limit) = (figure(cluster.pod_ceiling), grouped(cluster.pod_limit));
    let nodes = match cluster.max_nodes {
        Count::Hidden | Count::UNKNOWN => String::new(),
        nodes => format!(" on {}", amount(nodes, "node")),
    };
    format!("{pods}{nodes}; AKS's maximum is {limit}")
}

/// Why figures of a cluster are unknown, each reason once.
pub(super) fn unknowns(cluster: &ClusterCapacity) -> Vec<&str> {
    let mut reasons: Vec<_> = (cluster.limits.iter())
        .filter_map(|it| it.unknown.as_deref())
        .collect();
    reasons.sort_unstable();
    reasons.dedup();
    reasons
}

/// The root and environment of a part; empty if it is at `home`.
pub(super) fn origin(home: &str, root: &str, environment: Option<&str>) -> String {
    match environment {
        _ if root == home => String::new(),
        Some(environment) => format!("{root} ({environment})"),
        None => root.to_owned(),
    }
}

pub(super) fn region(vcpus: &RegionVcpus) -> String {
    let region = vcpus.region.as_ref();
    region.map_or_else(|| "an unknown region".to_owned(), |it| format!("`{it}`"))
}

/// What could not be read, and so is missing from the figures.
pub(super) fn omissions(report: &Report) -> Vec<String> {
    let broken = report.findings.iter().filter(|it| it.rule == "syntax");
    let broken = broken.map(|it| format!("`{}`: {}", it.location, it.message));
    let causes = Cause::shown(report, false);
    let unread = (causes.iter()).map(|it| format!("`{}`: {}", it.location, it.headline()));
    broken.chain(unread).collect()
}

/// What `check` says, and where to read more of it.
pub(super) fn closing(report: &Report) -> Vec<String> {
    let has_more = !report.findings.is_empty() || !report.undecided.is_empty();
    let hint = has_more.then(|| "`akslint check --verbose` has the detail.".to_owned());
    let summary = format!("{}.", plain_summary(report, true));
    [summary].into_iter().chain(hint).collect()
}
