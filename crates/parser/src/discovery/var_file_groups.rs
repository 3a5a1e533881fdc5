//! Groups the var files that make an environment only together, such as `common.tfvars` and
//! `prod.tfvars`.
//!
//! Merging files that are alternatives would give false findings, so each file is an environment of
//! its own unless the layout clearly says otherwise.

use std::collections::BTreeMap;
use std::mem::take;
use std::path::Path;

use akslint_model::paths::words;
use akslint_model::sort::{StableSort, distinct};
use rustc_hash::{FxHashMap, FxHashSet};

/// A var file, and the variables that it sets.
pub(super) struct VarFile<'p> {
    pub(super) path: &'p Path,
    pub(super) sets: Vec<&'p str>,
}

/// The var files of one environment.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Group<'p> {
    /// The files or the folder that it is named after.
    pub(super) names: Vec<&'p Path>,
    /// Later files override earlier ones.
    pub(super) files: Vec<&'p Path>,
}

/// A root that is all data has no required variable, and a var file for each topic: `vnets`,
/// `clusters` and so on. Fewer files than this may be optional extras, of which one is chosen.
const MIN_TOPICS: usize = 4;

/// What the files of one environment may have in common, besides their folder: nothing more, as in
/// `prod/`, or the first or the last word of their names, as `prod-aks` and `prod-network` do.
const LAYOUTS: [fn(&Path) -> Option<String>; 3] = [
    |_| None,
    |path| words(stem(path)).next(),
    |path| words(stem(path)).last(),
];

/// Groups a root's `var_files` into environments. `missing` are the root's required variables that
/// nothing else sets, and `empty` are those that then default to `{}` or `[]`.
pub(super) fn group<'p>(
    var_files: &[VarFile<'p>],
    missing: &[&str],
    empty: &[&str],
) -> Vec<Group<'p>> {
    let all: Vec<_> = var_files.iter().collect();
    let is_topic = |file: &&VarFile<'_>| file.sets.iter().any(|name| empty.contains(name));
    let are_topics = var_files.iter().filter(is_topic).count() >= MIN_TOPICS && are_disjoint(&all);
    if are_topics || complete_each_other(&all, &supplied(&all, missing)) {
        let files = paths(&all);
        let mut folders = files[0].ancestors();
        let folder = folders.find(|folder| files.iter().all(|file| file.starts_with(folder)));
        let folder = folder.filter(|_| files.len() >= MIN_TOPICS);
        let names = folder.map_or_else(|| files.clone(), |folder| vec![folder]);
        return vec![Group { names, files }];
    }
    let shared = shared_files(var_files, missing);
    let mut own = all;
    own.retain(|file| !shared.iter().any(|it| it.path == file.path));
    let mut wanted = supplied(&own, missing);
    wanted.retain(|name| !shared.iter().any(|file| file.sets.contains(name)));
    let mut same_name = FxHashMap::<_, usize>::default();
    for file in &own {
        *same_name.entry(file.path.file_name()).or_default() += 1;
    }

    let mut groups = Vec::new();
    for layout in LAYOUTS {
        let mut candidates = BTreeMap::<_, Vec<_>>::new();
        for file in take(&mut own) {
            candidates
                .entry((file.path.parent(), layout(file.path)))
                .or_default()
                .push(file);
        }
        for ((folder, word), files) in candidates {
            // `dev/aks.tfvars` and `dev/network.tfvars` are topics if there is a `prod/aks.tfvars`.
            let are_topics = word.is_none()
                && files.len() > 1
                && files
                    .iter()
                    .any(|file| same_name[&file.path.file_name()] > 1)
                && are_disjoint(&files);
            if are_topics || complete_each_other(&files, &wanted) {
                let folder = folder.filter(|_| word.is_none());
                let names = folder.map_or_else(|| paths(&files), |folder| vec![folder]);
                groups.push(Group {
                    names,
                    files: paths(&files),
                });
            } else {
                own.extend(files);
            }
        }
    }
    groups.extend(own.iter().map(|file| Group {
        names: vec![file.path],
        files: vec![file.path],
    }));
    groups.stable_sort_by_key(|group| group.files[0]);
    for group in &mut groups {
        group.files.splice(..0, paths(&shared));
    }
    groups
}

