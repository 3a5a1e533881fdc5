//! The section with the findings and undecided checks of `akslint check`.

use std::cmp::Reverse;

use akslint_model::text::counted;
use akslint_model::{Finding, Report};
use maud::{Markup, html};

use super::parts::phrase;
use crate::describe::finding::{help_lines, scope};
use crate::describe::location::display_location;
use crate::describe::undecided::UndecidedGroup;
use crate::text::escape::inline_owned;

pub(super) fn all(report: &Report) -> Markup {
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let groups = UndecidedGroup::all(report);
    html! {
        @if findings.is_empty() { div.lead { p { "None." } } }
        @for finding in findings { (card(finding)) }
        @if !groups.is_empty() {
            details.card {
                summary { (counted(report.undecided.len() as u64, "undecided check")) }
                ul.advice {
                    @for group in groups {
                        li { (phrase(&group.headline())) " " span.scope { (display_location(group.location)) } }
                    }
                }
            }
        }
    }
}

fn card(finding: &Finding) -> Markup {
    let scope = scope(finding, &finding.root, inline_owned);
    html! {
        article.card.finding {
            h3 {
                span.badge.(finding.severity.to_string()) { (finding.severity) } " "
                (inline_owned(&finding.rule)) " "
                small { (display_location(&finding.location)) }
            }
            @if !scope.is_empty() { p.scope { (scope) } }
            p { (phrase(&finding.message)) }
            ul.advice { @for (_, line) in help_lines(finding) { li { (phrase(&line)) } } }
        }
    }
}
