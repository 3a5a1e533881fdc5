//! The ids by which the resources of an inventory refer to each other.

macro_rules! ids {
    ($($id:ident => $item:ident in $list:ident;)*) => {$(
        #[doc = concat!(
            "Names a [`", stringify!($item), "`](crate::", stringify!($item), ") of one ",
            "[`Inventory`](crate::Inventory)."
        )]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub(crate) usize);

        impl $id {
            #[doc = concat!(
                "The position in [`Inventory::", stringify!($list), "`]",
                "(crate::Inventory::", stringify!($list), ")."
            )]
            pub fn index(self) -> usize {
                self.0
            }
        }
    )*};
}

ids! {
    RunId => Run in runs;
    ClusterId => Cluster in clusters;
    PoolId => Pool in pools;
    NetworkId => Network in networks;
    SubnetId => Subnet in subnets;
}
