// Package chnarrow converts blocks to and from arrow-go. It is a module of its own, so that chnative needs none.
package chnarrow

import (
	"unsafe"

	"chnative"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
)

// ToRecordBatch shares the block's buffers where the layouts agree, and may outlive it. The options are the
// library's that start with arrow_, and may be nil.
func ToRecordBatch(block *chnative.Block, options map[string]string) (arrow.RecordBatch, error) {
	var schema cdata.CArrowSchema
	var array cdata.CArrowArray
	if err := block.ExportArrow(unsafe.Pointer(&schema), unsafe.Pointer(&array), options); err != nil {
		return nil, err
	}
	// The import moves the array out, unless it fails early.
	defer cdata.ReleaseCArrowArray(&array)
	return cdata.ImportCRecordBatch(&array, &schema)
}

// FromRecordBatch converts a batch to the columns of header, such as an insert's, or with nil to its own
// types. A value that does not fit is an error that names its row and column.
func FromRecordBatch(batch arrow.RecordBatch, header *chnative.Block) (*chnative.Block, error) {
	var schema cdata.CArrowSchema
	var array cdata.CArrowArray
	cdata.ExportArrowRecordBatch(batch, &array, &schema)
	defer cdata.ReleaseCArrowSchema(&schema)
	return chnative.ImportArrow(header, unsafe.Pointer(&schema), unsafe.Pointer(&array))
}
