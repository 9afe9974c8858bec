package chnative

// #include <chnative/chnative.h>
import "C"

// batch gathers an insert's rows into blocks, which it holds until they are sent.
type batch struct {
	builder *Builder
	blocks  []*Block
}

func (b *batch) cutIfDue() error {
	if C.chn_builder_due(b.builder.handle) == 0 {
		return nil
	}
	return b.cut()
}

func (b *batch) cut() error {
	rows := b.builder.Rows()
	if rows == 0 {
		return nil
	}
	block, err := b.builder.Finish()
	if err != nil {
		return err
	}
	b.blocks = append(b.blocks, block)
	b.builder.firstRow += rows
	C.chn_builder_set_first_row(b.builder.handle, C.uint64_t(b.builder.firstRow))
	return nil
}

// send writes the blocks that have been cut.
func (b *batch) send(insert *Insert) error {
	defer b.dropBlocks()
	for _, block := range b.blocks {
		if err := insert.write(block); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) dropBlocks() {
	for _, block := range b.blocks {
		block.Release()
	}
	b.blocks = nil
}

func (b *batch) close() {
	b.dropBlocks()
	b.builder.Close()
}
