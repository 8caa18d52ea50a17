package program

// large gives each command a program of its own, so that they all take the same memory.
func (b *builder) large(effort Effort) {
	for range effort.Sweeps {
		for _, engine := range effort.engines(b.limits) {
			b.largeCopies(engine)
			b.largeWork(engine, splitBytes, b.limits.Kinds)
		}
		b.largeRoutes()
	}

	// Two kinds of memory are enough to hold at this size.
	kinds := []Kind{Host, Device}
	if !effort.Everywhere {
		b.alone(Fill, b.byteFill(b.justPast(effort.Largest), kinds))
		b.alone(Copy, b.exchange(b.justPast(effort.Largest), kinds))
		return
	}
	for _, engine := range b.limits.Engines {
		b.alone(Copy, b.onEngine(engine), b.exchange(b.justPast(effort.Largest), kinds))
		b.largeWork(engine, effort.Largest, kinds)
	}
}

func (b *builder) alone(op Op, pins ...pin) {
	b.addNew(op, pins...)
	b.endProgram()
}

// justPast draws an odd size, so that there is a remainder however a driver divides it.
func (d dice) justPast(size int) int { return size + d.upTo(ordinaryBytes) | 1 }

// largeCopies go each way on an immediate list, which is where Intel's driver splits them, and on a regular one.
func (b *builder) largeCopies(engine Engine) {
	immediate := Lane{Engine: engine, Mode: Mode{Immediate: true}}
	b.alone(Copy, onLane(immediate), b.along(route{Host, Device, splitBytes}))
	b.alone(Copy, onLane(immediate), b.along(route{Device, Host, b.justPast(splitBytes)}))
	b.alone(Copy, onLane(Lane{Engine: engine}), b.exchange(b.justPast(splitBytes), b.limits.Kinds))
}

// largeRoutes are the kinds of memory and of list that have ways of their own with large copies.
func (b *builder) largeRoutes() {
	immediate := func(c *draft) { c.Lane.Immediate = true }
	misaligned := func(c *draft) { c.To.Offset |= 1 }
	b.alone(Copy, immediate, b.along(route{Pageable, Device, stagingBytes + 1}))
	b.alone(Copy, immediate, b.along(route{Pageable, Device, b.justPast(splitBytes)}))
	b.alone(Copy, b.along(route{Device, Pageable, b.justPast(splitBytes)}))
	b.alone(Copy, b.along(route{Shared, Device, b.justPast(splitBytes)}))
	b.alone(Copy, b.along(route{Device, Device, b.justPast(splitBytes)}), misaligned)
	for _, lane := range b.limits.lanes() {
		if lane.Offload {
			b.alone(Copy, onLane(lane), b.exchange(b.justPast(splitBytes), []Kind{Host, Device}))
		}
	}
}

// largeWork has fills, a region copy and a launch of a little more than size.
func (b *builder) largeWork(engine Engine, size int, kinds []Kind) {
	on := b.onEngine(engine)
	b.alone(Fill, on, b.byteFill(b.justPast(size), kinds))

	// These are multiples of a large power of two. Otherwise a driver finds no group size but 1, and takes long.
	round := size + fillGroupBytes
	b.alone(Fill, on, b.byteFill(round, kinds), func(c *draft) {
		b.setPattern(c, pick(b.dice, patternWidths(engine.LongestPattern)))
		c.Count = line(round / len(c.Data))
	})
	b.alone(CopyRegion, on, b.twoOf(kinds), func(c *draft) {
		const width = 4 * kibibyte
		b.setBox(c, Dim{width, round / width, 1})
		c.To.Origin[2], c.From.Origin[2] = 0, 0
	})
	if engine.takes(Launch) {
		b.alone(Launch, on, b.twoOf(kinds), func(c *draft) {
			b.setGroup(c, usualGroup)
			c.Count = line(round / wordBytes / usualGroup.product())
		})
	}
}

func (d dice) along(r route) pin { return func(c *draft) { d.setRoute(c, r) } }

func (d dice) byteFill(size int, kinds []Kind) pin {
	return func(c *draft) {
		d.setPattern(c, 1)
		c.To.Kind = pick(d, kinds)
		c.Count = line(size)
	}
}

// twoOf picks two different kinds, so that no allocation need hold both operands.
func (d dice) twoOf(kinds []Kind) pin {
	return func(c *draft) {
		order := d.Perm(len(kinds))
		c.From.Kind, c.To.Kind = kinds[order[0]], kinds[order[1]]
	}
}

// exchange is a copy between two different kinds.
func (d dice) exchange(size int, kinds []Kind) pin {
	return func(c *draft) {
		d.twoOf(kinds)(c)
		d.setRoute(c, route{c.From.Kind, c.To.Kind, size})
	}
}
