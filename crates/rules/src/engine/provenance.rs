//! The notes that say which figures of a finding came from Azure, and when.

use std::collections::BTreeMap;

use akslint_model::Location;
use akslint_model::sort::distinct;
use akslint_model::text::listed;

/// A note for each of Azure's files among the labelled `places`, with the labels of its places.
pub(super) fn of_figures<'p>(places: impl Iterator<Item = (&'p Location, &'p str)>) -> Vec<String> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (place, label) in places.filter(|(place, _)| place.file().is_from_azure()) {
        let labels = files.entry(source(place)).or_default();
        if !label.is_empty() && !labels.contains(&label) {
            labels.push(label);
        }
    }
    let notes = files.into_iter().map(|(source, labels)| match labels[..] {
        [] => format!("this is from Azure, in {source}"),
        _ => format!("from Azure, in {source}: {}", labels.join("; ")),
    });
    notes.collect()
}

/// The note for a finding that has no source but Azure, and shows its `places` itself.
pub(super) fn of_audit<'p>(places: impl Iterator<Item = &'p Location>) -> String {
    let places = places.filter(|place| place.file().is_from_azure());
    let sources = distinct(places.map(source));
    format!("the figures are from Azure, in {}", listed(sources, "and"))
}

/// `azure.json (taken on 2026-08-01)`. Only a snapshot has a date.
fn source(place: &Location) -> String {
    match place.file().taken() {
        Some(taken) => format!("{} (taken on {})", place.path(), taken.day()),
        None => format!("{} (undated)", place.path()),
    }
}
