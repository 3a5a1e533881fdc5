//! Stubs for well-known modules that have not been downloaded.
//!
//! A stub has those inputs, defaults, addresses and outputs of the real module that affect a rule,
//! and is evaluated like any other module. One file holds all its versions: see [`versions`]. A
//! stub's folder is the relative path `NAME/VERSION/SUB-DIRECTORY`. Real folders are absolute, so
//! the two cannot be confused.

mod versions;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use akslint_eval::{Module, syntax};
use akslint_model::{FileKind, Location, SourceFile, paths};

use super::remote_source::RemoteSource;
use crate::version::{Constraint, Version};

macro_rules! stubs {
    ($($name:literal $source:literal $covered:literal,)*) => {
        vec![$(Stub {
            name: $name,
            source: $source,
            covered: $covered,
            text: include_str!(concat!($name, ".hcl")),
            package: RemoteSource::parse($source).package,
            starts: OnceLock::new(),
        }),*]
    };
}

/// Each file `NAME.hcl`, with the source and the versions of the module that it imitates.
static STUBS: LazyLock<Vec<Stub>> = LazyLock::new(|| {
    stubs![
        "aks" "Azure/aks/azurerm" ">= 4, < 12",
        "avm-res-containerservice-managedcluster" "Azure/avm-res-containerservice-managedcluster/azurerm" ">= 0.1, < 0.9",
        "avm-res-network-virtualnetwork" "Azure/avm-res-network-virtualnetwork/azurerm" ">= 0.1, < 0.23",
        "cidr-subnets" "hashicorp/subnets/cidr" ">= 1, < 2",
        "claranet-subnet" "claranet/subnet/azurerm" ">= 7, < 9",
        "claranet-vnet" "claranet/vnet/azurerm" ">= 7, < 9",
        "network" "Azure/network/azurerm" ">= 1.1, < 6",
        "subnets" "Azure/subnets/azurerm" ">= 1, < 2",
        "vnet" "Azure/vnet/azurerm" ">= 1, < 6",
    ]
});

pub(super) struct Stub {
    name: &'static str,
    source: &'static str,
    covered: &'static str,
    text: &'static str,
    /// That of `source`.
    package: String,
    /// The [`versions::starts`] of `text`, once they are needed.
    starts: OnceLock<Vec<Version>>,
}

impl Stub {
    pub(super) fn of(address: &RemoteSource) -> Option<&'static Self> {
        STUBS.iter().find(|stub| stub.package == address.package)
    }

    fn covered(&self) -> Constraint {
        Constraint::parse(self.covered).unwrap_or(Constraint::ANY)
    }

    /// The stub folder of the sub-directory `folder` for each version range that overlaps
    /// `accepted`, oldest first. The last range has no upper bound.
    pub(super) fn version_folders(&self, folder: &Path, accepted: &Constraint) -> Vec<PathBuf> {
        let find = || versions::starts(self.text, self.covered().range.start);
        let starts = self.starts.get_or_init(find);
        let ends = starts.iter().skip(1).chain([&Version::HIGHEST]);
        let spans = starts.iter().zip(ends).map(|(&start, &end)| start..end);
        let top = |span: Range<Version>| Path::new(self.name).join(span.start.to_string());
        let tops = spans.filter(|span| accepted.allows_any(span)).map(top);
        tops.map(|top| paths::resolve(&top, folder)).collect()
    }

    /// If every `accepted` version is newer than the stub: the first version that it does not
    /// cover.
    pub(super) fn first_uncovered_version(&self, accepted: &Constraint) -> Option<Version> {
        Some(self.covered().range.end).filter(|end| accepted.range.start >= *end)
    }
}

pub(crate) fn is_stub(folder: &Path) -> bool {
    !folder.has_root()
}

pub(crate) fn is_in_stub(location: &Location) -> bool {
    location.file().kind() == FileKind::Opaque
        && STUBS.iter().any(|stub| stub.source == location.path())
}

/// The stub in `folder`, which has no files if there is none. It never counts as complete, so
/// an output that it lacks is unknown.
pub(crate) fn load(folder: &Path) -> Module {
    let file = || {
        let mut parts = folder.iter();
        let name = parts.next()?;
        let stub = STUBS.iter().find(|stub| stub.name == name)?;
        let version = Version::parse(parts.next()?.to_str()?)?;
        let text = versions::text(stub.text, version, parts.as_path())?;
        syntax::parse_file(SourceFile::new(stub.source, FileKind::Opaque, text)).ok()
    };
    let files = file().map(Arc::new).into_iter().collect();
    Module::new(folder.to_owned(), files, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_range_parses_and_declares_what_it_uses() {
        let reference = regex::Regex::new(r"\bvar\.(\w+)").unwrap();
        for stub in &*STUBS {
            let first = Constraint::parse(stub.covered).unwrap().range.start;
            let folders = stub
                .text
                .lines()
                .filter_map(|line| line.strip_prefix("#//"));
            for folder in folders.map(|line| Path::new(line.split(' ').next().unwrap())) {
                let starts = versions::starts(stub.text, first);
                for (start, version_folder) in starts
                    .iter()
                    .zip(stub.version_folders(folder, &Constraint::ANY))
                {
                    let Some(text) = versions::text(stub.text, *start, folder) else {
                        continue;
                    };
                    let (module, place) = (load(&version_folder), version_folder.display());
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
