//! Builds a value from the events of a YAML parser.

use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::scalar;
use crate::call_context::CallContext;
use crate::functions::call::Call;
use crate::functions::document::{Document, MAX_NESTING};
use crate::value::{check_weight, to_primitive};
use crate::{Eval, Fault, Kind, Limit, Members, Text, Type, Value};

/// The key that merges another mapping in.
const MERGE: &str = "<<";

/// Why decoding stopped.
enum YamlError {
    Fault(Fault),
    /// This decoder cannot read the document, but Terraform's older and laxer one may. The result
    /// is then unknown, not an error.
    Unsupported(String),
}

impl From<Fault> for YamlError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

fn invalid<T>(message: &str) -> Result<T, YamlError> {
    Err(Fault::invalid(message).into())
}

pub(super) fn yamldecode(call: &Call<'_>) -> Eval {
    let document = Document::of(&call[0]);
    let mut decoder = Decoder {
        parser: Parser::new_from_str(document.text.trim_start_matches('\u{feff}')),
        offsets: Offsets::new(document.text),
        document,
        context: call.context,
        anchors: FxHashMap::default(),
        deepest: 0,
    };
    match decoder.stream() {
        Ok(value) => Ok(value.taken_from(&call[0])),
        Err(YamlError::Fault(fault)) => Err(fault),
        Err(YamlError::Unsupported(problem)) => {
            let name = document
                .file
                .map_or("the YAML".into(), |file| format!("`{}`", file.path()));
            Ok(call.unknown_because(format!("{name} {problem}"), Type::Any))
        }
    }
}

struct Decoder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    offsets: Offsets,
    document: Document<'a>,
    context: &'a dyn CallContext,
    /// The value of each anchor, and how many levels deep it nests.
    anchors: FxHashMap<usize, (Value, usize)>,
    /// The greatest depth reached inside the current node, counting what its aliases expand to.
    deepest: usize,
}

impl<'a> Decoder<'a> {
    fn stream(&mut self) -> Result<Value, YamlError> {
        self.next()?;
        if self.next()?.0 == Event::StreamEnd {
            return invalid("the YAML has no document");
        }
        let value = self.node(0)?.unwrap_or_else(Value::null);
        self.next()?;
        if self.next()?.0 != Event::StreamEnd {
            return invalid("the YAML has more than one document");
        }
        Ok(value)
    }

    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), YamlError> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((
                event,
                self.offsets.of(span.start.index())..self.offsets.of(span.end.index()),
            )),
            Some(Err(error)) => Err(YamlError::Unsupported(format!(
                "does not parse on its line {}",
                error.marker().line()
            ))),
            None => Ok((Event::StreamEnd, 0..0)),
        }
    }

    /// The next node, or `None` at the end of the collection that holds it.
    fn node(&mut self, depth: usize) -> Result<Option<Value>, YamlError> {
        let (event, range) = self.next()?;
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        if depth > MAX_NESTING {
            return Err(Fault::from(Limit::Depth).into());
        }
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                // saphyr ends a block scalar with a line break even if the document ends without
                // one. Terraform does not.
                let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
                let whole = self.document.text;
                let is_cut = is_block && range.end >= whole.len() && !whole.ends_with('\n');
                let text = text.strip_suffix('\n').filter(|_| is_cut).unwrap_or(&text);
                (Some(resolve(text, style, tag.as_deref())?), anchor)
            }
            Event::SequenceStart(anchor, None) => (Some(self.sequence(depth + 1)?), anchor),
            Event::MappingStart(anchor, None) => (Some(self.mapping(depth + 1)?), anchor),
            Event::SequenceStart(..) | Event::MappingStart(..) => return Err(unsupported_tag()),
            Event::Alias(anchor) => (Some(self.alias(anchor, depth)?), 0),
            _ => (None, 0),
        };
        let value = value.map(|value| match value.location() {
            Some(_) => value,
            None => self.document.locate(value, range),
        });
        if let Some(value) = &value {
            check_weight(value.weight())?;
            if anchor != 0 {
                self.anchors
                    .insert(anchor, (value.clone(), self.deepest - depth));
            }
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, YamlError> {
        let Some((value, levels)) = self.anchors.get(&anchor) else {
            return invalid("a YAML alias is inside its own anchor");
        };
        self.deepest = depth + levels;
        if self.deepest > MAX_NESTING {
            return Err(Fault::from(Limit::Depth).into());
        }
        Ok(value.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, YamlError> {
        let mut members = Vec::new();
        while let Some(member) = self.node(depth)? {
            members.push(member);
            check_weight(members.len())?;
        }
        Ok(Value::tuple(members))
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, YamlError> {
        let mut members = Members::new();
        while let Some(key) = self.node(depth)? {
            let key = key_text(&key)?;
            let member = self.node(depth)?.unwrap_or_else(Value::null);
            if &*key != MERGE {
                members.insert(key, member);
            } else if let Some(merged) = member.as_mapping() {
                self.context.spend(merged.len())?;
                members.extend(merged.clone());
            } else {
                return invalid("only a mapping can be merged into a YAML mapping");
            }
        }
        Ok(Value::object(members))
    }
}

fn key_text(key: &Value) -> Eval<Text> {
    match key.kind() {
        Kind::String(text) => Ok(text.clone()),
        Kind::Bool(_) | Kind::Number(_) => key_text(&to_primitive(key, &Type::String)?),
        _ => Err(Fault::invalid("a YAML key must be a string")),
    }
}

fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, YamlError> {
    match (tag, style) {
        (Some(tag), _) if tag.is_yaml_core_schema() && tag.suffix == "str" => Ok(text.into()),
        (Some(_), _) => Err(unsupported_tag()),
        (None, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) => Ok(text.into()),
        (None, ScalarStyle::Plain) => Ok(scalar::resolve(text)?),
        // Terraform resolves a block scalar as if it were a plain one, then converts the result to
        // a string.
        (None, _) => Ok(to_primitive(&scalar::resolve(text)?, &Type::String)?),
    }
}

fn unsupported_tag() -> YamlError {
    YamlError::Unsupported("has a tag that akslint does not evaluate".into())
}

/// Turns the parser's positions, which count characters, into bytes.
struct Offsets {
    /// For each multi-byte character: the position after it, and the total of extra bytes up to
    /// there.
    wide: Vec<(usize, usize)>,
    /// The length of the byte order marks that were stripped before parsing.
    skipped: usize,
}

impl Offsets {
    fn new(text: &str) -> Self {
        let without_bom = text.trim_start_matches('\u{feff}');
        let characters = (if without_bom.is_ascii() {
            ""
        } else {
            without_bom
        })
        .char_indices()
        .enumerate();
        let wide = characters
            .filter(|(_, (_, character))| !character.is_ascii())
            .map(|(index, (byte, character))| (index + 1, byte + character.len_utf8() - index - 1));
        Self {
            wide: wide.collect(),
            skipped: text.len() - without_bom.len(),
        }
    }

    fn of(&self, position: usize) -> usize {
        let passed = &self.wide[..self.wide.partition_point(|&(after, _)| after <= position)];
        self.skipped + position + passed.last().map_or(0, |&(_, extra)| extra)
    }
}
