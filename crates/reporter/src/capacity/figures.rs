//! What the numbers and ranges of one file cost, for an editor's hints and hovers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use akslint_model::environment::short_name;
use akslint_model::sort::StableSort;
use akslint_model::text::{Grouped, counted};
use akslint_model::{
    Capacity, Count, Fit, Inventory, LimitKind, Location, Origin, OriginKind, Pool, PoolShare,
    Ranges, Resource, Setting, Usage,
};

use super::phrases::{count_text, count_with_noun, room, title, unit};
use crate::text::escape::inline_owned;
use crate::text::markdown::prose;

/// The most runs in a hint, values in a hover, and pools in a sum.
const MAX_IN_HINT: usize = 3;
const MAX_IN_HOVER: usize = 8;
const MAX_IN_SUM: usize = 6;

/// The places of one file that give or take a prefix, a node count or `max_pods`.
#[derive(Debug)]
pub struct Figures {
    /// As reports name it.
    path: String,
    sites: BTreeMap<(usize, usize), Site>,
    /// How many roots read the file and were not evaluated.
    pub roots_left_out: usize,
}

/// One place, with the values that go through it.
#[derive(Debug)]
pub struct Site {
    /// Where it is.
    pub location: Location,
    values: Vec<Arc<Value>>,
    /// Whether a hint belongs after it.
    has_hint: bool,
    /// Whether its text shows each of the values as it is.
    is_literal: bool,
}

/// One setting of one resource in one run.
#[derive(Debug)]
struct Value {
    root: String,
    environment: Option<String>,
    /// `` `max_count` of pool `system` ``
    subject: String,
    text: String,
    /// The limits that it counts against, the one for the hint first.
    limits: Vec<Arc<Usage>>,
}

/// A root, an environment and a resource's address.
type Key<'k> = (&'k str, Option<&'k str>, &'k str);

impl Figures {
    /// No figures yet, for the file that reports call `path`.
    pub fn new(path: String) -> Self {
        Self {
            path,
            sites: BTreeMap::new(),
            roots_left_out: 0,
        }
    }

    /// Adds the values of the roots that are `wanted`. `inventory` must hold no sensitive value.
    pub fn add(
        &mut self,
        inventory: &Inventory,
        capacity: &Capacity,
        wanted: impl Fn(&str) -> bool,
    ) {
        let limits = limits_by_resource(capacity);
        let mut add = |resource: &Resource, owner: String, text: String, origin: &Origin| {
            let run = &inventory[resource.run];
            if wanted(&run.root) && places(origin).any(|place| place.path() == self.path) {
                let (root, environment) = run.key();
                let limits = limits.get(&(root, environment, &*resource.address));
                let attribute = origin.attribute.as_deref().unwrap_or("value");
                let value = Value {
                    root: run.root.clone(),
                    environment: run.environment.clone(),
                    subject: format!("`{attribute}` of {owner}"),
                    text,
                    limits: limits.cloned().unwrap_or_default(),
                };
                self.add_value(origin, &value.into());
            }
        };
        let named = |noun: &str, name: &Setting<String>, resource: &Resource| {
            format!("{noun} `{}`", name.value().unwrap_or(&resource.address))
        };
        for pool in &inventory.pools {
            for setting in [size_of(pool), &pool.max_pods] {
                if let Setting::Known(number, origin) = setting {
                    let owner = named("pool", &pool.name, &pool.resource);
                    add(&pool.resource, owner, number.to_string(), origin);
                }
            }
        }
        let subnets = inventory.subnets.iter();
        let subnets = subnets.map(|it| ("subnet", &it.name, &it.resource, &it.prefixes));
        let networks = inventory.networks.iter();
        let networks = networks.map(|it| ("network", &it.name, &it.resource, &it.address_space));
        let clusters = inventory.clusters.iter();
        let clusters =
            clusters.map(|it| ("cluster", &it.name, &it.resource, &it.network.pod_cidrs));
        for (noun, name, resource, ranges) in subnets.chain(networks).chain(clusters) {
            for (range, origin) in members(ranges) {
                add(
                    resource,
                    named(noun, name, resource),
                    range.clone(),
                    &origin,
                );
            }
        }
    }

