//! A capacity report in words. Nothing here is escaped yet.

use akslint_model::azure::resource_group_of;
use akslint_model::sort::distinct;
use akslint_model::text::{Grouped, counted, plural};
use akslint_model::{
    ClusterCapacity, Count, Dialect, Factor, Field, Fit, LimitKind, Quota, RegionVcpus, Report,
    Usage,
};

use crate::describe::changes::disruption;
use crate::describe::finding::is_syntax_error;
use crate::describe::summary::plain_summary;
use crate::describe::undecided::UndecidedGroup;

pub(super) const MORE_NODES: &str =
    "\"More nodes\" is what one pool can gain, with the others as they are, and still upgrade.";

pub(super) const LARGEST_SURGE: &str = "A surge of vCPUs is the most that any one pool adds, so a total's is the largest and not the sum.";

/// `1,019`, `at least 124`, `3 to 10`, `unknown` or `hidden`.
pub(super) fn count_text(count: Count) -> String {
    bounds_text(count, |number| Grouped(number).to_string())
}

fn bounds_text(count: Count, text: fn(u64) -> String) -> String {
    match (count, count.at_least(), count.at_most()) {
        (Count::Hidden, ..) => "hidden".to_owned(),
        (Count::Exact(value), ..) => text(value),
        (_, 0, None) => "unknown".to_owned(),
        (_, 0, Some(most)) => format!("at most {}", text(most)),
        (_, least, None) => format!("at least {}", text(least)),
        (_, least, Some(most)) => format!("{} to {}", text(least), text(most)),
    }
}

/// `1 node`, `at least 3 nodes`, `an unknown number of nodes`.
pub(super) fn count_with_noun(count: Count, noun: &str) -> String {
    let number = match count {
        Count::Exact(1) => return format!("1 {noun}"),
        Count::Hidden => "a hidden number of".to_owned(),
        Count::UNKNOWN => "an unknown number of".to_owned(),
        _ => count_text(count),
    };
    format!("{number} {}", plural(2, noun))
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

/// The name of `max_pods` for the pools of `roots`. It is ARM's if they are all in Azure alone.
pub(super) fn max_pods<'r>(roots: impl Iterator<Item = &'r str>) -> &'static str {
    let is_arm = roots.map(|root| resource_group_of(root).is_some()).min();
    Field::MaxPods.name(if is_arm == Some(true) {
        Dialect::Arm
    } else {
        Dialect::Azurerm
    })
}

pub(super) fn unit(kind: LimitKind) -> &'static str {
    match kind {
        kind if kind.is_subnet() => "address",
        LimitKind::OutboundPorts => "port",
        LimitKind::Quota => "vCPU",
        _ => "node",
    }
}

/// A quota's name for a table: a VM family as `az` names it, or words for `cores` and
/// `lowPriorityCores`.
pub(super) fn quota(name: Option<&str>) -> &str {
    match name {
        Some(Quota::REGIONAL) => "regional total",
        Some(Quota::SPOT) => "Spot total",
        name => name.unwrap_or("(hidden)"),
    }
}

/// ``subnet `nodes` 10.0.0.0/22``
pub(super) fn title(usage: &Usage) -> String {
    title_with_name(usage, usage.name.as_deref().or(usage.resource.as_deref()))
}

/// [`title`], without a subnet's name where its range will do.
pub(super) fn short_title(usage: &Usage) -> String {
    match usage.prefixes.as_slice() {
        [] => title(usage),
        _ => title_with_name(usage, None),
    }
}

fn title_with_name(usage: &Usage, name: Option<&str>) -> String {
    let prefixes = usage.prefixes.iter().map(ToString::to_string);
    let details = name
        .map(|name| format!("`{name}`"))
        .into_iter()
        .chain(prefixes);
    let details = details.collect::<Vec<_>>().join(" ");
    match (usage.kind, name) {
        (LimitKind::Quota, Some(Quota::REGIONAL)) => "regional quota".to_owned(),
        (LimitKind::Quota, Some(Quota::SPOT)) => "Spot quota".to_owned(),
        (LimitKind::ClusterNodes, Some(name)) => format!("node limit of {name}"),
        (LimitKind::PoolNodes, _) => format!("size of pool {details}"),
        (limit, _) if details.is_empty() => kind(limit).to_owned(),
        (LimitKind::FullPodSubnet, _) => {
            let roots = usage.shares.iter().map(|share| &*share.root);
            format!("pod subnet {details} at {}", max_pods(roots))
        }
        (limit, _) => format!("{} {details}", kind(limit)),
    }
}

