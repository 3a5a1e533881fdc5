//! Accounts for what a check has read from the cache of `akslint fetch`, and for what it lacks.

use std::path::Path;

use akslint_model::{Base, Fetchable, Gap, Inventory, Location, Resource, RunId, Unknown};

use super::run::Outcome;
use crate::discovery::{Project, RunSpec};
use crate::modules::Link;

/// Fills in the `fetching` of `inventory`, and marks the `runs` of linked repositories.
pub(super) fn collect(
    project: &Project<'_>,
    runs: &[(RunId, RunSpec)],
    outcomes: &mut [(RunId, Outcome)],
    inventory: &mut Inventory,
) {
    let entry_for = |path: &Path| project.links.iter().find_map(|link| link.entry_for(path));
    for (run, spec) in runs {
        inventory[*run].linked_at = entry_for(&spec.root).cloned();
    }
    note_unfetched_links(project, outcomes, inventory);

    let (remotes, fetching) = (&project.modules.remotes, &mut inventory.extraction.fetching);
    for link in &project.links {
        // Only this records the age of its copy.
        remotes.fetched(&link.named.source);
        fetching.wanted.insert(link.named.source.clone());
        let name = link
            .folder
            .iter()
            .map(|it| project.repository.display_path(it));
        fetching.links.extend(name);
    }
    let used = remotes.fetching();
    for (source, label) in &used.moving {
        fetching.wanted.insert(source.clone());
        (fetching.moving).insert(label.name.clone(), label.fetched_at());
    }
    // The calls in a linked repository are treated as the user's own are.
    let nested = used
        .nested
        .iter()
        .filter(|(from, _)| entry_for(from).is_none());
    (fetching.wanted).extend(nested.map(|(_, source)| source.clone()));
    for (_, outcome) in outcomes {
        fetching.unfetched.append(&mut outcome.unfetched);
    }
}

/// Adds a gap for each linked repository that is not fetched, since it may have pools in any subnet.
/// The gap goes to the first selected run that has a cluster, a pool or a subnet.
fn note_unfetched_links(
    project: &Project<'_>,
    outcomes: &mut [(RunId, Outcome)],
    inventory: &Inventory,
) {
    let affected = outcomes
        .iter_mut()
        .find(|(run, Outcome { resources, .. })| {
            inventory[*run].selected && (resources.has_aks() || !resources.subnets.is_empty())
        });
    let Some((run, Outcome { resources, .. })) = affected else {
        return;
    };
    for cause in project.links.iter().filter_map(Link::unfetched) {
        let mut resource = Resource::new(*run, "repositories");
        resource.location = cause.location.clone();
        resources.unfetched.extend_from_slice(cause.wanted());
        resources.gaps.push(Gap::new(resource, cause.into()));
    }
}

/// A gap for each module that only `base` lacks, as after a change of `ref`. Nothing can then be
/// said of what the change does to the module's cluster or network.
pub fn unfetched_at_base(base: &Base, now: &Inventory) -> Vec<Gap> {
    let is_same_run = |run: RunId, gap: &Gap| {
        let (one, other) = (&now[run], &base.inventory[gap.resource.run]);
        (&one.root, &one.environment) == (&other.root, &other.environment)
    };
    let at_base = |gap: &Gap| {
        let mut runs = now.each_run().map(|(run, _)| run);
        let run = runs.find(|&run| now[run].selected && is_same_run(run, gap))?;
        let mut lacking = now.extraction.fetching.unfetched.iter();
        if lacking.any(|it| it.resource.run == run && it.resource.address == gap.resource.address) {
            return None;
        }
        let (reference, cause) = (&base.reference, &gap.cause);
        // The lines of the base revision may have moved since.
        let place = Location::opaque(cause.location.path());
        let reason = format!(
            "at {reference}, {}, so no change to it is checked",
            cause.reason
        );
        let advice = Fetchable::ADVICE.trim_end_matches('`');
        let cause = Unknown::new(reason, place.clone())
            .with_help(format!("{advice} --base {reference}`."))
            .wanting(cause.wanted());
        let mut resource = Resource::new(run, format!("{} at {reference}", gap.resource.address));
        resource.location = place;
        Some(Gap::new(resource, cause.into()))
    };
    let unfetched = base.inventory.extraction.fetching.unfetched.iter();
    unfetched.filter_map(at_base).collect()
}
