//! Checks an amended inventory as a change from what is there now.

use std::collections::BTreeMap;

use akslint_model::{
    Action, Amendment, Dialect, Effect, Field, Finding, Inventory, Pool, PoolId, Resource, Setting,
    Severity,
};
use rustc_hash::FxHashSet;

use super::footprint::{Footprint, Values};
use crate::analysis::Analysis;
use crate::calendar::Version;
use crate::change::{Change, History};
use crate::engine::{self, ConfiguredRule, RawReport, Rule, Subject};
use crate::refusals::{Refusals, Start};
use crate::rules::{
    BUILT_IN, EXTERNAL_RANGE, NETWORK_CHANGE, POOL_NAME, POOL_ROTATION, asks_for_name,
    temporary_name,
};
use crate::tuning::Tuning;

/// What stays the same from one trial to the next.
#[derive(Clone, Copy)]
pub(super) struct Judge<'j> {
    pub(super) rules: &'j [ConfiguredRule<'j>],
    pub(super) tuning: &'j Tuning,
    /// Whether a plan says what is deployed, so that nothing is presumed to have been refused.
    pub(super) has_plan: bool,
    /// What the deployed state is, if there is one.
    pub(super) start: Start,
}

/// Some runs as they are now.
pub(super) struct Baseline {
    pub(super) now: Inventory,
    /// The same runs at the `--base` revision, in a plan's state or in Azure. Without it, `now` is
    /// deployed.
    pub(super) deployed: Option<Inventory>,
}

/// A [`Baseline`] that has been checked, and against which remedies are tried.
pub(super) struct Bench<'b> {
    judge: Judge<'b>,
    now: Analysis<'b>,
    deployed: Option<Analysis<'b>>,
    /// Of `deployed`, or else of `now`.
    refusals: Refusals,
    values: Values<'b>,
    report: RawReport,
    /// The pools that are rebuilt even with no remedy.
    rebuilt: FxHashSet<PoolId>,
    /// How many resources may be replaced even with no remedy.
    doubts: usize,
}

/// What an amended inventory does, whichever finding it is meant to cure.
pub(super) struct Trial<'t> {
    bench: &'t Bench<'t>,
    /// The [`identity`] of each finding that it has.
    remaining: Vec<(String, Subject, String)>,
    /// Whether an error comes, or a range comes to overlap one that is in use outside Azure.
    brings_error: bool,
    /// Its effect if that is `rebuild` or `recreate`. A milder one depends on the finding.
    disruption: Option<Effect>,
    needs_new_pools: bool,
    /// The pools that hold fewer nodes or pods.
    lowered: Vec<&'t Resource>,
    missing_names: Vec<Amendment>,
}

/// What a remedy that works does.
#[derive(Clone)]
pub(super) struct Verdict {
    pub(super) effect: Effect,
    /// Whether it changes, in a pool that no Terraform manages, what is fixed once a pool exists.
    pub(super) needs_new_pools: bool,
    pub(super) lowers_capacity: bool,
    /// The temporary names that would make it a `rebuild`, with the bench's runs.
    pub(super) missing_names: Vec<Amendment>,
}

impl<'b> Bench<'b> {
    pub(super) fn new(judge: Judge<'b>, baseline: &'b Baseline) -> Self {
        let analyse = |side| Analysis::new(side, judge.tuning);
        let (now, deployed) = (
            analyse(&baseline.now),
            baseline.deployed.as_ref().map(analyse),
        );
        let refusals = Refusals::new(deployed.as_ref().map_or(Start::WorkTree, |_| judge.start));
        let change = deployed
            .as_ref()
            .map(|start| judge.change(start, &now, &History::default(), &refusals));
        let report = engine::run(judge.rules, &now, change.as_ref());
        let rebuilt = change.iter().flat_map(rebuilt_pools).collect();
        let doubts = change.as_ref().map_or(0, doubts);
        Self {
            judge,
            now,
            deployed,
            refusals,
            values: Values::of(&baseline.now),
            report,
            rebuilt,
            doubts,
        }
    }

