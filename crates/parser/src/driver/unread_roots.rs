//! Leaves a subnet's total open if a root that cannot be read may have pools in it.
//!
//! A root cannot be read if one of its files does not parse, if it passes a limit, or if a sparse
//! checkout leaves it out. For the first two its text is searched. Of the third nothing is known.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use akslint_eval::Module;
use akslint_model::sort::StableSort;
use akslint_model::{Inventory, Location, Resource, RunId, Setting, SubnetId, SubnetUser, Unknown};
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::discovery::{Project, RunSpec, is_example};
use crate::fs::FolderFile;

pub(super) const WIDEN_CHECKOUT: &str =
    "Check out the whole repository, or exclude the other folders in akslint.toml.";

/// Text by which a root puts something in a subnet, or adds a pool to a cluster.
const USES_SUBNET: &str = r"(?i-u)subnet_?id|kubernetes_cluster_id|agentpools";

/// Text by which a root may reach a subnet without naming it.
const COMPUTED_LOOKUP: &str = r#"(?x-u)
      terraform_remote_state | dependency\s*"
    | data"?[\s:{]*"azurerm_(subnet|kubernetes_cluster)"(?u:[^}])*?[\s{"]name"?\s*[=:]\s*([a-z]|"(?u:[^"])*\$\{)"#;

/// Whether a file of the module of `root`, or of one that it calls, cannot be parsed.
pub(super) fn has_broken_file(project: &Project<'_>, root: &Path) -> bool {
    first_broken_file(project, root).is_some()
}

/// Adds a user with an unknown number of addresses to each subnet that pools use, if an unread root
/// may share it. The `refused` runs are those that passed a limit.
pub(super) fn open_subnets(
    project: &Project<'_>,
    runs: &[(RunId, RunSpec)],
    refused: &[RunId],
    inventory: &mut Inventory,
) {
    let refused: FxHashSet<_> = refused.iter().collect();
    let mut seen = FxHashSet::default();
    let unread = runs.iter().filter_map(|(run, spec)| {
        let is_refused = refused.contains(run);
        (seen.insert((&spec.root, is_refused)))
            .then(|| UnreadRoot::of(project, &spec.root, is_refused))?
    });
    let (unread, sparse): (Vec<_>, _) = (unread.collect(), left_out(project));
    if unread.is_empty() && sparse.is_none() {
        return;
    }
    for (id, names) in used_subnets(inventory) {
        let subnet = &inventory[id].resource;
        let owner = &inventory[subnet.run].root;
        let sharer = unread.iter().find(|root| root.may_share(owner, &names));
        if let Some(cause) = sharer.map(|root| &root.cause).or(sparse.as_ref()) {
            let mut resource = Resource::new(subnet.run, cause.location.path());
            resource.location = cause.location.clone();
            let user = SubnetUser::new(resource, id, Setting::Unknown(Arc::clone(cause)));
            inventory.subnet_users.push(user);
        }
    }
}

/// A root that cannot be read, and whose text shows that it uses some subnet.
struct UnreadRoot {
    /// As reports name it.
    path: String,
    /// The text of all its files, in lower case.
    text: String,
    has_computed_lookup: bool,
    cause: Arc<Unknown>,
}

impl UnreadRoot {
    fn of(project: &Project<'_>, root: &Path, is_refused: bool) -> Option<Self> {
        static PATTERNS: LazyLock<Option<[Regex; 2]>> = LazyLock::new(|| {
            Some([
                Regex::new(USES_SUBNET).ok()?,
                Regex::new(COMPUTED_LOOKUP).ok()?,
            ])
        });
        let file = match first_broken_file(project, root) {
            Some(file) => file,
            None if is_refused => files(project, root).next()?,
            None => return None,
        };
        let [uses_subnet, computed_lookup] = PATTERNS.as_ref()?;
        let text: String = files(project, root)
            .map(|file| raw_text(project, file))
            .collect();
        // The root's other files were read, unless it was refused as a whole.
        let unread = if is_refused {
            Cow::from(&text)
        } else {
            let broken = files(project, root).filter(|file| is_broken(project, file));
            broken
                .map(|file| raw_text(project, file))
                .collect::<String>()
                .into()
        };
        uses_subnet.is_match(&unread).then_some(())?;
        let path = project.repository.display_path(root);
        let reason =
            format!("the root `{path}` cannot be read in full, and may use the same subnet");
        let cause = Unknown::new(reason, project.repository.whole_file(&file.path));
        Some(Self {
            cause: cause
                .with_help(format!("Run `akslint check {path}` to see why."))
                .into(),
            has_computed_lookup: computed_lookup.is_match(&text),
            text: text.to_lowercase(),
            path,
        })
    }

    /// Whether it may use a subnet of the root `owner`. `names` are those of the subnet and of its
    /// clusters.
    fn may_share(&self, owner: &str, names: &[String]) -> bool {
        let mentions = |name: &String| {
            ['"', '/']
                .iter()
                .any(|start| self.text.contains(&format!("{start}{name}\"")))
        };
        self.path == owner || self.has_computed_lookup || names.iter().any(mentions)
    }
}

/// Why any subnet may have more users: a sparse checkout leaves out some Terraform.
fn left_out(project: &Project<'_>) -> Option<Arc<Unknown>> {
    let (path, _) = project.repository.top_levels().iter().find_map(|top| {
        let mut missing = project.repository.tracked_around(top)?.missing.iter();
        missing.find(|(path, role)| {
            role.is_none_or(|role| !role.is_var_file())
                && !project.is_excluded(path, role.is_none())
                && !is_example(path, top)
        })
    })?;
    let path = project.repository.display_path(path);
    let reason = format!("{path} is left out of the sparse checkout, and may use the same subnet");
    Some(
        Unknown::new(reason, Location::opaque(path))
            .with_help(WIDEN_CHECKOUT)
            .into(),
    )
}

/// The subnets that pools use, each with its own name and those of its clusters, in lower case.
fn used_subnets(inventory: &Inventory) -> BTreeMap<SubnetId, Vec<String>> {
    let mut subnets = BTreeMap::<_, Vec<_>>::new();
    for pool in &inventory.pools {
        let cluster = pool
            .cluster
            .value()
            .and_then(|&cluster| inventory[cluster].name.value());
        for &id in [&pool.subnet, &pool.pod_subnet]
            .into_iter()
            .filter_map(Setting::value)
        {
            let names = subnets.entry(id).or_default();
            names.extend(
                inventory[id]
                    .name
                    .value()
                    .into_iter()
                    .chain(cluster)
                    .map(|name| name.to_lowercase()),
            );
        }
    }
    for names in subnets.values_mut() {
        names.stable_sort();
        names.dedup();
    }
    subnets
}

fn first_broken_file<'p>(project: &'p Project<'_>, root: &'p Path) -> Option<&'p FolderFile> {
    let modules = project.modules.closure(project.module_folders(root));
    let incomplete = modules.filter(|loaded| !loaded.parts().all(Module::is_complete));
    incomplete
        .flat_map(|loaded| loaded.folder.files())
        .find(|file| is_broken(project, file))
}

fn is_broken(project: &Project<'_>, file: &FolderFile) -> bool {
    file.role.has_calls()
        && file
            .target()
            .is_ok_and(|target| project.repository.parsed(target).is_err())
        && !project.is_excluded(&file.path, false)
}

/// The Terraform files and var files of `root` and of the modules that it calls.
fn files<'p>(project: &'p Project<'_>, root: &'p Path) -> impl Iterator<Item = &'p FolderFile> {
    project
        .modules
        .closure(project.module_folders(root))
        .flat_map(|loaded| loaded.folder.files())
}

/// The text of `file`, even if it is too large to parse.
fn raw_text<'p>(project: &'p Project<'_>, file: &FolderFile) -> Cow<'p, str> {
    project.text(file).map_or_else(
        || {
            let bytes = file
                .target()
                .ok()
                .and_then(|target| project.repository.raw(target));
            String::from_utf8_lossy(&bytes.unwrap_or_default())
                .into_owned()
                .into()
        },
        Cow::from,
    )
}
