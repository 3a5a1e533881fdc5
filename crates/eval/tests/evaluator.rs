//! The evaluator on whole modules: variables, repetition, unknowns, origins and limits.

#![cfg(test)]

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use akslint_eval::{
    EvalHost, Evaluator, FileRead, Inputs, Kind, Limit, Marks, Module, ModuleCall, Root, Shape,
    Value, syntax,
};
use akslint_model::paths;
use akslint_model::{FileKind, SourceFile, Unknown};

struct Modules(Vec<Module>);

impl EvalHost for Modules {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        let folder = paths::resolve(call.caller.directory(), call.source);
        let found = self.0.iter().find(|module| module.directory() == folder);
        found.ok_or_else(|| Unknown::new("it is remote", call.location.clone()))
    }

    fn read_file(&self, _: &Path) -> FileRead {
        FileRead::Missing
    }

    fn list_files(&self, _: &Path) -> Option<Vec<String>> {
        None
    }
}

fn parse(path: &str, text: &str) -> Arc<syntax::File> {
    Arc::new(syntax::parse_file(SourceFile::new(path, FileKind::Configuration, text)).unwrap())
}

/// Evaluates `expression` in the root of `files`, where `child/…` is a module and `*.tfvars` input.
fn run<T: Send>(
    files: &[(&str, &str)],
    expression: &str,
    inspect: impl FnOnce(&Evaluator<'_>, Value) -> T + Send,
) -> T {
    let work = || {
        let parse_matching = |wanted: fn(&str) -> bool| -> Vec<_> {
            let files = files.iter().filter(|(path, _)| wanted(path));
            files.map(|(path, text)| parse(path, text)).collect()
        };
        let modules = Modules(vec![
            Module::new(
                "/r".into(),
                parse_matching(|path| !path.contains('/') && !path.contains("vars")),
                true,
            ),
            Module::new(
                "/r/child".into(),
                parse_matching(|path| path.starts_with("child/")),
                true,
            ),
        ]);
        let var_files = parse_matching(|path| path.contains("vars"));
        let evaluator = Evaluator::new(&modules);
        let root = evaluator.add_root(Root {
            module: &modules.0[0],
            directory: Path::new("/r"),
            overlay: None,
            uncertain: None,
            workspace: akslint_eval::Workspace::DEFAULT,
            inputs: var_files.iter().map(|file| Inputs::File(file)).collect(),
        });
        let source = SourceFile::new("expression", FileKind::Argument, expression);
        let expr = syntax::parse_expression(&source).unwrap();
        inspect(&evaluator, evaluator.evaluate_in(root, &source, &expr))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(akslint_eval::STACK_SIZE);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn show(evaluator: &Evaluator<'_>, value: &Value) -> String {
    let show = |value| show(evaluator, value);
    if let Some(items) = value.as_sequence() {
        return format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(" "));
    }
    if let Some(members) = value.as_mapping() {
        let pairs = members
            .iter()
            .map(|(key, value)| format!("{key}={}", show(value)));
        return format!("{{{}}}", pairs.collect::<Vec<_>>().join(" "));
    }
    match value.kind() {
        Kind::Bool(truth) => truth.to_string(),
        Kind::Number(number) => number.to_string(),
        Kind::String(text) => format!("'{text}'"),
        Kind::Instance(id) => evaluator.instance(*id).address().to_owned(),
        Kind::Unknown(unknown) => match unknown.shape {
            Shape::Id(id) => format!("id({})", evaluator.instance(id).address()),
            _ => "?".to_owned(),
        },
        _ => "null".to_owned(),
    }
}

#[track_caller]
fn check(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        let shown = run(files, expression, |evaluator, value| {
            show(evaluator, &value)
        });
        assert_eq!(shown, *expected, "{expression}");
    }
}

const UNKNOWN: (&str, &str) = ("unknown.tf", "variable \"u\" {}");

#[test]
fn variables_take_the_last_input_then_their_default() {
    let main = r#"
        variable "a" { default = 1 }
        variable "b" { type = number }
        variable "c" {
          default  = 3
          nullable = false
        }
        variable "d" { default = 4 }
        variable "e" { type = object({ x = optional(string, 5), y = optional(number) }) }"#;
    let files = [
        ("main.tf", main),
        ("1.tfvars", "b = 0\nc = null\nd = null\ne = {}"),
        ("2.tfvars", "b = \"2\""),
    ];
    check(
        &files,
        &[(
            "[var.a, var.b, var.c, var.d, var.e]",
            "[1 2 3 null {x='5' y=null}]",
        )],
    );
}

#[test]
fn an_unknown_spoils_only_what_depends_on_it() {
    check(
        &[UNKNOWN],
        &[
            ("{ a = var.u, b = 2 }.b", "2"),
            ("{ a = [][0], b = 2 }.b", "2"),
            ("[for x in [1, var.u] : x + 1]", "[2 ?]"),
            ("[for x in [1, 2] : x if var.u]", "?"),
            ("var.u ? { a = 1, b = 2 } : { a = 1, b = 3 }", "{a=1 b=?}"),
            (
                "{ x = { a = 1, b = 2 }, y = { a = 1, b = 3 } }[var.u]",
                "{a=1 b=?}",
            ),
            ("var.u && false", "false"),
        ],
    );
}

#[test]
fn try_tells_a_missing_attribute_from_an_unknown() {
    check(
        &[UNKNOWN],
        &[
            ("try({ a = var.u }.b, 1)", "1"),
            ("try({ a = var.u }.a, 1)", "?"),
            ("try({ a = var.u, b = 2 }, 1)", "{a=? b=2}"),
            ("try({ a = var.u.x, b = 2 }, 1)", "?"),
            ("try(local.undeclared, 1)", "?"),
            (
                "[can({ a = var.u }.a), can(var.u.a), can({}.a)]",
                "[true ? false]",
            ),
        ],
    );
}

#[test]
fn ids_keep_their_identity_through_modules() {
    let child = r#"
        variable "names" { type = set(string) }
        resource "subnet" "s" { for_each = var.names }
        output "ids" { value = { for name, subnet in subnet.s : name => subnet.id } }"#;
    let main = r#"
        module "net" {
          source = "./child"
          count  = 2
          names  = ["b", "a"]
        }
        module "far" { source = "registry/far" }"#;
    check(
        &[("main.tf", main), ("child/main.tf", child)],
        &[
            (
                "module.net[*].ids.a",
                r#"[id(module.net[0].subnet.s["a"]) id(module.net[1].subnet.s["a"])]"#,
            ),
            (
                r#"try("${module.net[1].ids["b"]}", null)"#,
                r#"id(module.net[1].subnet.s["b"])"#,
            ),
            ("try(module.net[0].nothing, 1)", "1"),
            ("try(module.far.anything, 1)", "?"),
        ],
    );
}

#[test]
fn nested_and_dynamic_blocks_are_lists() {
    let main = r#"
        resource "r" "x" {
          rule { port = 1 }
          dynamic "rule" {
            for_each = { a = 2, b = 3 }
            iterator = it
            content { port = it.value }
          }
          dynamic "none" {
            for_each = []
            content {}
          }
        }"#;
    check(
        &[("main.tf", main)],
        &[("r.x.rule[*].port", "[1 2 3]"), ("r.x.none", "?")],
    );
}

#[test]
fn override_files_replace_attributes_and_whole_kinds_of_block() {
    let files = [
        (
            "a_override.tf",
            "resource \"r\" \"x\" {\n a = 9\n b { d = 9 }\n}\nlocals { l = 9 }",
        ),
        (
            "main.tf",
            "resource \"r\" \"x\" {\n a = 1\n e = 1\n b { c = 1 }\n}\nlocals { l = 1 }",
        ),
    ];
    check(
        &files,
        &[(
            "[r.x.a, r.x.e, r.x.b[0].c, r.x.b[0].d, local.l]",
            "[9 1 ? 9 9]",
        )],
    );
}

#[test]
fn an_origin_survives_variables_locals_and_modules() {
    let files = [
        (
            "main.tf",
            "variable \"v\" {}\nmodule \"m\" {\n source = \"./child\"\n p = var.v.x\n}",
        ),
        (
            "child/main.tf",
            "variable \"p\" { type = map(number) }\noutput \"o\" { value = var.p.n }",
        ),
        ("in.tfvars", "v = {\n  x = { n = \"7\" }\n}"),
    ];
    let origin = run(&files, "module.m.o", |_, value| {
        value.origin(&akslint_model::Location::default())
    });
    assert_eq!(origin.location.to_string(), "in.tfvars:2:13");
    assert_eq!(format!("{:?}", origin.arguments), "[main.tf:4:2]");
}

#[test]
fn marks_follow_what_depends_on_them() {
    let files = [(
        "main.tf",
        "variable \"s\" {\n default = { n = 1 }\n sensitive = true\n}",
    )];
    let marks = |expression| run(&files, expression, |_, value| value.marks());
    assert_eq!(marks("[for x in var.s : x + 1][0]"), Marks::SENSITIVE);
    assert_eq!(
        marks("terraform.workspace == \"prod\" ? 1 : 2"),
        Marks::WORKSPACE
    );
    assert_eq!(
        marks("try({ prod = 1 }[terraform.workspace], 2)"),
        Marks::WORKSPACE
    );
}

#[test]
fn a_cycle_is_an_unknown() {
    let files = [("main.tf", "locals {\n a = local.b\n b = local.a\n}")];
    let reason = run(&files, "local.a", |_, value| {
        value.as_unknown().unwrap().cause.reason.clone()
    });
    assert_eq!(reason, "`local.a` depends on itself");
}

#[test]
fn each_limit_is_named() {
    let chain = |length: usize, link: &str| {
        let mut text = "locals {\n l0 = \"ab\"\n".to_owned();
        for index in 1..=length {
            let value = link.replace('@', &format!("local.l{}", index - 1));
            writeln!(text, "l{index} = {value}").unwrap();
        }
        format!("{text}last = local.l{length}\n}}")
    };
    let limit = |text: &str, expression| {
        let files = [("main.tf", text)];
        run(&files, expression, |evaluator, _| {
            evaluator.exceeded_limit().map(|(limit, _)| *limit)
        })
    };
    assert_eq!(limit(&chain(4_000, "@"), "local.last"), None);
    assert_eq!(limit(&chain(6_000, "@"), "local.last"), Some(Limit::Depth));
    assert_eq!(
        limit(&chain(40, "\"${@}${@}\""), "local.last"),
        Some(Limit::Size)
    );
    assert_eq!(limit(&chain(40, "[@, @]"), "local.last"), Some(Limit::Size));
    assert_eq!(
        limit("resource \"r\" \"x\" { count = 1e9 }", "r.x"),
        Some(Limit::Instances)
    );
    let recursive = "module \"m\" { source = \"./\" }\noutput \"o\" { value = module.m.o }";
    assert_eq!(limit(recursive, "module.m.o"), Some(Limit::Modules));
}
