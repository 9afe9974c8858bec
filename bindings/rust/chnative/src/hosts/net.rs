use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::read::check_kind;
use crate::row::single_columns;
use crate::sys::*;
use crate::{CellRef, CellWriter, Column, FromCell, Result, ToCell, Typed};

fn has_address(kind: chn_kind) -> bool {
    matches!(kind, CHN_KIND_IPV4 | CHN_KIND_IPV6 | CHN_KIND_STRING)
}

/// An IPv4 address in an IPv6 column is read as IPv4.
impl FromCell<'_> for IpAddr {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, has_address)
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        let value = cell.value_of_kind::<Self>(has_address)?;
        match value.column.kind() {
            CHN_KIND_IPV4 => value.get::<[u8; 4]>().map(Self::from),
            CHN_KIND_IPV6 => Ok(Self::from(value.get::<[u8; 16]>()?).to_canonical()),
            _ => value.get::<&str>()?.parse().map_err(|_| value.out_of_range::<Self>()),
        }
    }
}

impl FromCell<'_> for Ipv4Addr {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, has_address)
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        match cell.get()? {
            IpAddr::V4(address) => Ok(address),
            IpAddr::V6(_) => Err(cell.out_of_range::<Self>()),
        }
    }
}

impl FromCell<'_> for Ipv6Addr {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, has_address)
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        match cell.get()? {
            IpAddr::V4(address) => Ok(address.to_ipv6_mapped()),
            IpAddr::V6(address) => Ok(address),
        }
    }
}

impl ToCell for IpAddr {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        match self {
            Self::V4(address) => address.to_cell(writer),
            Self::V6(address) => address.to_cell(writer),
        }
    }
}

impl ToCell for Ipv4Addr {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        Typed("IPv4", self.octets()).to_cell(writer)
    }
}

impl ToCell for Ipv6Addr {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        Typed("IPv6", self.octets()).to_cell(writer)
    }
}

single_columns!(IpAddr, Ipv4Addr, Ipv6Addr);
