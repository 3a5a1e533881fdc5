//! Findings with their source lines, for a terminal.

use std::collections::HashSet;
use std::fmt::{self, Write};

use akslint_model::{Finding, Report};

use crate::Reporter;
use crate::cause::Cause;
use crate::comparison::{SUBNETS_TITLE, changed_subnets, subnet_table};
use crate::describe::{advice, place, plain, scope};
use crate::quote::Quotation;
use crate::summary::summary;
use crate::text::escape::inline;
use crate::text::page::Page;
use crate::text::paint::Tone;
use crate::text::words::{list, plural, short_list};

/// Later findings only name their places: nobody reads that far, and drawing takes most of the time.
const MOST_DRAWN: usize = 1_000;

pub(crate) fn render(report: &Report, options: &Reporter) -> Result<String, fmt::Error> {
    let mut page = Page::new(options.palette, options.width);
    if options.verbose {
        discovery(&mut page, report)?;
    }
    for (index, shown) in options.shown(report).into_iter().enumerate() {
        let can_draw = cfg!(feature = "terminal") && index < MOST_DRAWN;
        finding(&mut page, shown, options, can_draw)?;
    }
    let causes = Cause::shown(report, options.verbose);
    let mut told = HashSet::new();
    for cause in &causes {
        if options.verbose {
            cause_in_full(&mut page, cause, &mut told)?;
        } else {
            let text = format!("{} ({})", cause.headline(), place(cause.location));
            page.paragraph((Tone::Advice, &title(cause)), (Tone::Plain, &text))?;
        }
    }
    if !options.verbose && !causes.is_empty() {
        writeln!(page)?;
    }
    if let subnets @ [_, ..] = changed_subnets(report) {
        writeln!(
            page,
            "{}",
            options.palette.paint(Tone::Strong, SUBNETS_TITLE)
        )?;
        subnet_table(subnets, str::to_owned).write_text(
            &mut page,
            options.palette,
            options.width,
        )?;
        writeln!(page)?;
    }
    writeln!(
        page,
        "{}",
        summary(report, options.verbose, options.palette)
    )?;
    Ok(page.finish())
}

/// Each run, and each var file that no run uses.
fn discovery(page: &mut Page, report: &Report) -> fmt::Result {
    if let Some(config) = &report.config {
        page.paragraph((Tone::Faint, "config:"), (Tone::Plain, &inline(config)))?;
    }
    for run in &report.runs {
        let mut text = format!("root {}", inline(&run.root));
        if let Some(environment) = &run.environment {
            write!(text, ", environment {}", inline(environment))?;
        }
        let files: Vec<_> = run.var_files.iter().map(|file| inline(file)).collect();
        if !files.is_empty() && run.var_files != run.environment.as_slice() {
            write!(text, ", with {}", list(&files))?;
        }
        page.paragraph((Tone::Faint, "run:"), (Tone::Plain, &text))?;
    }
    for unclaimed in &report.unclaimed_var_files {
        let text = format!("{}: {}", inline(&unclaimed.file), inline(&unclaimed.reason));
        page.paragraph((Tone::Faint, "not used:"), (Tone::Plain, &text))?;
    }
    if !report.runs.is_empty() || !report.unclaimed_var_files.is_empty() {
        writeln!(page)?;
    }
    Ok(())
}

fn finding(page: &mut Page, finding: &Finding, options: &Reporter, can_draw: bool) -> fmt::Result {
    let title = format!("{}[{}]:", finding.severity, inline(&finding.rule));
    let message = inline(&finding.message);
    page.paragraph((finding.severity.into(), &title), (Tone::Strong, &message))?;
    detail(page, "in", &scope(finding, &finding.root, plain))?;

    let quotation = Quotation::new(finding, options.width, can_draw);
    for place in &quotation.unquoted {
        detail(page, "at", place)?;
    }
    #[cfg(feature = "terminal")]
    page.write_str(&quotation.source.draw(finding.severity, options.palette)?)?;

    for line in advice(finding) {
        help(page, &line)?;
    }
    writeln!(page)
}

/// `told` holds the tables that earlier causes asked for, which must not be pasted twice.
fn cause_in_full<'a>(
    page: &mut Page,
    cause: &Cause<'a>,
    told: &mut HashSet<&'a str>,
) -> fmt::Result {
    let reason = inline(cause.reason);
    page.paragraph((Tone::Advice, &title(cause)), (Tone::Strong, &reason))?;
    detail(page, "at", &place(cause.location))?;

    let mut roots = cause.distinct(|check| [&check.root]);
    if roots == ["."] {
        roots.clear();
    }
    let mut scope = vec![short_list(&cause.distinct(|check| [&check.resource]))];
    let environments = cause.distinct(|check| &check.environments);
    for (noun, names) in [("root", roots), ("environment", environments)] {
        if !names.is_empty() {
            scope.push(format!(
                "{} {}",
                plural(names.len(), noun),
                short_list(&names)
            ));
        }
    }
    scope.retain(|part| !part.is_empty());
    detail(page, "in", &scope.join(", "))?;
    if !cause.hides_cluster() {
        let rules = cause.distinct(|check| [&check.rule]);
        detail(page, &plural(rules.len(), "rule"), &list(&rules))?;
    }

    let mut additions = cause.additions();
    let has_additions = !additions.is_empty();
    additions.retain(|text| !text.starts_with('[') || told.insert(text));
    match cause.help().and_then(|help| help.lines().next()) {
        Some(_) if has_additions && additions.is_empty() => help(page, "as above")?,
        Some(line) => help(page, &inline(line))?,
        None => {}
    }
    // These are to be pasted into a file, so they are not wrapped.
    for line in additions.join("\n\n").lines().map(inline) {
        writeln!(page, "{}", format!("          {line}").trim_end())?;
    }
    writeln!(page)
}

fn title(cause: &Cause<'_>) -> String {
    format!("{}:", cause.title())
}

fn detail(page: &mut Page, name: &str, text: &str) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    let lead = format!("{name:>6}:");
    page.paragraph((Tone::Faint, &lead), (Tone::Plain, text))
}

fn help(page: &mut Page, text: &str) -> fmt::Result {
    page.paragraph((Tone::Advice, "  help:"), (Tone::Plain, text))
}
