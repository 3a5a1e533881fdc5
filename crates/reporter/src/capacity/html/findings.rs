//! The section on what `check` says.

use std::cmp::Reverse;

use akslint_model::{Finding, Report};
use maud::{Markup, html};

use super::parts::phrase;
use crate::cause::Cause;
use crate::describe::{advice, place, plain, scope};
use crate::text::words::count;

pub(super) fn all(report: &Report) -> Markup {
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let causes = Cause::all(report);
    html! {
        @if findings.is_empty() { div.lead { p { "None." } } }
        @for it in findings { (finding(it)) }
        @if !causes.is_empty() {
            details.card {
                summary { (count(report.undecided.len(), "undecided check")) }
                ul.advice {
                    @for cause in causes {
                        li { (phrase(&cause.headline())) " " span.scope { (place(cause.location)) } }
                    }
                }
            }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    let scope = scope(finding, &finding.root, plain);
    html! {
        article.card.finding {
            h3 {
                span.badge.(finding.severity.to_string()) { (finding.severity) } " "
                (plain(&finding.rule)) " "
                small { (place(&finding.location)) }
            }
            @if !scope.is_empty() { p.scope { (scope) } }
            p { (phrase(&finding.message)) }
            ul.advice { @for line in advice(finding) { li { (phrase(&line)) } } }
        }
    }
}
