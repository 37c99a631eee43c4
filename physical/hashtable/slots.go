package hashtable

import "github.com/gsql/gsql/internal/value/vector"

// slot holds a whole hash in 12 bytes with its value, which is 0 while the slot is free.
type slot struct{ low, high, value uint32 }

const slotSize = 12

func newSlot(hash uint64, value uint32) slot {
	return slot{low: uint32(hash), high: uint32(hash >> 32), value: value}
}

func (s *slot) hash() uint64 { return uint64(s.high)<<32 | uint64(s.low) }

// slots is an open-addressing table from hash to value. A hash's index rises
// with it, so a table is copied into a larger one front to back.
type slots []slot

func newSlots(n int) slots { return vector.Extended(slots(nil), n) }

func (s slots) home(hash uint64) int { return int((hash >> 32) * uint64(len(s)) >> 32) }

// seek returns the slot that has the hash, or else the free one where it belongs.
func (s slots) seek(hash uint64) *slot {
	for at := s.home(hash); ; at++ {
		if at == len(s) {
			at = 0
		}
		if found := &s[at]; found.hash() == hash || found.value == 0 {
			return found
		}
	}
}

// cachedSlots is the size up to which a table is expected to stay in the processor's cache.
const cachedSlots = 1 << 15

// warmStep is how many slots are fetched ahead of their use.
const warmStep = 256

// find stores the value of each hash, or 0.
func (s slots) find(values []uint32, hashes []uint64) {
	for from := 0; from < len(hashes); from += warmStep {
		part := hashes[from:min(from+warmStep, len(hashes))]
		s.warm(part)
		for i, hash := range part {
			values[from+i] = s.seek(hash).value
		}
	}
}

func (s slots) warm(hashes []uint64) {
	if len(s) > cachedSlots {
		warmRegions([]slots{s}, hashes)
	}
}

// groupsAtHome stores the value, less 1, in the first slot of each hash, without a branch. It lists the hashes that are not there.
func (s slots) groupsAtHome(ids []uint32, hashes []uint64, unsettled *[warmStep]uint8) (n int) {
	ids = ids[:len(hashes)]
	for i, hash := range hashes {
		home := &s[s.home(hash)]
		ids[i] = home.value - 1
		unsettled[uint8(n)] = uint8(i)
		n += vector.Bit(home.hash() != hash) | vector.Bit(home.value == 0)
	}
	return n
}
