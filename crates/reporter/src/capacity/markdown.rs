//! Markdown for a pull request comment or a job summary.

use std::fmt::{self, Write};

use akslint_model::{ClusterCapacity, RegionVcpus, SubnetCapacity, Usage};

use super::merged::Merged;
use super::outline::{Outline, leading, name};
use super::{bar, phrases, tables};
use crate::formats::markdown::LONGEST;
use crate::text::escape::defuse_commands;
use crate::text::markdown::{code, prose};
use crate::text::table::Content::{Figure, Name, Words};
use crate::text::table::Table;
use crate::text::words::count;

const BAR: usize = 10;
/// Leaves most of a comment to the sections below the overview.
const MOST_ROWS: usize = 100;

type Section = Result<String, fmt::Error>;

pub(super) fn render(outline: &Outline<'_>) -> Section {
    let report = &outline.capacity.report;
    let omissions = phrases::omissions(report).into_iter();
    let sections: Vec<_> = omissions
        .map(|it| Ok(format!("\n**Not counted:** {}\n", prose(&it))))
        .chain((outline.clusters.len() > 1).then(|| overview(outline)))
        .chain(outline.clusters.iter().map(cluster))
        .chain(outline.shared_subnets.iter().map(subnet))
        .chain(outline.vcpus.iter().map(vcpus))
        .collect::<Result<_, _>>()?;

    let mut out = format!(
        "## akslint capacity\n\n{}\n",
        phrases::closing(report).join(" ")
    );
    if !outline.clusters.is_empty() || !outline.shared_subnets.is_empty() {
        let legend = "`█` at full autoscale, `▒` surge, `·` free, `?` unknown, `>` past the limit.";
        writeln!(out, "\n{legend} {}", phrases::MORE_NODES)?;
    }
    for (at, section) in sections.iter().enumerate() {
        let section = defuse_commands(section);
        if out.len() + section.len() > LONGEST {
            let left = count(sections.len() - at, "more section");
            writeln!(
                out,
                "\n{left} did not fit; run `akslint capacity` to see all."
            )?;
            break;
        }
        out += &section;
    }
    Ok(out)
}

fn overview(outline: &Outline<'_>) -> Section {
    let rows: Vec<_> = (outline.clusters.iter().zip(outline.labels()))
        .filter_map(|(cluster, label)| Some((label, leading(cluster)?)))
        .collect();
    let mut out = "\n".to_owned();
    Table::of(&rows[..rows.len().min(MOST_ROWS)])
        .with("cluster", Name, |(label, _)| label.clone())
        .with("meets first", Words, |(_, it)| phrases::short_title(it))
        .with("fill", Name, |(_, it)| bar::drawn(it, BAR))
        .with("used", Figure, |(_, it)| bar::percentage(it))
        .with("room", Words, |(_, it)| phrases::room(it))
        .finish()
        .write_markdown(&mut out)?;
    if let more @ 1.. = rows.len().saturating_sub(MOST_ROWS) {
        writeln!(out, "\nAnd {}.", count(more, "more cluster"))?;
    }
    Ok(out)
}

fn cluster(cluster: &Merged<ClusterCapacity>) -> Section {
    let resource = cluster
        .resource
        .as_deref()
        .filter(|_| cluster.name.is_some());
    let mut out = heading(
        &format!("Cluster {}", code(name(cluster))),
        &cluster.scope(resource, code),
    );
    let facts = [
        ("Setup", phrases::traits(cluster)),
        ("Meets first", phrases::first_limit(cluster)),
        ("Pods", phrases::pod_ceiling(cluster)),
    ];
    let unknowns = phrases::unknowns(cluster).into_iter();
    let unknowns = unknowns.map(|reason| ("Unknown", reason.to_owned()));
    for (name, fact) in facts.into_iter().chain(unknowns) {
        if !fact.is_empty() {
            writeln!(out, "- **{name}:** {}", prose(&fact))?;
        }
    }
    for table in [gauges(&cluster.limits), tables::pools(cluster)] {
        out.push('\n');
        table.write_markdown(&mut out)?;
    }
    Ok(out)
}

fn subnet(subnet: &Merged<SubnetCapacity>) -> Section {
    let usage = &subnet.usage;
    let mut out = heading(
        &format!("Pools on {}", prose(&phrases::title(usage))),
        &subnet.scope(usage.resource.as_deref(), code),
    );
    gauges(std::slice::from_ref(usage)).write_markdown(&mut out)?;
    out.push('\n');
    tables::shares(subnet).write_markdown(&mut out)?;
    Ok(out)
}

fn vcpus(vcpus: &Merged<RegionVcpus>) -> Section {
    let title = format!("vCPUs in {}", prose(&phrases::region(vcpus)));
    let mut out = heading(&title, &vcpus.scope(None, code));
    tables::vcpus(vcpus).write_markdown(&mut out)?;
    Ok(out)
}

fn heading(title: &str, scope: &str) -> String {
    match scope {
        "" => format!("\n### {title}\n\n"),
        _ => format!("\n### {title}\n\nIn {scope}\n\n"),
    }
}

fn gauges(usages: &[Usage]) -> Table {
    Table::of(usages)
        .with("limit", Words, phrases::title)
        .with("fill", Name, |it| bar::drawn(it, BAR))
        .with("used", Figure, bar::percentage)
        .with("figures", Words, phrases::figures)
        .finish()
}
