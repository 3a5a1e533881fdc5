//! Random repositories, whose values are chosen in many kinds of place.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

/// Files by path.
pub(super) type Layout = BTreeMap<String, String>;

/// A repository of one or two roots, each with up to two environments, that call one module.
pub(super) fn layout(seed: u64) -> Layout {
    let mut rng = Rng::with_seed(seed);
    let roots = ["shop", "pay"][..rng.usize(1..=2)].to_vec();
    let environments = ["dev", "prod"][..rng.usize(1..=2)].to_vec();
    let mut repository = Repository {
        rng,
        roots,
        environments,
        files: Layout::new(),
    };
    repository.write();
    repository.files
}

struct Repository {
    rng: Rng,
    roots: Vec<&'static str>,
    environments: Vec<&'static str>,
    files: Layout,
}

const MODULE: &str = "module/main.tf";

impl Repository {
    fn write(&mut self) {
        for root in self.roots.clone() {
            self.add(
                &format!("{root}/main.tf"),
                "module \"aks\" {\n  source = \"../module\"\n",
            );
            for environment in self.environments.clone() {
                self.add(
                    &format!("{root}/{environment}.tfvars"),
                    &format!("name = \"{root}{environment}\"\n"),
                );
            }
            self.add(&format!("{root}/main.tf"), "  name = var.name\n");
            self.add(&format!("{root}/variables.tf"), "variable \"name\" {}\n");
        }
        self.add("module/variables.tf", "variable \"name\" {}\n");
        let space = self.value("space", r#""10.20.0.0/16" | "10.20.0.0/21""#);
        let prefix = self.value(
            "prefix",
            r#""10.20.0.0/22" | "10.20.0.0/23" | "10.20.0.0/24""#,
        );
        let system = self.pool("system");
        let mut module = format!(
            r#"resource "azurerm_virtual_network" "main" {{
  name = var.name
  resource_group_name = var.name
  address_space = [{space}]
}}
resource "azurerm_subnet" "nodes" {{
  name = "nodes"
  resource_group_name = var.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes = [{prefix}]
}}
resource "azurerm_kubernetes_cluster" "main" {{
  name = var.name
  default_node_pool {{
{system}  }}
  network_profile {{ network_plugin = "azure" }}
}}
"#
        );
        for name in &["apps", "jobs"][..self.rng.usize(..=2)] {
            let pool = self.pool(name);
            let cluster = "kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id";
            writeln!(module, "resource \"azurerm_kubernetes_cluster_node_pool\" \"{name}\" {{\n  {cluster}\n{pool}}}").unwrap();
        }
        self.add(MODULE, &module);
        for root in self.roots.clone() {
            self.add(&format!("{root}/main.tf"), "}\n");
        }
    }

    fn pool(&mut self, name: &str) -> String {
        let mut lines = vec![
            format!("name = \"{name}\""),
            "vnet_subnet_id = azurerm_subnet.nodes.id".to_owned(),
        ];
        let mut set = |this: &mut Self, attribute: &str, choices| {
            lines.push(format!(
                "{attribute} = {}",
                this.value(&format!("{name}_{attribute}"), choices)
            ));
        };
        set(
            self,
            "vm_size",
            r#""Standard_D4s_v5" | "Standard_D8s_v5" | "Standard_D4s_v5" | "Standard_B4ms""#,
        );
        if self.rng.bool() {
            set(self, "node_count", "2 | 3 | 6");
        } else {
            set(self, "auto_scaling_enabled", "true");
            set(self, "min_count", "1 | 2 | 4");
            set(self, "max_count", "4 | 8 | 20");
        }
        if self.rng.bool() {
            set(self, "max_pods", "30 | 50 | 110 | 50 | 300");
        }
        if self.rng.u8(..4) == 0 {
            lines.push(format!("temporary_name_for_rotation = \"{name}tmp\""));
        }
        if self.rng.bool() {
            let surge = self.value(&format!("{name}_surge"), r#""1" | "33%" | "100%""#);
            lines.push(format!("upgrade_settings {{ max_surge = {surge} }}"));
        }
        lines
            .iter()
            .fold(String::new(), |text, line| text + "    " + line + "\n")
    }

    /// Writes one of `choices` in a random kind of place, and gives the module's expression for it.
    fn value(&mut self, name: &str, choices: &str) -> String {
        let choices: Vec<_> = choices.split(" | ").collect();
        let mut pick = {
            let mut rng = self.rng.fork();
            move || choices[rng.usize(..choices.len())]
        };
        let place = self.rng.u8(..10);
        match place {
            0 => return pick().to_owned(),
            1 => {
                self.add("module/data.yaml", &format!("{name}: {}\n", pick()));
                return format!("yamldecode(file(\"${{path.module}}/data.yaml\")).{name}");
            }
            2 => self.add(
                "module/variables.tf",
                &format!("variable \"{name}\" {{ default = {} }}\n", pick()),
            ),
            _ => {
                self.add(
                    "module/variables.tf",
                    &format!("variable \"{name}\" {{}}\n"),
                );
                for root in self.roots.clone() {
                    let argument = if place == 3 {
                        pick().to_owned()
                    } else {
                        format!("var.{name}")
                    };
                    self.add(
                        &format!("{root}/main.tf"),
                        &format!("  {name} = {argument}\n"),
                    );
                    self.add(
                        &format!("{root}/variables.tf"),
                        &format!("variable \"{name}\" {{ default = {} }}\n", pick()),
                    );
                    for environment in self.environments.clone().into_iter().filter(|_| place > 4) {
                        self.add(
                            &format!("{root}/{environment}.tfvars"),
                            &format!("{name} = {} # é\n", pick()),
                        );
                    }
                }
            }
        }
        let is_computed = name.ends_with("count") && self.rng.u8(..8) == 0;
        format!("var.{name}{}", if is_computed { " + 0" } else { "" })
    }

    fn add(&mut self, path: &str, text: &str) {
        self.files
            .entry(path.to_owned())
            .or_default()
            .push_str(text);
    }
}
