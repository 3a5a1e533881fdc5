//! The scripts of the GitHub action, run as a runner would.

use super::*;

/// Runs the script of the step `name`, with its inputs as `variables`.
fn step(world: &World, name: &str, variables: &[(&str, &str)]) -> Outcome {
    let action = include_str!("../../../../action.yml");
    let (_, rest) = action.split_once(&format!("- name: {name}\n")).unwrap();
    let lines = rest.split_once("run: |\n").unwrap().1.lines();
    let script = lines.take_while(|line| line.is_empty() || line.starts_with("        "));
    let mut bash = Command::new("bash");
    bash.args([
        "-eo",
        "pipefail",
        "-c",
        &script.collect::<Vec<_>>().join("\n"),
    ]);
    bash.current_dir(world.project.path()).env_clear();
    world.isolate(bash.envs(std::env::var_os("PATH").map(|path| ("PATH", path))));
    bash.env("RUNNER_TEMP", world.home.path())
        .env("GITHUB_OUTPUT", world.home.path().join("output"))
        .env("INPUT_EXECUTABLE", env!("CARGO_BIN_EXE_akslint"));
    Outcome::of(bash.envs(variables.iter().copied()))
}

#[test]
fn the_action_fetches_for_its_check_and_names_the_cache_by_its_contents() {
    let world = calling("v1");
    world.publish("acme/modules", "v2", &[("aks/main.tf", &cluster(1001))]);
    let inputs = [
        ("INPUT_PATHS", "."),
        ("INPUT_ARGS", "--format compact --ignore 'system-pool'"),
    ];
    for reference in ["v1", "v1", "v2"] {
        world
            .project
            .write("main.tf", call("aks", &aks_at(reference), ""));
        assert_eq!(step(&world, "Fetch remote modules", &inputs).status, 0);
    }
    let keys = fs::read_to_string(world.home.path().join("output")).unwrap();
    let keys: Vec<_> = keys.lines().collect();
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
    assert_has(
        &step(&world, "Run akslint", &inputs).stdout,
        "error[pool-node-limit]",
    );
}

#[test]
fn a_source_that_fails_only_warns() {
    let outcome = step(&calling("v9"), "Fetch remote modules", &[]);
    assert_eq!(outcome.status, 0);
    assert_has(&outcome.stdout, "::warning title=akslint::");
}
