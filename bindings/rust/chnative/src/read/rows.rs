use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::task::Poll;

use super::{View, typed_values, wrong_type};
use crate::handle::{Step, finished, ready};
use crate::row::positions;
use crate::{Block, Column, Error, FromCell, FromRow, Layout, OwnedRow, QueryResult, Result};

/// The cells of one row, in the order of a struct's fields.
pub struct Fields<'r, 'a> {
    views: &'r [View<'a>],
    source: &'r Source<'a>,
    row: usize,
}

impl<'a> Fields<'_, 'a> {
    /// The cell of a field, whose error names its row and column.
    #[inline]
    pub fn get<T: FromCell<'a>>(&self, field: usize) -> Result<T> {
        T::from_view(&self.views[field], self.row).map_err(|error| self.source.locate(error, field, self.row))
    }
}

/// Where the fields come from, for the messages of errors.
struct Source<'a> {
    block: &'a Block,
    positions: Vec<usize>,
    first_row: usize,
}

impl Source<'_> {
    #[cold]
    fn locate(&self, error: Error, field: usize, row: usize) -> Error {
        error.at(format_args!(
            "row {}, column '{}'",
            self.first_row + row,
            self.block.name(self.positions[field])
        ))
    }
}

/// The position of each field's column, whose type is checked.
fn checked_positions<'a, T: FromRow<'a>>(block: &Block) -> Result<Vec<usize>> {
    let positions = positions::<T>(block.columns().len(), |name| block.position(name))?;
    for (field, &position) in positions.iter().enumerate() {
        T::check_field(field, block.column(position))
            .map_err(|error| error.at(format_args!("column '{}'", block.name(position))))?;
    }
    Ok(positions)
}

/// Refuses a column that is not a Tuple with the fields of `T`.
pub fn check_tuple<'a, T: FromRow<'a>>(column: Column<'_>) -> Result<()> {
    let Some(tuple) = typed_values(column) else { return Ok(()) };
    if tuple.layout() != Layout::Tuple {
        return Err(wrong_type::<T>(column));
    }
    let find = |name: &str| tuple.children().position(|(found, _)| found.as_deref() == Some(name));
    let positions = positions::<T>(tuple.children().len(), find)?;
    positions
        .iter()
        .enumerate()
        .try_for_each(|(field, &position)| T::check_field(field, tuple.child(position)))
}

/// The rows of a block, from [`Block::read`].
pub struct BlockRows<'a, T> {
    views: Vec<View<'a>>,
    source: Source<'a>,
    rows: Range<usize>,
    item: PhantomData<fn() -> T>,
}

impl<'a, T: FromRow<'a>> BlockRows<'a, T> {
    pub(crate) fn new(block: &'a Block) -> Result<Self> {
        Self::from_source(Source { block, positions: checked_positions::<T>(block)?, first_row: 0 })
    }

    fn from_source(source: Source<'a>) -> Result<Self> {
        let views = source.positions.iter().map(|&position| View::new(source.block.column(position)));
        Ok(Self {
            views: views.collect::<Result<_>>()?,
            rows: 0..source.block.rows(),
            source,
            item: PhantomData,
        })
    }
}

impl<'a, T: FromRow<'a>> Iterator for BlockRows<'a, T> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        let row = self.rows.next()?;
        Some(T::from_fields(Fields { views: &self.views[..T::FIELDS], source: &self.source, row }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<'a, T: FromRow<'a>> ExactSizeIterator for BlockRows<'a, T> {}

/// A place in the rows of a result, for the blocking iterator and the stream alike.
pub(crate) struct Cursor<T> {
    /// Borrows from `block`, so it is dropped first.
    rows: Option<BlockRows<'static, T>>,
    block: Option<Arc<Block>>,
    positions: Option<Vec<usize>>,
    rows_before: usize,
    has_ended: bool,
}

impl<T: OwnedRow> Cursor<T> {
    pub(crate) fn new() -> Self {
        Self { rows: None, block: None, positions: None, rows_before: 0, has_ended: false }
    }

    /// The next row of the present block.
    #[inline]
    pub(crate) fn next(&mut self) -> Option<Result<T>> {
        self.rows.as_mut()?.next()
    }

    /// Moves on to the next block, and tells whether there is one. After an error there is none.
    pub(crate) fn step_block(&mut self, result: &mut QueryResult<'_>) -> Step<bool> {
        // First, so that the next block can take its memory.
        (self.rows, self.block) = (None, None);
        if self.has_ended {
            return Ok(Poll::Ready(false));
        }
        let step = self.step_load(result);
        self.has_ended = matches!(step, Err(_) | Ok(Poll::Ready(false)));
        step
    }

    fn step_load(&mut self, result: &mut QueryResult<'_>) -> Step<bool> {
        let positions = match &self.positions {
            Some(positions) => positions,
            None => match ready!(result.step_header()) {
                Some(header) => self.positions.insert(checked_positions::<T>(&header)?),
                None => return Ok(Poll::Ready(false)),
            },
        };
        let Some(block) = ready!(result.step_block()) else { return Ok(Poll::Ready(false)) };
        // SAFETY: the block stays in place until `rows` is dropped, and no row can borrow from it.
        let block: &'static Block = unsafe { &*Arc::as_ptr(self.block.insert(Arc::new(block))) };
        let source = Source { block, positions: positions.clone(), first_row: self.rows_before };
        self.rows = Some(BlockRows::from_source(source)?);
        self.rows_before += block.rows();
        Ok(Poll::Ready(true))
    }
}

/// The rows of a result, from [`QueryResult::rows`]. They go on after one that does not fit its type, and end
/// after any other error.
pub struct Rows<'c, T> {
    cursor: Cursor<T>,
    result: QueryResult<'c>,
}

impl<'c, T: OwnedRow> Rows<'c, T> {
    pub(crate) fn new(result: QueryResult<'c>) -> Self {
        Self { cursor: Cursor::new(), result }
    }

    /// For the totals, the progress and the query's id.
    pub fn result(&self) -> &QueryResult<'c> {
        &self.result
    }
}

impl<T: OwnedRow> Iterator for Rows<'_, T> {
    type Item = Result<T>;

    #[inline]
    fn next(&mut self) -> Option<Result<T>> {
        loop {
            if let Some(row) = self.cursor.next() {
                return Some(row);
            }
            match finished(self.cursor.step_block(&mut self.result)) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

pub(crate) fn only_row<T>(rows: Vec<T>) -> Result<T> {
    match <[T; 1]>::try_from(rows) {
        Ok([row]) => Ok(row),
        Err(rows) if rows.is_empty() => Err(Error::value("the query gave no row")),
        Err(_) => Err(Error::value("the query gave more than one row")),
    }
}
