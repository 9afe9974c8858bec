//! Conversions to and from arrow-rs, through the C data interface.

use std::ptr;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi, to_ffi};
use arrow_array::{Array, RecordBatch, RecordBatchOptions, RecordBatchReader, StructArray};
use arrow_schema::{ArrowError, Schema, SchemaRef};

use crate::handle::{check, make};
use crate::{Block, Error, Options, QueryResult, Result, sys};

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Self::local(sys::CHN_ERR_UNSUPPORTED, error)
    }
}

impl Block {
    /// Shares buffers where the layouts agree. Of `options`, those that start with `arrow_` count.
    pub fn to_record_batch(&self, options: Option<&Options>) -> Result<RecordBatch> {
        let options = options.map_or(ptr::null(), |options| options.0.as_ptr());
        let (mut schema, mut array) = (FFI_ArrowSchema::empty(), FFI_ArrowArray::empty());
        // SAFETY: both sides lay the structs out as the interface says, and the library fills them validly.
        let data = unsafe {
            let (schema_out, array_out) = ((&raw mut schema).cast(), (&raw mut array).cast());
            check(|error| {
                sys::chn_block_export_arrow(self.0.as_ptr(), options, schema_out, array_out, error)
            })?;
            from_ffi(array, &schema)?
        };
        let (fields, columns, _) = StructArray::from(data).into_parts();
        let rows = RecordBatchOptions::new().with_row_count(Some(self.rows()));
        Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), columns, &rows)?)
    }

    /// Converts a batch to the columns of `header`, such as an insert's, or with none to its own types. A
    /// value that does not fit is an error that names its row and column.
    pub fn from_record_batch(batch: &RecordBatch, header: Option<&Block>) -> Result<Self> {
        let header = header.map_or(ptr::null(), |header| header.0.as_ptr());
        let (mut array, schema) = to_ffi(&StructArray::from(batch.clone()).into_data())?;
        let (schema_in, array_in) = ((&raw const schema).cast(), (&raw mut array).cast());
        // SAFETY: as above. The library takes the array over, and marks ours as released.
        make(|block, error| unsafe {
            sys::chn_block_import_arrow(header, schema_in, array_in, 0, block, error)
        })
        .map(Self::new)
    }
}

/// A result as a [`RecordBatchReader`].
pub struct RecordBatches<'c> {
    result: QueryResult<'c>,
    options: Option<Options>,
    schema: SchemaRef,
}

impl<'c> QueryResult<'c> {
    /// Waits for the header, which gives all batches their schema.
    pub fn into_record_batches(mut self, options: Option<Options>) -> Result<RecordBatches<'c>> {
        let schema = match self.header()? {
            Some(header) => header.to_record_batch(options.as_ref())?.schema(),
            None => Arc::new(Schema::empty()),
        };
        Ok(RecordBatches { result: self, options, schema })
    }
}

impl Iterator for RecordBatches<'_> {
    type Item = std::result::Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.result.next()?.and_then(|block| block.to_record_batch(self.options.as_ref()));
        Some(batch.map_err(|error| ArrowError::ExternalError(Box::new(error))))
    }
}

impl RecordBatchReader for RecordBatches<'_> {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
