use super::shared::prelude::*;
use crate::arithmetic::Surge;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check);

const INFO: RuleInfo = RuleInfo::new(
    "surge-setting",
    Severity::Error,
    "A pool's `max_surge` or `max_unavailable` is one that AKS refuses.",
)
.explained(
    "Each is a whole number of nodes or a percentage, such as `\"1\"` or `\"33%\"`. They cannot \
     both be zero, since an upgrade could then replace no node, and a system pool cannot have \
     unavailable nodes.\n\n\
     A Spot pool takes neither. An empty string counts as unset.",
)
.examples(
    cluster!([
        "node_count = 3\n",
        "upgrade_settings {\n      max_surge = \"0\"\n    }"
    ]),
    cluster!([
        "node_count = 3\n",
        "upgrade_settings {\n      max_surge = \"33%\"\n    }"
    ]),
)
.refused_with(&["InvalidParameter"])
.stated_in(&[source::UPGRADES, source::SPOT]);

/// A setting that is known and not empty.
#[derive(Clone, Copy)]
struct Given<'a> {
    name: &'a str,
    text: &'a str,
    origin: Option<&'a Origin>,
}

impl<'a> Given<'a> {
    fn of(setting: &'a Setting<String>, field: Field) -> Option<Self> {
        Some(Self {
            name: attribute_name(setting, field),
            text: setting.value().filter(|text| !text.is_empty())?,
            origin: setting.origin(),
        })
    }

    fn is_zero(self) -> bool {
        Surge::parse(self.text).is_some_and(Surge::is_zero)
    }

    fn refused(self, pool: &ResolvedPool<'_>, reason: &str, label: &str) -> FindingBuilder {
        let Self { name, text, origin } = self;
        FindingBuilder::error(format!(
            "{} sets `{name}` to \"{text}\", {reason}",
            pool.title()
        ))
        .at(origin, label)
    }
}

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    for resolved in analysis.pools() {
        let pool = resolved.pool;
        match problem(resolved, findings) {
            Some(finding) => findings.report(&pool.resource, finding),
            None => findings.undecided_if_unknown(
                &pool.resource,
                pool.max_surge.unknown().or(pool.max_unavailable.unknown()),
            ),
        }
    }
}

fn problem(resolved: &ResolvedPool<'_>, findings: &mut Findings<'_>) -> Option<FindingBuilder> {
    let pool = resolved.pool;
    let surge = Given::of(&pool.max_surge, Field::MaxSurge);
    let unavailable = Given::of(&pool.max_unavailable, Field::MaxUnavailable);
    let first = surge.or(unavailable)?;
    let mut given = surge.into_iter().chain(unavailable);

    if findings.decide(&pool.resource, resolved.is_spot()) {
        let finding = first.refused(
            resolved,
            "which a Spot pool cannot have",
            "Spot nodes do not surge",
        );
        let finding = finding.also(pool.priority.origin(), "a Spot pool");
        return Some(finding.suggest("leave out the upgrade settings for Spot pools"));
    }
    if let Some(malformed) = given
        .clone()
        .find(|setting| Surge::parse(setting.text).is_none())
    {
        let finding = malformed.refused(resolved, "which is not a number of nodes", "malformed");
        return Some(
            finding.suggest("write a whole number or a percentage, such as \"1\" or \"33%\""),
        );
    }
    // azurerm sends 0 for whichever of the two is left out. Through azapi, an unset `maxSurge` gets
    // AKS's default, which is not 0.
    let has_default_surge =
        surge.is_none() && !is_for_azurerm(&pool.resource, &pool.max_unavailable);
    let is_known = pool
        .max_surge
        .unknown()
        .or(pool.max_unavailable.unknown())
        .is_none();
    if is_known && !has_default_surge && given.all(Given::is_zero) {
        let finding = first.refused(
            resolved,
            "so an upgrade can replace no node",
            "must be 1 or more",
        );
        return Some(finding.propose_value(
            &pool.resource,
            if surge.is_some() {
                Field::MaxSurge
            } else {
                Field::MaxUnavailable
            },
            "1",
            "set it to \"1\" or more",
        ));
    }
    let in_place = unavailable.filter(|setting| !setting.is_zero())?;
    findings
        .decide(&pool.resource, resolved.is_system())
        .then(|| {
            let finding =
                in_place.refused(resolved, "which a system pool cannot have", "must be 0");
            finding.suggest("set `max_surge` instead")
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(surge: Setting<String>, unavailable: Setting<String>) -> Outcome {
        RULE.on(|m| {
            let pool = m.extra_pool();
            (pool.max_surge, pool.max_unavailable) = (surge, unavailable);
        })
    }

    #[test]
    fn it_is_a_count_or_a_percentage() {
        let outcomes = ["1", "33%", "", "0.5", "ten"].map(|text| with(set(text), Setting::Unset));
        assert_eq!(outcomes, [Pass, Pass, Pass, Error, Error]);
        assert_eq!(with(unknown(), Setting::Unset), Undecided);
    }

    #[test]
    fn one_of_the_two_is_above_zero() {
        let others = [Setting::Unset, set("0%"), set("1"), unknown()];
        assert_eq!(
            others.map(|other| with(set("0"), other)),
            [Error, Error, Pass, Undecided]
        );
    }

    #[test]
    fn a_spot_pool_takes_only_an_empty_string() {
        let outcomes = ["", "1"].map(|text| {
            RULE.on(|m| {
                let pool = m.extra_pool();
                (pool.priority, pool.max_surge) = (set(Priority::Spot), set(text));
            })
        });
        assert_eq!(outcomes, [Pass, Error]);
    }

    #[test]
    fn a_system_pool_does_not_upgrade_in_place() {
        let outcomes = ["0", "1"].map(|text| RULE.on(|m| m.pool().max_unavailable = set(text)));
        assert_eq!(outcomes, [Pass, Error]);
    }
}
