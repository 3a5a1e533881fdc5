//! Ties a pool that names no Kubernetes version to its cluster's. With a literal of its own, the
//! pool would stay behind at the next upgrade.

use akslint_eval::syntax::ExprKind;
use akslint_model::{Dialect, Field, Inventory, Pool};

use crate::change::{Change, Parent};
use crate::insert::Entry;
use crate::syntax::Syntax;
use crate::tree::{Container, Files, range, reference};

/// The change that gives `pool` the version of its cluster, if its block can refer to that.
pub(crate) fn follow_cluster<'f>(
    files: &'f dyn Files,
    inventory: &Inventory,
    pool: &Pool,
) -> Option<Change<'f>> {
    (pool.resource.dialect == Dialect::Azurerm).then_some(())?;
    let block = Container::block_at(files, &pool.resource.location)?.content();
    let (source, text) = (&block.file().source, block.file().source.text());
    let [own, version] =
        [Field::PoolVersion, Field::KubernetesVersion].map(|it| it.name(Dialect::Azurerm));
    (block.get(own).is_none() && Syntax::of(source)? == Syntax::Hcl).then_some(())?;

    let value = if pool.is_default {
        // A block cannot refer to its own resource, so it repeats the expression.
        let cluster = &inventory[*pool.cluster.value()?].resource;
        let cluster = Container::block_at(files, &cluster.location)?;
        let is_around = cluster.file().source.path() == source.path();
        text[range(cluster.get(version).filter(|_| is_around)?.span)].to_owned()
    } else {
        let id = block.get("kubernetes_cluster_id")?;
        let is_resource = reference(id)?.first() == Some(&"azurerm_kubernetes_cluster");
        (is_resource && matches!(id.kind, ExprKind::Traversal(..))).then_some(())?;
        format!("{}.{version}", text[range(id.span)].strip_suffix(".id")?)
    };
    let path = vec![own.to_owned()];
    (!value.contains('\n')).then(|| Change::Add(Parent::Parsed(block), Entry { path, value }))
}
