package ze

import (
	"fmt"
	"reflect"
	"unsafe"
)

func sizeOf[T comparable]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// asBytes returns the same memory as s, and not a copy.
func asBytes[T comparable](s []T) []byte {
	start := unsafe.Pointer(unsafe.SliceData(s))
	return unsafe.Slice((*byte)(start), len(s)*sizeOf[T]())
}

// checkPlain refuses a type that a device cannot share. Go's constraints cannot say "no pointers".
func checkPlain[T comparable]() error {
	whole := reflect.TypeFor[T]()
	if part := notPlain(whole); part != nil {
		return misuse(fmt.Sprintf("a device cannot share %v: %v is not a number of fixed size", whole, part))
	}
	if whole.Size() == 0 {
		return misuse(fmt.Sprintf("a device cannot share %v, which is empty", whole))
	}
	return nil
}

// notPlain returns the first part of t that is not a number of fixed size, or nil.
func notPlain(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64,
		reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return nil
	case reflect.Array:
		return notPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if part := notPlain(field.Type); part != nil {
				return part
			}
		}
		return nil
	}
	return t
}
