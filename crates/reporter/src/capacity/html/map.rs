//! The address map of each virtual network: a strip to scale, and a tile for each range.

use akslint_model::{Cidr, Collision, Fit, MappedRange, NetworkMap, RangeKind, Usage};
use maud::{Markup, html};

use super::parts::{alert, gauge, heading, legend};
use super::strip::{self, Span};
use crate::capacity::merged::Merged;
use crate::capacity::outline::Outline;
use crate::capacity::phrases;
use crate::describe::plain;
use crate::text::words::grouped;

/// Beyond this many, the tiles that do not stand out are folded away.
const MOST_TILES: usize = 30;
const STRIP_KEYS: [(&str, &str); 3] = [
    ("block", "subnet with pools"),
    ("block plain", "other subnet"),
    ("vacant", "no known subnet"),
];

/// A range as the page shows it.
pub(super) struct Plot<'a> {
    /// The id of its tile.
    pub(super) id: String,
    pub(super) range: &'a MappedRange,
    pub(super) span: Option<Span>,
    pub(super) usage: Option<&'a Usage>,
    pub(super) collides: bool,
}

impl Plot<'_> {
    pub(super) fn name(&self) -> String {
        plain(self.range.name.as_ref().unwrap_or(&self.range.resource))
    }

    /// `subnet nodes 10.0.0.0/22`
    pub(super) fn title(&self) -> String {
        format!("{} {} {}", self.kind(), self.name(), self.prefix())
    }

    pub(super) fn stands_out(&self) -> bool {
        self.usage.is_some() || self.collides
    }

    pub(super) fn class(&self) -> &'static str {
        match self.usage {
            Some(usage) if usage.fit > Fit::Unknown => "over",
            _ if self.collides => "clash",
            Some(_) => "within",
            None => "plain",
        }
    }

    fn kind(&self) -> &'static str {
        match self.range.kind {
            RangeKind::Peer => "peer",
            RangeKind::PodCidr => "pod CIDR of",
            RangeKind::ServiceCidr => "service CIDR of",
            _ => "subnet",
        }
    }

    fn prefix(&self) -> String {
        let prefix = self.range.prefix;
        prefix.map_or_else(|| "(unknown or hidden)".to_owned(), |it| it.to_string())
    }
}

pub(super) fn all(outline: &Outline<'_>) -> Markup {
    let networks = outline.networks();
    html! {
        @if !networks.is_empty() {
            div.lead {
                // The script shows it, since it does nothing without.
                search hidden {
                    label for="find" { "Find" }
                    input #find type="search" placeholder="name, address or range" autocomplete="off";
                    output for="find" {}
                }
                (legend(&STRIP_KEYS))
            }
        }
        @for (at, it) in networks.iter().enumerate() {
            (network(it, &plots(outline, at, it)))
        }
    }
}

fn plots<'a>(outline: &Outline<'a>, number: usize, network: &'a NetworkMap) -> Vec<Plot<'a>> {
    let subnets = &outline.capacity.subnets;
    let plots = network.ranges.iter().enumerate().map(|(at, range)| Plot {
        id: format!("range-{number}-{at}"),
        range,
        span: range.prefix.and_then(Span::of),
        // The figures count IPv4 addresses.
        usage: (range.subnet.map(|at| &subnets[at].usage))
            .filter(|_| range.prefix.is_none_or(|it| it.address.is_ipv4())),
        collides: false,
    });
    let mut plots: Vec<_> = plots.collect();
    let collisions = network.collisions.iter();
    for at in collisions
        .flat_map(|it| [Some(it.range), it.with])
        .flatten()
    {
        if let Some(plot) = plots.get_mut(at) {
            plot.collides = true;
        }
    }
    plots
}

