//! Markdown for a pull request comment or a job summary.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use akslint_model::{Finding, Report, SubnetChange};

use crate::Reporter;
use crate::cause::Cause;
use crate::ci::{MOST_RELATED, TopLevel};
use crate::comparison::{SUBNETS_TITLE, changed_subnets, subnet_table};
use crate::describe::{advice, scope};
use crate::summary::plain_summary;
use crate::text::escape::defuse_commands;
use crate::text::markdown::{code, prose};
use crate::text::words::{count, grouped};

/// A GitHub comment holds 65,536 characters. The rest is for the last line and the caller's own.
pub(crate) const LONGEST: usize = 60_000;
const MOST_SUBNETS: usize = 50;

pub(crate) fn render(report: &Report, options: &Reporter) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let mut findings = options.shown(report);
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let causes = Cause::shown(report, options.verbose);
    let subnets = changed_subnets(report);
    let table = (!subnets.is_empty()).then(|| subnet_section(subnets, top_level));
    let mut left = findings.len() + causes.len() + table.iter().len();

    let findings = findings.iter().map(|finding| section(finding, top_level));
    let causes = causes.iter().enumerate().map(|(index, cause)| {
        let heading = if index == 0 {
            "\n### Undecided\n\n"
        } else {
            ""
        };
        let place = code(&top_level.place(cause.location));
        Ok(format!(
            "{heading}- {place}: {}\n",
            prose(&cause.headline())
        ))
    });

    let summary = plain_summary(report, options.verbose);
    let mut out = format!("## akslint\n\n{summary}\n");
    for part in findings.chain(causes).chain(table) {
        let part = defuse_commands(&part?);
        if out.len() + part.len() > LONGEST {
            let left = grouped(left as u64);
            writeln!(
                out,
                "\n{left} more did not fit; run `akslint check` to see all."
            )?;
            break;
        }
        out += &part;
        left -= 1;
    }
    Ok(out)
}

fn subnet_section(subnets: &[SubnetChange], top_level: &TopLevel) -> Result<String, fmt::Error> {
    let (shown, rest) = subnets.split_at(subnets.len().min(MOST_SUBNETS));
    let mut out = format!("\n### {SUBNETS_TITLE}\n\n");
    subnet_table(shown, |root| top_level.path(root)).write_markdown(&mut out)?;
    if !rest.is_empty() {
        writeln!(out, "\nAnd {}.", count(rest.len(), "more subnet"))?;
    }
    Ok(out)
}

fn section(finding: &Finding, top_level: &TopLevel) -> Result<String, fmt::Error> {
    let mut out = String::new();
    let (rule, place) = (
        code(&finding.rule),
        code(&top_level.place(&finding.location)),
    );
    writeln!(out, "\n### {}: {rule} at {place}", finding.severity)?;
    writeln!(out, "\n{}", prose(&finding.message))?;

    let scope = scope(finding, &top_level.path(&finding.root), code);
    let mut items = Vec::from_iter((!scope.is_empty()).then(|| format!("In {scope}")));
    items.extend(finding.related.iter().take(MOST_RELATED).map(|related| {
        let place = code(&top_level.place(&related.location));
        format!("{place}: {}", prose(&related.message))
    }));
    if let more @ 1.. = finding.related.len().saturating_sub(MOST_RELATED) {
        items.push(count(more, "more place"));
    }
    items.extend(advice(finding).map(|line| format!("**Help:** {}", prose(&line))));
    if !items.is_empty() {
        writeln!(out, "\n- {}", items.join("\n- "))?;
    }
    Ok(out)
}
