use std::collections::BTreeSet;

use akslint_model::azure::{OfferedSize, name_key};
use akslint_model::sort::distinct;

use super::shared::offered::SizeOffer;
use super::shared::prelude::*;
use crate::tables::REGIONS;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal().coming_later();

const INFO: RuleInfo = RuleInfo::new(
    "availability-zones",
    Severity::Error,
    "A pool asks for zones that its region lacks, or its options need other zones.",
)
.explained(
    "A zone is a number, such as `\"1\"`, or `\"auto\"` to let AKS choose. A pool with Ultra disks \
     needs at least one zone, and a pool in a proximity placement group may have one at most.\n\n\
     Zones in a region that has none get a warning, since regions gain zones and akslint's table \
     of them has a date. So does a zone above 3, which few regions have. A region that is unknown, \
     or not in the table, is not checked. Unknown zones make the check undecided only with Ultra \
     disks or a placement group.\n\n\
     If `--azure` lists the pool's VM size, that takes the table's place. A zone that lacks the size, \
     or in which the subscription may not have it, is then an error.",
)
.examples(
    cluster!(["node_count        = 3", "ultra_ssd_enabled = true"]),
    cluster!([
        "node_count        = 3",
        "ultra_ssd_enabled = true",
        "zones             = [\"1\", \"2\", \"3\"]"
    ]),
)
.refused_with(&["AvailabilityZoneNotSupported"])
.stated_in(&[
    source::ZONES,
    source::REGIONS,
    source::ULTRA_DISKS,
    source::PROXIMITY,
]);

/// The zones that every region with zones has.
const USUAL_ZONES: [&str; 3] = ["1", "2", "3"];
/// In place of a zone, this lets AKS choose.
const AUTOMATIC: &str = "auto";

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for pool in analysis.pools() {
        let (resource, options) = (&pool.pool.resource, &pool.pool.options);
        let offer = SizeOffer::of(analysis, pool).filter(|_| !options.zones.is_unset());
        let offer = offer.and_then(|offer| {
            offer
                .inspect_err(|cause| findings.undecided(resource, cause))
                .ok()
        });
        let offered = offer.as_ref().and_then(|offer| Some((offer, offer.entry?)));
        let problem = match &options.zones {
            Setting::Known(zones, _) => malformed(pool, zones)
                .or_else(|| too_many_for_group(pool, zones))
                .or_else(|| match offered {
                    Some((offer, size)) => not_offered(pool, zones, offer, size),
                    None => not_in_region(pool, zones),
                }),
            Setting::Unset => ultra_disks_without_zones(pool),
            Setting::Unknown(cause) => {
                let needs_some = options.ultra_disks.value() == Some(&true);
                let needs_few = options.is_colocated.value() == Some(&true);
                let lacks_some = offered
                    .is_some_and(|(_, size)| !USUAL_ZONES.iter().all(|zone| size.is_open_in(zone)));
                if needs_some || needs_few || lacks_some {
                    findings.undecided(resource, cause);
                }
                None
            }
        };
        if let Some(finding) = problem {
            findings.report(resource, finding);
        }
    }
}

/// The region of `pool`, if the table says that it has no zones.
fn zoneless_region<'a>(pool: &ResolvedPool<'a>) -> Option<&'a Setting<String>> {
    let region = &pool.cluster?.region;
    let [_, has_zones] = REGIONS.row(&name_key(region.value()?))?;
    (has_zones == "false").then_some(region)
}

fn malformed(pool: &ResolvedPool<'_>, zones: &[String]) -> Option<FindingBuilder> {
    let is_zone = |zone: &str| {
        zone.eq_ignore_ascii_case(AUTOMATIC) || zone.parse::<u8>().is_ok_and(|number| number > 0)
    };
    let zone = zones.iter().find(|zone| !is_zone(zone))?;
    let message = format!(
        "{} asks for the zone \"{zone}\", but zones are numbered from 1",
        pool.title()
    );
    let finding = FindingBuilder::error(message).at(pool.pool.options.zones.origin(), "not a zone");
    // People write `westeurope-1`, as a node's label has it, or `1,2,3` in one string.
    let numbers = zones.iter().flat_map(|zone| zone.split(['-', ',', ' ']));
    let meant: BTreeSet<_> = numbers.filter(|zone| USUAL_ZONES.contains(zone)).collect();
    Some(propose_zones(finding, pool, meant))
}

