//! The answer of `akslint size`.

use std::fmt::{self, Write};

use akslint_model::{RangeSize, Sizing};

use crate::formats::json;
use crate::text::page::Page;
use crate::text::paint::Tone;
use crate::text::table::{Content, Table};
use crate::text::words::{count, grouped};
use crate::{Format, Reporter};

impl Reporter {
    /// The text of `sizings`, each for another network mode: JSON, or else for a terminal.
    #[doc(hidden)]
    pub fn render_sizes(&self, sizings: &[Sizing]) -> String {
        let text = match (self.format, sizings) {
            (Format::Json, [only]) => json::render(only),
            (Format::Json, _) => json::render(&sizings),
            _ => human(sizings, self),
        };
        text.unwrap_or_default()
    }
}

fn human(sizings: &[Sizing], options: &Reporter) -> Result<String, fmt::Error> {
    let mut page = Page::new(options.palette, options.width);
    if sizings.len() > 1 {
        side_by_side(sizings).write_text(&mut page, options.palette, options.width)?;
    }
    for sizing in sizings {
        if sizings.len() > 1 {
            writeln!(page)?;
        }
        in_full(&mut page, sizing)?;
    }
    Ok(page.finish())
}

fn side_by_side(sizings: &[Sizing]) -> Table {
    let length = |range: Option<RangeSize>| {
        range.map_or_else(String::new, |it| format!("/{}", it.prefix_length))
    };
    Table::of(sizings)
        .with("network", Content::Words, |it| it.network.to_string())
        .with("max_pods", Content::Figure, |it| grouped(it.max_pods))
        .with("required", Content::Figure, |it| {
            grouped(it.subnet.required)
        })
        .with("subnet", Content::Figure, |it| length(Some(it.subnet)))
        .with("usable", Content::Figure, |it| grouped(it.subnet.usable))
        .with("pod range", Content::Figure, |it| {
            length(it.pod_cidr.or(it.pod_subnet))
        })
        .with("more nodes", Content::Figure, |it| grouped(it.more_nodes))
        .finish()
}

fn in_full(page: &mut Page, sizing: &Sizing) -> fmt::Result {
    let title = format!("{}:", sizing.network);
    let (nodes, pods) = (
        counted(sizing.nodes, "node"),
        counted(sizing.max_pods, "pod"),
    );
    page.paragraph(
        (Tone::Strong, &title),
        (Tone::Plain, &format!("{nodes} of up to {pods}")),
    )?;

    let peak = format!("{nodes} + {} surge", grouped(sizing.surge));
    let sum = match sizing.subnet.per_node {
        1 => peak.clone(),
        _ => format!("({peak}) × (1 + {pods})"),
    };
    range(page, "subnet", &sum, sizing.subnet, "addresses")?;
    if let Some(size) = sizing.pod_cidr {
        range(page, "pod CIDR", &peak, size, "ranges of /24")?;
    }
    if let Some(size) = sizing.pod_subnet {
        let sum = format!("({peak}) × {}", grouped(size.per_node));
        range(page, "pod subnet", &sum, size, "addresses")?;
    }
    let room = match sizing.more_nodes {
        0 => "no more nodes in these ranges".to_owned(),
        more => format!("{} in these ranges", counted(more, "more node")),
    };
    detail(page, (Tone::Faint, "room"), &room)?;
    sizing.broken_limits.iter().try_for_each(|limit| {
        let text = format!("{} [{}]", limit.message, limit.rule);
        let severity = limit.severity;
        detail(page, (severity.into(), &severity.to_string()), &text)
    })
}

fn range(page: &mut Page, name: &str, sum: &str, size: RangeSize, unit: &str) -> fmt::Result {
    let [required, usable, free] = [size.required, size.usable, size.free].map(grouped);
    let length = size.prefix_length;
    let text = format!("/{length}, for {sum} = {required} of {usable} {unit}; {free} to spare");
    detail(page, (Tone::Faint, name), &text)
}

fn detail(page: &mut Page, (tone, name): (Tone, &str), text: &str) -> fmt::Result {
    page.paragraph((tone, &format!("{name:>10}:")), (Tone::Plain, text))
}

fn counted(number: u64, noun: &str) -> String {
    count(usize::try_from(number).unwrap_or(usize::MAX), noun)
}
