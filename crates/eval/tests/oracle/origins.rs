//! A function's result points at the text that chose it.

use akslint_model::{Location, OriginKind};

use crate::console::Console;

#[track_caller]
fn check(choice: OriginKind, cases: &[(&str, &str)]) {
    Console::run(|console| {
        for (expression, expected) in cases {
            let origin = console
                .evaluate(expression)
                .unwrap()
                .origin(&Location::default());
            assert_eq!(
                (origin.location.text(), origin.choice),
                (*expected, choice),
                "{expression}"
            );
        }
    });
}

#[test]
fn a_selected_value_keeps_its_place() {
    check(
        OriginKind::Written,
        &[
            ("lookup({ a = 1 }, \"a\", 2)", "1"),
            ("lookup({ a = 1 }, \"b\", 2)", "2"),
            ("merge({ a = 1 }, { a = 2 }).a", "2"),
            ("coalesce(null, 3, \"4\")", "3"),
            ("max(1, 7, 2)", "7"),
            ("tonumber(lower(\"5\"))", "\"5\""),
            ("one(toset(flatten([[6]])))", "6"),
            ("jsondecode(jsonencode({ a = 8 })).a", "8"),
            ("var.pools.system.size", "\"Standard_D2s_v5\""),
        ],
    );
}

#[test]
fn a_member_of_a_decoded_file_is_placed_in_that_file() {
    check(
        OriginKind::Written,
        &[
            ("yamldecode(file(\"files/pools.yaml\")).system.count", "3"),
            (
                "yamldecode(file(\"files/pools.yaml\")).system.größe",
                "\"Standard_D4s_v5\"",
            ),
            ("jsondecode(file(\"files/pools.json\")).count[0]", "3"),
            ("csvdecode(file(\"files/pools.csv\"))[1].count", "5"),
        ],
    );
}

#[test]
fn a_fresh_value_is_computed_at_the_call() {
    check(
        OriginKind::Computed,
        &[
            ("[ceil(1.5)][0]", "ceil(1.5)"),
            (
                "cidrsubnets(\"10.0.0.0/8\", 1)[0]",
                "cidrsubnets(\"10.0.0.0/8\", 1)",
            ),
            ("yamldecode(\"a: 1\").a", "\"a: 1\""),
        ],
    );
}
