use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::Buffers;
use crate::row::positions;
use crate::{Block, Builder, Result, ToRow};

/// Showing buffers to the library costs as much as many rows do, so it is done only this often.
const ROWS_BETWEEN_SHOWINGS: usize = 1024;

/// Turns rows into the blocks of an insert.
pub(crate) struct Batch {
    header: Block,
    /// Has the rows or, if the plan has buffers, the first alone, by which it knows the block's age.
    builder: Builder,
    buffer_builder: Builder,
    plan: Plan,
    /// What made the plan. It stands for the row's type, which may borrow and so have no `TypeId`.
    planner: Option<Planner>,
    /// One for each field, if the plan has buffers.
    buffers: Vec<Buffers>,
    /// Those of earlier blocks, to be used again once the library has released them.
    lent: VecDeque<Arc<Vec<Buffers>>>,
    open_rows: usize,
    rows_before: u64,
    /// Whole blocks, for the caller to send.
    pub(crate) blocks: VecDeque<Block>,
}

/// How one type of row meets the columns.
#[derive(Default, PartialEq)]
struct Plan {
    /// Each column's field, or none for its DEFAULT.
    fields: Vec<Option<usize>>,
    /// Empty buffers for each field, if there is nothing to convert in any column.
    buffers: Option<Vec<Buffers>>,
}

type Planner = fn(&Block) -> Result<Plan>;

fn plan<T: ToRow>(header: &Block) -> Result<Plan> {
    let mut fields = vec![None; header.columns().len()];
    let positions = positions::<T>(fields.len(), |name| header.position(name))?;
    let mut buffers = Vec::new();
    for (field, &column) in positions.iter().enumerate() {
        fields[column] = Some(field);
        buffers.extend(T::field_buffers(field, header.column(column).data_type()));
    }
    Ok(Plan { buffers: (buffers.len() == fields.len()).then_some(buffers), fields })
}

impl Batch {
    pub(crate) fn new(header: Block) -> Result<Self> {
        Ok(Self {
            builder: Builder::for_header(&header)?,
            buffer_builder: Builder::for_header(&header)?,
            header,
            plan: Plan::default(),
            planner: None,
            buffers: Vec::new(),
            lent: VecDeque::new(),
            open_rows: 0,
            rows_before: 0,
            blocks: VecDeque::new(),
        })
    }

    /// Adds a row, and ends the block if it is due.
    #[inline]
    pub(crate) fn push<T: ToRow>(&mut self, row: &T) -> Result<()> {
        self.prepare::<T>()?;
        let has_buffers = self.plan.buffers.is_some();
        if !has_buffers || self.open_rows == 0 {
            self.put(row)?;
            self.reuse_buffers();
        }
        self.open_rows += 1;
        let mut is_due = self.builder.is_due();
        if has_buffers {
            row.push_fields(&mut self.buffers);
            if self.open_rows.is_power_of_two() || self.open_rows % ROWS_BETWEEN_SHOWINGS == 0 {
                is_due |= self.are_buffers_due()?;
            }
        }
        if is_due { self.end_block() } else { Ok(()) }
    }

    /// Makes blocks of the first rows, and returns the rest. If a row can fail, it takes all of them or none.
    pub(crate) fn push_some<'r, T: ToRow>(&mut self, mut rows: &'r [T]) -> Result<&'r [T]> {
        self.end_block()?;
        self.prepare::<T>()?;
        let (blocks, rows_before) = (self.blocks.len(), self.rows_before);
        if self.plan.buffers.is_some() {
            self.reuse_buffers();
            while !rows.is_empty() {
                let some;
                (some, rows) = rows.split_at(self.open_rows.clamp(1, ROWS_BETWEEN_SHOWINGS).min(rows.len()));
                some.iter().for_each(|row| row.push_fields(&mut self.buffers));
                self.open_rows += some.len();
                if self.are_buffers_due()? {
                    break;
                }
            }
        } else if let Err(error) = mem::take(&mut rows).iter().try_for_each(|row| self.push(row)) {
            self.blocks.truncate(blocks);
            self.start_block(rows_before);
            return Err(error);
        }
        self.end_block()?;
        Ok(rows)
    }

    /// Makes a block of the rows so far, if there are any.
    pub(crate) fn end_block(&mut self) -> Result<()> {
        if self.open_rows == 0 {
            return Ok(());
        }
        let block = if self.plan.buffers.is_some() { self.finish_buffers() } else { self.builder.finish() };
        self.start_block(self.rows_before + self.open_rows as u64);
        self.blocks.push_back(block?);
        Ok(())
    }

    /// Those that were pushed, and that the caller has not taken.
    pub(crate) fn rows(&self) -> usize {
        self.open_rows + self.blocks.iter().map(Block::rows).sum::<usize>()
    }

    pub(crate) fn bytes(&self) -> usize {
        let open = if self.plan.buffers.is_some() {
            self.buffers.iter().map(Buffers::bytes).sum()
        } else {
            self.builder.bytes()
        };
        open + self.blocks.iter().map(Block::bytes).sum::<usize>()
    }

    #[inline]
    fn prepare<T: ToRow>(&mut self) -> Result<()> {
        let planner: Planner = plan::<T>;
        // Functions at one address make one plan. That one function may have two addresses costs only time.
        if self.planner.is_some_and(|known| std::ptr::fn_addr_eq(known, planner)) {
            Ok(())
        } else {
            self.replan(planner)
        }
    }

    fn replan(&mut self, planner: Planner) -> Result<()> {
        let plan = planner(&self.header)?;
        if plan != self.plan {
            self.end_block()?;
            self.buffers = plan.buffers.clone().unwrap_or_default();
            self.lent.clear();
            self.plan = plan;
        }
        self.planner = Some(planner);
        Ok(())
    }

    #[inline]
    fn put(&mut self, row: &impl ToRow) -> Result<()> {
        self.builder.push_with(|writer| {
            self.plan.fields.iter().try_for_each(|field| match *field {
                Some(field) => row.put_field(field, writer),
                None => writer.column_default(),
            })
        })
    }

    fn are_buffers_due(&mut self) -> Result<bool> {
        let buffers = Arc::new(mem::take(&mut self.buffers));
        let is_due = self.lend(&buffers).map(|()| self.buffer_builder.is_due());
        self.buffer_builder.restart(self.rows_before);
        self.buffers = Arc::unwrap_or_clone(buffers);
        is_due
    }

    /// Begins a block in the memory of an earlier one, if that has been sent.
    fn reuse_buffers(&mut self) {
        if self.lent.front().is_some_and(|buffers| Arc::strong_count(buffers) == 1) {
            self.buffers = self.lent.pop_front().map(Arc::unwrap_or_clone).unwrap_or_default();
            self.buffers.iter_mut().for_each(Buffers::clear);
        }
    }

    fn finish_buffers(&mut self) -> Result<Block> {
        let empty = self.plan.buffers.clone().unwrap_or_default();
        let buffers = Arc::new(mem::replace(&mut self.buffers, empty));
        self.lent.push_back(buffers.clone());
        self.lend(&buffers)?;
        self.buffer_builder.finish()
    }

    fn lend(&mut self, buffers: &Arc<Vec<Buffers>>) -> Result<()> {
        let mut fields = self.plan.fields.iter().flatten().enumerate();
        fields.try_for_each(|(column, &field)| buffers[field].lend(self.buffer_builder.slot(column), buffers))
    }

    fn start_block(&mut self, rows_before: u64) {
        (self.open_rows, self.rows_before) = (0, rows_before);
        self.builder.restart(rows_before);
    }
}