/// `124 + 31 surge of 251 addresses; 96 free`
pub(super) fn breakdown(usage: &Usage) -> String {
    let unit = unit(usage.kind);
    let sum = match (usage.steady, usage.surge) {
        (Count::Exact(steady), Count::Exact(surge @ 1..)) => {
            Some(format!("{} + {} surge", Grouped(steady), Grouped(surge)))
        }
        _ => None,
    };
    let mut parts = Vec::new();
    if matches!(usage.usable, Count::Hidden | Count::UNKNOWN) {
        let sum = sum.map_or_else(String::new, |sum| format!("{sum} = "));
        parts.push(format!(
            "takes {sum}{}",
            count_with_noun(usage.required, unit)
        ));
        parts.push(format!("the limit is {}", count_text(usage.usable)));
    } else {
        let taken = sum.unwrap_or_else(|| match usage.required {
            Count::Hidden => "a hidden share".to_owned(),
            Count::UNKNOWN => "an unknown share".to_owned(),
            required => count_text(required),
        });
        parts.push(format!(
            "{taken} of {}",
            count_with_noun(usage.usable, unit)
        ));
    }
    if usage.others.at_least() > 0 {
        parts.push(format!("others take {}", count_text(usage.others)));
    }
    if let Some(shortfall) = shortfall(usage) {
        parts.push(shortfall);
    } else if usage.required != Count::UNKNOWN
        && !matches!(usage.free, Count::Hidden | Count::UNKNOWN)
    {
        parts.push(format!("{} free", count_text(usage.free)));
    }
    if let Some(length) = usage
        .smallest_prefix_length
        .filter(|_| usage.fit != Fit::Fits)
    {
        parts.push(format!("needs a /{length}"));
    }
    if let Some(now) = usage.in_use.filter(|&now| now != Count::UNKNOWN) {
        parts.push(format!("{} in use now", count_text(now)));
    }
    parts.join("; ")
}

/// `too small, 5,377 addresses short`, if the limit is passed.
fn shortfall(usage: &Usage) -> Option<String> {
    let problem = match usage.fit {
        Fit::Exceeded => "too small",
        Fit::NoRoomToUpgrade => "no room to upgrade",
        _ => return None,
    };
    let usable = usage.usable.at_most();
    let short = usable.map_or(0, |usable| usage.required.at_least().saturating_sub(usable));
    let is_exact = usage.required.value().and(usage.usable.value()).is_some();
    let bound = if is_exact { "" } else { "at least " };
    Some(match short {
        0 => problem.to_owned(),
        _ => format!(
            "{problem}, {bound}{} short",
            counted(short, unit(usage.kind))
        ),
    })
}

/// `room for 12 more nodes`, or the [`shortfall`].
pub(super) fn room(usage: &Usage) -> String {
    shortfall(usage).unwrap_or_else(|| match usage.more_nodes {
        Count::Exact(0) => "no room for more nodes".to_owned(),
        more @ (Count::Hidden | Count::UNKNOWN) => format!("room {}", count_text(more)),
        more => format!("room for {}", count_with_noun(more, "more node")),
    })
}

/// `96 of 251 free`, or the [`shortfall`].
pub(super) fn free_of_usable(usage: &Usage) -> String {
    shortfall(usage).unwrap_or_else(|| match (usage.free, usage.usable) {
        (Count::Hidden | Count::UNKNOWN, _) => format!("room {}", count_text(usage.free)),
        (free, usable) => format!("{} of {} free", count_text(free), count_text(usable)),
    })
}

/// `overlay, westeurope`; it may be empty.
pub(super) fn setup(cluster: &ClusterCapacity) -> String {
    let mode = cluster.network_mode.map(|mode| mode.to_string());
    let region = cluster.region.as_ref().map(|region| format!("`{region}`"));
    let added = cluster.elsewhere && cluster.resource.is_some();
    let added = added.then(|| "pools that this run adds".to_owned());
    let setup: Vec<_> = [mode, region, added].into_iter().flatten().collect();
    setup.join(", ")
}

/// The first limit of `cluster` whose room is not known, if that may be the one that it meets first.
pub(super) fn unknown_limit(cluster: &ClusterCapacity) -> Option<&Usage> {
    let mut limits = cluster.limits.iter();
    let unknown = limits.find(|limit| limit.more_nodes.value().is_none());
    unknown.filter(|_| cluster.first_limit.is_none())
}

