//! Collects the [`Directives`] of a run, module by module.

use akslint_eval::InstanceId;
use akslint_eval::syntax::{Block, Expr, ExprKind};
use akslint_model::{Address, Directive, Directives};

use super::moves::{Moves, address_of};
use super::{attribute_path, triggers};
use crate::options::Options;
use crate::providers::Reader;

#[derive(Default)]
pub(crate) struct DirectiveReader {
    moves: Moves,
    directives: Directives,
}

impl DirectiveReader {
    /// Records what the module instance `id` has.
    pub(crate) fn visit(&mut self, reader: &Reader<'_>, options: &Options, id: InstanceId) {
        let instance = reader.evaluator.instance(id);
        self.moves.visit(instance);
        let Some(Ok(module)) = instance.module().filter(|_| options.has_base) else {
            return;
        };
        let subject = |block: &Block, name| {
            let address = instances_of(&block.body.attribute(name)?.value)?;
            let address = Address::new(instance.address()).join(address);
            Some(Directive {
                run: reader.run,
                address,
            })
        };
        for block in module.files().iter().flat_map(|file| &file.body.blocks) {
            match &*block.kind {
                "import" => self.directives.imported.extend(subject(block, "to")),
                "removed" if keeps_resources(block) => {
                    self.directives.forgotten.extend(subject(block, "from"));
                }
                _ => {}
            }
        }
        let values = triggers::values(reader, id, module, &options.triggers);
        self.directives.trigger_values.extend(values);
    }

    /// The directives of the run, whose resources are `found`.
    pub(crate) fn finish(mut self, reader: &Reader<'_>, found: &[InstanceId]) -> Directives {
        let watched = self.directives.trigger_values.iter();
        let addresses = found
            .iter()
            .map(|&id| reader.evaluator.instance(id).address());
        let addresses = addresses.chain(watched.map(|value| &*value.resource.address));
        self.directives.moves = self.moves.resolve(reader.run, addresses);
        self.directives
    }
}

/// `expr` as an address. If a key is an expression, such as `each.key`, it means every instance.
fn instances_of(expr: &Expr) -> Option<String> {
    address_of(expr).or_else(|| attribute_path(expr))
}

/// Whether a `removed` block has `lifecycle { destroy = false }`. Terraform's default is to destroy.
fn keeps_resources(removed: &Block) -> bool {
    let mut lifecycles = removed.body.blocks_of("lifecycle");
    let destroy = lifecycles.find_map(|block| block.body.attribute("destroy"));
    destroy.is_some_and(|destroy| matches!(destroy.value.kind, ExprKind::Bool(false)))
}
