//! The links between a cluster, the ranges on the maps and the findings. Two of them are linked if
//! they are about the same resource.

use std::collections::HashMap;

use akslint_model::sort::distinct;
use akslint_model::text::Grouped;
use maud::{Markup, html};

use crate::capacity::merged::ResourceKey;

/// How many links of one kind a part of the page shows.
const MAX_LINKS: usize = 6;

/// What a link leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Cluster,
    Range,
    Finding,
}

/// A part of the page that can be linked to.
pub(super) struct Anchor<'a> {
    pub(super) kind: Kind,
    pub(super) id: String,
    /// The text of a link to it, escaped as [`inline`](crate::text::escape::inline) does.
    pub(super) label: String,
    pub(super) resources: Vec<ResourceKey<'a>>,
}

#[derive(Default)]
pub(super) struct Links<'a> {
    anchors: Vec<Anchor<'a>>,
    by_id: HashMap<String, usize>,
    by_resource: HashMap<(Kind, ResourceKey<'a>), Vec<usize>>,
}

impl<'a> FromIterator<Anchor<'a>> for Links<'a> {
    fn from_iter<I: IntoIterator<Item = Anchor<'a>>>(anchors: I) -> Self {
        let mut links = Self::default();
        for (at, anchor) in anchors.into_iter().enumerate() {
            for &resource in &anchor.resources {
                let about = links.by_resource.entry((anchor.kind, resource));
                about.or_default().push(at);
            }
            links.by_id.insert(anchor.id.clone(), at);
            links.anchors.push(anchor);
        }
        links
    }
}

impl Links<'_> {
    /// The links from the anchor `id` to those of `kinds`, or `None` if there are none.
    pub(super) fn from(&self, id: &str, kinds: &[Kind]) -> Option<Markup> {
        let own = &self.anchors[*self.by_id.get(id)?];
        let of_kind = |&kind| {
            let about = |&resource| self.by_resource.get(&(kind, resource));
            let found = distinct(own.resources.iter().filter_map(about).flatten());
            (!found.is_empty()).then_some(found)
        };
        let groups: Vec<_> = kinds.iter().filter_map(of_kind).collect();
        (!groups.is_empty()).then(|| {
            html! {
                span.links {
                    @for found in groups {
                        @for anchor in found.iter().take(MAX_LINKS).map(|&&at| &self.anchors[at]) {
                            a href={ "#" (anchor.id) } { (anchor.label) } " "
                        }
                        @if found.len() > MAX_LINKS {
                            span { "and " (Grouped((found.len() - MAX_LINKS) as u64)) " more" } " "
                        }
                    }
                }
            }
        })
    }
}
