//! An address range drawn to scale, with a closer look if its subnets huddle in a corner.

use std::net::{IpAddr, Ipv4Addr};

use akslint_model::{Cidr, RangeKind};
use maud::{Markup, html};

use super::map::Plot;
use super::parts::{fill, share};

/// How many times smaller than the whole a closer look must be, as a power of two.
const LEAST_ZOOM: u8 = 2;
/// A subnet is labelled if it is at most this many halvings of the strip.
const SMALLEST_LABELLED: u8 = 4;
/// The most colliding ranges that get a lane below a strip. The list below it has all.
const MOST_LANES: usize = 4;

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
        [self.start, self.end - 1].map(|it| u32::try_from(it).unwrap_or(u32::MAX).into())
    }

    fn within(self, outer: Self) -> Option<Self> {
        let (start, end) = (self.start.max(outer.start), self.end.min(outer.end));
        (start < end).then_some(Self { start, end })
    }

    fn is_wide_in(self, frame: Self) -> bool {
        self.size() >= frame.size() >> SMALLEST_LABELLED
    }

    /// The smallest CIDR range that holds it.
    fn aligned(self) -> Self {
        let size = ((self.start ^ (self.end - 1)) + 1).next_power_of_two();
        let start = self.start & !(size - 1);
        let end = start + size;
        Self { start, end }
    }
}

/// It repeats what the tiles say, so it is hidden from screen readers and the tab key.
pub(super) fn draw(whole: Span, plots: &[Plot<'_>]) -> Markup {
    let inside = |it: &'_ Plot<'_>| it.span?.within(whole);
    let subnets = plots.iter().filter(|it| it.range.kind == RangeKind::Subnet);
    let spans = subnets.filter_map(inside);
    let is_legible = spans.clone().all(|it| it.is_wide_in(whole));
    let used = spans.reduce(|a, b| Span {
        start: a.start.min(b.start),
        end: a.end.max(b.end),
    });
    let close = used.map(Span::aligned);
    let close = close.filter(|it| !is_legible && it.size() <= whole.size() >> LEAST_ZOOM);
    html! {
        div.scale aria-hidden="true" {
            (ruler(whole))
            (strip(whole, plots, close.is_none()))
            @if let Some(close) = close {
                @let edge = |address: u64| (address - whole.start) * 1_000 / whole.size();
                svg.lens viewBox="0 0 1000 10" preserveAspectRatio="none" {
                    polygon points={ (edge(close.start)) ",0 " (edge(close.end)) ",0 1000,10 0,10" } {}
                }
                (strip(close, plots, true))
                (ruler(close))
            }
            (lanes(close.unwrap_or(whole), plots))
        }
    }
}

fn ruler(span: Span) -> Markup {
    let [first, last] = span.ends();
    let length = 32 - span.size().ilog2();
    html! { div.ruler { span { (first) "/" (length) } span { (last) } } }
}

fn strip(frame: Span, plots: &[Plot<'_>], is_detailed: bool) -> Markup {
    let subnets = plots.iter().filter(|it| it.range.kind == RangeKind::Subnet);
    let mut shown: Vec<_> = subnets
        .filter_map(|it| Some((it, it.span?.within(frame)?)))
        .collect();
    // Outlines cover narrow neighbours, so what matters is drawn last.
    shown.sort_by_key(|(plot, _)| plot.stands_out());
    html! {
        svg.strip.thin[!is_detailed] {
            rect.vacant width="100%" height="100%" {}
            @for (plot, span) in shown {
                @let (x, width) = position(span, frame);
                @let is_wide = span.is_wide_in(frame);
                a.(plot.class()).narrow[!is_wide] href={ "#" (plot.id) } tabindex="-1" {
                    title { (plot.title()) }
                    rect.block x=(x) width=(width) height="100%" {}
                    @if is_detailed {
                        @if is_wide {
                            svg x=(x) width=(width) { text x="7" y="20" { (plot.name()) } }
                        }
                        @if let Some(usage) = plot.usage {
                            svg x=(x) y="32" width=(width) height="12" { (fill(usage)) }
                        }
                    }
                }
            }
        }
    }
}

/// The peers and cluster ranges that reach into `frame`.
fn lanes(frame: Span, plots: &[Plot<'_>]) -> Markup {
    let others = plots.iter().filter(|it| it.range.kind != RangeKind::Subnet);
    let colliding = others.filter(|it| it.collides);
    let shown = colliding.filter_map(|it| Some((it, it.span?.within(frame)?)));
    html! {
        @for (plot, span) in shown.take(MOST_LANES) {
            @let (x, width) = position(span, frame);
            @let is_left = span.start - frame.start < frame.size() / 2;
            @let edge = if is_left { span.start } else { span.end };
            svg.lane {
                rect x=(x) width=(width) height="10" {}
                text x=(share(edge - frame.start, frame.size())) y="24"
                    text-anchor=(if is_left { "start" } else { "end" }) { "▲ " (plot.title()) }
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