fn not_in_region(pool: &ResolvedPool<'_>, zones: &[String]) -> Option<FindingBuilder> {
    let (title, origin) = (pool.title(), pool.pool.options.zones.origin());
    if let Some(region) = zoneless_region(pool) {
        let message = format!(
            "{title} asks for availability zones, but {} had none on {}",
            region.value()?,
            REGIONS.date()
        );
        let finding = FindingBuilder::warning(message)
            .at(origin, "needs a region with zones")
            .also(region.origin(), "has no zones");
        return Some(propose_zones(finding, pool, []));
    }
    let is_usual = |zone: &&str| USUAL_ZONES.contains(zone) || zone.eq_ignore_ascii_case(AUTOMATIC);
    let (usual, others): (Vec<_>, Vec<_>) = zones.iter().map(String::as_str).partition(is_usual);
    let message = format!(
        "{title} asks for zone {}; most regions have only 3",
        others.first()?
    );
    let finding = FindingBuilder::warning(message).at(origin, "may not exist");
    Some(propose_zones(finding, pool, usual))
}

/// A size that is restricted in the whole region is left to `vm-size-unavailable`.
fn not_offered(
    pool: &ResolvedPool<'_>,
    zones: &[String],
    offer: &SizeOffer<'_>,
    size: &OfferedSize,
) -> Option<FindingBuilder> {
    let is_open = |zone: &&str| size.is_open_in(zone) || zone.eq_ignore_ascii_case(AUTOMATIC);
    let (open, closed): (BTreeSet<_>, BTreeSet<_>) =
        zones.iter().map(String::as_str).partition(is_open);
    if closed.is_empty() || size.is_restricted {
        return None;
    }
    let (title, name, region) = (pool.title(), offer.name, offer.region);
    let is_restricted = closed
        .iter()
        .any(|zone| size.zones.iter().any(|own| own == zone));
    let who = if is_restricted {
        "this subscription cannot have"
    } else {
        "Azure does not offer"
    };
    let available = size
        .zones
        .iter()
        .map(String::as_str)
        .filter(|zone| size.is_open_in(zone));
    let available: BTreeSet<_> = available.collect();
    let fact = if available.is_empty() {
        "the size is available in no zone".to_owned()
    } else {
        format!("the size is available in {}", zone_list(&available))
    };
    let message = format!(
        "{title} asks for {} of {region}, where {who} `{name}`",
        zone_list(&closed)
    );
    let finding = FindingBuilder::error(message)
        .at(pool.pool.options.zones.origin(), "not available")
        .also_at(offer.location.clone(), fact);
    let finding = propose_zones(
        finding,
        pool,
        if open.is_empty() { available } else { open },
    );
    Some(if is_restricted {
        finding.suggest(format!(
            "ask Azure for access to the size in {}",
            zone_list(&closed)
        ))
    } else {
        finding
    })
}

/// `zone 3`, or `zones 1 and 2`.
fn zone_list(zones: &BTreeSet<&str>) -> String {
    let noun = if zones.len() == 1 { "zone" } else { "zones" };
    format!("{noun} {}", listed(zones.iter(), "and"))
}

fn too_many_for_group(pool: &ResolvedPool<'_>, zones: &[String]) -> Option<FindingBuilder> {
    let options = &pool.pool.options;
    let count = distinct(zones).len();
    (count > 1 && options.is_colocated.value() == Some(&true)).then(|| {
        let title = pool.title();
        let message =
            format!("{title} spans {count} zones; its proximity placement group can be in only 1");
        let finding = FindingBuilder::error(message)
            .at(options.zones.origin(), format!("{count} zones"))
            .also(options.is_colocated.origin(), "keeps the nodes in one zone");
        propose_zones(finding, pool, [&*zones[0]]).suggest("take the pool out of the group")
    })
}

