package fleet

// leastVoters is the fewest among which one can differ from a majority.
const leastVoters = 3

// tally counts how often each value comes. The zero value has no votes.
type tally[Value comparable] struct {
	counts map[Value]int
	total  int
	// leader is the value that was first to reach the highest count.
	leader Value
}

// decided reports whether the leader has more than half of enough votes.
func (t tally[Value]) decided() bool {
	return t.total >= leastVoters && 2*t.counts[t.leader] > t.total
}

// polls has a tally for each group of peers.
type polls[Peers, Value comparable] map[Peers]tally[Value]

func (p polls[Peers, Value]) vote(peers Peers, value Value) {
	t := p[peers]
	if t.counts == nil {
		t.counts = map[Value]int{}
	}
	t.counts[value]++
	t.total++
	if t.counts[value] > t.counts[t.leader] {
		t.leader = value
	}
	p[peers] = t
}

// sets has a set of members for each key.
type sets[Key, Member comparable] map[Key]map[Member]bool

func (s sets[Key, Member]) add(key Key, member Member) {
	if s[key] == nil {
		s[key] = map[Member]bool{}
	}
	s[key][member] = true
}
