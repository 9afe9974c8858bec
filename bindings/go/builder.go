package chnative

// #include <chnative/chnative.h>
import "C"

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"
)

// Builder builds blocks from rows or from whole slices, with no connection. Close it.
type Builder struct {
	handle *C.chn_builder
	names  []string

	targets  []*target
	tape     tape
	taped    int // the rows on the tape
	firstRow int // the number by which errors know the block's first row
	values   []reflect.Value
}

// NewBuilder returns a builder for the columns of header, or with nil for none yet.
func NewBuilder(header *Block) (*Builder, error) {
	if header == nil {
		header = &Block{}
	}
	var handle *C.chn_builder
	if err := check(func(e errorOut) C.chn_status { return C.chn_builder_new(header.handle, &handle, e) }); err != nil {
		return nil, err
	}
	return &Builder{handle: handle, names: header.names()}, nil
}

// AddColumn adds a column by its type's name.
func (b *Builder) AddColumn(name, typeName string) error {
	err := check(func(e errorOut) C.chn_status {
		return C.chn_builder_add_column(b.handle, textData(name), C.size_t(len(name)),
			textData(typeName), C.size_t(len(typeName)), e)
	})
	if err == nil {
		b.names = append(b.names, name)
	}
	return err
}

// Rows returns the number of rows since the last Finish.
func (b *Builder) Rows() int { return int(C.chn_builder_rows(b.handle)) }

// Append adds a row, with a value for each column. One that fails is left out, and the builder stays usable.
func (b *Builder) Append(values ...any) error {
	if len(values) != len(b.names) {
		return fmt.Errorf("row %d has %d values for %d columns", b.nextRow(), len(values), len(b.names))
	}
	b.values = b.values[:0]
	for _, value := range values {
		b.values = append(b.values, reflect.ValueOf(value))
	}
	if err := b.record(b.values); err != nil {
		return err
	}
	return b.play()
}

func (b *Builder) nextRow() int { return b.firstRow + b.Rows() + b.taped }

func (b *Builder) target(column int) *target {
	for len(b.targets) <= column {
		b.targets = append(b.targets, newTarget(C.chn_slot_type(b.Slot(len(b.targets)).find())))
	}
	return b.targets[column]
}

// record puts a row on the tape. A failure empties the tape.
func (b *Builder) record(row []reflect.Value) error {
	for column, value := range row {
		if err := b.tape.put(value, b.target(column)); err != nil {
			return b.refuseRow(column, err)
		}
	}
	b.endRow()
	return nil
}

func (b *Builder) endRow() {
	b.tape.endRow()
	b.taped++
}

func (b *Builder) refuseRow(column int, cause error) error {
	err := fmt.Errorf("row %d, column %q: %w", b.nextRow(), b.names[column], cause)
	b.tape.reset()
	b.taped = 0
	return err
}

// tapeIsFull says that the tape is long enough for the call into C not to count, and still fits the cache.
func (b *Builder) tapeIsFull() bool { return len(b.tape.steps) >= 2048 || len(b.tape.texts) >= 64<<10 }

func (b *Builder) play() error {
	b.taped = 0
	return b.tape.play(b.handle)
}

// Finish validates what was set and hands it over, for the caller to release. The builder is then empty.
func (b *Builder) Finish() (*Block, error) {
	return newBlock(func(block **C.chn_block, e errorOut) C.chn_status { return C.chn_builder_finish(b.handle, block, e) })
}

// Close frees the builder. Its blocks stay valid.
func (b *Builder) Close() {
	C.chn_builder_free(b.handle)
	b.handle = nil
}

// Slot is one node of a column that is being built. Slots mirror the column's Layout.
type Slot struct {
	builder *Builder
	column  int
	path    []int
}

// Slot returns the place for a column's slices. If there is no such column, setting them fails.
func (b *Builder) Slot(column int) Slot { return Slot{builder: b, column: column} }

// Child returns the slot of a child.
func (s Slot) Child(index int) Slot {
	s.path = append(s.path[:len(s.path):len(s.path)], index)
	return s
}

// find looks the slot up at each use, so that one that outlives its builder is an error and not a crash.
func (s Slot) find() *C.chn_slot {
	slot := C.chn_builder_slot(s.builder.handle, C.size_t(s.column))
	for _, index := range s.path {
		slot = C.chn_slot_child(slot, C.size_t(index))
	}
	return slot
}

// SetValues copies a slot's values, string bytes, null map, dictionary indexes or discriminators. A UUID's
// bytes are in the order of its text.
func SetValues[T Value](s Slot, values []T) error {
	if err := checkMeaning[T](C.chn_slot_type(s.find())); err != nil {
		return err
	}
	return s.set(unsafe.Pointer(unsafe.SliceData(values)), len(values), reflect.TypeFor[T]().Size())
}

// SetBytes copies the values of any fixed-width type, such as FixedString: width bytes a row.
func (s Slot) SetBytes(bytes []byte, width int) error {
	if width <= 0 || len(bytes)%width != 0 {
		return fmt.Errorf("%d bytes are not a whole number of values of %d", len(bytes), width)
	}
	return s.set(unsafe.Pointer(unsafe.SliceData(bytes)), len(bytes)/width, uintptr(width))
}

func (s Slot) set(values unsafe.Pointer, count int, width uintptr) error {
	if C.chn_type_kind(storedType(C.chn_slot_type(s.find()))) == C.CHN_KIND_UUID && width == 16 {
		return s.setUUIDs(values, count)
	}
	return check(func(e errorOut) C.chn_status {
		return C.chn_slot_set_values(s.find(), values, C.size_t(count), C.size_t(width), nil, nil, e)
	})
}

// setUUIDs gives the library a column of bytes to convert, since a UUID lies in another order than its text.
func (s Slot) setUUIDs(values unsafe.Pointer, count int) error {
	bytes, err := NewBuilder(nil)
	if err != nil {
		return err
	}
	defer bytes.Close()
	if err := cmp.Or(bytes.AddColumn("", "FixedString(16)"), bytes.Slot(0).set(values, count, 16)); err != nil {
		return err
	}
	block, err := bytes.Finish()
	if err != nil {
		return err
	}
	defer block.Release()
	return check(func(e errorOut) C.chn_status { return C.chn_slot_set_column(s.find(), block.handle, 0, e) })
}

// SetOffsets copies the offsets of strings or arrays: one more than there are rows, the first 0.
func (s Slot) SetOffsets(offsets []uint64) error {
	if len(offsets) == 0 {
		offsets = []uint64{0}
	}
	return check(func(e errorOut) C.chn_status {
		return C.chn_slot_set_offsets(s.find(), unsafe.Pointer(&offsets[0]), C.size_t(len(offsets)-1), nil, nil, e)
	})
}

// SetStrings sets a string slot, or a JSON slot to one document a row.
func (s Slot) SetStrings(strings []string) error {
	offsets := make([]uint64, len(strings)+1)
	for row, text := range strings {
		offsets[row+1] = offsets[row] + uint64(len(text))
	}
	bytes := make([]byte, 0, offsets[len(strings)])
	for _, text := range strings {
		bytes = append(bytes, text...)
	}
	if err := s.SetOffsets(offsets); err != nil {
		return err
	}
	return s.SetBytes(bytes, 1)
}
