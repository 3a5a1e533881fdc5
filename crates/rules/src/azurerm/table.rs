//! Reads `data/azurerm`, whose README explains the files.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeInclusive};
use std::sync::{LazyLock, OnceLock};

use akslint_model::{Address, AzurermBlock, Release};

use super::condition::{Condition, Pattern};
use super::difference::{Effect, last_name};
use super::equality::{Spelling, Tolerance};

const FILES: [&str; 2] = [
    include_str!("../../data/azurerm/attributes.txt"),
    include_str!("../../data/azurerm/conditions.txt"),
];

/// A test shows that the files parse.
pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse().unwrap_or_default());

/// Reads the files now, and not on first use.
pub(crate) fn load_table() {
    LazyLock::force(&TABLE);
}

#[derive(Debug, Default)]
pub(super) struct Table {
    /// For each major version, the releases that were read.
    majors: Vec<RangeInclusive<Release>>,
    /// Groups of names for one attribute, the current one first.
    synonyms: Vec<Vec<&'static str>>,
    schemas: BTreeMap<&'static str, Schema>,
}

/// The attributes and nested blocks of one resource type, by path.
#[derive(Debug, Default)]
pub(super) struct Schema {
    /// Of one path's rows, the oldest comes first.
    rows: BTreeMap<&'static str, Vec<Row>>,
    conditions: BTreeMap<&'static str, Vec<Condition>>,
}

/// The line of an [`Attribute`]. A check needs few of them, so each is parsed on first use.
#[derive(Debug)]
struct Row {
    line: &'static str,
    parsed: OnceLock<Option<Box<Attribute>>>,
}

/// An attribute or a nested block, in the releases where it is the same.
#[derive(Debug)]
pub(super) struct Attribute {
    pub(super) path: &'static str,
    pub(super) releases: RangeInclusive<Release>,
    pub(super) is_block: bool,
    /// The effect of a change that meets no condition. For a block, that of adding or removing it.
    pub(super) effect: Effect,
    /// Whether Azure chooses the value if it is left out, so that leaving it out changes nothing.
    pub(super) is_computed: bool,
    pub(super) is_secret: bool,
    pub(super) default: Option<&'static str>,
    pub(super) tolerance: Tolerance,
}

impl Table {
    /// The schema of the resource that holds `block`, and the path to `block` in it. `None` stands
    /// for any resource of azapi.
    pub(super) fn schema(&self, block: Option<AzurermBlock>) -> Option<(&Schema, &'static str)> {
        let (ty, path) = match block {
            None => ("azapi", ""),
            Some(AzurermBlock::Cluster) => ("azurerm_kubernetes_cluster", ""),
            Some(AzurermBlock::DefaultPool) => ("azurerm_kubernetes_cluster", "default_node_pool"),
            Some(AzurermBlock::AutomaticCluster) => ("azurerm_kubernetes_automatic_cluster", ""),
            Some(AzurermBlock::Pool) => ("azurerm_kubernetes_cluster_node_pool", ""),
            Some(AzurermBlock::Network) => ("azurerm_virtual_network", ""),
            Some(AzurermBlock::InlineSubnet) => ("azurerm_virtual_network", "subnet"),
            Some(AzurermBlock::Subnet) => ("azurerm_subnet", ""),
        };
        Some((self.schemas.get(ty)?, path))
    }

    /// For each major version, the releases that were read.
    pub(super) fn majors(&self) -> &[RangeInclusive<Release>] {
        &self.majors
    }

    /// Every release that was read, the newest first.
    pub(super) fn releases(&self) -> impl Iterator<Item = Release> {
        self.majors.iter().rev().flat_map(|major| {
            std::iter::successors(Some(*major.end()), |release| release.previous_minor())
        })
    }

    /// The newest of the `allowed` releases that was read. If there is none, the error is the
    /// nearest that was.
    pub(super) fn release_for(
        &self,
        allowed: &RangeInclusive<Release>,
    ) -> Result<Release, Release> {
        let mut majors = self.majors.iter().rev();
        let nearest = match majors.find(|major| major.start() <= allowed.end()) {
            Some(major) => *major.end().min(allowed.end()),
            None => self
                .majors
                .first()
                .map_or(Release::FIRST, |major| *major.start()),
        };
        if allowed.contains(&nearest) {
            Ok(nearest)
        } else {
            Err(nearest)
        }
    }

