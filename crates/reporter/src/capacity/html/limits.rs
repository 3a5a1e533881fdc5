//! The sections on clusters, shared subnets and vCPUs.

use akslint_model::{ClusterCapacity, Usage};
use maud::{Markup, html};

use super::parts::{gauge, heading, legend, phrase, state, table};
use crate::capacity::merged::Merged;
use crate::capacity::outline::{Outline, leading, name};
use crate::capacity::{phrases, tables};
use crate::describe::plain;

const BAR_KEYS: [(&str, &str); 4] = [
    ("steady", "at full autoscale"),
    ("surge", "surge of an upgrade"),
    ("track", "free"),
    ("open", "unknown"),
];

pub(super) fn overview(outline: &Outline<'_>) -> Markup {
    let rows = outline.clusters.iter().zip(outline.labels()).enumerate();
    html! {
        @if !outline.clusters.is_empty() {
            div.lead { p { "The limit that each cluster meets first." } (legend(&BAR_KEYS)) }
            ul.card.rows.overview {
                @for (at, (cluster, label)) in rows {
                    @if let Some(usage) = leading(cluster) {
                        li.(state(usage.fit)) {
                            a href={ "#cluster-" (at) } { (plain(&label)) }
                            span { (phrase(&phrases::short_title(usage))) }
                            (gauge(usage))
                            span.verdict { (phrases::room(usage)) }
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn clusters(outline: &Outline<'_>) -> Markup {
    html! {
        @if !outline.clusters.is_empty() { div.lead { p { (phrases::MORE_NODES) } } }
        @for (at, it) in outline.clusters.iter().enumerate() {
            article.card id={ "cluster-" (at) } { (cluster(it)) }
        }
        @for subnet in &outline.shared_subnets {
            @let usage = &subnet.usage;
            @let title = phrase(&format!("Pools on {}", phrases::title(usage)));
            article.card {
                (heading(&title, "", &subnet.scope(usage.resource.as_deref(), plain)))
                (gauges(std::slice::from_ref(usage)))
                (table(&tables::shares(subnet)))
            }
        }
    }
}

fn cluster(cluster: &Merged<ClusterCapacity>) -> Markup {
    let resource = cluster
        .resource
        .as_deref()
        .filter(|_| cluster.name.is_some());
    let title = html! { (plain(name(cluster))) };
    html! {
        (heading(&title, &phrases::traits(cluster), &cluster.scope(resource, plain)))
        dl {
            dt { "Meets first" }
            dd { (phrase(&phrases::first_limit(cluster))) }
            dt { "Pods" }
            dd { (phrases::pod_ceiling(cluster)) }
            @for reason in phrases::unknowns(cluster) {
                dt { "Unknown" }
                dd { (phrase(reason)) }
            }
        }
        (gauges(&cluster.limits))
        (table(&tables::pools(cluster)))
    }
}

fn gauges(usages: &[Usage]) -> Markup {
    html! {
        ul.rows.limits {
            @for usage in usages {
                li.(state(usage.fit)) {
                    span { (phrase(&phrases::title(usage))) }
                    (gauge(usage))
                    span.verdict { (phrases::figures(usage)) }
                }
            }
        }
    }
}

pub(super) fn vcpus(outline: &Outline<'_>) -> Markup {
    html! {
        @if !outline.vcpus.is_empty() {
            div.lead { p { "The peak is the quota to ask for. Roots are not added together." } }
            div.columns {
                @for vcpus in &outline.vcpus {
                    article.card {
                        (heading(&phrase(&phrases::region(vcpus)), "", &vcpus.scope(None, plain)))
                        (table(&tables::vcpus(vcpus)))
                    }
                }
            }
        }
    }
}
