use uuid::Uuid;

use crate::read::check_kind;
use crate::row::single_columns;
use crate::sys::{CHN_KIND_FIXED_STRING, CHN_KIND_STRING, CHN_KIND_UUID};
use crate::{CellRef, CellWriter, Column, FromCell, Result, ToCell};

impl FromCell<'_> for Uuid {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, |kind| {
            matches!(kind, CHN_KIND_UUID | CHN_KIND_STRING | CHN_KIND_FIXED_STRING)
        })
    }

    fn from_cell(cell: CellRef<'_>) -> Result<Self> {
        cell.value::<Self>()?.uuid().map(Self::from_bytes)
    }
}

impl ToCell for Uuid {
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        writer.uuid(self.as_bytes())
    }
}

single_columns!(Uuid);
