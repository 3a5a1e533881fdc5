//! Hostile arguments meet a limit, and no argument makes a function panic.

use akslint_eval::{Fault, Limit};

use crate::answers::cases;
use crate::console::Console;

#[test]
fn huge_results_are_refused_before_they_are_built() {
    let aliases = (0..30).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\\n", n + 1));
    let bomb = format!(
        "yamldecode(\"a0: &a0 x\\n{}\")",
        aliases.collect::<Vec<_>>().concat()
    );
    let nested_yaml = format!("yamldecode(\"{}1\")", "- ".repeat(2000));
    let nested_json = format!("jsondecode(\"{}\")", "[".repeat(2000));
    let cases = [
        ("tonumber(\"1e999999999\")", Limit::Size),
        ("format(\"%999999999999d\", 1)", Limit::Size),
        ("format(\"%.999999999f\", 1)", Limit::Size),
        ("indent(1e12, \"a\\nb\")", Limit::Size),
        (
            "replace(format(\"%9999s\", \"\"), \" \", format(\"%9999s\", \"\"))",
            Limit::Size,
        ),
        ("join(format(\"%99999s\", \"\"), range(1000))", Limit::Size),
        (
            "setproduct(range(1000), range(1000), range(1000))",
            Limit::Size,
        ),
        (&bomb, Limit::Size),
        (&nested_yaml, Limit::Depth),
        (&nested_json, Limit::Depth),
    ];
    Console::run(|console| {
        for (expression, limit) in cases {
            let fault = console.evaluate(&format!("try({expression}, 1)")).err();
            assert_eq!(fault, Some(Fault::Limit(limit)), "{expression:.60}");
        }
    });
}

#[test]
fn odd_arguments_never_panic_or_show_in_a_message() {
    const SECRET: &str = "hunter2";
    const ODD: &str = r#"null; true; 0; -1; 2; 0.5; 1e30; -9223372036854775808; 1 / 0; -0; ""; "é%"; "/(/";
        "%[1]-08.3g"; "::/0"; "hunter2"; []; [null]; [[], 1]; toset(["hunter2"]); {}; { a = null };
        var.no_list; var.pools; var.unknown; [var.unknown]; "a${var.text}"; subnet.a; subnet.a.id"#;
    let odd: Vec<&str> = ODD.split(';').collect();
    let cases = cases();
    let called = cases
        .iter()
        .filter_map(|case| Some(case.expression.split_once('(')?.0));
    let mut names: Vec<&str> = called
        .filter(|name| name.starts_with(char::is_lowercase))
        .collect();
    names.retain(|name| name.chars().all(char::is_alphanumeric));
    names.sort_unstable();
    names.dedup();
    Console::run(|console| {
        let mut random = fastrand::Rng::with_seed(1);
        for name in names.iter().cycle().take(names.len() * 60) {
            let arguments: Vec<_> = (0..random.usize(1..4))
                .map(|_| odd[random.usize(..odd.len())])
                .collect();
            let call = format!("{name}({})", arguments.join(", "));
            let fault = console.evaluate(&call).err().map(|fault| fault.to_string());
            assert!(
                !fault.is_some_and(|message| message.contains(SECRET)),
                "{call}"
            );
        }
    });
}
