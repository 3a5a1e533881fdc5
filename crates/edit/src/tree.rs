//! Finds blocks, objects and references in a syntax tree.

use std::ops::Range;

use akslint_eval::syntax::{Block, Body, Expr, ExprKind, File, Span, Step};
use akslint_model::Location;

/// The parsed files of a repository, by the paths that reports use.
pub trait Files: Sync {
    /// The Terraform, Terragrunt or var file at `path`.
    fn parsed(&self, path: &str) -> Option<&File>;

    /// The files of the module that the file at `path` is part of.
    fn module_of(&self, path: &str) -> Vec<&File>;
}

/// Something that has named values.
#[derive(Clone, Copy)]
pub(crate) enum Container<'f> {
    /// The top level of a var file.
    File(&'f File),
    Block(&'f File, &'f Block),
    /// An object literal, and its keys and values.
    Object(&'f File, Span, &'f [(Expr, Expr)]),
}

/// `name = value` in a [`Container`].
#[derive(Clone, Copy)]
pub(crate) struct Item<'f> {
    pub(crate) name: &'f str,
    pub(crate) start: usize,
    pub(crate) value: &'f Expr,
}

impl<'f> Container<'f> {
    /// The block whose header is at `header`.
    pub(crate) fn block_at(files: &'f dyn Files, header: &Location) -> Option<Self> {
        let file = files.parsed(header.path())?;
        let is_it = |found: &Self| matches!(found, Self::Block(_, block) if range(block.header) == header.range());
        Self::File(file).descendants_in(|_| false).find(is_it)
    }

    /// The container that has the value at `place`, or a list with that value, and its name there.
    pub(crate) fn holding(files: &'f dyn Files, place: &Location) -> Option<(Self, &'f str)> {
        let is_there = |value: &Expr| range(value.span) == place.range();
        let is_around = |value: &Expr| range(value.span).contains(&place.range().start);
        Self::File(files.parsed(place.path())?)
            .descendants_in(is_around)
            .find_map(|container| {
                let item = container.items().find(|item| match &item.value.kind {
                    ExprKind::Tuple(members) => members.iter().any(is_there),
                    _ => is_there(item.value),
                });
                Some((container, item?.name))
            })
    }

    pub(crate) fn object(file: &'f File, expression: &'f Expr) -> Option<Self> {
        match &expression.kind {
            ExprKind::Object(items) => Some(Self::Object(file, expression.span, items)),
            // In `merge(defaults, { … })` the last argument wins.
            ExprKind::Call(call) if &*call.name == "merge" => {
                Self::object(file, call.arguments.last()?)
            }
            _ => None,
        }
    }

    pub(crate) fn file(self) -> &'f File {
        match self {
            Self::File(file) | Self::Block(file, _) | Self::Object(file, ..) => file,
        }
    }

    /// What identifies it: its file, and where it starts.
    pub(crate) fn key(self) -> (&'f str, Option<u32>) {
        let start = match self {
            Self::File(_) => None,
            Self::Block(_, block) => Some(block.header.start),
            Self::Object(_, span, _) => Some(span.start),
        };
        (self.file().source.path(), start)
    }

    pub(crate) fn body(self) -> Option<&'f Body> {
        match self {
            Self::File(file) => Some(&file.body),
            Self::Block(_, block) => Some(&block.body),
            Self::Object(..) => None,
        }
    }

    /// Its attributes or members, in the order of the text. A computed key has an empty name.
    pub(crate) fn items(self) -> impl DoubleEndedIterator<Item = Item<'f>> {
        let members = match self {
            Self::Object(.., members) => members,
            _ => &[],
        };
        let attributes = self.body().map_or(&[][..], |body| &body.attributes);
        let attributes = attributes.iter().map(|attribute| Item {
            name: &attribute.name,
            start: attribute.span.start as usize,
            value: &attribute.value,
        });
        let item = |(key, value): &'f (Expr, Expr)| Item {
            name: if let ExprKind::String(name) = &key.kind {
                name
            } else {
                ""
            },
            start: key.span.start as usize,
            value,
        };
        attributes.chain(members.iter().map(item))
    }

    pub(crate) fn get(self, name: &str) -> Option<&'f Expr> {
        let mut items = self.items();
        items.rfind(|item| item.name == name).map(|item| item.value)
    }

    /// The nested block or object called `name`. Of a `dynamic` block it is the `content`.
    pub(crate) fn child(self, name: &str) -> Option<Self> {
        let (file, mut blocks) = (
            self.file(),
            self.body().into_iter().flat_map(|body| &body.blocks),
        );
        match blocks.find(|block| {
            &*block.kind == name
                || &*block.kind == "dynamic" && block.labels.iter().any(|label| &**label == name)
        }) {
            Some(block) => Some(Self::Block(file, block).content()),
            None => Self::object(file, self.get(name)?),
        }
    }

    /// The `content` of a `dynamic` block, or else itself.
    pub(crate) fn content(self) -> Self {
        match self {
            Self::Block(_, block) if &*block.kind == "dynamic" => {
                self.child("content").unwrap_or(self)
            }
            _ => self,
        }
    }

    /// Itself, and the blocks and objects in it, outermost first.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.descendants_in(|_| true)
    }

    /// As [`Self::descendants`], but only in the values that are `searched`.
    fn descendants_in(self, searched: impl Fn(&Expr) -> bool) -> impl Iterator<Item = Self> {
        let mut pending = std::collections::VecDeque::from([self]);
        std::iter::from_fn(move || {
            let next = pending.pop_front()?;
            let file = next.file();
            let blocks = next.body().into_iter().flat_map(|body| &body.blocks);
            pending.extend(blocks.map(|block| Self::Block(file, block)));
            let values = next.items().map(|item| item.value);
            let mut values: Vec<_> = values.filter(|value| searched(value)).collect();
            while let Some(value) = values.pop() {
                match &value.kind {
                    ExprKind::Object(items) => {
                        pending.push_back(Self::Object(file, value.span, items));
                    }
                    _ => values.extend(operands(value)),
                }
            }
            Some(next)
        })
    }
}

