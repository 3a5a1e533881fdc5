//! JSON objects as bodies and blocks.

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::{Range, Ranged};
use rustc_hash::{FxHashMap, FxHashSet};

use super::schema::Schema;
use super::{COMMENT, Reader, range};
use crate::Text;
use crate::syntax::error::{MAX_DEPTH, ParseError, RawError};
use crate::syntax::literal::normalized;
use crate::syntax::{Attribute, Block, Body};

/// The state of reading the blocks under one key. In `"resource": {"type": {"name": {…}}}`, each
/// level of nesting adds one to `labels` until there are `label_count`.
struct Header {
    kind: Text,
    labels: Vec<Text>,
    label_count: usize,
    schema: Schema,
    depth: usize,
}

impl Reader<'_> {
    /// Reads `properties` as a body of the kind `schema`, nested `depth` blocks deep.
    pub(super) fn body(
        &self,
        properties: &[&ObjectProp<'_>],
        schema: Schema,
        depth: usize,
    ) -> Result<Body, ParseError> {
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        for property in properties
            .iter()
            .filter(|_| schema.allows_provider_blocks())
        {
            *uses.entry(property.name.as_str()).or_default() += 1;
        }
        let mut names = FxHashSet::default();
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for property in properties {
            let (key, value) = (property.name.as_str(), &property.value);
            let provider_block = || {
                let repeats = uses.get(key) > Some(&1) && objects(value).is_some();
                (schema.allows_provider_blocks() && (repeats || holds_dynamic(value)))
                    .then_some((0, Schema::ProviderDefined))
            };
            let name = normalized(key);
            if let Some((label_count, schema)) = schema.block(key).or_else(provider_block) {
                let mut header = Header {
                    kind: name,
                    labels: Vec::new(),
                    label_count,
                    schema,
                    depth: depth + 1,
                };
                self.blocks(property, &mut header, &mut blocks)?;
            } else if names.insert(Text::clone(&name)) {
                attributes.push(Attribute {
                    name,
                    span: self.span(*property),
                    value: self.expression(value, schema.string_mode(key))?,
                });
            } else {
                return Err(self.locate_error(RawError::repeated_attribute(range(&property.name))));
            }
        }
        Ok(Body::new(attributes, blocks))
    }

    /// The properties of an object or of an array of objects, without comments.
    pub(super) fn properties<'v>(
        &self,
        value: &'v Value<'v>,
    ) -> Result<Vec<&'v ObjectProp<'v>>, ParseError> {
        Ok(self
            .objects(value)?
            .into_iter()
            .flat_map(uncommented)
            .collect())
    }

    /// Appends the blocks under `property` to `blocks`. The property's key is already in `header`,
    /// as its kind or as its last label.
    fn blocks(
        &self,
        property: &ObjectProp<'_>,
        header: &mut Header,
        blocks: &mut Vec<Block>,
    ) -> Result<(), ParseError> {
        if header.depth > MAX_DEPTH {
            return Err(self.locate_error(RawError::too_deep(property.start())));
        }
        if header.labels.len() < header.label_count {
            for labelled in self.properties(&property.value)? {
                header.labels.push(normalized(labelled.name.as_str()));
                self.blocks(labelled, header, blocks)?;
                header.labels.pop();
            }
        } else if !matches!(property.value, Value::NullKeyword(_)) {
            for object in self.objects(&property.value)? {
                // The blocks in an array share one key, so use each one's `{` as its header.
                let extent = match property.value {
                    Value::Array(_) => Range::new(object.start(), object.start() + 1),
                    _ => property.name.range(),
                };
                let properties: Vec<_> = uncommented(object).collect();
                blocks.push(Block {
                    kind: Text::clone(&header.kind),
                    labels: header.labels.as_slice().into(),
                    header: self.span(&extent),
                    body: self.body(&properties, header.schema, header.depth)?,
                });
            }
        }
        Ok(())
    }

    fn objects<'v>(&self, value: &'v Value<'v>) -> Result<Vec<&'v Object<'v>>, ParseError> {
        let error =
            || RawError::invalid(value.start()..value.start() + 1, "expected a JSON object");
        objects(value).ok_or_else(|| self.locate_error(error()))
    }
}

/// The object `value`, or the elements of `value` if it is an array of objects.
fn objects<'v>(value: &'v Value<'v>) -> Option<Vec<&'v Object<'v>>> {
    match value {
        Value::Array(array) => array.elements.iter().map(Value::as_object).collect(),
        _ => value.as_object().map(|object| vec![object]),
    }
}

fn uncommented<'v>(object: &'v Object<'v>) -> impl Iterator<Item = &'v ObjectProp<'v>> {
    object
        .properties
        .iter()
        .filter(|property| property.name.as_str() != COMMENT)
}

/// Whether `value` holds a `dynamic` block at any depth. It must have a `for_each`, so
/// `"tags": {"dynamic": "yes"}` does not count.
fn holds_dynamic(value: &Value<'_>) -> bool {
    let iterates = |block: &ObjectProp<'_>| {
        any_property(&block.value, &|property| {
            property.name.as_str() == "for_each"
        })
    };
    any_property(value, &|property| {
        (property.name.as_str() == "dynamic" && any_property(&property.value, &iterates))
            || holds_dynamic(&property.value)
    })
}

fn any_property(value: &Value<'_>, test: &dyn Fn(&ObjectProp<'_>) -> bool) -> bool {
    match value {
        Value::Object(object) => object.properties.iter().any(test),
        Value::Array(array) => array
            .elements
            .iter()
            .any(|element| any_property(element, test)),
        _ => false,
    }
}