fn network(network: &Merged<NetworkMap>, plots: &[Plot<'_>]) -> Markup {
    let space: Vec<_> = network.address_space.iter().map(Cidr::to_string).collect();
    let space = match space.as_slice() {
        [] => "address space unknown".to_owned(),
        space => space.join(", "),
    };
    let name = plain(network.name.as_ref().unwrap_or(&network.resource));
    let resource = network.name.as_ref().map(|_| network.resource.as_str());
    let (subnets, around): (Vec<_>, Vec<_>) =
        (plots.iter()).partition(|it| it.range.kind == RangeKind::Subnet);

    let free = network.free.as_deref().unwrap_or_default();
    let is_adjacent =
        |a: &Cidr, b: &Cidr| Span::of(*a).map(|it| it.end) == Span::of(*b).map(|it| it.start);
    let gaps = free
        .chunk_by(is_adjacent)
        .map(|it| (Some(it[0]), false, gap(it)));
    let taken = subnets
        .iter()
        .map(|it| (it.range.prefix, it.stands_out(), tile(network, it)));
    let mut tiles: Vec<_> = taken.chain(gaps).collect();
    tiles.sort_by_key(|&(prefix, ..)| (prefix.is_none(), prefix));
    let is_long = tiles.len() > MOST_TILES;
    let (open, folded): (Vec<_>, Vec<_>) = tiles
        .into_iter()
        .partition(|&(_, stands_out, _)| stands_out || !is_long);

    html! {
        article.card.network {
            (heading(&html! { (name) }, &space, &network.scope(resource, plain)))
            @for whole in network.address_space.iter().copied().filter_map(Span::of) {
                (strip::draw(whole, plots))
            }
            @if !network.collisions.is_empty() {
                ul.collisions {
                    @for it in &network.collisions { (collision(*it, plots)) }
                }
            }
            ul.tiles { @for (.., tile) in open { (tile) } }
            @if !folded.is_empty() {
                details.folded {
                    summary { (grouped(folded.len() as u64)) " other subnets and free stretches" }
                    ul.tiles { @for (.., tile) in folded { (tile) } }
                }
            }
            @if network.free.is_none() {
                p.scope { "Free blocks are not shown, since not every range here is known." }
            }
            @if !around.is_empty() {
                ul.around { @for plot in around { (chip(plot)) } }
            }
        }
    }
}

fn tile(network: &NetworkMap, plot: &Plot<'_>) -> Markup {
    let range = plot.range;
    let origin = phrases::origin(&network.root, &range.root, range.environment.as_deref());
    html! {
        li.(plot.class()) id=(plot.id) title=(plain(&range.resource)) data-range=(bounds(plot.span)) {
            b { (plot.name()) }
            code { (plot.prefix()) }
            @if let Some(usage) = plot.usage {
                (gauge(usage))
                span.verdict { (phrases::spare(usage)) }
            }
            @if plot.collides { span.mark { (alert()) "collides" } }
            @if !origin.is_empty() { small { "from " (plain(&origin)) } }
        }
    }
}

/// Free blocks that follow one another.
fn gap(blocks: &[Cidr]) -> Markup {
    let spans = blocks.iter().copied().filter_map(Span::of);
    let span = spans.reduce(|first, next| Span {
        end: next.end,
        ..first
    });
    let largest = blocks.iter().min_by_key(|it| it.length);
    html! {
        li.free data-range=(bounds(span)) {
            b { (grouped(span.map_or(0, Span::size))) " free" }
            @if let [only] = blocks {
                code { (only) }
            } @else if let (Some(span), Some(largest)) = (span, largest) {
                code { "from " (span.ends()[0]) }
                details {
                    summary { (blocks.len()) " blocks, up to a /" (largest.length) }
                    @for block in blocks { code { (block) } " " }
                }
            }
        }
    }
}

fn chip(plot: &Plot<'_>) -> Markup {
    html! {
        li.(plot.class()) id=(plot.id) title=(plain(&plot.range.resource)) data-range=(bounds(plot.span)) {
            @if plot.collides { (alert()) }
            (plot.kind()) " " b { (plot.name()) } " " code { (plot.prefix()) }
        }
    }
}

fn collision(collision: Collision, plots: &[Plot<'_>]) -> Markup {
    let link = |plot: &Plot<'_>| html! { a href={ "#" (plot.id) } { (plot.title()) } };
    html! {
        @if let Some(plot) = plots.get(collision.range) {
            li {
                (alert()) (link(plot))
                @match collision.with.and_then(|at| plots.get(at)) {
                    Some(other) => { " overlaps " (link(other)) }
                    None if plot.range.kind == RangeKind::Subnet => " lies outside the address space",
                    None => " overlaps the address space",
                }
            }
        }
    }
}

/// What the script compares an address with.
fn bounds(span: Option<Span>) -> String {
    span.map_or_else(String::new, |it| format!("{} {}", it.start, it.end))
}
