package chnative

// #include "tape.h"
import "C"

import (
	"errors"
	"reflect"
	"unsafe"
)

// tape records a builder's calls, so that many values cross into C together.
type tape struct {
	steps []C.tape_step
	texts []byte

	forParameter bool
	depth        int
	keys         []string // of the map that is being put
}

// Far deeper than the library takes. It stops a value that refers to itself.
const deepestValue = 2000

var errTooDeep = errors.New("the value is nested too deeply, or refers to itself")

func (t *tape) add(call C.int32_t, value int64) {
	// Filled in place: copying a step that was just made stalls the processor.
	t.steps = append(t.steps, C.tape_step{})
	step := &t.steps[len(t.steps)-1]
	step.call, step.value = call, C.int64_t(value)
}

func (t *tape) addText(call C.int32_t, text string) {
	t.add(call, int64(len(text)))
	t.texts = append(t.texts, text...)
}

func (t *tape) addBytes(call C.int32_t, bytes []byte) {
	t.add(call, int64(len(bytes)))
	t.texts = append(t.texts, bytes...)
}

// put records one value. The zero reflect.Value is nil.
func (t *tape) put(value reflect.Value, to *target) error {
	if !value.IsValid() {
		t.putNil(to)
		return nil
	}
	if t.depth == deepestValue {
		return errTooDeep
	}
	t.depth++
	err := to.encoderFor(value.Type())(t, value)
	t.depth--
	return err
}

// putNil follows Go, in which a nil slice or map is an empty one.
func (t *tape) putNil(to *target) {
	if to.form == listForm || to.form == mapForm {
		t.add(C.TAPE_OPEN, 0)
		t.add(C.TAPE_CLOSE, 0)
	} else {
		t.add(C.TAPE_NULL, 0)
	}
}

func (t *tape) endRow() { t.add(C.TAPE_END_ROW, 0) }

func (t *tape) reset() { t.steps, t.texts = t.steps[:0], t.texts[:0] }

// play makes the recorded calls up to the first that fails, and empties the tape.
func (t *tape) play(builder *C.chn_builder) error {
	defer t.reset()
	steps, texts := unsafe.SliceData(t.steps), (*C.char)(unsafe.Pointer(unsafe.SliceData(t.texts)))
	return check(func(e errorOut) C.chn_status { return C.tape_play(builder, steps, C.size_t(len(t.steps)), texts, e) })
}
