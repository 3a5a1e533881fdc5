use super::shared::prelude::*;
use crate::limits::Limit;

pub(super) const RULE: BuiltIn = BuiltIn::new(INFO, check).refusal();

const INFO: RuleInfo = RuleInfo::new(
    "max-pods",
    Severity::Error,
    "A pool's `max_pods` is outside the range that AKS accepts.",
)
.explained(
    "AKS accepts 10 to 250 pods on a node, in every network mode. The provider does not check \
     this, so the plan succeeds and the apply fails.\n\n\
     Microsoft advises 110 at most on Windows, and a Windows pool that sets more gets a warning. \
     A value of 0 counts as unset, since the provider does not send it.",
)
.examples(
    cluster!(["node_count = 3", "max_pods   = 300"]),
    cluster!(["node_count = 3", "max_pods   = 250"]),
)
.refused_with(&["MaxPodsLimitExceeded", "InsufficientMaxPods"])
.stated_in(&[source::IP_PLANNING, source::QUOTAS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let least = limits::MIN_PODS_PER_NODE;
    let most = analysis.tuning().limit_of(Limit::PodsPerNode);
    for resolved in analysis.pools().filter(|pool| pool.sets_max_pods()) {
        let (resource, setting) = (&resolved.pool.resource, &resolved.pool.max_pods);
        // An unknown that may be 0 may mean AKS's default.
        let is_stated = |pods: &Amount| pods.lower_bound() > 0 || setting.unknown().is_none();
        let Some(stated) = Amount::of(setting).filter(is_stated) else {
            findings.known(resource, setting);
            continue;
        };
        let pods = stated.lower_bound();
        let written = match setting.value() {
            Some(written) => written.to_string(),
            None if pods < least => format!("at most {}", stated.upper_bound()),
            None => stated.to_string(),
        };
        let is_windows = resolved.is_windows().is_yes();
        let (severity, bound, limit) = if findings.decide(resource, stated.below(least)) {
            (Severity::Error, "AKS needs at least", least)
        } else if findings.decide(resource, stated.above(most.value)) {
            (Severity::Error, "AKS allows at most", most.value)
        } else if is_windows
            && findings.decide(resource, stated.above(limits::WINDOWS_PODS_PER_NODE))
        {
            let bound = "on Windows, AKS advises at most";
            (Severity::Warning, bound, limits::WINDOWS_PODS_PER_NODE)
        } else {
            continue;
        };
        let (title, name) = (resolved.title(), attribute_name(setting, Field::MaxPods));
        let message = format!("{title} sets `{name}` to {written}; {bound} {limit}");
        let direction = if pods < limit { "more" } else { "less" };
        // A pool as a whole needs room for some pods too.
        let for_pool = limits::MIN_PODS_PER_POOL.div_ceil(resolved.nodes.lower_bound().max(1));
        let fitting = limit.max(for_pool);
        let remedy = format!("set it to {fitting} or {direction}");
        let mut finding = FindingBuilder::new(severity, message)
            .outside_limit(pods, limit)
            .at(setting.origin(), format!("{written} pods on each node"))
            .propose_value(resource, Field::MaxPods, fitting, remedy);
        if limit == most.value {
            finding = finding.also_configured(&most, "the limit is set here");
        }
        findings.report(resource, finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn ten_to_250_pass() {
        let outcomes = [-1, 0, 9, 10, 250, 251].map(|n| RULE.on(|m| m.pool().max_pods = set(n)));
        assert_eq!(outcomes, [Error, Pass, Error, Pass, Pass, Error]);
    }

    #[test]
    fn windows_is_advised_to_stop_at_110() {
        let on_windows = |max_pods| {
            RULE.on(|m| {
                m.extra_pool().os_type = set(OsType::Windows);
                m.pool().max_pods = max_pods;
            })
        };
        let outcomes = [set(110), set(111), Setting::Unset].map(on_windows);
        assert_eq!(outcomes, [Pass, Warning, Pass]);
    }

    #[test]
    fn a_raised_limit_counts() {
        let outcome = RULE.on(|m| {
            m.pool().max_pods = set(300);
            m.settings = Settings::default().limit(Limit::PodsPerNode, 300);
        });
        assert_eq!(outcome, Pass);
    }

    #[test]
    fn unknown_is_not_the_default() {
        assert_eq!(RULE.on(|m| m.pool().max_pods = unknown()), Undecided);
    }
}