/// Whether `files` never set a variable twice, and only together set all that are `wanted`.
fn complete_each_other(files: &[&VarFile<'_>], wanted: &[&str]) -> bool {
    let is_enough = |files: &[&VarFile<'_>]| supplied(files, wanted).len() == wanted.len();
    are_disjoint(files) && is_enough(files) && !files.chunks(1).any(is_enough) && files.len() > 1
}

fn are_disjoint(files: &[&VarFile<'_>]) -> bool {
    let mut seen = FxHashSet::default();
    files
        .iter()
        .flat_map(|file| &file.sets)
        .all(|name| seen.insert(name))
}

/// Those of the variables `names` that any of `files` sets.
fn supplied<'n>(files: &[&VarFile<'_>], names: &[&'n str]) -> Vec<&'n str> {
    let set: FxHashSet<_> = files.iter().flat_map(|file| &file.sets).collect();
    names
        .iter()
        .copied()
        .filter(|name| set.contains(name))
        .collect()
}

/// Finds the files like `common.tfvars`, which every environment loads. Each is the only one to set
/// some `missing` variable, lacks one that other files set, and lies in or above the folders of all
/// the others. If there are several, no other file may set any of their variables.
fn shared_files<'f, 'p>(var_files: &'f [VarFile<'p>], missing: &[&str]) -> Vec<&'f VarFile<'p>> {
    let mut setters = FxHashMap::<_, Vec<_>>::default();
    for (index, file) in var_files.iter().enumerate() {
        for &name in &file.sets {
            setters.entry(name).or_default().push(index);
        }
    }
    let of_missing = || missing.iter().filter_map(|name| setters.get(name));
    let sole = of_missing().filter(|indexes| indexes.len() == 1);
    let sole = distinct(sole.map(|indexes| indexes[0]));
    let is_shared = |&index: &usize| {
        let VarFile { path, sets } = &var_files[index];
        let folder = path.parent().unwrap_or(path);
        of_missing().any(|indexes| !indexes.contains(&index))
            && var_files.iter().all(|file| file.path.starts_with(folder))
            && (sole.len() == 1 || sets.iter().all(|name| setters[name].len() == 1))
    };
    let are_shared = sole.iter().all(is_shared);
    sole.iter()
        .filter(|_| are_shared)
        .map(|&index| &var_files[index])
        .collect()
}

fn paths<'p>(files: &[&VarFile<'p>]) -> Vec<&'p Path> {
    files.iter().map(|file| file.path).collect()
}

/// `prod-aks`, for `env/prod-aks.tfvars.json`.
fn stem(path: &Path) -> &str {
    let name = path
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    name.split(".tfvars").next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of `files` is a path and then its variables, as in `dev nodes key`. Each environment is
    /// returned as `name: file file`. The variables `w` to `z` default to `{}`.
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
            let joined = |paths: &[&Path]| {
                let paths: Vec<_> = paths.iter().map(|path| path.to_str().unwrap()).collect();
                paths.join(" ")
            };
            format!(
                "{}: {}",
                joined(&environment.names),
                joined(&environment.files)
            )
        };
        group(
            &var_files.collect::<Vec<_>>(),
            missing,
            &["w", "x", "y", "z"],
        )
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

    #[test]
    fn files_that_are_complete_only_together_are_one_environment() {
        let missing = ["nodes", "range", "secret"];
        assert_eq!(
            environments(&["aks nodes", "net range", "tags tags"], &missing),
            ["aks net tags: aks net tags"]
        );
        let folders = ["dev/a nodes", "dev/b range", "prod/c nodes", "prod/d range"];
        assert_eq!(
            environments(&folders, &missing),
            ["dev: dev/a dev/b", "prod: prod/c prod/d"]
        );
        let words = ["a-dev nodes", "a-prod nodes", "n-dev range", "n-prod range"];
        assert_eq!(
            environments(&words, &missing),
            ["a-dev n-dev: a-dev n-dev", "a-prod n-prod: a-prod n-prod"]
        );
        let common = ["aks nodes", "dev pods", "net range", "prod pods"];
        assert_eq!(
            environments(&common, &missing),
            ["dev: aks net dev", "prod: aks net prod"]
        );
    }

    #[test]
    fn many_files_that_fill_empty_defaults_are_one_environment() {
        let topics = ["c/a w", "c/b x", "c/net/c y", "c/net/d z", "c/tags nodes"];
        assert_eq!(
            environments(&topics, &[]),
            ["c: c/a c/b c/net/c c/net/d c/tags"]
        );
        assert_eq!(environments(&topics[1..], &[]).len(), 4);
        assert_eq!(environments(&["a w", "b x", "c y", "d z w"], &[]).len(), 4);
    }

    #[test]
    fn files_that_set_a_variable_twice_or_need_no_other_stay_apart() {
        let missing = ["nodes", "range"];
        assert_eq!(
            environments(&["a nodes pods", "b range pods"], &missing).len(),
            2
        );
        assert_eq!(
            environments(&["a nodes range", "b pods"], &missing).len(),
            2
        );
    }
}
