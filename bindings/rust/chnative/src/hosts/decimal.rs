use rust_decimal::Decimal;

use super::numbers::is_number;
use crate::read::check_kind;
use crate::row::single_columns;
use crate::{CellRef, CellWriter, Column, FromCell, Result, ToCell, sys};

/// A value with more digits than the type holds is refused, not rounded.
impl FromCell<'_> for Decimal {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, is_number)
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        let value = cell.value::<Self>()?;
        if let Some(decimal) = stored(value) {
            return Ok(decimal);
        }
        Self::from_str_exact(value.get()?).map_err(|_| value.out_of_range::<Self>())
    }
}

/// With the column's scale, if there is room for it.
fn stored(value: CellRef<'_>) -> Option<Decimal> {
    let data_type =
        Some(value.column.data_type().unwrapped()).filter(|found| found.kind() == sys::CHN_KIND_DECIMAL)?;
    let bytes = value.stored_bytes().ok()?;
    let units = match bytes.len() {
        4 => i32::from_le_bytes(bytes.try_into().ok()?).into(),
        8 => i64::from_le_bytes(bytes.try_into().ok()?).into(),
        _ => i128::from_le_bytes(bytes.try_into().ok()?),
    };
    Decimal::try_from_i128_with_scale(units, data_type.scale()).ok()
}

impl ToCell for Decimal {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        // The exponent keeps a whole decimal from being taken for an integer, which for a time is its ticks.
        writer.number(&if self.scale() == 0 { format!("{self}e0") } else { self.to_string() })
    }
}

single_columns!(Decimal);
