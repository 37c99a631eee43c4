package function

// PerPartition holds the state that a function with TakesPartition has for each partition.
type PerPartition[T any] struct {
	New    func(id int32) T
	states map[int32]*T
	lastID int32
	last   *T
}

// Of returns the state of a partition.
func (p *PerPartition[T]) Of(id int32) *T {
	if p.last != nil && id == p.lastID {
		return p.last
	}
	if p.states == nil {
		p.states = map[int32]*T{}
	}
	if p.states[id] == nil {
		p.states[id] = new(p.New(id))
	}
	p.lastID, p.last = id, p.states[id]
	return p.last
}
