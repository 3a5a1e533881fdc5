#//
variable "resource_group_name" { default = "myapp-rg" } #[< 3]
variable "resource_group_name" { type = string }        #[>= 3]
variable "location" { type = string }                   #[< 3]
variable "resource_group_location" { default = null }   #[>= 4.1]
variable "vnet_name" { default = "acctvnet" }
variable "address_space" { default = "10.0.0.0/16" }
variable "address_spaces" { default = [] } #[>= 3.4]
variable "subnet_names" {
  type    = list(string)
  default = ["subnet1"]
}
variable "subnet_prefixes" {
  type    = list(string)
  default = ["10.0.1.0/24"]
}
variable "subnet_delegation" { #[>= 4.1]
  type     = map(list(object({ service_delegation = object({ name = string }) })))
  default  = {}
  nullable = false
}
variable "use_for_each" { #[>= 4.2]
  type     = bool
  default  = false #[< 5]
  nullable = false
}

resource "azurerm_virtual_network" "vnet" {
  name                = var.vnet_name
  resource_group_name = var.resource_group_name
  location            = var.location                #[< 3]
  location            = var.resource_group_location #[>= 4.1]
  address_space       = [var.address_space]         #[< 3.4]
  address_space       = length(var.address_spaces) > 0 ? var.address_spaces : [var.address_space] #[>= 3.4]
}

resource "azurerm_subnet" "subnet" { #[< 4.2]
  count                = length(var.subnet_names)
  name                 = var.subnet_names[count.index]
  resource_group_name  = var.resource_group_name
  virtual_network_name = var.vnet_name
  address_prefixes     = [var.subnet_prefixes[count.index]]
  delegation           = lookup(var.subnet_delegation, var.subnet_names[count.index], []) #[>= 4.1]
}

resource "azurerm_subnet" "subnet_count" { #[>= 4.2]
  count                = var.use_for_each ? 0 : length(var.subnet_names)
  name                 = var.subnet_names[count.index]
  resource_group_name  = var.resource_group_name
  virtual_network_name = var.vnet_name
  address_prefixes     = [var.subnet_prefixes[count.index]]
  delegation           = lookup(var.subnet_delegation, var.subnet_names[count.index], [])
}

resource "azurerm_subnet" "subnet_for_each" { #[>= 4.2]
  for_each             = var.use_for_each ? zipmap(var.subnet_names, var.subnet_prefixes) : {}
  name                 = each.key
  resource_group_name  = var.resource_group_name
  virtual_network_name = var.vnet_name
  address_prefixes     = [each.value]
  delegation           = lookup(var.subnet_delegation, each.key, [])
}

locals {
  # With `use_for_each` they are in the order of their names, not that of `subnet_names`.
  subnets = azurerm_subnet.subnet                                                       #[< 4.2]
  subnets = concat(azurerm_subnet.subnet_count, values(azurerm_subnet.subnet_for_each)) #[>= 4.2]
}

output "vnet_id" { value = azurerm_virtual_network.vnet.id }
output "vnet_name" { value = var.vnet_name }
output "vnet_location" { value = azurerm_virtual_network.vnet.location }
output "vnet_address_space" { value = azurerm_virtual_network.vnet.address_space }
output "vnet_subnets" { value = local.subnets[*].id }
