//! An address range drawn to scale, with a zoomed copy if its subnets fill only a small part.

use std::net::{IpAddr, Ipv4Addr};

use akslint_model::sort::StableSort;
use akslint_model::{Cidr, RangeKind};
use maud::{Markup, html};

use super::map::RangeView;
use super::parts::{fill, share};

/// A zoomed strip must have a prefix at least this much longer than the whole: a /18 in a /16.
const MIN_ZOOM_BITS: u8 = 2;
/// A subnet is labelled if its prefix is at most this much longer than the strip's: a /20 in a /16.
const MAX_LABELLED_BITS: u8 = 4;
/// The most colliding ranges that get a lane below a strip. The list below it has all.
const MAX_LANES: usize = 4;

/// A stretch of IPv4 addresses.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: u64,
    /// Just past the last address.
    pub(super) end: u64,
}

impl Span {
    pub(super) fn of(cidr: Cidr) -> Option<Self> {
        let IpAddr::V4(address) = cidr.address else {
            return None;
        };
        let start = u64::from(address.to_bits());
        let end = start + (1 << 32_u8.saturating_sub(cidr.length));
        Some(Self { start, end })
    }

    pub(super) fn size(self) -> u64 {
        self.end - self.start
    }

    /// Its first and last address.
    pub(super) fn ends(self) -> [Ipv4Addr; 2] {
        [self.start, self.end - 1].map(|address| u32::try_from(address).unwrap_or(u32::MAX).into())
    }

    fn within(self, outer: Self) -> Option<Self> {
        let (start, end) = (self.start.max(outer.start), self.end.min(outer.end));
        (start < end).then_some(Self { start, end })
    }

    fn is_wide_in(self, frame: Self) -> bool {
        self.size() >= frame.size() >> MAX_LABELLED_BITS
    }

    /// The smallest CIDR range that holds it.
    fn aligned(self) -> Self {
        let size = ((self.start ^ (self.end - 1)) + 1).next_power_of_two();
        let start = self.start & !(size - 1);
        let end = start + size;
        Self { start, end }
    }
}

/// Draws the address space `whole`. That repeats what the tiles say, so it is hidden from screen
/// readers and the tab key.
pub(super) fn draw(whole: Span, views: &[RangeView<'_>]) -> Markup {
    let inside = |view: &'_ RangeView<'_>| view.span?.within(whole);
    let subnets = views
        .iter()
        .filter(|view| view.range.kind == RangeKind::Subnet);
    let spans = subnets.filter_map(inside);
    let is_legible = spans.clone().all(|span| span.is_wide_in(whole));
    let used = spans.reduce(|one, other| Span {
        start: one.start.min(other.start),
        end: one.end.max(other.end),
    });
    let zoomed = used.map(Span::aligned);
    let zoomed = zoomed.filter(|span| !is_legible && span.size() <= whole.size() >> MIN_ZOOM_BITS);
    html! {
        div.scale aria-hidden="true" {
            (ruler(whole))
            (strip(whole, views, zoomed.is_none()))
            @if let Some(zoomed) = zoomed {
                @let edge = |address: u64| (address - whole.start) * 1_000 / whole.size();
                svg.lens viewBox="0 0 1000 10" preserveAspectRatio="none" {
                    polygon points={ (edge(zoomed.start)) ",0 " (edge(zoomed.end)) ",0 1000,10 0,10" } {}
                }
                (strip(zoomed, views, true))
                (ruler(zoomed))
            }
            (lanes(zoomed.unwrap_or(whole), views))
        }
    }
}

fn ruler(span: Span) -> Markup {
    let [first, last] = span.ends();
    let length = 32 - span.size().ilog2();
    html! { div.ruler { span { (first) "/" (length) } span { (last) } } }
}

fn strip(frame: Span, views: &[RangeView<'_>], is_detailed: bool) -> Markup {
    let subnets = views
        .iter()
        .filter(|view| view.range.kind == RangeKind::Subnet);
    let mut in_frame: Vec<_> = subnets
        .filter_map(|view| Some((view, view.span?.within(frame)?)))
        .collect();
    // Outlines cover narrow neighbours, so subnets with pools or collisions are drawn last.
    in_frame.stable_sort_by_key(|(view, _)| view.stands_out());
    html! {
        svg.strip.thin[!is_detailed] {
            rect.vacant width="100%" height="100%" {}
            @for (view, span) in in_frame {
                @let (x, width) = position(span, frame);
                @let is_wide = span.is_wide_in(frame);
                a.(view.class()).narrow[!is_wide] href={ "#" (view.id) } tabindex="-1" {
                    title { (view.title()) }
                    rect.block x=(x) width=(width) height="100%" {}
                    @if is_detailed {
                        @if is_wide {
                            svg x=(x) width=(width) { text x="7" y="20" { (view.name()) } }
                        }
                        @if let Some(usage) = view.usage {
                            svg x=(x) y="32" width=(width) height="12" { (fill(usage)) }
                        }
                    }
                }
            }
        }
    }
}

/// The peers and cluster ranges that reach into `frame`.
fn lanes(frame: Span, views: &[RangeView<'_>]) -> Markup {
    let others = views
        .iter()
        .filter(|view| view.range.kind != RangeKind::Subnet);
    let colliding = others.filter(|view| view.collides);
    let in_frame = colliding.filter_map(|view| Some((view, view.span?.within(frame)?)));
    html! {
        @for (view, span) in in_frame.take(MAX_LANES) {
            @let (x, width) = position(span, frame);
            @let is_left = span.start - frame.start < frame.size() / 2;
            @let edge = if is_left { span.start } else { span.end };
            svg.lane {
                rect x=(x) width=(width) height="10" {}
                text x=(share(edge - frame.start, frame.size())) y="24"
                    text-anchor=(if is_left { "start" } else { "end" }) { "▲ " (view.title()) }
            }
        }
    }
}

fn position(span: Span, frame: Span) -> (String, String) {
    // A rectangle of no width has no outline either, and the outline is all that a /28 in a /8 has.
    let width = span.size().max(frame.size() / 50_000);
    let x = span.start - frame.start;
    (share(x, frame.size()), share(width, frame.size()))
}
