//! Templates. Their text is rebuilt from the original, because hcl-edit leaves escapes inside
//! directives undecoded and removes indents differently from Terraform.

use std::borrow::Cow;
use std::ops::Range;

use hcl::edit::template::{Directive, Element, Strip, Template};

use super::Lowering;
use crate::Text;
use crate::syntax::error::Parsed;
use crate::syntax::literal::{normalized, unescaped};
use crate::syntax::{Expr, ExprKind, ForHead, TemplatePart};

/// How a template is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Quoted,
    /// A heredoc, or a whole file.
    Lines,
    /// A `<<-` heredoc.
    Indented,
}

impl Style {
    fn of(written: &str) -> Self {
        match written.as_bytes() {
            [b'"', ..] => Self::Quoted,
            [b'<', b'<', b'-', ..] => Self::Indented,
            _ => Self::Lines,
        }
    }
}

/// One token of a flattened template. Strip markers (`~`) and the indent of `<<-` act on
/// neighbouring tokens whatever the nesting of directives, so they are applied to this form.
enum Piece<'a> {
    /// Decoded text, split at line ends, because `~` strips whitespace only within one line.
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    For(Box<ForHead>),
    /// The end of a branch or of a loop's body.
    End,
}

struct Pieces<'a> {
    list: Vec<Piece<'a>>,
    style: Style,
    strips_next: bool,
}

impl<'a> Lowering<'a> {
    pub(in crate::syntax) fn standalone_template(&mut self, template: &Template) -> Parsed<Expr> {
        self.styled(template, Style::Lines, 0..self.fragment.text().len())
    }

    /// Lowers the string or heredoc at `range`.
    pub(super) fn template(&mut self, template: &Template, range: Range<usize>) -> Parsed<Expr> {
        let written = self.fragment.text().get(range.clone()).unwrap_or_default();
        self.styled(template, Style::of(written), range)
    }

    fn styled(&mut self, template: &Template, style: Style, range: Range<usize>) -> Parsed<Expr> {
        if let Some(Element::Interpolation(lone)) = template.as_single_element() {
            return self.expression(&lone.expr);
        }
        let mut pieces = Pieces::new(style);
        self.flatten(template, &mut pieces)?;
        let parts = pieces.into_parts();
        let kind = match &*parts {
            [] => ExprKind::String(Text::default()),
            [TemplatePart::Literal(text)] => ExprKind::String(Text::clone(text)),
            _ => ExprKind::Template(parts),
        };
        let span = self.fragment.span(range);
        Ok(Expr { kind, span })
    }

    fn flatten(&mut self, template: &Template, pieces: &mut Pieces<'a>) -> Parsed {
        for element in template {
            match element {
                Element::Literal(text) => pieces.push_text(self.original(text)),
                Element::Interpolation(node) => {
                    pieces.push(
                        Piece::Interpolation(self.expression(&node.expr)?),
                        node.strip,
                    );
                }
                Element::Directive(directive) => self.flatten_directive(directive, pieces)?,
            }
        }
        Ok(())
    }

    fn flatten_directive(&mut self, directive: &Directive, pieces: &mut Pieces<'a>) -> Parsed {
        match directive {
            Directive::If(node) => {
                let start = &node.if_expr;
                pieces.push(Piece::If(self.expression(&start.cond_expr)?), start.strip);
                self.flatten(&start.template, pieces)?;
                if let Some(otherwise) = &node.else_expr {
                    pieces.push(Piece::End, otherwise.strip);
                    self.flatten(&otherwise.template, pieces)?;
                    pieces.push(Piece::End, node.endif_expr.strip);
                } else {
                    pieces.push(Piece::End, node.endif_expr.strip);
                    pieces.list.push(Piece::End);
                }
            }
            Directive::For(node) => {
                let start = &node.for_expr;
                let key = start.key_var.as_ref();
                let head = self.for_head(key, &start.value_var, &start.collection_expr)?;
                pieces.push(Piece::For(Box::new(head)), start.strip);
                self.flatten(&start.template, pieces)?;
                pieces.push(Piece::End, node.endfor_expr.strip);
            }
        }
        Ok(())
    }
}

