//! From a remedy's amendments to the candidate sets of edits.

use akslint_model::{Amendment, Edit, Field, OriginKind, Slicer};

use crate::change::{self, Change};
use crate::setters::Setters;
use crate::tree::Files;
use crate::{insert, subnet, version};

/// How many candidates are made. Each costs an evaluation.
const MAX_CANDIDATES: usize = 3;

/// Sets of edits, each of which may make all of `amendments`. The first replaces the literals that
/// there are, and later ones override them from elsewhere.
pub fn placements(
    files: &dyn Files,
    model: &Slicer<'_>,
    amendments: &[Amendment],
) -> Vec<Vec<Edit>> {
    let choices = amendments
        .iter()
        .map(|amendment| choices(files, model, amendment));
    let choices: Vec<_> = choices.collect();
    let mut found = Vec::new();
    if choices.iter().any(Vec::is_empty) {
        return found;
    }
    let most = choices.iter().map(Vec::len).max().unwrap_or(0);
    for rank in 0..most {
        let chosen = choices.iter().flat_map(|own| &own[rank.min(own.len() - 1)]);
        found.extend(change::edits(chosen).filter(|edits| !found.contains(edits)));
    }
    found.truncate(MAX_CANDIDATES);
    found
}

/// The alternative ways to make `amendment`, each of which is one change or several.
fn choices<'f>(
    files: &'f dyn Files,
    model: &Slicer<'_>,
    amendment: &Amendment,
) -> Vec<Vec<Change<'f>>> {
    let (resource, value) = match amendment {
        Amendment::AddSubnet(new) => {
            return subnet::add(files, model, new).into_iter().collect();
        }
        Amendment::Set {
            resource, value, ..
        } => (resource, value),
    };
    let slots = &model.slots_of(resource);
    let slot = amendment.slot_among(slots);
    // What `akslint.toml` says of an external resource is a description. Editing it cures nothing.
    let Some(slot) = slot.filter(|slot| !slot.resource.external) else {
        return Vec::new();
    };
    if let Some(last) = slot.setting.origin().filter(|_| amendment.appends()) {
        let last = Some(last).filter(|last| last.choice == OriginKind::Written && !last.sensitive);
        return alone(
            last.and_then(|last| insert::after_member(&last.location, value))
                .map(Change::Edit),
        );
    }
    if slot.field == Field::PoolVersion
        && let Some(pool) = model.pool(resource)
        && let Some(change) = version::follow_cluster(files, model.inventory(), pool)
    {
        return alone([change]);
    }
    let (run, resource) = (&model.inventory()[resource.run], slot.resource);
    alone(
        Setters {
            files,
            run,
            resource,
            slots,
        }
        .of(slot, value),
    )
}

fn alone<'f>(changes: impl IntoIterator<Item = Change<'f>>) -> Vec<Vec<Change<'f>>> {
    changes.into_iter().map(|change| vec![change]).collect()
}
