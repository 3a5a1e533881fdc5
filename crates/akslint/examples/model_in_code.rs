//! Checks a cluster that is built in code, with no Terraform.

use std::io;

use akslint::model::{Cluster, Inventory, NetworkPlugin, Pool, Resource, Run, Setting, Subnet};
use akslint::{Checker, Format, Reporter};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut inventory = Inventory::default();
    let run = inventory.add_run(Run::new("shop"));

    let mut subnet = Subnet::new(Resource::new(run, "nodes"));
    subnet.prefixes = Setting::known(vec![Setting::known("10.1.0.0/24")]);
    let subnet = inventory.add_subnet(subnet);

    let mut cluster = Cluster::new(Resource::new(run, "shop"));
    cluster.network.plugin = Setting::known(NetworkPlugin::Azure);
    let cluster = inventory.add_cluster(cluster);

    let mut pool = Pool::new(Resource::new(run, "system"), Setting::known(cluster));
    pool.is_default = true;
    pool.name = Setting::known("system");
    pool.vm_size = Setting::known("Standard_D4s_v5");
    pool.node_count = Setting::known(10);
    pool.subnet = Setting::known(subnet);
    inventory.add_pool(pool);

    let report = Checker::new().check_inventory(&inventory)?;
    Ok(Reporter::new(Format::Compact).write(&report, &mut io::stdout())?)
}
