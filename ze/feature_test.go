package ze_test

import (
	"errors"
	"regexp"
	"slices"
	"testing"

	"zetest/ze"
)

// featureUses has, for each feature that is refused where it lacks, something that needs it.
var featureUses = map[ze.Feature]func(r *rig) error{
	ze.InOrderImmediateLists: func(r *rig) error {
		return errOf(r.ctx.NewImmediateList(&ze.QueueOptions{InOrder: true}))
	},
	ze.InOrderLists: func(r *rig) error {
		return errOf(r.ctx.NewListWith(&ze.ListOptions{InOrder: true}))
	},
	ze.CounterEvents: func(r *rig) error {
		return errOf(r.ctx.NewEventPool(1, &ze.EventOptions{CounterBased: true}))
	},
	ze.PoollessEvents: func(r *rig) error { return errOf(r.ctx.NewCounterEvent(nil)) },
	ze.BlockingFree: func(r *rig) error {
		buffer, err := ze.AllocDevice[byte](r.ctx, 1, &ze.AllocOptions{BlockingFree: true})
		return errors.Join(err, buffer.Close())
	},
	ze.CopyOffload: func(r *rig) error {
		return errOf(r.ctx.NewImmediateList(&ze.QueueOptions{InOrder: true, CopyOffload: true}))
	},
	ze.LaunchWithArguments: func(r *rig) error {
		return r.list.LaunchWithArguments(r.scale, one, one, r.data, ze.Value[float32](2))
	},
	ze.DefaultContext:   func(r *rig) error { return errOf(r.ctx.Device().DefaultContext()) },
	ze.RootDevices:      func(r *rig) error { return errOf(r.ctx.Device().Root()) },
	ze.MemoryStateQuery: func(r *rig) error { return errOf(r.ctx.Device().MemoryState()) },
}

// The test is built on whatever headers are installed, which on Debian 12 know none of these.
func TestNewStackHasEveryFeature(t *testing.T) {
	if !inChild(t, newLoader...) {
		return
	}
	r := newRig(t)
	for feature, use := range featureUses {
		if err := errors.Join(r.ctx.Device().Driver.Supports(feature), use(r)); err != nil {
			t.Errorf("%v: %v", feature, err)
		}
	}
	devices := must(must(ze.InitDrivers())[0].Devices())
	if devices[0].UUID != r.ctx.Device().UUID {
		t.Errorf("InitDrivers leads to %s, and Devices to %s", devices[0].UUID, r.ctx.Device().UUID)
	}
}

var namesAVersion = regexp.MustCompile(`upgrade to (loader|Intel's driver) \d+\.\d+`)

// expectLacksToBeNamed holds each use against what Supports says. It returns the features that lack.
func expectLacksToBeNamed(t *testing.T, skipped ...ze.Feature) (lacking []ze.Feature) {
	t.Helper()
	r := newRig(t)
	for feature, use := range featureUses {
		lack := r.ctx.Device().Driver.Supports(feature)
		if lack == nil && slices.Contains(skipped, feature) {
			continue
		}
		err := use(r)
		if lack == nil {
			if err != nil {
				t.Errorf("%v is supported, and gives %v", feature, err)
			}
			continue
		}
		lacking = append(lacking, feature)
		for _, got := range []error{lack, err} {
			if !errors.Is(got, ze.ErrUnsupportedFeature) || !namesAVersion.MatchString(got.Error()) {
				t.Errorf("%v: got %v, want an unsupported feature that names a version", feature, got)
			}
		}
	}
	return lacking
}

func TestSystemLoaderWorksOrNamesTheVersion(t *testing.T) {
	lacking := expectLacksToBeNamed(t)
	loaderHasIt := ze.LoaderHas("zeDriverGetDefaultContext")
	if slices.Contains(lacking, ze.DefaultContext) == loaderHasIt {
		t.Errorf("lacking %v, where the loader has the default context: %v", lacking, loaderHasIt)
	}
	_, err := ze.InitDrivers()
	if errors.Is(err, ze.ErrUnsupportedFeature) == ze.LoaderHas("zeInitDrivers") {
		t.Errorf("InitDrivers: got %v", err)
	}
}

// A new loader has every call, and would pass each to a driver that may have none.
func TestIntelsDriverWorksOrNamesTheVersion(t *testing.T) {
	if !inChild(t, slices.Concat(dryDriver("acm-g10", "8x4x16"), newLoader)...) {
		return
	}
	needsAKernelDriver := ze.MemoryStateQuery
	lacking := expectLacksToBeNamed(t, needsAKernelDriver)
	driver := must(ze.Drivers())[0]
	isOld := driver.API == ze.Version{Major: 1, Minor: 3}
	if slices.Contains(lacking, ze.LaunchWithArguments) != isOld {
		t.Errorf("driver %s lacks %v", driver.Version, lacking)
	}
}

func TestUnknownFeatureIsRefused(t *testing.T) {
	for _, feature := range []ze.Feature{-1, 1000} {
		if err := must(ze.Drivers())[0].Supports(feature); !errors.Is(err, ze.ErrInvalidArgument) {
			t.Errorf("%v: got %v", feature, err)
		}
	}
}

func TestOptionsThatWouldBeIgnoredAreRefused(t *testing.T) {
	r := newRig(t)
	counter := must(r.ctx.NewEventPool(1, &ze.EventOptions{CounterBased: true})).Events[0]
	pageable := must(ze.AllocPageable[byte](r.ctx, 1))
	expectMisuse(t, map[string]error{
		"are for immediate lists":   errOf(r.ctx.NewQueue(&ze.QueueOptions{InOrder: true})),
		"CopyOffload needs InOrder": errOf(r.ctx.NewImmediateList(&ze.QueueOptions{CopyOffload: true})),
		"InOrder and RelaxedOrder":  errOf(r.ctx.NewListWith(&ze.ListOptions{InOrder: true, RelaxedOrdering: true})),
		"cannot be set or reset":    counter.Reset(),
		"in-order list":             r.list.Signaling(counter).Barrier(),
		"only an immediate list":    r.list.Wait(),
		"cannot be resident":        r.ctx.MakeResident(pageable),
	})
}
