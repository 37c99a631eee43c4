package function

// The bounds of Env.BatchRoom, in bytes.
const (
	leastRoom = 64 << 20
	mostRoom  = 1 << 30
)

// BatchRoom returns the bytes that a function such as repeat or sequence may
// invent for one batch of rows. A vector cannot spill, so more is refused.
func (e *Env) BatchRoom() int {
	if e.MemoryLimit == 0 {
		return mostRoom
	}
	return int(min(max(e.MemoryLimit/2, leastRoom), mostRoom))
}
