//! Stubs for well-known modules that have not been downloaded.
//!
//! A stub has the real module's inputs, defaults, addresses and outputs, as far as they bear on
//! a rule, and is evaluated like any other module. One file holds all its versions: see [`edition`].
//! Its folders are relative paths, `NAME/VERSION/SUB-DIRECTORY`, which no real folder is.

mod edition;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::{Module, syntax};
use akslint_model::{FileKind, Location, SourceFile, paths};

use super::remote_source::RemoteSource;
use crate::version::{Constraint, Version};

macro_rules! stubs {
    ($($name:literal $source:literal $known:literal,)*) => {
        &[$(Stub {
            name: $name,
            source: $source,
            known: $known,
            text: include_str!(concat!($name, ".hcl")),
        }),*]
    };
}

/// Each file `NAME.hcl`, with the module and the versions that it describes.
const STUBS: &[Stub] = stubs![
    "aks" "Azure/aks/azurerm" ">= 4, < 12",
    "avm-res-containerservice-managedcluster" "Azure/avm-res-containerservice-managedcluster/azurerm" ">= 0.1, < 0.9",
    "avm-res-network-virtualnetwork" "Azure/avm-res-network-virtualnetwork/azurerm" ">= 0.1, < 0.23",
    "cidr-subnets" "hashicorp/subnets/cidr" ">= 1, < 2",
    "claranet-subnet" "claranet/subnet/azurerm" ">= 7, < 9",
    "claranet-vnet" "claranet/vnet/azurerm" ">= 7, < 9",
    "network" "Azure/network/azurerm" ">= 1.1, < 6",
    "subnets" "Azure/subnets/azurerm" ">= 1, < 2",
    "vnet" "Azure/vnet/azurerm" ">= 1, < 6",
];

pub(super) struct Stub {
    name: &'static str,
    source: &'static str,
    known: &'static str,
    text: &'static str,
}

impl Stub {
    pub(super) fn of(address: &RemoteSource) -> Option<&'static Self> {
        let is_it = |it: &&Self| RemoteSource::parse(it.source).package == address.package;
        STUBS.iter().find(is_it)
    }

    fn known(&self) -> Constraint {
        Constraint::parse(self.known).unwrap_or(Constraint::ANY)
    }

    /// The sub-directory `folder` in each edition that is `accepted`, oldest first. The last
    /// edition stands for later versions too.
    pub(super) fn editions(&self, folder: &Path, accepted: &Constraint) -> Vec<PathBuf> {
        let starts = edition::starts(self.text, self.known().range.start);
        let ends = starts.iter().skip(1).chain([&Version::HIGHEST]);
        let spans = starts.iter().zip(ends).map(|(&start, &end)| start..end);
        let top = |span: Range<Version>| Path::new(self.name).join(span.start.to_string());
        let top_levels = spans.filter(|span| accepted.allows_any(span)).map(top);
        top_levels.map(|top| paths::resolve(&top, folder)).collect()
    }

    /// The first version that it does not describe, if the call accepts no earlier one.
    pub(super) fn outgrown_at(&self, accepted: &Constraint) -> Option<Version> {
        Some(self.known().range.end).filter(|end| accepted.range.start >= *end)
    }
}

pub(crate) fn is_stub(folder: &Path) -> bool {
    !folder.has_root()
}

pub(crate) fn is_in_stub(location: &Location) -> bool {
    location.file().kind() == FileKind::Opaque
        && STUBS.iter().any(|it| it.source == location.path())
}

/// The stub in `folder`, which has no files if there is none. It never counts as complete, so
/// an output that it lacks is unknown.
pub(crate) fn load(folder: &Path) -> Module {
    let file = || {
        let mut parts = folder.iter();
        let name = parts.next()?;
        let stub = STUBS.iter().find(|it| it.name == name)?;
        let version = Version::parse(parts.next()?.to_str()?)?;
        let text = edition::text(stub.text, version, parts.as_path())?;
        syntax::parse_file(SourceFile::new(stub.source, FileKind::Opaque, text)).ok()
    };
    let files = file().map(Arc::new).into_iter().collect();
    Module::new(folder.to_owned(), files, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_edition_parses_and_declares_what_it_uses() {
        let reference = regex::Regex::new(r"\bvar\.(\w+)").unwrap();
        for stub in STUBS {
            let first = Constraint::parse(stub.known).unwrap().range.start;
            let folders = stub.text.lines().filter_map(|it| it.strip_prefix("#//"));
            for folder in folders.map(|it| Path::new(it.split(' ').next().unwrap())) {
                let starts = edition::starts(stub.text, first);
                for (start, edition) in starts.iter().zip(stub.editions(folder, &Constraint::ANY)) {
                    let Some(text) = edition::text(stub.text, *start, folder) else {
                        continue;
                    };
                    let (module, place) = (load(&edition), edition.display());
                    assert!(!module.files().is_empty(), "{place} does not parse");
                    assert!(module.duplicates().is_empty(), "{place} repeats a block");
                    for found in reference.captures_iter(&text) {
                        let name = &found[1];
                        assert!(module.variable(name).is_some(), "{place} lacks {name}");
                    }
                }
            }
        }
    }
}
