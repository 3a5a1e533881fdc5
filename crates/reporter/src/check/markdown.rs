//! Markdown for a pull request comment or a job summary.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use akslint_model::sort::StableSort;
use akslint_model::text::Grouped;
use akslint_model::{Finding, Report};

use super::options::Options;
use crate::capacity::what_if;
use crate::ci::{TopLevel, capped_related};
use crate::describe::changes::disruption;
use crate::describe::finding::{help_lines, scope};
use crate::describe::summary::plain_summary;
use crate::quote;
use crate::review;
use crate::text::markdown::{code, prose, push_if_it_fits};

pub(super) fn render(report: &Report, options: &Options) -> Result<String, fmt::Error> {
    let top_level = &options.top_level;
    let mut findings = options.visible_findings(report);
    findings.stable_sort_by_key(|finding| Reverse(finding.severity));
    let groups = options.visible_undecided(report);
    let mut changes = review::markdown_sections(report, &|root| top_level.path(root));
    changes.extend(what_if::markdown_sections(report));
    let mut remaining = findings.len() + groups.len() + changes.len();

    let findings = findings
        .iter()
        .map(|finding| finding_section(finding, top_level));
    let groups = groups.iter().enumerate().map(|(index, group)| {
        let heading = if index == 0 {
            "\n### Undecided\n\n"
        } else {
            ""
        };
        let location = code(&top_level.display_location(group.location));
        Ok(format!(
            "{heading}- {location}: {}\n",
            prose(&group.headline())
        ))
    });

    let summary = plain_summary(report, options.verbose);
    let mut out = format!("## akslint\n\n{summary}\n");
    if let Some(disruption) = disruption(report) {
        writeln!(out, "\n**{disruption}.**")?;
    }
    for part in findings.chain(groups).chain(changes) {
        let part: String = part?;
        if !push_if_it_fits(&mut out, &part) {
            let remaining = Grouped(remaining as u64);
            writeln!(
                out,
                "\n{remaining} more did not fit; run `akslint check` to see all."
            )?;
            break;
        }
        remaining -= 1;
    }
    Ok(out)
}

fn finding_section(finding: &Finding, top_level: &TopLevel) -> Result<String, fmt::Error> {
    let mut out = String::new();
    let (rule, location) = (
        code(&finding.rule),
        code(&top_level.display_location(&finding.location)),
    );
    writeln!(out, "\n### {}: {rule} at {location}", finding.severity)?;
    writeln!(out, "\n{}", prose(&finding.message))?;

    let scope = scope(finding, &top_level.path(&finding.root), code);
    let mut items = Vec::from_iter((!scope.is_empty()).then(|| format!("In {scope}")));
    let (related, more) = capped_related(finding);
    items.extend(related.iter().map(|related| {
        let location = code(&top_level.display_location(&related.location));
        format!("{location}: {}", prose(&related.message))
    }));
    items.extend(more);
    // The help starts with one line for each remedy.
    let mut remedies = finding.remedies.iter();
    for (kind, line) in help_lines(finding) {
        let title = if kind == "help" { "Help" } else { "Note" };
        let mut item = format!("**{title}:** {}", prose(&line));
        if let Some(remedy) = remedies.next().filter(|remedy| !remedy.edits.is_empty()) {
            let lines = quote::diff(&remedy.edits, |path| top_level.path(path));
            write!(item, "\n  ```diff\n  {}\n  ```", lines.join("\n  "))?;
        }
        items.push(item);
    }
    if !items.is_empty() {
        writeln!(out, "\n- {}", items.join("\n- "))?;
    }
    Ok(out)
}
