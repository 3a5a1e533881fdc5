use std::sync::Arc;

use akslint_model::{ClusterId, Pool, RunId, Unknown};
use rustc_hash::FxHashMap;

use super::shared::prelude::*;
use crate::limits::{LINUX_NAME_LENGTH, WINDOWS_NAME_LENGTH};

pub(crate) const RULE: BuiltIn = BuiltIn::new(INFO, check)
    .anchored_to(Anchor::OneOfSeveral)
    .refusal();

const INFO: RuleInfo = RuleInfo::new(
    "pool-name",
    Severity::Error,
    "A pool's name is one that AKS refuses, or is taken.",
)
.explained(
    "A name starts with a lower-case letter and goes on with lower-case letters and digits: 12 \
     characters at most on Linux, and 6 on Windows, which the provider does not check. The random \
     characters that some modules append count too.\n\n\
     No two pools of a cluster have one name. All this holds for `temporary_name_for_rotation` as \
     well, though pools may share that as long as they are rotated one at a time.",
)
.examples(
    extra_pool!(
        "name       = \"batch-jobs\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 3"
    ),
    extra_pool!(
        "name       = \"batchjobs\"",
        "vm_size    = \"Standard_D4s_v5\"",
        "node_count = 3"
    ),
)
.refused_with(&["InvalidParameter"])
.stated_in(&[source::NODE_POOLS]);

fn check(analysis: &Analysis<'_>, findings: &mut Findings<'_>) {
    let owners = Owners::new(analysis);
    for resolved in analysis.pools() {
        let pool = resolved.pool;
        let names = [
            (&pool.name, Field::Name, pool.name_suffix, "pool name"),
            (&pool.rotation_name, Field::RotationName, 0, "rotation name"),
        ];
        for (setting, field, suffix, noun) in names {
            let Some(name) = findings.known(&pool.resource, setting) else {
                continue;
            };
            let problem = invalid_name(findings, resolved, name, suffix);
            if let Some((problem, better)) = problem {
                let finding = FindingBuilder::error(format!("the {noun} `{name}` {problem}"))
                    .at(setting.origin(), "AKS refuses this name")
                    .propose_value(
                        &pool.resource,
                        field,
                        &*better,
                        format!("use a name such as `{better}`"),
                    );
                findings.report(&pool.resource, finding);
            } else if let Some(owner) = owners.of(resolved, name)
                && suffix == 0
                && !std::ptr::eq(&raw const owner.name, setting)
            {
                let finding =
                    FindingBuilder::error(format!("the {noun} `{name}` is already a pool's name"))
                        .at(setting.origin(), "used again here")
                        .also(
                            owner.name.origin(),
                            format!("names {}", owner.resource.address),
                        )
                        .only_if_exists(&owner.resource)
                        .suggest("choose a name that no pool of the cluster has");
                findings.report(&pool.resource, finding);
            } else if field == Field::Name && suffix == 0 {
                findings.undecided_if_unknown(&pool.resource, may_repeat(resolved));
            }
        }
    }
}

/// The cause, if `pool` may stand for several pools of one cluster, which then share its name.
fn may_repeat<'p>(pool: &ResolvedPool<'p>) -> Option<&'p Arc<Unknown>> {
    pool.cluster
        .filter(|cluster| cluster.resource.uncertain.is_none())?;
    let cause = pool.pool.resource.uncertain.as_ref();
    cause.filter(|cause| *cause.instances().end() > 1)
}

