package chnative

// #include <chnative/chnative.h>
// #include <chnative/arrow.h>
import "C"

import "unsafe"

// Block is named columns of equal length. It is immutable, and may outlive its connection.
//
// The slices that its columns lend lie outside Go's heap, where the collector cannot see that they are in
// use. So a block is released by hand, and its slices must not be used after that.
type Block struct{ handle *C.chn_block }

// Rows returns the number of rows.
func (b *Block) Rows() int { return int(C.chn_block_rows(b.handle)) }

// Columns returns the number of columns.
func (b *Block) Columns() int { return int(C.chn_block_column_count(b.handle)) }

// Name returns the name of a column. Names can repeat.
func (b *Block) Name(index int) string {
	return sizedText(func(size *C.size_t) *C.char { return C.chn_block_column_name(b.handle, C.size_t(index), size) })
}

func (b *Block) names() []string {
	names := make([]string, b.Columns())
	for i := range names {
		names[i] = b.Name(i)
	}
	return names
}

// Column returns the column at a position. If there is none, its accessors fail.
func (b *Block) Column(index int) Column {
	return Column{b, C.chn_block_column(b.handle, C.size_t(index))}
}

// Retain returns another reference to the same block, to be released on its own.
func (b *Block) Retain() *Block { return &Block{C.chn_block_retain(b.handle)} }

// Release drops this reference. It may be repeated, and does nothing for nil.
func (b *Block) Release() {
	if b != nil {
		C.chn_block_free(b.handle)
		b.handle = nil
	}
}

// ExportArrow fills an ArrowSchema and an ArrowArray of the C data interface; either may be nil. The options
// are the library's that start with arrow_. Package chnarrow does this for arrow-go.
func (b *Block) ExportArrow(schema, array unsafe.Pointer, options map[string]string) error {
	var chosen *C.chn_options
	if err := check(func(e errorOut) C.chn_status { return C.chn_options_new(nil, &chosen, e) }); err != nil {
		return err
	}
	defer C.chn_options_free(chosen)
	for name, value := range options {
		key, err := terminated(name, "the option's name")
		if err == nil {
			err = check(func(e errorOut) C.chn_status {
				return C.chn_options_set(chosen, key, textData(value), C.size_t(len(value)), e)
			})
		}
		if err != nil {
			return err
		}
	}
	return check(func(e errorOut) C.chn_status {
		return C.chn_block_export_arrow(b.handle, chosen, (*C.struct_ArrowSchema)(schema), (*C.struct_ArrowArray)(array), e)
	})
}

// ImportArrow converts a batch of the C data interface to the columns of header, or with nil to its own
// types. It takes the array over, even on failure.
func ImportArrow(header *Block, schema, array unsafe.Pointer) (*Block, error) {
	if header == nil {
		header = &Block{}
	}
	return newBlock(func(block **C.chn_block, e errorOut) C.chn_status {
		return C.chn_block_import_arrow(header.handle, (*C.struct_ArrowSchema)(schema), (*C.struct_ArrowArray)(array), 0, block, e)
	})
}

func newBlock(create func(**C.chn_block, errorOut) C.chn_status) (*Block, error) {
	var handle *C.chn_block
	if err := check(func(e errorOut) C.chn_status { return create(&handle, e) }); err != nil {
		return nil, err
	}
	return &Block{handle}, nil
}
