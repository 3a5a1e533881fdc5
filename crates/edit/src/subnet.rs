//! Adds a subnet by copying the block of the old one, and points pools at the copy.
//!
//! It does so only in the plain case: one `azurerm_subnet` block, which nothing but pools and
//! module calls refers to. A route table or a role assignment on the old subnet would be missing
//! from the new one.

use akslint_eval::syntax::{Block, ExprKind, File};
use akslint_model::{Dialect, Edit, Field, Location, NewSubnet, Pool, Slicer};

use crate::change::{Change, Parent};
use crate::insert::Entry;
use crate::replace;
use crate::syntax::{Syntax, line_end};
use crate::tree::{Container, Files, braces, range, reference};

const TYPE: &str = "azurerm_subnet";

pub(crate) fn add<'f>(
    files: &'f dyn Files,
    model: &Slicer<'_>,
    new: &NewSubnet,
) -> Option<Vec<Change<'f>>> {
    let old = model.subnet(&new.beside)?;
    let Container::Block(file, block) = Container::block_at(files, &old.resource.location)? else {
        return None;
    };
    let [ty, label] = &*block.labels else {
        return None;
    };
    let is_repeated = ["count", "for_each"]
        .iter()
        .any(|name| block.body.attribute(name).is_some());
    let is_plain = &*block.kind == "resource" && &**ty == TYPE && !is_repeated;
    let module = files.module_of(file.source.path());
    if !is_plain || Syntax::of(&file.source)? != Syntax::Hcl || has_attachments(&module, label) {
        return None;
    }
    let new_label = format!("{label}_{}", new.suffix);
    let is_taken = |file: &&File| file.source.text().contains(&format!("\"{new_label}\""));
    if module.iter().any(is_taken) {
        return None;
    }
    let mut changes = vec![Change::Edit(copy(file, block, &new_label, new)?)];
    for (handle, field) in &new.pools {
        let pool = model.pool(handle)?;
        changes.push(repoint(files, pool, *field, label, &new_label)?);
    }
    Some(changes)
}

/// Whether a resource other than a cluster, a pool or a user of one address refers to the subnet.
fn has_attachments(module: &[&File], label: &str) -> bool {
    let id = format!("{TYPE}.{label}.");
    module.iter().any(|file| {
        let text = file.source.text();
        file.body.blocks_of("resource").any(|block| {
            let ty = block.labels.first().map_or("", |ty| &**ty);
            let is_user = ty.starts_with("azurerm_kubernetes_cluster")
                || matches!(
                    ty,
                    "azurerm_private_endpoint" | "azurerm_network_interface" | "azurerm_lb"
                );
            let (open, close) = braces(text, block);
            !is_user && text.get(open..close).is_none_or(|body| body.contains(&id))
        })
    })
}

/// The insertion, after `block`, of a copy with another label, name and range.
fn copy(file: &File, block: &Block, label: &str, new: &NewSubnet) -> Option<Edit> {
    let (source, text) = (&file.source, file.source.text());
    let name = &block.body.attribute("name")?.value;
    let written = &text[range(name.span)];
    let renamed = match written
        .strip_suffix('"')
        .filter(|start| start.starts_with('"'))
    {
        Some(start) => format!("{start}-{}\"", new.suffix),
        None => format!("\"${{{written}}}-{}\"", new.suffix),
    };
    let prefixes = &block.body.attribute("address_prefixes")?.value;
    if source.line_of(range(prefixes.span).start) != source.line_of(range(prefixes.span).end) {
        return None;
    }
    let mut edits = vec![
        Edit::new(
            block.header.locate(source),
            format!("resource \"{TYPE}\" \"{label}\""),
        ),
        Edit::new(name.span.locate(source), renamed),
        Edit::new(
            prefixes.span.locate(source),
            format!("[\"{}\"]", new.range.as_ref()?),
        ),
    ];
    edits.extend(replace::realign_comments(&edits));
    let (_, edited) = Edit::apply_all(&edits).pop()?;
    let close = braces(text, block).1;
    let copied = edited.get(range(block.header).start..edited.len() - (text.len() - close) + 1)?;
    let end = source.line_range(source.line_of(close)).end;
    Some(Edit::new(
        Location::new(source, end..end),
        format!("{0}{0}{copied}", line_end(text)),
    ))
}

/// The change that makes `field` of `pool` the subnet `new_label`, in place of `label`.
fn repoint<'f>(
    files: &'f dyn Files,
    pool: &Pool,
    field: Field,
    label: &str,
    new_label: &str,
) -> Option<Change<'f>> {
    let id = format!("{TYPE}.{new_label}.id");
    let link = if field == Field::PodSubnet {
        &pool.pod_subnet
    } else {
        &pool.subnet
    };
    let Some(origin) = link.origin() else {
        let block = Container::block_at(files, &pool.resource.location)?;
        let path = vec![field.name(Dialect::Azurerm).to_owned()];
        return Some(Change::Add(
            Parent::Parsed(block),
            Entry { path, value: id },
        ));
    };
    origin
        .receiver
        .iter()
        .chain(&origin.arguments)
        .find_map(|attribute| {
            let file = files.parsed(attribute.path())?;
            let mut items = Container::File(file)
                .descendants()
                .flat_map(Container::items);
            let value = items
                .find(|item| item.start == attribute.range().start)?
                .value;
            let is_the_id = matches!(value.kind, ExprKind::Traversal(..))
                && reference(value)? == [TYPE, label, "id"];
            (is_the_id && Syntax::of(&file.source)? == Syntax::Hcl)
                .then(|| Change::Edit(Edit::new(value.span.locate(&file.source), &id)))
        })
}
