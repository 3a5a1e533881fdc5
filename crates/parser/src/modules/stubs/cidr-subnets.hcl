#//
variable "base_cidr_block" { type = string }
variable "networks" { type = list(object({ name = string, new_bits = number })) }

locals {
  ranges = cidrsubnets(var.base_cidr_block, [for it in var.networks : it.new_bits]...)

  # A network with no name only keeps its range from the others.
  allotted = [
    for position, it in var.networks :
    merge(it, { cidr_block = it.name == null ? tostring(null) : local.ranges[position] })
  ]
}

output "base_cidr_block" { value = var.base_cidr_block }
output "networks" { value = tolist(local.allotted) }
output "network_cidr_blocks" {
  value = tomap({ for it in local.allotted : it.name => it.cidr_block if it.name != null })
}