    pub(super) fn now(&self) -> &'b Inventory {
        self.now.inventory()
    }

    /// What differs in `amended`. See [`Footprint::between`].
    pub(super) fn footprint(&self, amended: &Inventory) -> Option<Footprint> {
        Footprint::between(&self.values, &Values::of(amended))
    }

    /// Whether the pools of `amended` have no faulty names but those that they have now.
    pub(super) fn accepts_names(&self, amended: &Inventory) -> bool {
        let rules = [ConfiguredRule::as_built(&POOL_NAME)];
        let report = engine::run(&rules, &Analysis::new(amended, self.judge.tuning), None);
        report.worse_than(&self.report).is_empty()
    }

    /// Checks `amended`, which is [`Self::now`] with a remedy applied. Pass a `footprint` if nothing
    /// else can have changed.
    pub(super) fn try_out(&self, amended: &Inventory, footprint: Option<&Footprint>) -> Trial<'_> {
        let (now, after) = (&self.now, Analysis::new(amended, self.judge.tuning));
        let mut history = History::default();
        if self.deployed.is_none() {
            history.edited = footprint.map(|made| made.addresses().map(str::to_owned).collect());
        }
        let start = self.deployed.as_ref().unwrap_or(now);
        let change = self.judge.change(start, &after, &history, &self.refusals);
        let report = engine::run(self.judge.rules, &after, Some(&change));
        let remaining = report.findings().map(identity).collect();

        let pairs = || now.all_pools().iter().zip(after.all_pools());
        let outgrown = pairs().filter(|(old, new)| {
            let action = change.pools.of(new.id).and_then(|outcome| outcome.action);
            action != Some(Action::Created) && needs_new_pool(old.pool, new.pool)
        });
        // Terraform would send Azure an edit that it refuses, but a person can swap the pools.
        let (by_hand, by_terraform): (Vec<_>, Vec<_>) =
            outgrown.partition(|(_, new)| amended.is_only_in_azure(&new.pool.resource));
        let mut harms_running_cluster = !by_terraform.is_empty() || doubts(&change) > self.doubts;
        // No outcome tells of a resource that is only looked up.
        harms_running_cluster |= resizes_looked_up_subnet(self.now(), amended);
        let is_reimaged = pairs()
            .any(|(old, new)| old.pool.resource.external && old.modes.known() != new.modes.known())
            || brings_new_image(now, &after, &change);
        let (mut brings_error, mut lacks_names) = (false, false);
        for new in report.worse_than(&self.report) {
            let is_error = new.severity == Severity::Error;
            if asks_for_name(&new) {
                lacks_names = true;
            } else if new.rule == NETWORK_CHANGE.info().name
                || new.rule == POOL_ROTATION.info().name && is_error
            {
                harms_running_cluster = true;
            } else {
                brings_error |= is_error || new.rule == EXTERNAL_RANGE.info().name;
            }
        }
        let lowered = pairs().filter(|(old, new)| {
            new.nodes.lower_bound() < old.nodes.lower_bound()
                || new.max_pods.lower_bound() < old.max_pods.lower_bound()
        });
        let rebuilt = rebuilt_pools(&change).filter(|pool| !self.rebuilt.contains(pool));
        let rebuilt: Vec<_> = rebuilt.map(|id| after.pool(id)).collect();
        let needs_only_names = lacks_names && !harms_running_cluster;
        let rotated = rebuilt.iter().filter(|pool| {
            let action = change.pools.of(pool.id).and_then(|outcome| outcome.action);
            needs_only_names
                && pool.pool.rotation_name.is_unset()
                && action != Some(Action::Reimaged)
                && !amended.is_only_in_azure(&pool.pool.resource)
        });
        let missing_names = rotated.map(|pool| {
            Amendment::set(
                &pool.pool.resource,
                Field::RotationName,
                temporary_name(pool),
            )
        });
        Trial {
            bench: self,
            remaining,
            brings_error,
            disruption: if harms_running_cluster || lacks_names {
                Some(Effect::Recreate)
            } else {
                let rebuilds = !rebuilt.is_empty() || !by_hand.is_empty() || is_reimaged;
                rebuilds.then_some(Effect::Rebuild)
            },
            needs_new_pools: !by_hand.is_empty(),
            lowered: lowered.map(|(old, _)| &old.pool.resource).collect(),
            missing_names: missing_names.collect(),
        }
    }
}

impl Trial<'_> {
    /// The verdict on it as a remedy of `finding`. It is `None` if that stays, or an error comes.
    pub(super) fn verdict(&self, finding: &Finding) -> Option<Verdict> {
        let was_refused = |resource: &&_| self.refuses_value_of(finding, resource);
        let effect = match self.disruption {
            Some(effect) => effect,
            None if self.lowered.iter().all(was_refused) => Effect::Safe,
            None => Effect::Shrink,
        };
        (!self.brings_error && self.cures(finding)).then(|| Verdict {
            effect,
            needs_new_pools: self.needs_new_pools,
            lowers_capacity: !self.lowered.is_empty(),
            missing_names: self.missing_names.clone(),
        })
    }

    /// Whether each run that has `finding` is rid of it. The same rule may have other findings for
    /// the same resource, and those may stay as they are.
    fn cures(&self, finding: &Finding) -> bool {
        let is_alike = |other: &&Finding| {
            (&other.rule, &other.root, &other.resource)
                == (&finding.rule, &finding.root, &finding.resource)
        };
        let alike = self.bench.report.findings().filter(is_alike).map(identity);
        let (own, others): (Vec<_>, Vec<_>) =
            alike.partition(|(.., message)| *message == finding.message);
        !own.is_empty()
            && self.remaining.iter().all(|new @ (rule, subject, _)| {
                *rule != finding.rule
                    || own.iter().all(|(_, own, _)| own != subject)
                    || others.contains(new)
            })
    }

    /// Whether `finding` says that Azure refuses a value of the pool `resource` itself.
    fn refuses_value_of(&self, finding: &Finding, resource: &Resource) -> bool {
        let is_refusal = |name: &str| {
            BUILT_IN
                .iter()
                .any(|rule| rule.is_refusal && !rule.can_come_later && rule.info.name == name)
        };
        (&self.bench.now()[resource.run].root, &resource.address)
            == (&finding.root, &finding.resource)
            && !self.bench.now().is_only_in_azure(resource)
            && finding.severity == Severity::Error
            && is_refusal(&finding.rule)
    }
}

