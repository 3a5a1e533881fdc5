//! The address map of each virtual network: a strip to scale, and a tile for each range.

use akslint_model::sort::StableSort;
use akslint_model::text::Grouped;
use akslint_model::{Cidr, Collision, Fit, MappedRange, NetworkMap, RangeKind, Usage};
use maud::{Markup, html};

use super::links::{Anchor, Kind, Links};
use super::parts::{alert, gauge, heading, legend, search_terms};
use super::strip::{self, Span};
use crate::capacity::merged::Merged;
use crate::capacity::outline::Outline;
use crate::capacity::phrases;
use crate::text::escape::inline_owned;

/// Beyond this many, the tiles with neither pools nor a collision are folded away.
const MAX_TILES: usize = 30;
const STRIP_KEYS: [(&str, &str); 3] = [
    ("block", "subnet with pools"),
    ("block plain", "other subnet"),
    ("vacant", "no known subnet"),
];

/// A range as the page shows it.
pub(super) struct RangeView<'a> {
    /// The id of its tile.
    pub(super) id: String,
    pub(super) range: &'a MappedRange,
    pub(super) span: Option<Span>,
    pub(super) usage: Option<&'a Usage>,
    pub(super) collides: bool,
}

impl RangeView<'_> {
    pub(super) fn name(&self) -> String {
        inline_owned(self.range.name.as_ref().unwrap_or(&self.range.resource))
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
        prefix.map_or_else(
            || "(unknown or hidden)".to_owned(),
            |prefix| prefix.to_string(),
        )
    }
}

/// Each of `networks`, with its ranges as the page shows them.
pub(super) struct Maps<'a>(Vec<(&'a Merged<NetworkMap>, Vec<RangeView<'a>>)>);

impl<'a> Maps<'a> {
    pub(super) fn new(outline: &Outline<'a>, networks: &'a [Merged<NetworkMap>]) -> Self {
        let networks = networks.iter().enumerate();
        Self(
            networks
                .map(|(at, map)| (map, views(outline, at, map)))
                .collect(),
        )
    }

    pub(super) fn anchors(&self) -> impl Iterator<Item = Anchor<'a>> {
        self.0.iter().flat_map(|&(network, ref views)| {
            views.iter().map(move |view| {
                let MappedRange {
                    root,
                    environment,
                    resource,
                    ..
                } = view.range;
                Anchor {
                    kind: Kind::Range,
                    id: view.id.clone(),
                    label: view.title(),
                    resources: network
                        .keys(root, environment.as_deref(), resource)
                        .collect(),
                }
            })
        })
    }

    pub(super) fn draw(&self, links: &Links<'_>) -> Markup {
        html! {
            @if !self.0.is_empty() { div.lead { (legend(&STRIP_KEYS)) } }
            @for (map, views) in &self.0 { (network(map, views, links)) }
        }
    }
}

fn views<'a>(outline: &Outline<'a>, number: usize, network: &'a NetworkMap) -> Vec<RangeView<'a>> {
    let subnets = &outline.capacity.subnets;
    let views = network
        .ranges
        .iter()
        .enumerate()
        .map(|(at, range)| RangeView {
            id: format!("range-{number}-{at}"),
            range,
            span: range.prefix.and_then(Span::of),
            // A `Usage` counts IPv4 addresses, so an IPv6 range gets none.
            usage: (range.subnet.map(|at| &subnets[at].usage))
                .filter(|_| range.prefix.is_none_or(|prefix| prefix.address.is_ipv4())),
            collides: false,
        });
    let mut views: Vec<_> = views.collect();
    let collisions = network.collisions.iter();
    for at in collisions
        .flat_map(|collision| [Some(collision.range), collision.with])
        .flatten()
    {
        if let Some(view) = views.get_mut(at) {
            view.collides = true;
        }
    }
    views
}

