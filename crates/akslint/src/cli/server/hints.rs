//! Inlay hints and hovers: what a number or a range costs.

use akslint_model::sort::StableSort;
use akslint_reporter::{Figures, Site};

use super::places::Places;
use super::types::{InlayHint, Markup, Position, Range};

/// The hints on the lines of `range`.
pub(super) fn inlay_hints<'p>(
    figures: &'p Figures,
    range: Range,
    places: &mut Places<'p>,
) -> Vec<InlayHint> {
    let hint = |site: &'p Site| {
        let position = places.range(&site.location)?.end;
        (range.start.line..=range.end.line)
            .contains(&position.line)
            .then_some(())?;
        Some(InlayHint {
            position,
            label: figures.hint(site)?,
            tooltip: Markup::markdown(figures.hover(site)),
            padding_left: true,
        })
    };
    let mut hints: Vec<_> = figures.sites().filter_map(hint).collect();
    hints.stable_sort_by_key(|hint| hint.position);
    hints.dedup_by_key(|hint| hint.position);
    hints
}

/// The innermost site at `position`, or else the next one on its line: in a var file a site is only
/// the value, and people point at its name too.
pub(super) fn site_at<'p>(
    figures: &'p Figures,
    position: Position,
    places: &mut Places<'p>,
) -> Option<(&'p Site, Option<Range>)> {
    let sites = figures.sites();
    let sites = sites.filter_map(|site| Some((site, places.range(&site.location)?)));
    let sites: Vec<_> = sites.collect();
    let around = sites
        .iter()
        .filter(|(_, it)| (it.start..=it.end).contains(&position));
    let innermost = around.min_by_key(|(site, _)| site.location.range().len());
    let next = || {
        let mut later = sites.iter().filter(|(_, range)| range.start > position);
        later.find(|(_, range)| range.start.line == position.line)
    };
    (innermost.map(|&(site, range)| (site, Some(range)))).or_else(|| Some((next()?.0, None)))
}
