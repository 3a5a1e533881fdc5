//! Damaged text never panics, and spans stay on whole characters of the text.

use akslint_eval::syntax::{self, Body, Expr, ExprKind, ParseError, Span, Step, TemplatePart};
use fastrand::Rng;

use crate::source;

const SAMPLES: [&str; 8] = [
    "# akslint-ignore: a\nr \"é\" b {\n  c { d = -1.5e3 } // akslint-ignore: b\n  e = f::g(h...)\n}\n",
    "a = {b = 1, \"c\" : [2, !d]\n(e) = f.0[*].g.*.h[i]\n}\n",
    "a = {for k, v in [for x in y : x if x] : k => v... if k > 1}",
    "a = <<-E\n  é ${b ~} $${\n  %{~ for c in d }E%{ endfor }\n  E.\n  E\nb = <<E\nE\n",
    "a = \"\\n${b ? \"c\" : \"${d}\"}%{if e}\\u00e9%{else}%%{%{endif}\"",
    "a = 1+2*3-4/5%6<7||8>=9&&a==b?c!=d:e?[f]:{g=1}?\"h\":(i+1)",
    r#"{"resource": {"t": {"n": {"//": "akslint-ignore: a", "a": "\u00e9${f(\"é\")}"}}}}"#,
    r#"{"provider": {"p": [{"dynamic": {"d": {"for_each": [1], "iterator": "i", "content": {}}}}]}}"#,
];

const TOKENS: &str = "\n|\r\n|\r| |\t|\"|\\|${|%{|~|{|}|[|]|(|)|,|.|...|*|=|=>|:|::|?|-|!|<|<<E\n|\nE\n|\
                      #|/*|*/|//|$|%|0|1e|e|é|\u{a0}|\u{feff}|for |in|if|null|%{else}|%{endif}";

fn mutant(random: &mut Rng, tokens: &[&str]) -> String {
    let mut text = SAMPLES[random.usize(..SAMPLES.len())].to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..3));
        let token = tokens[random.usize(..tokens.len())];
        text.replace_range(start..end, if random.u8(..4) == 0 { "" } else { token });
    }
    text
}

#[test]
fn damaged_text_gives_a_sound_tree_or_a_specific_error() {
    let mut random = Rng::with_seed(7);
    let tokens: Vec<_> = TOKENS.split('|').collect();
    let mut accepted = 0;
    for _ in 0..5_000 {
        let text = mutant(&mut random, &tokens);
        let check = Check(&text);
        for parse in [
            syntax::parse_file,
            syntax::parse_json_configuration,
            syntax::parse_json_values,
        ] {
            accepted += check.outcome(parse(source(&text)), |file| check.body(&file.body));
        }
        check.outcome(syntax::parse_template(&source(&text)), |node| {
            check.expression(node);
        });
        let value = text.strip_prefix("a =").unwrap_or(&text);
        let check = Check(value);
        check.outcome(syntax::parse_expression(&source(value)), |node| {
            check.expression(node);
        });
    }
    assert!(accepted > 500, "only {accepted} mutants were valid");
}

#[derive(Clone, Copy)]
struct Check<'a>(&'a str);

impl Check<'_> {
    /// Checks a tree or an error, and counts the tree.
    fn outcome<T>(self, outcome: Result<T, ParseError>, check: impl Fn(&T)) -> usize {
        match outcome {
            Ok(tree) => {
                check(&tree);
                1
            }
            Err(error) => {
                // This message means that an error reached hcl-edit, which may take exponential time.
                assert_ne!(error.message, "this is not valid HCL", "{:?}", self.0);
                0
            }
        }
    }

    fn span(self, span: Span) {
        let text = self.0.get(span.start as usize..span.end as usize);
        assert!(
            text.is_some_and(|text| !text.is_empty()),
            "{span:?} in {:?}",
            self.0
        );
    }

    fn body(self, body: &Body) {
        for attribute in &body.attributes {
            self.span(attribute.span);
            self.expression(&attribute.value);
        }
        for block in &body.blocks {
            self.span(block.header);
            self.body(&block.body);
        }
    }

    fn expression(self, node: &Expr) {
        self.span(node.span);
        match &node.kind {
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(items) => self.all(&**items),
            ExprKind::Object(items) => self.all(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Traversal(value, steps) => {
                self.expression(value);
                self.steps(steps);
            }
            ExprKind::Call(call) => self.all(&call.arguments),
            ExprKind::Unary(_, operand) => self.expression(operand),
            ExprKind::Binary(_, operands) => self.all(&**operands),
            ExprKind::Conditional(operands) => self.all(&**operands),
            ExprKind::For(node) => {
                self.all([&node.head.collection, &node.value]);
                self.all(node.key.iter().chain(&node.condition));
            }
            _ => {}
        }
    }

    fn all<'n>(self, nodes: impl IntoIterator<Item = &'n Expr>) {
        for node in nodes {
            self.expression(node);
        }
    }

    fn steps(self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Attribute(_) => {}
                Step::Index(key) => self.expression(key),
                Step::Splat(steps) => self.steps(steps),
            }
        }
    }

    fn template(self, parts: &[TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(_) => {}
                TemplatePart::Interpolation(value) => self.expression(value),
                TemplatePart::If(test, yes, no) => {
                    self.expression(test);
                    self.template(yes);
                    self.template(no);
                }
                TemplatePart::For(head, parts) => {
                    self.expression(&head.collection);
                    self.template(parts);
                }
            }
        }
    }
}