fn network(network: &Merged<NetworkMap>, views: &[RangeView<'_>], links: &Links<'_>) -> Markup {
    let space: Vec<_> = network.address_space.iter().map(Cidr::to_string).collect();
    let space = match space.as_slice() {
        [] => "address space unknown".to_owned(),
        space => space.join(", "),
    };
    let name = inline_owned(network.name.as_ref().unwrap_or(&network.resource));
    let resource = network.name.as_ref().map(|_| network.resource.as_str());
    let (subnets, around): (Vec<_>, Vec<_>) =
        (views.iter()).partition(|view| view.range.kind == RangeKind::Subnet);

    let free = network.free.as_deref().unwrap_or_default();
    let is_adjacent = |one: &Cidr, next: &Cidr| {
        Span::of(*one).map(|span| span.end) == Span::of(*next).map(|span| span.start)
    };
    let gaps = free
        .chunk_by(is_adjacent)
        .map(|blocks| (Some(blocks[0]), false, gap(blocks)));
    let taken = subnets.iter().map(|view| {
        (
            view.range.prefix,
            view.stands_out(),
            tile(network, view, links),
        )
    });
    let mut tiles: Vec<_> = taken.chain(gaps).collect();
    tiles.stable_sort_by_key(|&(prefix, ..)| (prefix.is_none(), prefix));
    let is_long = tiles.len() > MAX_TILES;
    let (open, folded): (Vec<_>, Vec<_>) = tiles
        .into_iter()
        .partition(|&(_, stands_out, _)| stands_out || !is_long);

    let environments = network.environments.iter().flatten();
    let names = search_terms(environments.chain([&network.root]).map(String::as_str));
    let free: Vec<_> = free.iter().map(Cidr::to_string).collect();
    html! {
        article.card.network data-names=(names) data-free=(free.join(" ")) {
            (heading(&html! { (name) }, &space, &network.scope(resource, inline_owned)))
            p.offer hidden { code {} " is free " button type="button" { "Copy" } }
            @for whole in network.address_space.iter().copied().filter_map(Span::of) {
                (strip::draw(whole, views))
            }
            @if !network.collisions.is_empty() {
                ul.collisions {
                    @for collision in &network.collisions { (collision_item(*collision, views)) }
                }
            }
            ul.tiles { @for (.., tile) in open { (tile) } }
            @if !folded.is_empty() {
                details.folded {
                    summary { (Grouped(folded.len() as u64)) " other subnets and free stretches" }
                    ul.tiles { @for (.., tile) in folded { (tile) } }
                }
            }
            @if network.free.is_none() {
                p.scope { "Free blocks are not shown, since not every range here is known." }
            }
            @if !around.is_empty() {
                ul.around { @for view in around { (chip(view)) } }
            }
        }
    }
}

fn tile(network: &NetworkMap, view: &RangeView<'_>, links: &Links<'_>) -> Markup {
    let range = view.range;
    let origin = phrases::origin(&network.root, &range.root, range.environment.as_deref());
    let shares = view.usage.iter().flat_map(|usage| &usage.shares);
    let users = shares.flat_map(|share| share.name.iter().chain([&share.root]));
    let terms = search_terms(users.map(String::as_str));
    html! {
        li.(view.class()) id=(view.id) title=(inline_owned(&range.resource)) data-range=(bounds(view.span)) data-find=(terms) {
            b { (view.name()) }
            code { (view.prefix()) }
            @if let Some(usage) = view.usage {
                (gauge(usage))
                span.verdict { (phrases::free_of_usable(usage)) }
            }
            @if view.collides { span.mark { (alert()) "collides" } }
            @if !origin.is_empty() { small { "from " (inline_owned(&origin)) } }
            @if let Some(links) = links.from(&view.id, &[Kind::Cluster, Kind::Finding]) { (links) }
        }
    }
}

/// One tile for adjacent free blocks.
fn gap(blocks: &[Cidr]) -> Markup {
    let spans = blocks.iter().copied().filter_map(Span::of);
    let span = spans.reduce(|first, next| Span {
        end: next.end,
        ..first
    });
    let largest = blocks.iter().min_by_key(|block| block.length);
    html! {
        li.free data-range=(bounds(span)) {
            b { (Grouped(span.map_or(0, Span::size))) " free" }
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

fn chip(view: &RangeView<'_>) -> Markup {
    html! {
        li.(view.class()) id=(view.id) title=(inline_owned(&view.range.resource)) data-range=(bounds(view.span)) {
            @if view.collides { (alert()) }
            (view.kind()) " " b { (view.name()) } " " code { (view.prefix()) }
        }
    }
}

fn collision_item(collision: Collision, views: &[RangeView<'_>]) -> Markup {
    let link = |view: &RangeView<'_>| html! { a href={ "#" (view.id) } { (view.title()) } };
    html! {
        @if let Some(view) = views.get(collision.range) {
            li {
                (alert()) (link(view))
                @match collision.with.and_then(|at| views.get(at)) {
                    Some(other) => { " overlaps " (link(other)) }
                    None if view.range.kind == RangeKind::Subnet => " lies outside the address space",
                    None => " overlaps the address space",
                }
            }
        }
    }
}

/// The `data-range` attribute, in which `page.js` looks for the address that is searched for.
fn bounds(span: Option<Span>) -> String {
    span.map_or_else(String::new, |span| format!("{} {}", span.start, span.end))
}
