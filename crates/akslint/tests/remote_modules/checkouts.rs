//! Remote sources that `akslint.toml` or the repository's own URL leads to.

use super::*;

const URL: &str = "git::https://me:token@example.com/acme/terraform-parts.git";

#[test]
fn the_advice_for_an_unread_cluster_works_as_given() {
    let main = call("main", &format!("{URL}//aks?ref=v1.2.0"), &["nodes = 4"]);
    let project = Project::with(&[
        ("live/main.tf", &main),
        ("live/.checkouts/terraform-parts/aks/main.tf", POOL_MODULE),
    ]);
    let checker = Checker::in_directory(project.path().join("live"));
    let report = checker.check().unwrap();
    let help = not_checked(&report).unwrap().help.as_ref().unwrap();
    assert!(help.contains("terraform init") && !help.contains("token"));

    project.write("live/akslint.toml", help.split_once('\n').unwrap().1);
    let report = checker.check().unwrap();
    assert_eq!(nodes(&report), [4]);
    let location = &finding(&report, "max-pods").location;
    assert_eq!(
        path_and_line(location),
        (".checkouts/terraform-parts/aks/main.tf", 3)
    );
}

#[test]
fn the_deepest_sub_directory_wins_and_is_no_root() {
    let config = format!("[modules]\n'{URL}' = 'all'\n'{URL}//aks?ref=old' = 'one'");
    let report = check(&[
        ("akslint.toml", &config),
        (
            "main.tf",
            &call("aks", &format!("{URL}//aks/pool?ref=new"), &["nodes = 4"]),
        ),
        ("all/README.md", ""),
        ("one/pool/main.tf", POOL_MODULE),
    ]);
    assert_eq!(nodes(&report), [4]);
}

#[test]
fn a_path_into_another_calls_download_is_found_in_its_checkout() {
    let main = call("all", URL, &[]) + &call("aks", "./.terraform/modules/all/aks", &["nodes = 4"]);
    let config = format!("exclude = ['parts']\n[modules]\n'{URL}' = 'parts'");
    let files = [
        ("main.tf", &*main),
        ("parts/aks/main.tf", POOL_MODULE),
        ("akslint.toml", &config),
    ];
    assert_eq!(nodes(&check(&files)), [4]);
    let unread = check(&files[..1]);
    assert!(not_checked(&unread).unwrap().reason.contains("is remote"));
}

#[test]
fn a_checkout_that_lacks_the_module_is_reported() {
    let config = format!("[modules]\n'{URL}' = 'parts'");
    let main = call("aks", &format!("{URL}//aks"), &[]);
    let report = check(&[
        ("akslint.toml", &config),
        ("main.tf", &main),
        ("parts/a.md", ""),
    ]);
    assert!(not_checked(&report).unwrap().reason.contains("parts/aks"));
}

#[test]
fn only_terraform_is_read_from_a_checkout_outside_the_repository() {
    let main =
        call("a", "a/b/c", &["nodes = 4"]) + &call("b", "a/b/c", &["nodes = file(\"../parts/n\")"]);
    let project = Project::with(&[
        ("live/main.tf", &main),
        ("mine.toml", "[modules]\n'a/b/c' = 'parts'"),
        ("parts/main.tf", POOL_MODULE),
        ("parts/n", "5"),
    ]);
    let checker = Checker::in_directory(project.path().join("live"));
    let report = checker.config("../mine.toml").check().unwrap();
    assert_eq!((report.pools.len(), nodes(&report)), (2, vec![4]));
}

fn in_own_repository(source: &str, argument: &str) -> Report {
    let files = [
        (
            ".git/config",
            "[remote \"origin\"]\n\turl = git@example.com:acme/terraform-parts.git\n",
        ),
        ("live/main.tf", &call("aks", source, &[argument])),
        ("aks/main.tf", POOL_MODULE),
    ];
    Checker::in_memory(files).path("live").check().unwrap()
}

#[test]
fn the_repositorys_own_url_is_read_from_its_folders() {
    let branch = in_own_repository(&format!("{URL}//aks?ref=main"), "nodes = 4");
    assert!(nodes(&branch) == [4] && not_checked(&branch).is_none());

    let tag = in_own_repository(&format!("{URL}//aks?ref=v1.2.0"), "nodes = 4");
    assert_eq!(nodes(&tag), [4]);
    assert!(not_checked(&tag).unwrap().reason.contains("as it is now"));
}

#[test]
fn a_folder_that_cannot_be_the_one_meant_is_not_read() {
    for (source, argument) in [
        (format!("{URL}//aks?ref=v1.2.0"), "removed_since = 4"),
        (format!("{URL}//live"), ""),
        ("example.com/other/terraform-parts.git//aks".to_owned(), ""),
    ] {
        let report = in_own_repository(&source, argument);
        assert!(
            report.pools.is_empty() && not_checked(&report).is_some(),
            "{source}"
        );
    }
}

#[test]
fn a_linked_work_tree_has_the_remotes_of_its_repository() {
    let project = crate::support::Project::with(&[
        (
            "live/main.tf",
            &call("aks", &format!("{URL}//aks?ref=main"), &["nodes = 4"]),
        ),
        ("aks/main.tf", POOL_MODULE),
    ]);
    project.git("init");
    project.git("remote add origin git@example.com:acme/terraform-parts.git");
    project.git("add .");
    project.git("commit -m first");
    project.git("worktree add linked");
    let checker = Checker::in_directory(project.path().join("linked")).path("live");
    assert_eq!(nodes(&checker.check().unwrap()), [4]);
    let compared = checker.base("HEAD").check().unwrap();
    assert!(nodes(&compared) == [4] && compared.base.unwrap().undecided.is_empty());
}
