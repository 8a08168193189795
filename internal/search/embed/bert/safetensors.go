package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"
)

// A tensorFile is a safetensors file: a little-endian uint64, that many bytes of JSON which
// name each tensor's type, shape and place, and then the data.
type tensorFile struct {
	source  io.ReaderAt
	tensors map[string]tensorInfo
	start   int64 // of the data
}

type tensorInfo struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openTensors(source io.ReaderAt) (*tensorFile, error) {
	const maxHeader = 16 << 20
	var size int64
	err := binary.Read(io.NewSectionReader(source, 0, 8), binary.LittleEndian, &size)
	if err != nil || size <= 0 || size > maxHeader {
		return nil, errors.New("it is not a safetensors file")
	}
	f := &tensorFile{source: source, start: 8 + size}
	if err := json.NewDecoder(io.NewSectionReader(source, 8, size)).Decode(&f.tensors); err != nil {
		return nil, fmt.Errorf("its list of tensors: %w", err)
	}
	return f, nil
}

// find returns where a tensor's numbers are in the file, and how many they are.
func (f *tensorFile) find(name string, shape ...int) (offset, count int64, err error) {
	t, found := f.tensors[name]
	if !found {
		t, found = f.tensors["bert."+name]
	}
	count = 1
	for _, n := range shape {
		count *= int64(n)
	}
	start, end := t.Offsets[0], t.Offsets[1]
	switch {
	case !found:
		err = fmt.Errorf("tensor %s is missing", name)
	case t.Type != "F32":
		err = fmt.Errorf("tensor %s is %s, and only F32 can be read", name, t.Type)
	case !slices.Equal(t.Shape, shape):
		err = fmt.Errorf("tensor %s has shape %v, not %v", name, t.Shape, shape)
	case start < 0 || end < start || end-start != 4*count || readFloats(f.source, []float32{0}, f.start+end-4) != nil:
		err = fmt.Errorf("tensor %s is cut short", name)
	}
	return f.start + start, count, err
}

func (f *tensorFile) floats(name string, shape ...int) ([]float32, error) {
	offset, count, err := f.find(name, shape...)
	if err != nil {
		return nil, err
	}
	values := make([]float32, count)
	return values, readFloats(f.source, values, offset)
}

func readFloats(source io.ReaderAt, to []float32, offset int64) error {
	_, err := source.ReadAt(bytesOf(to), offset)
	return err
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}
