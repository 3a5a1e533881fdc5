//! The section with the findings and undecided checks of `akslint check`.

use std::cmp::Reverse;

use akslint_model::sort::StableSort;
use akslint_model::text::counted;
use akslint_model::{Finding, Report};
use maud::{Markup, html};

use super::links::{Anchor, Kind, Links};
use super::parts::{help, phrase};
use crate::describe::finding::{help_lines, scope, title};
use crate::describe::location::display_location;
use crate::describe::undecided::UndecidedGroup;
use crate::quote;
use crate::text::escape::inline_owned;

/// The findings, the worst first, each with the id of its card.
fn listed(report: &Report) -> impl Iterator<Item = (String, &Finding)> {
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.stable_sort_by_key(|finding| Reverse(finding.severity));
    (0..).map(|at| format!("finding-{at}")).zip(findings)
}

pub(super) fn anchors(report: &Report) -> impl Iterator<Item = Anchor<'_>> {
    listed(report).map(|(id, finding)| {
        let named = finding.environments.iter().map(|name| Some(&**name));
        let is_plain = finding.in_plain_run || finding.environments.is_empty();
        let environments = named.chain(is_plain.then_some(None));
        let resources = environments.map(|it| (&*finding.root, it, &*finding.resource));
        Anchor {
            kind: Kind::Finding,
            id,
            label: title(finding),
            resources: resources.collect(),
        }
    })
}

pub(super) fn all(report: &Report, links: &Links<'_>) -> Markup {
    let groups = UndecidedGroup::all(report);
    html! {
        @if report.findings.is_empty() { div.lead { p { "None." } } }
        @for (id, finding) in listed(report) { (card(&id, finding, links)) }
        @if !groups.is_empty() {
            details.card #undecided {
                summary { (counted(report.undecided.len() as u64, "undecided check")) }
                ul.advice {
                    @for group in groups {
                        li {
                            (phrase(&group.headline())) " " span.scope { (display_location(group.location)) }
                            @if let Some(own) = group.help() {
                                (help(&own.advice, &group.snippets().join("\n\n")))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn card(id: &str, finding: &Finding, links: &Links<'_>) -> Markup {
    let scope = scope(finding, &finding.root, inline_owned);
    let mut remedies = finding.remedies.iter();
    html! {
        article.card.finding id=(id) data-find=(inline_owned(&finding.environments.join(" "))) {
            h3 {
                span.badge.(finding.severity.to_string()) { (finding.severity) } " "
                (inline_owned(&finding.rule)) " "
                small { (display_location(&finding.location)) }
            }
            @if !scope.is_empty() { p.scope { (scope) } }
            p { (phrase(&finding.message)) }
            @if !finding.related.is_empty() {
                ul.related {
                    @for related in &finding.related {
                        li { code { (display_location(&related.location)) } " " (phrase(&related.message)) }
                    }
                }
            }
            ul.advice {
                @for (_, line) in help_lines(finding) {
                    li {
                        (phrase(&line))
                        @if let Some(remedy) = remedies.next().filter(|it| !it.edits.is_empty()) {
                            pre { (quote::diff(&remedy.edits, str::to_owned).join("\n")) }
                        }
                    }
                }
            }
            @if let Some(links) = links.from(id, &[Kind::Cluster, Kind::Range]) {
                p { "See " (links) }
            }
        }
    }
}
