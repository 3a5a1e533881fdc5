# Written for release 0.1.0 (commit 3dad76d). NEVER EDIT.

resource "azurerm_kubernetes_cluster_node_pool" "loud" {
  name = "loud"
  max_pods = 300
}
