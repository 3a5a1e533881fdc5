//! Groups the var files that make an environment only together, such as `common.tfvars` and
//! `prod.tfvars`.
//!
//! Merging files that are alternatives would give false findings, so each file is an environment of
//! its own unless the layout clearly says otherwise.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

/// A var file, and the variables that it sets.
pub(super) struct VarFile<'p> {
    pub(super) path: &'p Path,
    pub(super) sets: Vec<&'p str>,
}

/// The var files of one environment.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Group<'p> {
    /// The file or folder that it is named after.
    pub(super) name: &'p Path,
    /// Later files override earlier ones.
    pub(super) files: Vec<&'p Path>,
}

/// Groups a root's `var_files` into environments. `missing` are the root's required variables that
/// nothing else sets.
pub(super) fn group<'p>(var_files: &[VarFile<'p>], missing: &[&str]) -> Vec<Group<'p>> {
    let shared = shared_file(var_files, missing);
    let mut folders = FxHashMap::<_, Vec<_>>::default();
    let mut same_name = FxHashMap::<_, usize>::default();
    let own = || var_files.iter().filter(|file| Some(file.path) != shared);
    for file in own() {
        folders.entry(file.path.parent()).or_default().push(file);
        *same_name.entry(file.path.file_name()).or_default() += 1;
    }
    // Keep the folders that are one environment each. `dev/` is one if `dev/aks.tfvars` and
    // `dev/network.tfvars` set different variables, and another folder has a file of the same name,
    // such as `prod/aks.tfvars`.
    folders.retain(|_, var_files| {
        let mut seen = FxHashSet::default();
        var_files.len() > 1
            && var_files
                .iter()
                .any(|file| same_name[&file.path.file_name()] > 1)
            && var_files
                .iter()
                .flat_map(|file| &file.sets)
                .all(|name| seen.insert(name))
    });
    let environment = |file: &VarFile<'p>| {
        let (name, files) = match folders.get(&file.path.parent()) {
            None => (file.path, vec![file.path]),
            Some(siblings) if siblings[0].path == file.path => (
                file.path.parent()?,
                siblings.iter().map(|file| file.path).collect(),
            ),
            Some(_) => return None,
        };
        let files = shared.into_iter().chain(files).collect();
        Some(Group { name, files })
    };
    own().filter_map(environment).collect()
}

/// Finds a file like `common.tfvars`, which every environment loads. It is the one file that alone
/// sets some `missing` variable. It must also lack a `missing` variable that other files set, and
/// lie in or above the folders of all the others.
fn shared_file<'p>(var_files: &[VarFile<'p>], missing: &[&str]) -> Option<&'p Path> {
    let mut setters: FxHashMap<_, Vec<_>> =
        missing.iter().map(|&name| (name, Vec::new())).collect();
    for (index, file) in var_files.iter().enumerate() {
        for name in &file.sets {
            setters
                .entry(name)
                .and_modify(|indexes| indexes.push(index));
        }
    }
    let sole = setters
        .values()
        .filter(|indexes| indexes.len() == 1)
        .map(|indexes| indexes[0]);
    let mut sole: Vec<_> = sole.collect::<FxHashSet<_>>().into_iter().collect();
    let index = sole.pop().filter(|_| sole.is_empty())?;
    let needs_others = setters
        .values()
        .any(|indexes| !indexes.is_empty() && !indexes.contains(&index));
    let folder = var_files[index].path.parent()?;
    (needs_others && var_files.iter().all(|file| file.path.starts_with(folder)))
        .then_some(var_files[index].path)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of `files` is a path and then its variables, as in `dev nodes key`. Each environment is
    /// returned as `name: file file`.
    fn environments(files: &[&str], missing: &[&str]) -> Vec<String> {
        let var_files = files.iter().map(|file| {
            let mut words = file.split(' ');
            let path = Path::new(words.next().unwrap());
            VarFile {
                path,
                sets: words.collect(),
            }
        });
        let describe = |environment: Group<'_>| {
            let files: Vec<_> = environment
                .files
                .iter()
                .map(|file| file.to_str().unwrap())
                .collect();
            format!("{}: {}", environment.name.display(), files.join(" "))
        };
        group(&var_files.collect::<Vec<_>>(), missing)
            .into_iter()
            .map(describe)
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