    /// `name`, and then the other names of that attribute.
    pub(super) fn names<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        let group = self.synonyms.iter().find(|group| group.contains(&name));
        let others = group
            .into_iter()
            .flatten()
            .filter(move |other| **other != name);
        std::iter::once(name).chain(others.copied())
    }

    /// The error is the first malformed line that is not a [`Row`].
    fn parse() -> Result<Self, &'static str> {
        let (mut table, mut ty) = (Self::default(), "");
        for line in FILES.iter().flat_map(|file| file.lines()) {
            table.add(&mut ty, line).ok_or(line)?;
        }
        Ok(table)
    }

    /// Adds a line of the section `ty`.
    fn add(&mut self, ty: &mut &'static str, line: &'static str) -> Option<()> {
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            None | Some("#" | "source") => {}
            Some(section) if section.starts_with('[') => *ty = section[1..].strip_suffix(']')?,
            Some("releases") => self.majors = words.map(releases).collect::<Option<_>>()?,
            Some("synonyms") => self.synonyms.push(words.collect()),
            Some("change") => {
                let conditions = &mut self.schemas.entry(ty).or_default().conditions;
                let own = conditions.entry(words.next()?).or_default();
                own.push(condition(&words.collect::<Vec<_>>())?);
            }
            Some(path) => {
                let rows = &mut self.schemas.entry(ty).or_default().rows;
                let parsed = OnceLock::new();
                rows.entry(path).or_default().push(Row { line, parsed });
            }
        }
        Some(())
    }
}

impl Row {
    fn attribute(&self) -> Option<&Attribute> {
        let words = || self.line.split_ascii_whitespace().collect::<Vec<_>>();
        let parse = || attribute(&words()).map(Box::new);
        self.parsed.get_or_init(parse).as_deref()
    }
}

impl Schema {
    /// The attribute at `path`, in the newest of `releases` that has it.
    pub(super) fn attribute(
        &self,
        path: &str,
        releases: &RangeInclusive<Release>,
    ) -> Option<&Attribute> {
        let mut rows = self.rows.get(path)?.iter().rev().filter_map(Row::attribute);
        rows.find(|row| {
            row.releases.start() <= releases.end() && releases.start() <= row.releases.end()
        })
    }

    /// The attributes and blocks that are inside `block` in `release`, at any depth.
    pub(super) fn inside<'s>(
        &'s self,
        block: &'s str,
        release: Release,
    ) -> impl Iterator<Item = &'s Attribute> {
        (self
            .rows
            .range::<str, _>((Bound::Excluded(block), Bound::Unbounded)))
        .take_while(move |(path, _)| Address::new(path).is_within(Address::new(block)))
        .flat_map(|(_, rows)| rows)
        .filter_map(Row::attribute)
        .filter(move |row| row.releases.contains(&release))
    }

    /// The releases of each row and condition for an attribute whose path ends in `name`.
    pub(super) fn spans(&self, name: &str) -> impl Iterator<Item = &RangeInclusive<Release>> {
        let is_named = move |path: &str| path.ends_with(name) && last_name(path) == name;
        let rows = self.rows.iter().filter(move |(path, _)| is_named(path));
        let rows = rows.flat_map(|(_, own)| own);
        let conditions = self
            .conditions
            .iter()
            .filter(move |(path, _)| is_named(path));
        (rows.filter_map(Row::attribute).map(|row| &row.releases))
            .chain(conditions.flat_map(|(_, own)| own).map(|it| &it.releases))
    }

    /// The conditions on `attribute` in `release`, or in its last release if that is older.
    pub(super) fn conditions(
        &self,
        attribute: &Attribute,
        release: Release,
    ) -> impl Iterator<Item = &Condition> {
        let release = release.min(*attribute.releases.end());
        let all = self.conditions.get(attribute.path).into_iter().flatten();
        all.filter(move |condition| condition.releases.contains(&release))
    }
}