    /// The places, in the order of the file.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.sites.values()
    }

    /// In Markdown, the values at `site`, each with its sums and the room that is left.
    pub fn hover(&self, site: &Site) -> String {
        let (values, has_roots) = (site.worst_first(), site.has_several_roots());
        let describe = |value: &&Value| {
            let run = value.run_name(has_roots);
            let run = run.map_or_else(String::new, |name| format!("**{}**: ", prose(&name)));
            let heading = prose(&format!("{} is {}", value.subject, value.text));
            let limits = value.limits.iter().filter(|usage| is_telling(usage));
            let items = limits.map(|usage| format!("\n- {}", prose(&account(usage))));
            format!("{run}{heading}{}", items.collect::<String>())
        };
        let mut parts: Vec<_> = values.iter().take(MAX_IN_HOVER).map(describe).collect();
        if let Some(more @ 1..) = values.len().checked_sub(MAX_IN_HOVER) {
            parts.push(format!("And {}.", counted(more as u64, "more value")));
        }
        parts.extend(
            self.left_out()
                .map(|roots| format!("And {roots} not shown.")),
        );
        parts.join("\n\n")
    }

    /// `714 of 507 in prod, 207 short`, for each run; `None` if there is nothing to add to the text.
    pub fn hint(&self, site: &Site) -> Option<String> {
        let (mut values, has_roots) = (site.worst_first(), site.has_several_roots());
        let mut seen = std::collections::HashSet::new();
        values.retain(|value| {
            (value.main_limit().is_some() || !site.is_literal)
                && seen.insert((&value.root, &value.environment))
        });
        let label = |value: &&Value| {
            let run = value.run_name(has_roots);
            let run = run.map_or_else(String::new, |name| format!(" in {name}"));
            match value.main_limit() {
                None => format!("{}{run}", value.text),
                Some(usage) if site.is_literal => format!("{}{run}{}", share(usage), rest(usage)),
                Some(usage) => format!("{}: {}{run}{}", value.text, share(usage), rest(usage)),
            }
        };
        let mut parts: Vec<_> = values.iter().take(MAX_IN_HINT).map(label).collect();
        (site.has_hint && !parts.is_empty()).then_some(())?;
        if let Some(more @ 1..) = values.len().checked_sub(MAX_IN_HINT) {
            parts.push(counted(more as u64, "more run"));
        }
        parts.extend(self.left_out());
        Some(inline_owned(&parts.join("; ")))
    }

    fn left_out(&self) -> Option<String> {
        (self.roots_left_out > 0).then(|| counted(self.roots_left_out as u64, "more root"))
    }

    fn add_value(&mut self, origin: &Origin, value: &Arc<Value>) {
        let own = places(origin).filter(|place| place.path() == self.path);
        let own: Vec<_> = own.collect();
        let is_within = |inner: &Location, outer: &Location| {
            outer.contains(inner) && inner.range().end <= outer.range().end
        };
        // A hint goes after the value where it is chosen, and after each attribute that passes it on.
        // Of what it is computed from, a hint suits only a number or a range that stands elsewhere.
        let suits_hint = |place: &Location| {
            if origin.inputs.contains(place) {
                let first = place.text().trim_start_matches('"').chars().next();
                return first.is_some_and(|it| it.is_ascii_digit())
                    && !is_within(place, &origin.location);
            }
            *place == origin.location || !is_within(&origin.location, place)
        };
        for place in own {
            let range = place.range();
            let site = self.sites.entry((range.start, range.end));
            let site = site.or_insert_with(|| Site {
                location: place.clone(),
                values: Vec::new(),
                has_hint: false,
                is_literal: true,
            });
            site.has_hint |= origin.choice != OriginKind::Implied && suits_hint(place);
            site.is_literal &= origin.choice == OriginKind::Written && *place == origin.location;
            if !site.values.last().is_some_and(|it| Arc::ptr_eq(it, value)) {
                site.values.push(Arc::clone(value));
            }
        }
    }
}

impl Site {
    fn worst_first(&self) -> Vec<&Value> {
        let mut values: Vec<&Value> = self.values.iter().map(|value| &**value).collect();
        values.stable_sort_by_key(|value| {
            let limit = value.main_limit();
            Reverse(limit.map(|usage| (is_passed(usage), fullness(usage))))
        });
        values
    }

    fn has_several_roots(&self) -> bool {
        self.values.iter().any(|it| it.root != self.values[0].root)
    }
}

impl Value {
    fn main_limit(&self) -> Option<&Usage> {
        self.limits.iter().map(|it| &**it).find(|it| is_telling(it))
    }

    /// `prod`, or `teams/shop prod` among several roots.
    fn run_name(&self, with_root: bool) -> Option<String> {
        let environment = self.environment.as_deref().map(short_name);
        let names: Vec<_> = (with_root.then_some(&*self.root).into_iter())
            .chain(environment)
            .collect();
        (!names.is_empty()).then(|| names.join(" "))
    }
}

/// The limits of each pool, the pod CIDR of each cluster, and each subnet's own addresses.
fn limits_by_resource(capacity: &Capacity) -> HashMap<Key<'_>, Vec<Arc<Usage>>> {
    let mut limits = HashMap::<Key<'_>, Vec<_>>::new();
    for cluster in &capacity.clusters {
        for usage in &cluster.limits {
            let shared = Arc::new(usage.clone());
            let pools = usage.shares.iter();
            let pools = pools.map(|it| (&*it.root, it.environment.as_deref(), &*it.resource));
            let own = cluster.resource.as_deref();
            let own = own.filter(|_| usage.kind == LimitKind::PodCidr);
            let own = own.map(|address| (&*cluster.root, cluster.environment.as_deref(), address));
            for key in pools.chain(own) {
                limits.entry(key).or_default().push(Arc::clone(&shared));
            }
        }
    }
    for subnet in &capacity.subnets {
        if let Some(address) = &subnet.usage.resource {
            let key = (&*subnet.root, subnet.environment.as_deref(), &**address);
            limits
                .entry(key)
                .or_default()
                .push(subnet.usage.clone().into());
        }
    }
    // A cluster's limits come in the order in which it meets them. But a subnet is what people size.
    for list in limits.values_mut() {
        list.stable_sort_by_key(|usage| (!is_passed(usage), !usage.kind.is_subnet()));
    }
    limits
}

