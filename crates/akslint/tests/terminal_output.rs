//! What the terminal shows for each core case.

use crate::cases::cases;
use crate::support::Project;

#[test]
fn core_cases() {
    for case in cases("core") {
        let outcome = Project::copy_of(&case.folder).run(&case.arguments(&["check"]));
        insta::with_settings!({ snapshot_path => "snapshots/core", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(case.name(), outcome.stdout);
        });
    }
}
