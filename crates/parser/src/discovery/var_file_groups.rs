//! Var files that make an environment only together.
//!
//! Merging files that are alternatives would raise false alarms, so a file stays by itself unless
//! the layout leaves no other reading.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

/// A var file, and the variables that it sets.
pub(super) struct VarFile<'p> {
    pub(super) path: &'p Path,
    pub(super) sets: Vec<&'p str>,
}

/// One environment.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Group<'p> {
    /// The file or folder that it is named after.
    pub(super) name: &'p Path,
    /// Weakest first.
    pub(super) files: Vec<&'p Path>,
}

/// The environments that a root's var files make, given the variables that it still `missing`.
pub(super) fn group<'p>(parts: &[VarFile<'p>], missing: &[&str]) -> Vec<Group<'p>> {
    let shared = shared_file(parts, missing);
    let mut folders = FxHashMap::<_, Vec<_>>::default();
    let mut same_name = FxHashMap::<_, usize>::default();
    let own = || parts.iter().filter(|part| Some(part.path) != shared);
    for part in own() {
        folders.entry(part.path.parent()).or_default().push(part);
        *same_name.entry(part.path.file_name()).or_default() += 1;
    }
    // `dev/aks.tfvars` and `dev/network.tfvars`, where `prod/aks.tfvars` shows that folders are
    // the environments.
    folders.retain(|_, parts| {
        let mut seen = FxHashSet::default();
        parts.len() > 1
            && parts
                .iter()
                .any(|part| same_name[&part.path.file_name()] > 1)
            && parts
                .iter()
                .flat_map(|part| &part.sets)
                .all(|name| seen.insert(name))
    });
    let environment = |part: &VarFile<'p>| {
        let (name, files) = match folders.get(&part.path.parent()) {
            None => (part.path, vec![part.path]),
            Some(all) if all[0].path == part.path => {
                (part.path.parent()?, all.iter().map(|it| it.path).collect())
            }
            Some(_) => return None,
        };
        let files = shared.into_iter().chain(files).collect();
        Some(Group { name, files })
    };
    own().filter_map(environment).collect()
}

/// The `common.tfvars` of a root: the only file to set some required variable, which lies at or
/// above all the others and lacks a required variable that they set.
fn shared_file<'p>(parts: &[VarFile<'p>], missing: &[&str]) -> Option<&'p Path> {
    let mut setters: FxHashMap<_, Vec<_>> =
        missing.iter().map(|&name| (name, Vec::new())).collect();
    for (index, part) in parts.iter().enumerate() {
        for name in &part.sets {
            setters.entry(name).and_modify(|all| all.push(index));
        }
    }
    let sole = setters
        .values()
        .filter(|all| all.len() == 1)
        .map(|all| all[0]);
    let mut sole: Vec<_> = sole.collect::<FxHashSet<_>>().into_iter().collect();
    let index = sole.pop().filter(|_| sole.is_empty())?;
    let needs_others = setters
        .values()
        .any(|all| !all.is_empty() && !all.contains(&index));
    let folder = parts[index].path.parent()?;
    (needs_others && parts.iter().all(|part| part.path.starts_with(folder)))
        .then_some(parts[index].path)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is its path and what it sets; each environment comes back as its name and files.
    fn environments(files: &[&str], missing: &[&str]) -> Vec<String> {
        let parts = files.iter().map(|file| {
            let mut words = file.split(' ');
            let path = Path::new(words.next().unwrap());
            VarFile {
                path,
                sets: words.collect(),
            }
        });
        let spell = |environment: Group<'_>| {
            let files: Vec<_> = environment
                .files
                .iter()
                .map(|it| it.to_str().unwrap())
                .collect();
            format!("{}: {}", environment.name.display(), files.join(" "))
        };
        group(&parts.collect::<Vec<_>>(), missing)
            .into_iter()
            .map(spell)
            .collect()
    }

    #[test]
    fn alternatives_stay_apart() {
        assert_eq!(
            environments(&["big nodes", "dense pods"], &[]),
            ["big: big", "dense: dense"]
        );
        let regions = ["eu/dev nodes", "eu/prod nodes", "us/dev nodes"];
        assert_eq!(environments(&regions, &["nodes"]).len(), 3);
        // `prod` runs by itself; it is `dev` that is incomplete.
        assert_eq!(
            environments(&["dev nodes", "prod nodes key"], &["nodes", "key"]),
            ["dev: dev", "prod: prod"]
        );
    }

    #[test]
    fn a_folder_of_topics_is_one_environment() {
        let files = [
            "dev/aks nodes",
            "dev/net range",
            "prod/aks nodes",
            "prod/net range",
        ];
        assert_eq!(
            environments(&files, &[]),
            ["dev: dev/aks dev/net", "prod: prod/aks prod/net"]
        );
    }

    #[test]
    fn a_file_that_all_others_need_goes_under_each() {
        let files = ["common region", "dev nodes", "env/prod nodes"];
        let expected = ["dev: common dev", "env/prod: common env/prod"];
        assert_eq!(environments(&files, &["region", "nodes"]), expected);
    }
}
