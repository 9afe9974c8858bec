//! A tuple is a row, and a cell for a Tuple. Either goes by position.

use crate::internal::{Buffers, Fields, View, check_tuple};
use crate::read::wrong_type;
use crate::{CellRef, CellWriter, Column, FromCell, FromRow, Layout, Result, Row, ToCell, ToRow, Type};

macro_rules! tuple {
    ($($index:tt $T:ident)*) => {
        impl<$($T),*> Row for ($($T,)*) {
            const FIELDS: usize = [$($index),*].len();
        }

        impl<'a, $($T: FromCell<'a>),*> FromRow<'a> for ($($T,)*) {
            fn check_field(field: usize, column: Column<'_>) -> Result<()> {
                [$($T::check),*][field](column)
            }

            #[inline]
            fn from_fields(row: Fields<'_, 'a>) -> Result<Self> {
                Ok(($(row.get($index)?,)*))
            }
        }

        impl<'a, $($T: FromCell<'a>),*> FromCell<'a> for ($($T,)*) {
            fn check(column: Column<'_>) -> Result<()> {
                check_tuple::<Self>(column)
            }

            fn from_cell(cell: CellRef<'a>) -> Result<Self> {
                let CellRef { column, row } = cell.value::<Self>()?;
                if column.layout() != Layout::Tuple || column.children().len() != Self::FIELDS {
                    return Err(wrong_type::<Self>(column));
                }
                Ok(($(column.child($index).get(row)?,)*))
            }

            #[inline]
            fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
                match view.tuple() {
                    Some(elements) if elements.len() == Self::FIELDS => Ok(($($T::from_view(&elements[$index], row)?,)*)),
                    _ => Self::from_cell(view.cell(row)),
                }
            }
        }

        impl<$($T: ToCell),*> ToRow for ($($T,)*) {
            #[inline]
            fn put_field(&self, field: usize, writer: &mut CellWriter<'_>) -> Result<()> {
                match field {
                    $($index => self.$index.to_cell(writer),)*
                    _ => unreachable!(),
                }
            }

            fn field_buffers(field: usize, target: Type<'_>) -> Option<Buffers> {
                [$($T::buffers),*][field](target)
            }

            #[inline]
            fn push_fields(&self, buffers: &mut [Buffers]) {
                $(self.$index.push_to(&mut buffers[$index]);)*
            }
        }

        impl<$($T: ToCell),*> ToCell for ($($T,)*) {
            #[inline]
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                writer.tuple(|writer| (0..Self::FIELDS).try_for_each(|field| self.put_field(field, writer)))
            }

            fn buffers(target: Type<'_>) -> Option<Buffers> {
                Buffers::tuple(target, Self::FIELDS, Self::field_buffers)
            }

            #[inline]
            fn push_to(&self, buffers: &mut Buffers) {
                self.push_fields(&mut buffers.children);
            }
        }
    };
}

/// Each tuple that starts with those in the brackets, and goes on with some of the rest.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $T:ident $($rest:tt)*) => {
        tuple!($($done)* $index $T);
        tuples!([$($done)* $index $T] $($rest)*);
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