fn ultra_disks_without_zones(pool: &ResolvedPool<'_>) -> Option<FindingBuilder> {
    let (resource, ultra_disks) = (&pool.pool.resource, &pool.pool.options.ultra_disks);
    ultra_disks.value().filter(|&&is_on| is_on)?;
    let message = format!(
        "{} enables Ultra disks, which need availability zones",
        pool.title()
    );
    let finding = match zoneless_region(pool) {
        // Plain VMs get Ultra disks in some such regions, and AKS may follow.
        Some(region) => FindingBuilder::warning(message).also(region.origin(), "has no zones"),
        None => propose_zones(FindingBuilder::error(message), pool, USUAL_ZONES),
    };
    let advice = format!(
        "set `{}` to false",
        attribute_name(ultra_disks, Field::UltraDisks)
    );
    let finding = finding.at(ultra_disks.origin(), "the pool has no zones");
    Some(finding.propose_value(resource, Field::UltraDisks, false, advice))
}

/// Proposes to give `pool` these `zones`, or none.
fn propose_zones<'z>(
    finding: FindingBuilder,
    pool: &ResolvedPool<'_>,
    zones: impl IntoIterator<Item = &'z str>,
) -> FindingBuilder {
    let resource = &pool.pool.resource;
    let name = input_name(resource, &pool.pool.options.zones, Field::Zones);
    let zones: Vec<_> = zones.into_iter().map(str::to_owned).collect();
    let (advice, value) = if zones.is_empty() {
        (format!("leave `{name}` unset"), Literal::Null)
    } else {
        (format!("set `{name}` to {zones:?}"), Literal::List(zones))
    };
    finding.propose_value(resource, Field::Zones, value, advice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn zones(list: &[&str]) -> Setting<Vec<String>> {
        set(list.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    fn with(region: Setting<String>, zones: Setting<Vec<String>>) -> Outcome {
        RULE.on(|m| (m.cluster().region, m.pool().options.zones) = (region, zones))
    }

    #[test]
    fn the_table_of_regions_only_warns() {
        let regions = [set("West US"), set("westus2"), set("atlantis"), unknown()];
        assert_eq!(
            regions.map(|region| with(region, zones(&["1"]))),
            [Warning, Pass, Pass, Pass]
        );
        assert_eq!(with(set("westus"), Setting::Unset), Pass);
        assert_eq!(with(set("westus"), unknown()), Pass);
    }

    #[test]
    fn a_zone_is_a_number() {
        let outcomes =
            ["3", "Auto", "4", "0", "westeurope-1"].map(|zone| with(unknown(), zones(&[zone])));
        assert_eq!(outcomes, [Pass, Pass, Warning, Error, Error]);
        let finding = RULE.finding(|m| m.pool().options.zones = zones(&["1,2", "westeurope-3"]));
        assert!(
            finding
                .help
                .starts_with(r#"set `zones` to ["1", "2", "3"]"#),
            "{}",
            finding.help
        );
    }

    #[test]
    fn ultra_disks_need_a_zone_and_a_placement_group_only_one() {
        let lists = || {
            [
                Setting::Unset,
                zones(&["1", "1"]),
                zones(&["1", "2"]),
                unknown(),
            ]
        };
        let ultra = lists().map(|list| {
            RULE.on(|m| {
                let options = &mut m.pool().options;
                (options.zones, options.ultra_disks) = (list, set(true));
            })
        });
        assert_eq!(ultra, [Error, Pass, Pass, Undecided]);
        let colocated = lists().map(|list| {
            RULE.on(|m| {
                let options = &mut m.pool().options;
                (options.zones, options.is_colocated) = (list, set(true));
            })
        });
        assert_eq!(colocated, [Pass, Pass, Error, Undecided]);
    }
}