impl Judge<'_> {
    fn change<'a>(
        self,
        before: &'a Analysis<'a>,
        after: &Analysis<'_>,
        history: &History,
        refusals: &Refusals,
    ) -> Change<'a> {
        if self.has_plan {
            Change::between(before, after, history)
        } else {
            refusals.judge(before, after, history)
        }
    }
}

/// The rule, the subject and the message of a finding of one run.
fn identity(finding: &Finding) -> (String, Subject, String) {
    let subject = Subject::of_finding(finding);
    (finding.rule.clone(), subject, finding.message.clone())
}

/// How many clusters and subnets may be replaced, for all that is known.
fn doubts(change: &Change<'_>) -> usize {
    let clusters = change.clusters.iter().map(|outcome| outcome.action);
    let subnets = change.subnets.iter().map(|outcome| outcome.action);
    clusters
        .chain(subnets)
        .filter(|action| *action == Some(Action::Undecided))
        .count()
}

/// Whether a cluster or a pool that `change` does not create has a later version `after` than
/// `before`, or another image. `change` itself shows that only if azurerm makes it, and not azapi.
fn brings_new_image(before: &Analysis<'_>, after: &Analysis<'_>, change: &Change<'_>) -> bool {
    let is_raised = |old, new| {
        let versions = Version::of(old).zip(Version::of(new));
        versions.is_some_and(|(old, new)| new.is_newer_than(old))
    };
    let mut clusters = before.clusters().iter().zip(after.clusters());
    let mut pools = before.all_pools().iter().zip(after.all_pools());
    clusters.any(|(old, new)| {
        change.clusters.of(new.id).and_then(|it| it.action) != Some(Action::Created)
            && is_raised(
                &old.cluster.kubernetes_version,
                &new.cluster.kubernetes_version,
            )
    }) || pools.any(|(old, new)| {
        change.pools.of(new.id).and_then(|it| it.action) != Some(Action::Created)
            && (is_raised(&old.pool.kubernetes_version, &new.pool.kubernetes_version)
                || old.pool.os_sku.value() != new.pool.os_sku.value())
    })
}

/// Whether a subnet that Azure has, and no root declares, has other ranges `after` than `before`.
fn resizes_looked_up_subnet(before: &Inventory, after: &Inventory) -> bool {
    fn ranges(inventory: &Inventory) -> BTreeMap<usize, Vec<Option<&String>>> {
        let subnets = inventory.subnets.iter().filter(|it| it.resource.external);
        let ranges = subnets.filter_map(|subnet| {
            let ranges = subnet.prefixes.value()?.iter().map(Setting::value);
            Some((subnet.resource.twin_index()?, ranges.collect()))
        });
        ranges.collect()
    }
    ranges(before) != ranges(after)
}

/// Whether a pool of azapi changes in what Azure fixes when it creates a pool. Only azurerm can
/// rotate one.
pub(crate) fn needs_new_pool(old: &Pool, new: &Pool) -> bool {
    macro_rules! differs {
        ($($($field:ident).+)*) => { $(old.$($field).+.value() != new.$($field).+.value())||* };
    }
    new.resource.dialect == Dialect::Arm
        && differs!(
            kind priority os_type vm_size max_pods os_disk_size_gb os_disk_type subnet pod_subnet
            options.zones options.ultra_disks options.host_encryption options.gpu_instance
            options.eviction_policy options.spot_price
        )
}

/// The pools whose nodes are all drained: they are rotated, reimaged or replaced, or may be.
fn rebuilt_pools(change: &Change<'_>) -> impl Iterator<Item = PoolId> {
    let outcomes = change.pools.iter().filter(|outcome| {
        outcome
            .action
            .is_some_and(|action| (Action::Reimaged..=Action::Replaced).contains(&action))
    });
    outcomes.filter_map(|outcome| outcome.new)
}