/// The setting that gives the pool's full size.
fn size_of(pool: &Pool) -> &Setting<i64> {
    match pool.autoscaling.value() {
        Some(true) => &pool.max_count,
        _ => &pool.node_count,
    }
}

/// The known members of `ranges`. Each comes with the attributes that pass the whole list on.
fn members(ranges: &Ranges) -> impl Iterator<Item = (&String, Origin)> {
    ranges.value().into_iter().flatten().filter_map(|member| {
        let (mut origin, list) = (member.origin()?.clone(), ranges.origin()?);
        origin.attribute = origin.attribute.or_else(|| list.attribute.clone());
        origin.receiver = origin.receiver.or_else(|| list.receiver.clone());
        Some((member.value()?, origin))
    })
}

/// Every place that the value of `origin` comes from or goes through.
fn places(origin: &Origin) -> impl Iterator<Item = &Location> {
    let passing = origin.arguments.iter().chain(&origin.receiver);
    std::iter::once(&origin.location)
        .chain(&origin.inputs)
        .chain(passing)
}

fn is_passed(usage: &Usage) -> bool {
    matches!(usage.fit, Fit::Exceeded | Fit::NoRoomToUpgrade)
}

/// Whether `usage` has a figure to show. A quota that nobody has supplied has none.
fn is_telling(usage: &Usage) -> bool {
    let is_known = |count: Count| !matches!(count, Count::Hidden | Count::UNKNOWN);
    is_known(usage.required) && (is_known(usage.usable) || usage.kind.is_subnet())
}

/// The thousandths of the limit that are taken.
fn fullness(usage: &Usage) -> u64 {
    let taken = usage.required.at_least().saturating_mul(1000);
    (usage.usable.at_most()).map_or(0, |usable| taken / usable.max(1))
}

/// `714 of 507`. Addresses go without saying.
fn share(usage: &Usage) -> String {
    let required = count_text(usage.required);
    match usage.usable {
        Count::Hidden | Count::UNKNOWN => count_with_noun(usage.required, unit(usage.kind)),
        usable if usage.kind.is_subnet() => format!("{required} of {}", count_text(usable)),
        usable => format!(
            "{required} of {}",
            count_with_noun(usable, unit(usage.kind))
        ),
    }
}

/// `, 207 short` or `, 47 left`, if that is known.
fn rest(usage: &Usage) -> String {
    match usage.required.value().zip(usage.usable.value()) {
        Some((taken, usable)) if taken > usable => format!(", {} short", Grouped(taken - usable)),
        Some((taken, usable)) => format!(", {} left", Grouped(usable - taken)),
        None => String::new(),
    }
}

/// ``subnet `nodes` 10.0.0.0/23: 12 × 51 + 102 surge = 714 of 507, 207 short; …``
fn account(usage: &Usage) -> String {
    let term = |pool: &PoolShare| {
        let product = match (pool.steady.value(), pool.per_node.value()) {
            (Some(steady), Some(each @ 2..)) => {
                format!("{} × {}", Grouped(steady / each), Grouped(each))
            }
            _ => count_text(pool.steady),
        };
        format!(
            "{product} (`{}`)",
            pool.name.as_ref().unwrap_or(&pool.resource)
        )
    };
    let mut terms: Vec<_> = usage.shares.iter().take(MAX_IN_SUM).map(term).collect();
    let more = usage.shares.get(MAX_IN_SUM..).unwrap_or_default();
    if !more.is_empty() {
        let sum = Grouped(more.iter().map(|pool| pool.steady.at_least()).sum());
        terms.push(format!(
            "{sum} ({})",
            counted(more.len() as u64, "more pool")
        ));
    }
    for (count, name) in [(usage.others, "others"), (usage.surge, "surge")] {
        terms.extend((count != Count::Exact(0)).then(|| format!("{} ({name})", count_text(count))));
    }
    let verdict = match usage.fit {
        Fit::Exceeded => "too small".to_owned(),
        Fit::NoRoomToUpgrade => "no room to upgrade".to_owned(),
        _ => room(usage),
    };
    let (title, sum) = (title(usage), terms.join(" + "));
    format!(
        "{title}: {sum} = {}{}; {verdict}",
        share(usage),
        rest(usage)
    )
}