fn attribute(words: &[&'static str]) -> Option<Attribute> {
    let &[path, span, kind, effect_name, ref traits @ ..] = words else {
        return None;
    };
    let mut attribute = Attribute {
        path,
        releases: releases(span)?,
        is_block: kind.starts_with("block"),
        effect: effect(effect_name)?,
        is_computed: false,
        is_secret: false,
        default: None,
        tolerance: Tolerance {
            is_set: kind == "set",
            is_scalar: matches!(kind, "number" | "bool"),
            ..Tolerance::default()
        },
    };
    for word in traits {
        match *word {
            "computed" => attribute.is_computed = true,
            "sensitive" => attribute.is_secret = true,
            "any-case" => attribute.tolerance.spelling = Spelling::AnyCase,
            "region" => attribute.tolerance.spelling = Spelling::Region,
            _ => attribute.default = Some(word.strip_prefix("default=")?),
        }
    }
    Some(attribute)
}

fn condition(words: &[&'static str]) -> Option<Condition> {
    let &[span, old, new, effect_name, ref rest @ ..] = words else {
        return None;
    };
    let sibling = match rest {
        [] => None,
        ["if", test] => Some(test.split_once('=')?),
        _ => return None,
    };
    Some(Condition {
        releases: releases(span)?,
        old: Pattern(old),
        new: Pattern(new),
        effect: effect(effect_name)?,
        sibling: sibling.map(|(name, value)| (name, Pattern(value))),
    })
}

fn effect(name: &str) -> Option<Effect> {
    Some(match name {
        "update" => Effect::Update,
        "reimage" => Effect::Reimage,
        "rotate" => Effect::Rotate,
        "refuse" => Effect::Refuse,
        "replace" => Effect::Replace,
        _ => return None,
    })
}

/// Reads `3.59-4.23`, or `4.24-` for every release from that one on.
fn releases(span: &str) -> Option<RangeInclusive<Release>> {
    Some(match span.split_once('-')? {
        (first, "") => Release::parse(first)?..=Release::LATEST,
        (first, last) => Release::parse(first)?..=Release::parse(last)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_parses() {
        for schema in Table::parse().unwrap().schemas.values() {
            for row in schema.rows.values().flatten() {
                assert!(row.attribute().is_some(), "{}", row.line);
            }
        }
    }

    #[test]
    fn each_condition_is_about_an_attribute_of_its_releases() {
        for schema in Table::parse().unwrap().schemas.values() {
            for (path, conditions) in &schema.conditions {
                for Condition { releases, .. } in conditions {
                    assert!(schema.attribute(path, releases).is_some(), "{path}");
                }
            }
        }
    }

    /// An `Edit` leaves out all else if a pool's only change is of a link.
    #[test]
    fn no_condition_on_a_link_looks_at_another_attribute() {
        let links = ["vnet_subnet_id", "pod_subnet_id", "kubernetes_cluster_id"];
        for schema in Table::parse().unwrap().schemas.values() {
            let conditions = schema.conditions.iter();
            for (path, own) in conditions.filter(|(path, _)| links.contains(&last_name(path))) {
                let is_alone = |it: &Condition| it.sibling.is_none() && !it.new.0.contains('<');
                assert!(own.iter().all(is_alone), "{path}");
            }
        }
    }

    #[test]
    fn a_release_outside_the_table_is_told_from_an_open_constraint() {
        let release = |text| TABLE.release_for(&releases(text).unwrap());
        let newest = TABLE.releases().next().unwrap();
        assert_eq!(release("3.0-"), Ok(newest));
        assert_eq!(release("3.50-3.999"), Ok(Release::new(3, 117)));
        assert_eq!(release("4.20-4.20"), Ok(Release::new(4, 20)));
        assert_eq!(release("3.118-3.118"), Err(Release::new(3, 117)));
        assert_eq!(release("99.0-"), Err(newest));
        assert_eq!(release("2.0-2.99"), Err(Release::new(3, 0)));
    }
}