/// The expressions directly inside `expression` from which its value may be taken as it is.
fn operands(expression: &Expr) -> Vec<&Expr> {
    match &expression.kind {
        ExprKind::Tuple(members) => members.iter().collect(),
        ExprKind::Call(call) => call.arguments.iter().collect(),
        ExprKind::Conditional(parts) => parts[1..].iter().collect(),
        ExprKind::Traversal(base, _) => vec![base],
        ExprKind::For(each) => vec![&each.head.collection, &each.value],
        _ => Vec::new(),
    }
}

/// The names along the first reference that `expression` takes its value from: `each`, `value`,
/// `max_pods` for `try(each.value.max_pods, 30)` or `lookup(each.value, "max_pods", null)`.
pub(crate) fn reference(expression: &Expr) -> Option<Vec<&str>> {
    fn text(key: &Expr) -> Option<&str> {
        match &key.kind {
            ExprKind::String(name) => Some(name),
            _ => None,
        }
    }
    match &expression.kind {
        ExprKind::Variable(name) => Some(vec![name]),
        ExprKind::Traversal(base, steps) => {
            let names = steps.iter().map(|step| match step {
                Step::Attribute(name) => name,
                Step::Index(key) => text(key).unwrap_or_default(),
                Step::Splat(_) => "",
            });
            Some(reference(base)?.into_iter().chain(names).collect())
        }
        ExprKind::Call(call) if &*call.name == "lookup" => {
            let mut names = reference(call.arguments.first()?)?;
            names.push(text(call.arguments.get(1)?)?);
            Some(names)
        }
        ExprKind::Call(_) | ExprKind::Conditional(_) => {
            operands(expression).into_iter().find_map(reference)
        }
        _ => None,
    }
}

pub(crate) fn is_literal(expression: &Expr) -> bool {
    matches!(
        expression.kind,
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_)
    )
}

pub(crate) fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The offsets of the braces of `block`, in native syntax.
pub(crate) fn braces(text: &str, block: &Block) -> (usize, usize) {
    let open = after_trivia(text, block.header.end as usize);
    let attributes = block
        .body
        .attributes
        .iter()
        .map(|attribute| attribute.span.end as usize);
    let nested = block
        .body
        .blocks
        .last()
        .map(|nested| braces(text, nested).1 + 1);
    let content_end = attributes.chain(nested).max().unwrap_or(open + 1);
    (open, after_trivia(text, content_end))
}

/// The first offset from `start` on that is neither whitespace nor in a comment.
pub(crate) fn after_trivia(text: &str, start: usize) -> usize {
    let mut rest = text.get(start..).unwrap_or_default().trim_start();
    loop {
        let end = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text.len() - rest.len(),
        };
        rest = rest.split_once(end).unwrap_or_default().1.trim_start();
    }
}
