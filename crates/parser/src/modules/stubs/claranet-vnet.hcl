#//
variable "resource_group_name" { type = string }
variable "location" { type = string }
variable "custom_vnet_name" { default = "" } #[< 8]
variable "custom_name" { default = "" }      #[>= 8]
variable "vnet_cidr" { type = list(string) } #[< 8]
variable "cidrs" { type = list(string) }     #[>= 8]

data "azurecaf_name" "vnet" {}

resource "azurerm_virtual_network" "main_vnet" { #[< 8]
  name                = coalesce(var.custom_vnet_name, data.azurecaf_name.vnet.result)
  resource_group_name = var.resource_group_name
  location            = var.location
  address_space       = var.vnet_cidr
}

resource "azurerm_virtual_network" "main" { #[>= 8]
  name                = coalesce(var.custom_name, data.azurecaf_name.vnet.result)
  resource_group_name = var.resource_group_name
  location            = var.location
  address_space       = var.cidrs
}

moved { #[>= 8]
  from = azurerm_virtual_network.main_vnet
  to   = azurerm_virtual_network.main
}

output "virtual_network_id" { value = azurerm_virtual_network.main_vnet.id }     #[< 8]
output "virtual_network_name" { value = azurerm_virtual_network.main_vnet.name } #[< 8]
output "virtual_network_space" { value = var.vnet_cidr }                         #[< 8]
output "resource" { value = azurerm_virtual_network.main }                       #[>= 8]
output "id" { value = azurerm_virtual_network.main.id }                          #[>= 8]
output "name" { value = azurerm_virtual_network.main.name }                      #[>= 8]
output "address_space" { value = var.cidrs }                                     #[>= 8]
