//! The two versions of one resource.

use std::ops::RangeInclusive;

use akslint_model::{Argument, Arguments, Cluster, Lifecycle, Release, Resource};

use super::arguments::Managed;
use super::choices::{self, Chosen};
use super::difference::{Difference, Effect, Upgrade, last_name, text};
use super::table::TABLE;
use super::walk::Walk;
use crate::analysis::ResolvedPool;

/// The old and the new version of a resource.
pub(crate) struct Edit<'a> {
    pub(super) lifecycles: [&'a Lifecycle; 2],
    pub(super) arguments: [Arguments; 2],
    /// The new version.
    pub(crate) resource: &'a Resource,
    /// Whether the old version is Terraform's state, which has every value that Azure chose.
    pub(super) is_from_state: bool,
    pub(super) chosen: Box<dyn Fn(&str) -> Chosen + 'a>,
}

impl<'a> Edit<'a> {
    pub(crate) fn of_cluster(sides @ [old, new]: [&'a Cluster; 2]) -> Self {
        Self {
            chosen: Box::new(|path| choices::of_cluster(old, new, path)),
            ..Self::new(sides)
        }
    }

    pub(crate) fn of_pool([old, new]: [&'a ResolvedPool<'a>; 2]) -> Self {
        Self {
            chosen: Box::new(|path| choices::of_pool(old, path)),
            ..Self::new([old.pool, new.pool])
        }
    }

    pub(crate) fn new(sides @ [_, new]: [&'a impl Managed; 2]) -> Self {
        let lifecycles = sides.map(Managed::lifecycle);
        // Blocks of different kinds have only the model's fields in common.
        let [old_kind, new_kind] =
            lifecycles.map(|side| (side.is_stub, side.azurerm.as_ref().map(|it| it.block)));
        let written = |side: &Lifecycle| {
            if old_kind == new_kind {
                side.arguments.clone()
            } else {
                Arguments::default()
            }
        };
        let ([old, edited], written) = (sides.map(Managed::own_fields), lifecycles.map(written));
        // Most resources in the trial of a remedy stay as they are, and need no comparison.
        let [old_releases, releases] = lifecycles.map(|it| Some(&it.azurerm.as_ref()?.releases));
        let stays = written.iter().all(Arguments::is_empty)
            && old_releases == releases
            && old.are_same_as(&edited);
        let [old_written, written] = written;
        Self {
            lifecycles,
            arguments: if stays {
                Default::default()
            } else {
                [old.over(old_written), edited.over(written)]
            },
            resource: new.resource(),
            is_from_state: false,
            chosen: Box::new(|_| Chosen::Unknown),
        }
    }

    /// Says whether the old version is Terraform's state.
    pub(crate) fn starting_from_state(mut self, is_from_state: bool) -> Self {
        self.is_from_state = is_from_state;
        self
    }

    /// Says that the ids in the argument `name` are those of two resources, called `names`.
    pub(crate) fn relink(&mut self, name: &str, names: [Argument; 2]) {
        for (arguments, own) in self.arguments.iter_mut().zip(names) {
            arguments.set(name, own);
        }
    }

    /// Says that the argument `name` leads to the same resource on both sides. Two literal ids are
    /// still compared, as the provider would, letter by letter.
    pub(crate) fn keep_link(&mut self, name: &str) {
        if self
            .arguments
            .iter()
            .any(|side| text(side.get(name)).is_none())
        {
            self.relink(name, Default::default());
        }
    }

    /// What changes, with its effect in the newest release of the provider that is allowed.
    pub(crate) fn differences(&self) -> Vec<Difference> {
        Walk::run(self, self.releases())
    }

    /// As [`Self::differences`], in the newest release that akslint knows.
    pub(crate) fn differences_in_newest_release(&self) -> Vec<Difference> {
        Walk::run(self, Release::FIRST..=Release::LATEST)
    }

    /// The upgrade after which this edit, whose `differences` replace the resource, no longer would.
    pub(crate) fn upgrade(&self, differences: &[Difference]) -> Option<Upgrade> {
        let azurerm = self.lifecycles[1].azurerm.as_ref()?;
        let (from, (schema, _)) = (*azurerm.releases.end(), TABLE.schema(Some(azurerm.block))?);
        let is_harmless = |&release: &Release| {
            let differences = Walk::run(self, Release::FIRST..=release);
            differences
                .iter()
                .all(|difference| difference.effect < Effect::Refuse)
        };
        let later: Vec<_> = TABLE
            .releases()
            .take_while(|&release| release > from)
            .collect();
        let harmful = differences
            .iter()
            .filter(|it| it.effect >= Effect::Refuse && !later.is_empty());
        let names = harmful.flat_map(|it| TABLE.names(last_name(&it.path)));
        let spans: Vec<_> = names
            .flat_map(|name| schema.spans(name))
            .chain(TABLE.majors())
            .collect();
        // Of the releases that treat those attributes alike, only the first is tried.
        let alike = later.chunk_by(|a, b| {
            spans
                .iter()
                .all(|span| span.contains(a) == span.contains(b))
        });
        let firsts = alike.filter_map(|releases| releases.last().copied());
        Some(Upgrade {
            from,
            to: firsts.take_while(is_harmless).last()?,
        })
    }

    fn releases(&self) -> RangeInclusive<Release> {
        let azurerm = self.lifecycles[1].azurerm.as_ref();
        azurerm.map_or(Release::FIRST..=Release::LATEST, |azurerm| {
            azurerm.releases.clone()
        })
    }
}
