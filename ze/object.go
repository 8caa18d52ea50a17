package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// object is the lifetime of a handle, and of those made from it.
type object struct {
	kind    string // such as "buffer", for errors
	parent  *object
	destroy func() error
	closed  atomic.Bool
	// notedBy is the recording that last noted this object, which spares a set lookup per command.
	notedBy atomic.Uint64

	mu       sync.Mutex
	children []*object
}

// adopt starts the lifetime of a handle that must be destroyed before this one.
func (o *object) adopt(kind string, destroy func() error) *object {
	child := &object{kind: kind, parent: o, destroy: destroy}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.children = append(o.children, child)
	return child
}

// usable is the test in alive, small enough to be inlined into a launch.
func (o *object) usable() bool { return o != nil && !o.closed.Load() }

// alive returns why the object cannot be used, or nil if it can.
func (o *object) alive() error {
	if o.usable() {
		return nil
	}
	if o == nil {
		return misuse("a zero value stands where a Level Zero object is needed")
	}
	return fmt.Errorf("%s %w", o.kind, ErrClosed)
}

// close destroys the children, newest first, and then the object.
func (o *object) close() error {
	if o == nil {
		return nil
	}
	wasClosed := o.closed.Swap(true)
	if wasClosed {
		return nil
	}
	o.mu.Lock()
	children := o.children
	o.children = nil
	o.mu.Unlock()
	var errs []error
	for _, child := range slices.Backward(children) {
		errs = append(errs, child.close())
	}
	if o.parent != nil {
		o.parent.disown(o)
	}
	errs = append(errs, o.destroy())
	return errors.Join(errs...)
}

// disown forgets a child that has been closed.
func (o *object) disown(child *object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := slices.Index(o.children, child); i >= 0 {
		o.children = slices.Delete(o.children, i, i+1)
	}
}

// enumerate makes Level Zero's pair of calls: the first counts, the second fills copies of blank.
func enumerate[T any](call string, blank T, get func(*C.uint32_t, *T) C.ze_result_t) ([]T, error) {
	var count C.uint32_t
	if err := status(call, get(&count, nil)); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, nil
	}
	items := slices.Repeat([]T{blank}, int(count))
	if err := status(call, get(&count, &items[0])); err != nil {
		return nil, err
	}
	return items[:min(int(count), len(items))], nil
}

// Forever is a timeout that ends only with the work, or with the loss of the device.
const Forever = time.Duration(math.MaxInt64)

// nanoseconds converts a timeout for the driver. A negative one polls, as zero does.
func nanoseconds(timeout time.Duration) C.uint64_t {
	if timeout == Forever {
		return math.MaxUint64
	}
	return C.uint64_t(max(timeout, 0))
}

// fitUint32 is false for a negative number too.
func fitUint32(numbers ...int) bool {
	for _, n := range numbers {
		if uint64(n) > math.MaxUint32 {
			return false
		}
	}
	return true
}

// orZero reads an options pointer that may be nil.
func orZero[T any](options *T) T {
	if options == nil {
		var zero T
		return zero
	}
	return *options
}
