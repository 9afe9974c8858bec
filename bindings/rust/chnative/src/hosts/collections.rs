//! Options, lists, maps and pointers.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::text::is_binary;
use crate::internal::{Buffers, View};
use crate::read::{typed_values, wrong_type};
use crate::{CellRef, CellWriter, Column, Error, FromCell, Layout, Result, ToCell, Type};

impl<'a, T: FromCell<'a>> FromCell<'a> for Option<T> {
    fn check(column: Column<'_>) -> Result<()> {
        T::check(column)
    }

    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        if cell.is_null() { Ok(None) } else { cell.get().map(Some) }
    }

    #[inline]
    fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
        match view.nullable(row) {
            Some(Some((values, row))) => T::from_view(values, row).map(Some),
            Some(None) => Ok(None),
            None => Self::from_cell(view.cell(row)),
        }
    }
}

impl<T: ToCell> ToCell for Option<T> {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        match self {
            Some(value) => value.to_cell(writer),
            None => writer.null(),
        }
    }

    fn buffers(target: Type<'_>) -> Option<Buffers> {
        Buffers::nullable(target, T::buffers)
    }

    #[inline]
    fn push_to(&self, buffers: &mut Buffers) {
        let Some(value) = self else { return buffers.push_empty() };
        buffers.push_fixed(&[0]);
        value.push_to(&mut buffers.children[0]);
    }
}

impl<'a, T: FromCell<'a>> FromCell<'a> for Vec<T> {
    fn check(column: Column<'_>) -> Result<()> {
        match typed_values(column) {
            Some(array) if array.layout() == Layout::Array => T::check(array.child(0)),
            Some(other) if T::FROM_BYTES.is_none() || !is_binary(other.kind()) => {
                Err(wrong_type::<Self>(column))
            }
            _ => Ok(()),
        }
    }

    fn from_cell(cell: CellRef<'a>) -> Result<Self> {
        let value = cell.value::<Self>()?;
        if value.column.layout() == Layout::Array {
            let (offsets, column) = (value.column.offsets()?, value.column.child(0));
            let rows = offsets[value.row] as usize..offsets[value.row + 1] as usize;
            return rows.map(|row| T::from_cell(CellRef { column, row })).collect();
        }
        let from_bytes = T::FROM_BYTES.filter(|_| is_binary(value.column.kind()));
        Ok(from_bytes.ok_or_else(|| wrong_type::<Self>(value.column))?(value.stored_bytes()?))
    }

    #[inline]
    fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
        let Some((elements, rows)) = view.array(row) else { return Self::from_cell(view.cell(row)) };
        let mut list = Self::with_capacity(rows.len());
        for row in rows {
            list.push(T::from_view(elements, row)?);
        }
        Ok(list)
    }
}

/// Bytes are binary data, which an Array of integers takes too.
impl<T: ToCell> ToCell for [T] {
    #[inline]
    fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
        match T::as_bytes(self) {
            Some(bytes) => writer.bytes(bytes),
            None => put_list(self, writer),
        }
    }

    fn buffers(target: Type<'_>) -> Option<Buffers> {
        Buffers::array(target, T::buffers).or_else(|| Buffers::strings(target).filter(|_| T::IS_BYTE))
    }

    #[inline]
    fn push_to(&self, buffers: &mut Buffers) {
        match buffers.children.first_mut() {
            Some(elements) => self.iter().for_each(|element| element.push_to(elements)),
            None => return buffers.push_string(T::as_bytes(self).expect("only bytes are a string")),
        }
        buffers.push_array(self.len());
    }
}

#[inline]
fn put_list(elements: impl IntoIterator<Item: ToCell>, writer: &mut CellWriter<'_>) -> Result<()> {
    writer.list(|writer| elements.into_iter().try_for_each(|element| element.to_cell(writer)))
}

/// Each is written as the type that it derefs to.
macro_rules! owners {
    ($([$($generics:tt)*] $owner:ty => $owned:ty,)*) => {$(
        impl<$($generics)*> ToCell for $owner {
            #[inline]
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                <$owned>::to_cell(self, writer)
            }

            fn buffers(target: Type<'_>) -> Option<Buffers> {
                <$owned>::buffers(target)
            }

            #[inline]
            fn push_to(&self, buffers: &mut Buffers) {
                <$owned>::push_to(self, buffers);
            }
        }
    )*};
}

owners! {
    [] String => str,
    [T: ToCell] Vec<T> => [T],
    [T: ToCell, const N: usize] [T; N] => [T],
    [T: ToCell + ?Sized] Box<T> => T,
    [T: ToCell + ?Sized] Rc<T> => T,
    [T: ToCell + ?Sized] Arc<T> => T,
    [T: ToCell + ToOwned + ?Sized] Cow<'_, T> => T,
}

macro_rules! lists {
    ($($list:ty $(, $hasher:ident)?;)*) => {$(
        impl<T: ToCell $(, $hasher)?> ToCell for $list {
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                put_list(self, writer)
            }
        }
    )*};
}

lists!(VecDeque<T>; BTreeSet<T>; HashSet<T, S>, S;);

macro_rules! maps {
    ($($map:ty: [$($key:tt)*] $(, $hasher:ident: [$($bounds:tt)*])?;)*) => {$(
        impl<'a, K: FromCell<'a> + $($key)*, V: FromCell<'a> $(, $hasher: $($bounds)*)?> FromCell<'a> for $map {
            fn check(column: Column<'_>) -> Result<()> {
                Vec::<(K, V)>::check(column)
            }

            fn from_cell(cell: CellRef<'a>) -> Result<Self> {
                map_of::<_, (K, V)>(cell.get()?, Self::len)
            }

            fn from_view(view: &View<'a>, row: usize) -> Result<Self> {
                map_of::<_, (K, V)>(Vec::from_view(view, row)?, Self::len)
            }
        }

        impl<K: ToCell, V: ToCell $(, $hasher)?> ToCell for $map {
            fn to_cell(&self, writer: &mut CellWriter<'_>) -> Result<()> {
                writer.map(|writer| {
                    self.iter().try_for_each(|(key, value)| key.to_cell(writer).and_then(|()| value.to_cell(writer)))
                })
            }

            fn buffers(target: Type<'_>) -> Option<Buffers> {
                Buffers::array(target, <(K, V)>::buffers)
            }

            fn push_to(&self, buffers: &mut Buffers) {
                self.iter().for_each(|entry| entry.push_to(&mut buffers.children[0]));
                buffers.push_array(self.len());
            }
        }
    )*};
}

maps!(BTreeMap<K, V>: [Ord]; HashMap<K, V, S>: [Eq + Hash], S: [BuildHasher + Default];);

fn map_of<M: FromIterator<Pair>, Pair>(pairs: Vec<Pair>, len: fn(&M) -> usize) -> Result<M> {
    let count = pairs.len();
    let map = M::from_iter(pairs);
    if len(&map) == count {
        Ok(map)
    } else {
        Err(Error::value("the map has a key twice: read it as a Vec of pairs"))
    }
}
