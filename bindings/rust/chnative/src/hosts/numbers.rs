use crate::internal::{Buffers, View};
use crate::read::check_kind;
use crate::row::single_columns;
use crate::sys::*;
use crate::{CellRef, CellWriter, Column, FromCell, Result, ToCell, Type};

pub(super) fn is_number(kind: chn_kind) -> bool {
    matches!(
        kind,
        CHN_KIND_BOOL
            | CHN_KIND_UINT8
            | CHN_KIND_UINT16
            | CHN_KIND_UINT32
            | CHN_KIND_UINT64
            | CHN_KIND_UINT128
            | CHN_KIND_UINT256
            | CHN_KIND_INT8
            | CHN_KIND_INT16
            | CHN_KIND_INT32
            | CHN_KIND_INT64
            | CHN_KIND_INT128
            | CHN_KIND_INT256
            | CHN_KIND_BFLOAT16
            | CHN_KIND_FLOAT32
            | CHN_KIND_FLOAT64
            | CHN_KIND_DECIMAL
    )
}

/// Also the types whose days, ticks or values an integer can hold.
fn has_integer(kind: chn_kind) -> bool {
    is_number(kind)
        || matches!(
            kind,
            CHN_KIND_DATE
                | CHN_KIND_DATE32
                | CHN_KIND_DATETIME
                | CHN_KIND_DATETIME64
                | CHN_KIND_TIME
                | CHN_KIND_TIME64
                | CHN_KIND_INTERVAL
                | CHN_KIND_ENUM8
                | CHN_KIND_ENUM16
                | CHN_KIND_IPV4
        )
}

fn narrowed<T: TryFrom<Wide>, Wide>(cell: CellRef<'_>, wide: Wide) -> Result<T> {
    wide.try_into().map_err(|_| cell.out_of_range::<T>())
}

fn signed<T: TryFrom<i64>>(cell: CellRef<'_>) -> Result<T> {
    narrowed(cell, cell.int()?)
}

fn unsigned<T: TryFrom<u64>>(cell: CellRef<'_>) -> Result<T> {
    narrowed(cell, cell.uint()?)
}

/// The library's getters stop at 64 bits, so a wider number comes by its digits.
fn wide<T: TryFrom<i64> + std::str::FromStr>(cell: CellRef<'_>) -> Result<T> {
    match cell.column.kind() {
        CHN_KIND_UINT64 | CHN_KIND_UINT128 | CHN_KIND_UINT256 | CHN_KIND_INT128 | CHN_KIND_INT256
        | CHN_KIND_DECIMAL => cell.get::<&str>()?.parse().map_err(|_| cell.out_of_range::<T>()),
        _ => signed(cell),
    }
}

fn single(cell: CellRef<'_>) -> Result<f32> {
    let double = cell.float()?;
    Some(double as f32)
        .filter(|single| single.is_finite() == double.is_finite())
        .ok_or_else(|| cell.out_of_range::<f32>())
}

/// Every value of the `stored` kinds is one of the type. The reverse holds for the `plain` ones too.
macro_rules! number {
    ($number:ty, $suits:ident, $get:expr, $put:expr, plain $plain:expr, stored $stored:expr $(, read {$($read:item)*} write {$($write:item)*})?) => {
        impl<'a> FromCell<'a> for $number {
            fn check(column: Column<'_>) -> Result<()> {
                check_kind::<Self>(column, $suits)
            }

            fn from_cell(cell: CellRef<'a>) -> Result<Self> {
                $get(cell.value::<Self>()?)
            }

            #[inline]
            fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
                match view.fixed(row, |kind| $plain.contains(&kind) || $stored.contains(&kind)) {
                    Some(bytes) => Ok(Self::from_le_bytes(bytes)),
                    None => Self::from_cell(view.cell(row)),
                }
            }

            $($($read)*)?
        }

        impl ToCell for $number {
            #[inline]
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                let put: fn(&mut CellWriter<'_>, Self) -> Result<()> = $put;
                put(writer, *self)
            }

            fn buffers(target: Type<'_>) -> Option<Buffers> {
                Buffers::fixed(target, &$plain)
            }

            #[inline]
            fn push_to(&self, buffers: &mut Buffers) {
                buffers.push_fixed(&self.to_le_bytes());
            }

            $($($write)*)?
        }
    };
}

