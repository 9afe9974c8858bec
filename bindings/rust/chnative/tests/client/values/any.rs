use std::net::IpAddr;
use std::rc::Rc;
use std::str::FromStr;

use chnative::sys::*;
use chnative::{CellRef, CellWriter, Column, FromCell, Layout, OwnedCell, Result, ToCell, Typed};
use rust_decimal::Decimal;

type Put = dyn Fn(&mut CellWriter<'_>) -> Result<()>;

/// A value of whichever Rust type suits, which is written as that type is.
#[derive(Clone)]
pub struct Any(Rc<Put>);

impl Any {
    pub fn new(value: impl ToCell + 'static) -> Self {
        Self::with(move |writer| value.to_cell(writer))
    }

    pub fn with(put: impl Fn(&mut CellWriter<'_>) -> Result<()> + 'static) -> Self {
        Self(Rc::new(put))
    }

    pub fn parsed<T: FromStr + ToCell + 'static>(text: &str) -> Option<Self> {
        text.parse::<T>().ok().map(Self::new)
    }

    /// For a number that no Rust type holds.
    pub fn digits(digits: String) -> Self {
        Self::with(move |writer| writer.number(&digits))
    }
}

impl ToCell for Any {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        self.0(writer)
    }
}

impl FromCell<'_> for Any {
    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        let Some(value_type) = cell.value_type() else { return Ok(Self::new(None::<u8>)) };
        match value_type.unwrapped().kind() {
            CHN_KIND_BOOL => read::<bool>(cell),
            CHN_KIND_UINT8 | CHN_KIND_UINT16 | CHN_KIND_UINT32 | CHN_KIND_UINT64 => read::<u64>(cell),
            CHN_KIND_INT8 | CHN_KIND_INT16 | CHN_KIND_INT32 | CHN_KIND_INT64 => read::<i64>(cell),
            CHN_KIND_UINT128 => read::<u128>(cell),
            CHN_KIND_INT128 => read::<i128>(cell),
            CHN_KIND_UINT256 | CHN_KIND_INT256 => read::<[u8; 32]>(cell),
            CHN_KIND_BFLOAT16 | CHN_KIND_FLOAT32 => read::<f32>(cell),
            CHN_KIND_FLOAT64 => read::<f64>(cell),
            CHN_KIND_DECIMAL => read::<Decimal>(cell).or_else(|_| cell.get().map(Self::digits)),
            CHN_KIND_STRING | CHN_KIND_FIXED_STRING => read::<Vec<u8>>(cell),
            CHN_KIND_ENUM8 | CHN_KIND_ENUM16 => read::<String>(cell),
            CHN_KIND_UUID => read::<uuid::Uuid>(cell),
            CHN_KIND_IPV4 | CHN_KIND_IPV6 => read::<IpAddr>(cell),
            CHN_KIND_DATE => read::<chrono::NaiveDate>(cell),
            CHN_KIND_DATE32 => read::<jiff::civil::Date>(cell),
            CHN_KIND_DATETIME => read::<time::OffsetDateTime>(cell),
            CHN_KIND_DATETIME64 => read::<chrono::DateTime<chrono::Utc>>(cell),
            CHN_KIND_TIME | CHN_KIND_TIME64 => read::<jiff::SignedDuration>(cell),
            // Their sizes and types are known only at run time.
            CHN_KIND_TUPLE | CHN_KIND_POINT | CHN_KIND_JSON => read::<OwnedCell>(cell),
            CHN_KIND_MAP => read::<Vec<(Self, Self)>>(cell),
            _ => read::<Vec<Self>>(cell),
        }
    }
}

fn read<T: for<'a> FromCell<'a> + ToCell + 'static>(cell: CellRef<'_>) -> Result<Any> {
    cell.get::<T>().map(Any::new)
}

/// Where each row has a type of its own, a Rust value needs to be told it.
pub fn value_of(column: Column<'_>, row: usize) -> Any {
    let value: Any = column.get(row).unwrap();
    match column.cell(row).value_type().filter(|_| column.layout() == Layout::Variant) {
        Some(own) => {
            let name = own.name().into_owned();
            Any::with(move |writer| Typed(&name, &value).to_cell(writer))
        }
        None => value,
    }
}
