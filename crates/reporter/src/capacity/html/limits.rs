//! The sections on clusters, shared subnets and vCPUs.

use std::collections::HashMap;

use akslint_model::sort::distinct;
use akslint_model::{ClusterCapacity, Usage};
use maud::{Markup, html};

use super::links::{Anchor, Kind, Links};
use super::parts::{alert, fit_class, gauge, heading, help, legend, phrase, search_terms, table};
use crate::capacity::merged::Merged;
use crate::capacity::outline::{Outline, address};
use crate::capacity::overview::{Standing, name};
use crate::capacity::{phrases, tables};
use crate::text::escape::inline_owned;

const BAR_KEYS: [(&str, &str); 4] = [
    ("steady", "at full autoscale"),
    ("surge", "surge of an upgrade"),
    ("track", "free"),
    ("open", "unknown"),
];

pub(super) fn overview(outline: &Outline<'_>) -> Markup {
    html! {
        @if !outline.clusters.is_empty() {
            div.lead { p { "The limit that each cluster meets first. The least room is at the top." } (legend(&BAR_KEYS)) }
            ul.card.rows.overview {
                @for row in outline.overview() {
                    @let is_marked = row.standing == Standing::Marked;
                    li.(fit_class(row.usage.fit)) data-find=(cluster_terms(&outline.clusters[row.position])) {
                        a href={ "#" (cluster_id(row.position)) } { (inline_owned(&row.label)) }
                        span { (phrase(&phrases::short_title(row.usage))) }
                        (gauge(row.usage))
                        span.verdict.mark[is_marked] { @if is_marked { (alert()) } (row.verdict()) }
                    }
                }
            }
        }
    }
}

fn cluster_id(position: usize) -> String {
    format!("cluster-{position}")
}

/// An anchor for each cluster, which is about the cluster, its pools and their subnets.
pub(super) fn anchors<'a>(outline: &'a Outline<'_>) -> Vec<Anchor<'a>> {
    let mut subnets: HashMap<_, Vec<_>> = HashMap::new();
    for subnet in &outline.capacity.subnets {
        let Some(address) = &subnet.usage.resource else {
            continue;
        };
        for share in &subnet.usage.shares {
            let pool = (&*share.root, share.environment.as_deref(), &*share.resource);
            let own = (&*subnet.root, subnet.environment.as_deref(), &**address);
            subnets.entry(pool).or_default().push(own);
        }
    }
    let anchors = outline.overview().into_iter().map(|row| {
        let own = || outline.clusters[row.position].resources();
        let used = distinct(own().filter_map(|it| subnets.get(&it)).flatten());
        Anchor {
            kind: Kind::Cluster,
            id: cluster_id(row.position),
            label: format!("cluster {}", inline_owned(&row.label)),
            resources: own().chain(used.into_iter().copied()).collect(),
        }
    });
    anchors.collect()
}

fn cluster_terms(cluster: &Merged<ClusterCapacity>) -> String {
    let pools = cluster.pools.iter().map(|pool| &pool.name);
    let subnets = cluster.limits.iter().map(|limit| &limit.name);
    let names = pools.chain(subnets).chain(&cluster.environments).flatten();
    search_terms(names.chain([&cluster.root]).map(String::as_str))
}

pub(super) fn clusters(outline: &Outline<'_>, links: &Links<'_>) -> Markup {
    html! {
        @if !outline.clusters.is_empty() { div.lead { p { (phrases::MORE_NODES) } } }
        @for (at, cluster) in outline.clusters.iter().enumerate() {
            article.card id=(cluster_id(at)) data-find=(cluster_terms(cluster)) {
                (cluster_card(cluster, &cluster_id(at), links))
            }
        }
        @for subnet in &outline.shared_subnets {
            @let usage = std::slice::from_ref(&subnet.usage);
            @let title = format!("Pools on {}", phrases::title(&subnet.usage));
            article.card data-find=(environment_terms(subnet)) {
                (heading(&phrase(&title), "", &subnet.scope(subnet.usage.resource.as_deref(), inline_owned)))
                @if subnet.usage.unknown.is_some() { dl { (missing(usage)) } }
                (gauges(usage))
                (table(&title, &tables::shares(subnet)))
            }
        }
    }
}

fn environment_terms<T>(item: &Merged<T>) -> String {
    search_terms(item.environments.iter().flatten().map(String::as_str))
}

fn cluster_card(cluster: &Merged<ClusterCapacity>, id: &str, links: &Links<'_>) -> Markup {
    let title = html! { (inline_owned(name(cluster))) };
    html! {
        (heading(&title, &phrases::setup(cluster), &cluster.scope(address(cluster), inline_owned)))
        dl {
            dt { "Meets first" }
            dd { (phrase(&phrases::first_limit(cluster))) }
            dt { "Growth" }
            dd { (phrases::growth(cluster)) }
            dt { "Pods" }
            dd { (phrases::pod_ceiling(cluster)) }
            (missing(&cluster.limits))
            @for (term, kind) in [("On the map", Kind::Range), ("Findings", Kind::Finding)] {
                @if let Some(links) = links.from(id, &[kind]) { dt { (term) } dd { (links) } }
            }
        }
        (gauges(&cluster.limits))
        (table(&format!("Pools of {}", name(cluster)), &tables::pools(cluster)))
    }
}

fn missing(usages: &[Usage]) -> Markup {
    html! {
        @for missing in phrases::missing(usages) {
            dt { "Unknown" }
            dd { (phrase(missing.reason)) (help(missing.advice, missing.snippet)) }
        }
    }
}

fn gauges(usages: &[Usage]) -> Markup {
    html! {
        ul.rows.limits {
            @for usage in usages {
                li.(fit_class(usage.fit)) {
                    span { (phrase(&phrases::title(usage))) }
                    (gauge(usage))
                    span.verdict { (phrases::breakdown(usage)) }
                }
            }
        }
    }
}

pub(super) fn vcpus(outline: &Outline<'_>) -> Markup {
    html! {
        @if !outline.vcpus.is_empty() {
            div.lead { p { "The peak is the quota to ask for. Roots are not added together. " (phrases::LARGEST_SURGE) } }
            div.columns {
                @for vcpus in &outline.vcpus {
                    article.card data-find=(environment_terms(vcpus)) {
                        (heading(&phrase(&phrases::region(vcpus)), "", &vcpus.scope(None, inline_owned)))
                        (table(&format!("vCPUs in {}", phrases::region(vcpus)), &tables::vcpus(vcpus)))
                    }
                }
            }
        }
    }
}