const NONE: [chn_kind; 0] = [];

number!(u8, has_integer, unsigned, |to, n| to.uint(n.into()), plain [CHN_KIND_UINT8], stored NONE,
    read {
        const FROM_BYTES: Option<fn(&[u8]) -> Vec<Self>> = Some(<[u8]>::to_vec);
    }
    write {
        const IS_BYTE: bool = true;

        fn as_bytes(items: &[Self]) -> Option<&[u8]> {
            Some(items)
        }
    }
);
number!(u16, has_integer, unsigned, |to, n| to.uint(n.into()), plain [CHN_KIND_UINT16, CHN_KIND_DATE], stored NONE);
number!(u32, has_integer, unsigned, |to, n| to.uint(n.into()), plain [CHN_KIND_UINT32, CHN_KIND_DATETIME], stored [CHN_KIND_IPV4]);
number!(u64, has_integer, unsigned, |to, n| to.uint(n), plain [CHN_KIND_UINT64], stored NONE);
number!(u128, has_integer, wide, |to, n| to.number(&n.to_string()), plain [CHN_KIND_UINT128], stored NONE);
number!(i8, has_integer, signed, |to, n| to.int(n.into()), plain[CHN_KIND_INT8], stored[CHN_KIND_ENUM8]);
number!(i16, has_integer, signed, |to, n| to.int(n.into()), plain[CHN_KIND_INT16], stored[CHN_KIND_ENUM16]);
number!(i32, has_integer, signed, |to, n| to.int(n.into()), plain[CHN_KIND_INT32], stored[CHN_KIND_DATE32]);
number!(i64, has_integer, signed, |to, n| to.int(n), plain[CHN_KIND_INT64], stored[CHN_KIND_DATETIME64]);
number!(i128, has_integer, wide, |to, n| to.number(&n.to_string()), plain [CHN_KIND_INT128], stored NONE);
number!(f64, is_number, CellRef::float, |to, n| to.float(n), plain [CHN_KIND_FLOAT64], stored NONE);
// With its type, an f32 is rounded to a Decimal by its own shortest digits, and not by those of a double.
number!(f32, is_number, single, |to, n| to.choose("Float32").and_then(|()| to.float(n.into())), plain [CHN_KIND_FLOAT32], stored NONE);

/// These have the width of the machine, and so no column of their own.
macro_rules! sizes {
    ($($size:ty as $number:ty),*) => {$(
        impl FromCell<'_> for $size {
            fn check(column: Column<'_>) -> Result<()> {
                check_kind::<Self>(column, has_integer)
            }

            fn from_cell(cell: CellRef<'_>) -> Result<Self> {
                narrowed(cell, cell.value::<Self>()?.get::<$number>()?)
            }
        }

        impl ToCell for $size {
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                (*self as $number).to_cell(writer)
            }
        }
    )*};
}

sizes!(usize as u64, isize as i64);

impl<'a> FromCell<'a> for bool {
    fn check(column: Column<'_>) -> Result<()> {
        check_kind::<Self>(column, is_number)
    }

    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        match cell.value::<Self>()?.int()? {
            number @ (0 | 1) => Ok(number == 1),
            _ => Err(cell.out_of_range::<Self>()),
        }
    }

    #[inline]
    fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
        match view.fixed(row, |kind| matches!(kind, CHN_KIND_BOOL | CHN_KIND_UINT8)) {
            Some([byte @ (0 | 1)]) => Ok(byte == 1),
            _ => Self::from_cell(view.cell(row)),
        }
    }
}

impl ToCell for bool {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        writer.bool(*self)
    }

    fn buffers(target: Type<'_>) -> Option<Buffers> {
        Buffers::fixed(target, &[CHN_KIND_BOOL, CHN_KIND_UINT8])
    }

    #[inline]
    fn push_to(&self, buffers: &mut Buffers) {
        buffers.push_fixed(&[u8::from(*self)]);
    }
}

single_columns!(bool, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
