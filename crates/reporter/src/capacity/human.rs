//! Bars and tables for a terminal.

use std::fmt::{self, Write};

use akslint_model::{ClusterCapacity, Fit, Usage};

use super::merged::Merged;
use super::outline::{Outline, leading, name};
use super::{bar, phrases, tables};
use crate::Reporter;
use crate::describe::plain;
use crate::text::escape::inline;
use crate::text::layout::{columns, wrap};
use crate::text::page::Page;
use crate::text::paint::{Palette, Tone};
use crate::text::table::Table;

const LEGEND: &str = "█ at full autoscale, ▒ surge, · free, ? unknown, > past the limit.";
/// The width of the widest percentage, `≥133%`.
const PERCENTAGE: usize = 5;
const GAP: usize = 2;
const SHORTEST_BAR: usize = 6;

struct Writer {
    page: Page,
    palette: Palette,
    width: usize,
}

pub(super) fn render(outline: &Outline<'_>, options: &Reporter) -> Result<String, fmt::Error> {
    let (palette, width) = (options.palette, options.width);
    let page = Page::new(palette, width);
    let mut out = Writer {
        page,
        palette,
        width,
    };
    for cluster in &outline.clusters {
        out.cluster(cluster)?;
    }
    for subnet in &outline.shared_subnets {
        let usage = &subnet.usage;
        let scope = subnet.place(usage.resource.as_deref(), plain);
        out.heading(&phrases::title(usage), "", &scope)?;
        out.gauge(usage, out.bar(), &[phrases::figures(usage)])?;
        out.table(&tables::shares(subnet))?;
    }
    for vcpus in &outline.vcpus {
        let title = format!("vCPUs in {}", phrases::region(vcpus));
        out.heading(&title, "", &vcpus.place(None, plain))?;
        out.table(&tables::vcpus(vcpus))?;
    }
    // A terminal shows the end of a long report.
    if outline.clusters.len() > 1 {
        out.overview(outline)?;
    }

    let report = &outline.capacity.report;
    for omission in phrases::omissions(report) {
        let (lead, text) = ((Tone::Warning, "not counted:"), text(&omission));
        out.page.paragraph(lead, (Tone::Plain, &text))?;
    }
    if !outline.clusters.is_empty() || !outline.shared_subnets.is_empty() {
        out.lines(Tone::Faint, LEGEND)?;
        out.lines(Tone::Faint, phrases::MORE_NODES)?;
    }
    for line in phrases::closing(report) {
        out.lines(Tone::Plain, &line)?;
    }
    Ok(out.page.finish())
}

impl Writer {
    fn overview(&mut self, outline: &Outline<'_>) -> fmt::Result {
        self.lines(Tone::Strong, "The limit that each cluster meets first")?;
        let rows: Vec<_> = (outline.clusters.iter().zip(outline.labels()))
            .filter_map(|(cluster, label)| {
                let usage = leading(cluster)?;
                let cells = [label, phrases::short_title(usage), phrases::room(usage)];
                Some((usage, cells.map(|cell| text(&cell))))
            })
            .collect();
        let widest = |at: usize| rows.iter().map(|(_, cells)| columns(&cells[at])).max();
        let widths = [0, 1, 2].map(|at| widest(at).unwrap_or(0) + GAP);
        // The bars give way, so that the words can stand in columns.
        let beside = GAP + 1 + PERCENTAGE + widths.iter().sum::<usize>();
        let spare = self.width.saturating_sub(beside);
        for (usage, cells) in rows {
            if spare >= SHORTEST_BAR {
                let padded = (cells.iter().zip(widths))
                    .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - columns(cell))));
                self.gauge(usage, self.bar().min(spare), &[padded.collect()])?;
            } else {
                let [label, limit, room] = cells;
                self.gauge(usage, self.bar(), &[label, format!("{limit}, {room}")])?;
            }
        }
        writeln!(self.page)
    }

    fn cluster(&mut self, cluster: &Merged<ClusterCapacity>) -> fmt::Result {
        let resource = cluster
            .resource
            .as_deref()
            .filter(|_| cluster.name.is_some());
        let title = format!("cluster {}", name(cluster));
        let scope = cluster.place(resource, plain);
        self.heading(&title, &phrases::traits(cluster), &scope)?;
        self.detail("tightest", &phrases::first_limit(cluster))?;
        self.detail("pods", &phrases::pod_ceiling(cluster))?;
        for reason in phrases::unknowns(cluster) {
            self.detail("unknown", reason)?;
        }
        for usage in &cluster.limits {
            self.gauge(
                usage,
                self.bar(),
                &[phrases::title(usage), phrases::figures(usage)],
            )?;
        }
        self.table(&tables::pools(cluster))
    }

    fn heading(&mut self, title: &str, traits: &str, scope: &[String]) -> fmt::Result {
        match traits {
            "" => self.lines(Tone::Strong, &text(title))?,
            _ => self.lines(Tone::Strong, &text(&format!("{title} ({traits})")))?,
        }
        match scope {
            [] => Ok(()),
            _ => self.beside((Tone::Faint, "       in:"), 1, scope, ", "),
        }
    }

    fn gauge(&mut self, usage: &Usage, steps: usize, parts: &[String]) -> fmt::Result {
        let tone = match usage.fit {
            Fit::Fits => Tone::Plain,
            Fit::Unknown => Tone::Faint,
            Fit::NoRoomToUpgrade => Tone::Warning,
            _ => Tone::Error,
        };
        let (bar, percentage) = (bar::drawn(usage, steps), bar::percentage(usage));
        let lead = format!("  {bar} {percentage:>PERCENTAGE$}");
        self.beside((tone, &lead), GAP, parts, ": ")
    }

    /// `lead`, and beside it `parts`: on one line if they fit, and else one below the other.
    fn beside(
        &mut self,
        (tone, lead): (Tone, &str),
        gap: usize,
        parts: &[String],
        separator: &str,
    ) -> fmt::Result {
        write!(self.page, "{}", self.palette.paint(tone, lead))?;
        let mut parts: Vec<_> = parts.iter().map(|part| text(part.trim_end())).collect();
        let (hang, joined) = (columns(lead) + gap, parts.join(separator));
        let room = self.width - hang;
        if columns(&joined) <= room {
            parts = vec![joined];
        }
        let lines = parts.iter().flat_map(|part| wrap(part, room));
        for (index, line) in lines.enumerate() {
            let indent = if index == 0 { gap } else { hang };
            writeln!(self.page, "{:indent$}{line}", "")?;
        }
        Ok(())
    }

    fn bar(&self) -> usize {
        match self.width {
            ..60 => SHORTEST_BAR,
            60..100 => 10,
            _ => 20,
        }
    }

    fn table(&mut self, table: &Table) -> fmt::Result {
        table.write_text(&mut self.page, self.palette, self.width)?;
        writeln!(self.page)
    }

    fn detail(&mut self, name: &str, phrase: &str) -> fmt::Result {
        let lead = format!("{name:>9}:");
        self.page
            .paragraph((Tone::Faint, &lead), (Tone::Plain, &text(phrase)))
    }

    fn lines(&mut self, tone: Tone, text: &str) -> fmt::Result {
        let mut lines = wrap(text, self.width).into_iter();
        lines.try_for_each(|line| writeln!(self.page, "{}", self.palette.paint(tone, line)))
    }
}

/// A phrase for the terminal, where the layout already sets names apart.
fn text(phrase: &str) -> String {
    inline(phrase).replace('`', "")
}