/// The value of a string or heredoc with no interpolation or directive.
pub(super) fn plain_text(written: &str) -> Text {
    let style = Style::of(written);
    if style == Style::Quoted {
        let inside = written.get(1..written.len() - 1).unwrap_or_default();
        return normalized(&unescaped(inside, true));
    }
    let after = |newline: Option<usize>| newline.map_or(0, |at| at + 1);
    let mut pieces = Pieces::new(style);
    pieces.push_text(&written[after(written.find('\n'))..after(written.rfind('\n'))]);
    match pieces.into_parts().first() {
        Some(TemplatePart::Literal(text)) => Text::clone(text),
        _ => Text::default(),
    }
}

impl<'a> Pieces<'a> {
    fn new(style: Style) -> Self {
        Self {
            list: Vec::new(),
            style,
            strips_next: false,
        }
    }

    fn push_text(&mut self, raw: &'a str) {
        for line in raw.split_inclusive('\n') {
            let mut text = unescaped(line, self.style == Style::Quoted);
            if std::mem::take(&mut self.strips_next) {
                text = text.trim_start().to_owned().into();
            }
            self.list.push(Piece::Text(text));
        }
    }

    fn push(&mut self, piece: Piece<'a>, strip: Strip) {
        if let (true, Some(Piece::Text(text))) = (strip.strip_start(), self.list.last_mut()) {
            *text = text.trim_end().to_owned().into();
        }
        self.list.push(piece);
        self.strips_next = strip.strip_end();
    }

    fn into_parts(mut self) -> Box<[TemplatePart]> {
        if self.style == Style::Indented {
            self.remove_indent();
        }
        nest(&mut self.list.into_iter())
    }

    fn remove_indent(&mut self) {
        let indents = self.line_starts().map(|piece| match piece {
            Piece::Text(text) => text
                .chars()
                .take_while(|character| character.is_whitespace())
                .count(),
            _ => 0,
        });
        let Some(indent @ 1..) = indents.min() else {
            return;
        };
        for piece in self.line_starts() {
            if let Piece::Text(text) = piece {
                let length = text.chars().take(indent).map(char::len_utf8).sum();
                match text {
                    Cow::Borrowed(text) => *text = &text[length..],
                    Cow::Owned(text) => text.replace_range(..length, ""),
                }
            }
        }
    }

    /// The first piece of each line that is not blank.
    fn line_starts(&mut self) -> impl Iterator<Item = &mut Piece<'a>> {
        let mut at_start = true;
        self.list.iter_mut().filter(move |piece| {
            let line = match piece {
                Piece::Text(text) if text.ends_with('\n') => Some(text),
                _ => None,
            };
            let is_blank = line.is_some_and(|line| line.trim_start().is_empty());
            std::mem::replace(&mut at_start, line.is_some()) && !is_blank
        })
    }
}

/// Rebuilds the nesting of directives: consumes `pieces` up to the [`Piece::End`] of this level.
fn nest<'a>(pieces: &mut impl Iterator<Item = Piece<'a>>) -> Box<[TemplatePart]> {
    let mut parts = Vec::new();
    let mut text = Cow::Borrowed("");
    loop {
        let part = match pieces.next() {
            Some(Piece::Text(more)) => {
                text += more;
                continue;
            }
            Some(Piece::Interpolation(value)) => Some(TemplatePart::Interpolation(value)),
            Some(Piece::If(condition)) => {
                Some(TemplatePart::If(condition, nest(pieces), nest(pieces)))
            }
            Some(Piece::For(head)) => Some(TemplatePart::For(head, nest(pieces))),
            Some(Piece::End) | None => None,
        };
        if !text.is_empty() {
            parts.push(TemplatePart::Literal(normalized(&std::mem::take(
                &mut text,
            ))));
        }
        match part {
            Some(part) => parts.push(part),
            None => return parts.into(),
        }
    }
}
