//! The blocks that the rules' examples are made of. Each macro gives a string literal.

/// A cluster, with these lines in its default pool and then these in its own block.
macro_rules! cluster {
    ([$($pool:expr),* $(,)?] $(, $line:expr)* $(,)?) => {
        concat!(
            "resource \"azurerm_kubernetes_cluster\" \"main\" {\n",
            "  name                = \"main\"\n",
            "  location            = \"westeurope\"\n",
            "  resource_group_name = \"aks\"\n",
            "  dns_prefix          = \"main\"\n\n",
            "  identity {\n    type = \"SystemAssigned\"\n  }\n\n",
            "  default_node_pool {\n",
            "    name    = \"system\"\n",
            "    vm_size = \"Standard_D8ds_v5\"\n\n",
            $("    ", $pool, "\n",)*
            "  }\n",
            $("\n  ", $line, "\n",)*
            "}\n",
        )
    };
}

/// A cluster's `network_profile` block, with these lines.
macro_rules! profile {
    ($($line:expr),* $(,)?) => {
        concat!("network_profile {\n", $("    ", $line, "\n",)* "  }")
    };
}

/// A sound cluster, and an extra pool with these lines.
macro_rules! extra_pool {
    ($($line:expr),* $(,)?) => {
        concat!(cluster!(["node_count = 3"]), "\n", pool!($($line),*))
    };
}

/// An extra pool of the cluster, with these lines.
macro_rules! pool {
    ($($line:expr),* $(,)?) => {
        concat!(
            "resource \"azurerm_kubernetes_cluster_node_pool\" \"apps\" {\n",
            "  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\n\n",
            $("  ", $line, "\n",)*
            "}\n",
        )
    };
}

/// A virtual network with this name and range.
macro_rules! network {
    ($name:literal, $range:literal) => {
        concat!(
            "resource \"azurerm_virtual_network\" \"",
            $name,
            "\" {\n",
            "  name                = \"",
            $name,
            "\"\n",
            "  location            = \"westeurope\"\n",
            "  resource_group_name = \"aks\"\n",
            "  address_space       = [\"",
            $range,
            "\"]\n",
            "}\n\n",
        )
    };
}

/// A peering of the networks `main` and `hub`.
macro_rules! peering {
    () => {
        concat!(
            "resource \"azurerm_virtual_network_peering\" \"to_hub\" {\n",
            "  name                      = \"to-hub\"\n",
            "  resource_group_name       = \"aks\"\n",
            "  virtual_network_name      = azurerm_virtual_network.main.name\n",
            "  remote_virtual_network_id = azurerm_virtual_network.hub.id\n",
            "}\n\n",
        )
    };
}

/// A subnet of the network `main` with this name and range, and possibly delegated.
macro_rules! subnet {
    ($name:literal, $range:literal $(, $service:literal)?) => {
        concat!(
            "resource \"azurerm_subnet\" \"", $name, "\" {\n",
            "  name                 = \"", $name, "\"\n",
            "  resource_group_name  = \"aks\"\n",
            "  virtual_network_name = azurerm_virtual_network.main.name\n",
            "  address_prefixes     = [\"", $range, "\"]\n",
            $(
                "\n  delegation {\n    name = \"service\"\n\n",
                "    service_delegation {\n      name = \"", $service, "\"\n    }\n  }\n",
            )?
            "}\n\n",
        )
    };
}

/// The network `main`, these subnets, and a flat Azure CNI cluster in the one called `nodes`.
macro_rules! in_network {
    ($range:literal, [$($subnet:expr),*], $nodes:literal $(, $line:expr)*) => {
        concat!(
            network!("main", $range),
            $($subnet,)*
            cluster!(
                [
                    concat!("node_count     = ", $nodes),
                    "vnet_subnet_id = azurerm_subnet.nodes.id",
                    $($line,)*
                ],
                profile!("network_plugin = \"azure\""),
            ),
        )
    };
}