/// What is wrong with `name`, to which `suffix` characters are appended, and a name that is right.
fn invalid_name(
    findings: &mut Findings<'_>,
    pool: &ResolvedPool<'_>,
    name: &str,
    suffix: usize,
) -> Option<(String, String)> {
    let (longest, system) = match pool.is_windows() {
        Verdict::Yes => (WINDOWS_NAME_LENGTH, "Windows"),
        _ => (LINUX_NAME_LENGTH, "AKS"),
    };
    let allowed = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .skip_while(char::is_ascii_digit);
    let mut better: String = allowed.map(|letter| letter.to_ascii_lowercase()).collect();
    if better.is_empty() {
        better.push_str("pool");
    }
    let length = name.len() + suffix;
    let too_long_for_windows = pool.is_windows().and((length > WINDOWS_NAME_LENGTH).into());
    let problem = if better != name {
        "must be lower-case letters and digits, and start with a letter".to_owned()
    } else if length > longest || findings.decide(&pool.pool.resource, too_long_for_windows) {
        let appended = match suffix {
            0 => String::new(),
            _ => format!(" with the {suffix} that its module appends"),
        };
        format!("has {length} characters{appended}; {system} allows {longest}")
    } else {
        return None;
    };
    better.truncate(longest.saturating_sub(suffix).max(1));
    Some((problem, better))
}

/// The first pool of each name, in each cluster and run.
struct Owners<'a>(FxHashMap<(ClusterId, RunId, &'a str), &'a Pool>);

impl<'a> Owners<'a> {
    fn new(analysis: &Analysis<'a>) -> Self {
        let mut owners = FxHashMap::default();
        for &ResolvedPool { pool, .. } in analysis.pools() {
            if let (Some(&cluster), Some(name), 0) =
                (pool.cluster.value(), pool.name.value(), pool.name_suffix)
            {
                owners
                    .entry((cluster, pool.resource.run, name.as_str()))
                    .or_insert(pool);
            }
        }
        Self(owners)
    }

    /// The pool called `name` in the run of the cluster of `pool`, or else in its own.
    fn of(&self, pool: &ResolvedPool<'_>, name: &'a str) -> Option<&'a Pool> {
        let cluster = *pool.pool.cluster.value()?;
        let runs = [pool.cluster?.resource.run, pool.pool.resource.run];
        runs.iter()
            .find_map(|&run| self.0.get(&(cluster, run, name)).copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn with(name: &str, change: impl FnOnce(&mut Pool)) -> Outcome {
        RULE.on(|m| {
            m.extra_pool().name = set(name);
            change(m.pool());
        })
    }

    #[test]
    fn a_name_is_lower_case_and_starts_with_a_letter() {
        assert_eq!(
            ["Apps", "1st", "a-b", "é", ""].map(|name| with(name, |_| ())),
            [Error; 5]
        );
        assert_eq!(with("a1", |_| ()), Pass);
        assert_eq!(with("a1", |pool| pool.name = unknown()), Undecided);
    }

    #[test]
    fn the_length_depends_on_the_system_and_the_suffix() {
        assert_eq!(
            [12, 13].map(|length| with(&"a".repeat(length), |_| ())),
            [Pass, Error]
        );
        let suffixed = |length| with(&"a".repeat(length), |pool| pool.name_suffix = 4);
        assert_eq!([8, 9].map(suffixed), [Pass, Error]);
        let on = |os: fn() -> _| {
            [6, 7].map(|length| with(&"a".repeat(length), |pool| pool.os_type = os()))
        };
        assert_eq!(on(|| set(OsType::Windows)), [Pass, Error]);
        assert_eq!(on(unknown), [Pass, Undecided]);
    }

    #[test]
    fn a_name_is_used_once_in_a_cluster() {
        assert_eq!(with("system", |_| ()), Error);
        let rotating = |name| with("apps", |pool| pool.rotation_name = set(name));
        assert_eq!(
            ["apps", "system", "spare"].map(rotating),
            [Error, Error, Pass]
        );
        assert_eq!(RULE.on(|m| _ = m.add_cluster()), Pass);
    }

    #[test]
    fn the_environments_of_a_root_may_repeat_a_name() {
        let outcome = RULE.on(|m| {
            for environment in ["dev", "prod"] {
                m.run("pools", Some(environment));
                m.extra_pool().name = set("apps");
            }
        });
        assert_eq!(outcome, Pass);
    }
}