/// Which limit a cluster meets first.
pub(super) fn first_limit(cluster: &ClusterCapacity) -> String {
    match (unknown_limit(cluster), cluster.limits.first()) {
        (Some(unknown), _) => format!("not known; it depends on the {}", title(unknown)),
        (None, Some(first)) => format!("{}: {}", title(first), room(first)),
        (None, None) => "not known".to_owned(),
    }
}

/// `×1.48`, `at most ×2.00`, `unknown` or `hidden`.
pub(super) fn factor(factor: Factor) -> String {
    let text = |percent: u64| format!("×{}.{:02}", Grouped(percent / 100), percent % 100);
    bounds_text(factor.percent(), text)
}

/// `×1.48, limited by the pod CIDR`: how far all the pools of a cluster can grow together.
pub(super) fn growth(cluster: &ClusterCapacity) -> String {
    let factor = factor(cluster.growth_factor);
    let limit = cluster
        .growth_limit
        .map(|limit| format!(", limited by the {}", kind(limit)));
    let limit = limit.unwrap_or_default();
    match cluster.growth_factor.percent().at_most() {
        Some(0) => format!("it fits at no size{limit}"),
        Some(..100) => format!("it has to shrink to {factor}{limit}"),
        Some(100) => format!("it cannot grow{limit}"),
        Some(_) if cluster.growth_factor.percent().at_least() < 100 => {
            format!("not known; {factor}")
        }
        Some(_) => format!("it can grow {factor}{limit}"),
        None => factor,
    }
}

/// `20,460 on 186 nodes; AKS's maximum is 1,250,000`
pub(super) fn pod_ceiling(cluster: &ClusterCapacity) -> String {
    let (pods, limit) = (count_text(cluster.pod_ceiling), Grouped(cluster.pod_limit));
    let nodes = match cluster.max_nodes {
        Count::Hidden | Count::UNKNOWN => String::new(),
        nodes => format!(" on {}", count_with_noun(nodes, "node")),
    };
    format!("{pods}{nodes}; AKS's maximum is {limit}")
}

/// A missing input, and how to supply it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Missing<'a> {
    pub(super) reason: &'a str,
    /// It may be empty.
    pub(super) advice: &'a str,
    /// The lines to add to `akslint.toml`, if any.
    pub(super) snippet: &'a str,
}

/// Why numbers of `usages` are unknown, each reason once.
pub(super) fn missing(usages: &[Usage]) -> Vec<Missing<'_>> {
    let all = usages.iter().filter_map(|usage| {
        let help = usage.help.as_deref().unwrap_or_default();
        let (advice, snippet) = help.split_once('\n').unwrap_or((help, ""));
        let reason = usage.unknown.as_deref()?;
        Some(Missing {
            reason,
            advice,
            snippet,
        })
    });
    distinct(all)
}

/// `root (environment)` of a pool or range; empty if it is from the root of the cluster, subnet or
/// network that it is listed under.
pub(super) fn origin(parent_root: &str, root: &str, environment: Option<&str>) -> String {
    match environment {
        _ if root == parent_root => String::new(),
        Some(environment) => format!("{root} ({environment})"),
        None => resource_group_of(root).map_or(root.to_owned(), |group| format!("Azure ({group})")),
    }
}

pub(super) fn region(vcpus: &RegionVcpus) -> String {
    region_name(vcpus.region.as_deref())
}

pub(super) fn region_name(region: Option<&str>) -> String {
    region.map_or_else(
        || "an unknown region".to_owned(),
        |region| format!("`{region}`"),
    )
}

/// The files and clusters that could not be read, and so are missing from the numbers.
pub(super) fn omissions(report: &Report) -> Vec<String> {
    let syntax_errors = report
        .findings
        .iter()
        .filter(|finding| is_syntax_error(finding));
    let syntax_errors =
        syntax_errors.map(|finding| format!("`{}`: {}", finding.location, finding.message));
    let groups = UndecidedGroup::visible(report, false);
    let hidden_clusters =
        (groups.iter()).map(|group| format!("`{}`: {}", group.location, group.headline()));
    syntax_errors.chain(hidden_clusters).collect()
}

/// The summary of `akslint check`, and a hint at that command if it has more to say.
pub(super) fn closing_lines(report: &Report) -> Vec<String> {
    let has_more = !report.findings.is_empty() || !report.undecided.is_empty();
    let hint = has_more.then(|| "`akslint check --verbose` has the detail.".to_owned());
    let summary = format!("{}.", plain_summary(report, true));
    let disruption = disruption(report).map(|sentence| format!("{sentence}."));
    disruption
        .into_iter()
        .chain([summary])
        .chain(hint)
        .collect()
}
