//! Which subscription a block of azurerm is in: that of its `provider` configuration.

use std::cell::RefCell;

use akslint_azure::PartialText;
use akslint_eval::syntax::{Block, Expr, ExprKind, File, Step};
use akslint_eval::{Declaration, Evaluator, InstanceId, Value};
use akslint_model::sort::StableSort;
use rustc_hash::FxHashMap;

use super::node::has_pipeline_token;
use super::reader::Reader;

/// A provider configuration as a module names it: `azurerm`, or `azurerm.hub`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProviderRef<'w> {
    name: &'w str,
    alias: Option<&'w str>,
}

const DEFAULT: ProviderRef<'_> = ProviderRef {
    name: "azurerm",
    alias: None,
};

/// The subscription of each provider configuration in each module instance.
#[derive(Default)]
pub(super) struct Subscriptions<'w>(RefCell<FxHashMap<(InstanceId, ProviderRef<'w>), PartialText>>);

impl<'w> Subscriptions<'w> {
    /// The subscription id of the resource or data source `block`. It is a hole unless a `provider`
    /// block gives it.
    pub(super) fn of(&self, reader: &Reader<'w>, block: InstanceId) -> PartialText {
        let block = reader.evaluator.instance(block);
        let chosen = block
            .declaration()
            .and_then(|block| block.attribute("provider"));
        let provider = chosen
            .and_then(|(_, chosen)| ProviderRef::parse(&chosen.value))
            .unwrap_or(DEFAULT);
        let key = (block.owner(), provider);
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let id = subscription_id(reader, block.owner(), provider)
            .unwrap_or_else(|| PartialText::hole(""));
        self.0.borrow_mut().insert(key, id.clone());
        id
    }
}

/// Follows `provider` from the module instance `module` up through the `providers` of its calls.
fn subscription_id<'w>(
    reader: &Reader<'w>,
    mut module: InstanceId,
    mut provider: ProviderRef<'w>,
) -> Option<PartialText> {
    loop {
        let instance = reader.evaluator.instance(module);
        let own = instance.module()?.ok()?.files().iter().map(|file| &**file);
        let mut files: Vec<_> = own.chain(reader.generated_files(module)).collect();
        files.stable_sort_by_key(|file| !file.source.path().contains("override."));
        if let Some((file, id)) = files
            .into_iter()
            .find_map(|file| Some((file, provider.subscription_in(file)?)))
        {
            return real_id(
                reader,
                &reader.evaluator.evaluate_in(module, &file.source, id),
            );
        }
        let call = instance.declaration()?;
        if call.is_stack_call() {
            return real_id(
                reader,
                &provider.subscription_of_component(&reader.evaluator, module)?,
            );
        }
        provider = provider.passed_by(call)?;
        module = instance.owner();
    }
}

/// `id`, unless it is a placeholder. An id of zeros is what people commit in place of their own,
/// unless the files of `--azure` have it too, as a sample does.
fn real_id(reader: &Reader<'_>, id: &Value) -> Option<PartialText> {
    let is_real = |id: &&str| {
        !has_pipeline_token(id) && id.contains(|c| !matches!(c, '0' | '-' | '/'))
            || reader
                .estate
                .as_ref()
                .is_some_and(|it| it.has_subscription(id))
    };
    id.as_str().filter(is_real).map(|id| id.trim().into())
}

impl<'w> ProviderRef<'w> {
    /// The `subscription_id` of the stack's `provider` block that `component` is given for this
    /// configuration.
    fn subscription_of_component(
        self,
        evaluator: &Evaluator<'_>,
        component: InstanceId,
    ) -> Option<Value> {
        let providers = evaluator.argument(component, "providers")?.value;
        // An alias is written as a key that is no value, such as `azurerm.hub`.
        let name = self.alias.is_none().then_some(self.name)?;
        let provider = providers.as_mapping()?.get(name)?.as_instance()?;
        let configs = evaluator.argument(provider, "config")?.value;
        let config = configs.as_sequence()?.first()?.as_instance()?;
        Some(evaluator.argument(config, "subscription_id")?.value)
    }

    fn parse(expr: &'w Expr) -> Option<Self> {
        let (name, alias) = match &expr.kind {
            ExprKind::Variable(name) => (&**name, None),
            // Terraform 0.11 quotes it.
            ExprKind::String(text) => text
                .split_once('.')
                .map_or((&**text, None), |(name, alias)| (name, Some(alias))),
            ExprKind::Traversal(start, steps) => match steps.first()? {
                Step::Attribute(alias) => (Self::parse(start)?.name, Some(&**alias)),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { name, alias })
    }

    /// The `subscription_id` of this configuration, if `file` has it.
    fn subscription_in(self, file: &File) -> Option<&Expr> {
        let is_this = |block: &&Block| {
            let alias = block
                .body
                .attribute("alias")
                .and_then(|alias| ProviderRef::parse(&alias.value));
            block
                .labels
                .first()
                .is_some_and(|name| &**name == self.name)
                && alias.map(|alias| alias.name) == self.alias
        };
        let mut blocks = file.body.blocks_of("provider").filter(is_this);
        blocks.find_map(|block| Some(&block.body.attribute("subscription_id")?.value))
    }

    /// The caller's name for this configuration of the module that `call` makes. Only a default
    /// configuration is inherited without being listed in `providers`.
    fn passed_by(self, call: &'w Declaration) -> Option<Self> {
        let passed =
            call.attribute("providers")
                .and_then(|(_, providers)| match &providers.value.kind {
                    ExprKind::Object(members) => members
                        .iter()
                        .find(|(inner, _)| Self::parse(inner) == Some(self)),
                    _ => None,
                });
        match passed {
            Some((_, outer)) => Self::parse(outer),
            None => self.alias.is_none().then_some(self),
        }
    }
}
