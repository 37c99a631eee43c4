package snappy

import (
	"math"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	// windowSize is the input whose tags are parsed at once.
	windowSize = 64
	// plannedWindows keeps the output of one plan within 16 bits.
	plannedWindows = 32
	// moveGroup is how many moves are made without a branch.
	moveGroup = 8
	// manyNearCopies in one window are worth a search for chains.
	manyNearCopies = 6 //nolint:unused // the assembly reads it
)

// movePlan is tags as moves of a fixed size, which then need no branch and do not wait for each other.
// Positions count from where the output continues.
//
//nolint:unused // some fields are only for the assembly
type movePlan struct {
	from [plannedWindows*windowSize/2 + moveGroup]int32
	to   [plannedWindows*windowSize/2 + moveGroup]uint16

	// These have a 16-bit lane for each tag of each window. The lanes after a window's last tag repeat it.
	starts  [plannedWindows + 1][windowSize]uint8 // in the window, in both bytes
	lengths [plannedWindows][windowSize / 2]uint16
	ends    [plannedWindows][windowSize / 2]uint16 // in the window's output

	moves, longest int
	plainMoves     int // before the first window with a copy that overlaps itself
	used, added    int // of the input, and to the output
}

// lanes are the constant vectors of the assembly.
type lanes struct {
	position          [windowSize]uint8
	size              [windowSize]uint8 // by a tag's low bits, without the length of a literal
	length            [256]uint8        // by tag; above longestCopy if its header is long
	number, twoBefore [windowSize / 2]uint16
	endOfBefore       [3][windowSize / 2]uint16
	// continued says which byte stands at each of 128 positions, if a copy follows 64 bytes of output. It goes
	// by the copy's offset. At offset 0, which is for any other move, the bytes from 64 on are those of the source.
	continued [longestCopy + 1][2 * longestCopy]uint8
}

var laneTables = sync.OnceValue(func() *lanes {
	l := new(lanes)
	for i := range uint8(windowSize) {
		l.position[i] = i
		l.size[i] = [4]uint8{2, 2, 3, 5}[i&3]
	}
	for tag, length := range tagTables().length {
		l.length[tag] = uint8(length)
		if tag&3 == 3 || tag&3 == 0 && length > longestShortLiteral {
			l.length[tag] = longestCopy + 1
		}
	}
	for i := range uint16(len(l.number)) {
		l.number[i], l.twoBefore[i] = i, i-2
	}
	for step := range l.endOfBefore {
		for i := range l.endOfBefore[step] {
			l.endOfBefore[step][i] = uint16(i&^(4<<step-1) - 1)
		}
	}
	for offset := range l.continued {
		row := &l.continued[offset]
		for i := range row {
			row[i] = uint8(i)
			if i >= longestCopy {
				row[i] = row[i-offset]
			}
		}
	}
	return l
})

// GODEBUG turns off only the one feature that it names, so the foundation is asked for too.
var plansMoves = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ

// findTags sets the starts for size bytes of tags.
//
//go:noescape
func findTags(p *movePlan, tags *byte, size int, l *lanes)

// measureTags sets the lengths and the ends.
//
//go:noescape
func measureTags(p *movePlan, tags *byte, size int, l *lanes)

// planMoves plans windows of tags, up to the first with a tag that no one move does, or that is malformed or does not fit.
// The output has room bytes, after history bytes that copies may reach. tags starts at position distance.
//
//go:noescape
func planMoves(p *movePlan, tags *byte, size, distance, history, room int, l *lanes)

// makeMoves makes the plain moves as blocks of 8, 16, 32 or 64 bytes. It goes on to the end of a group, with whatever result.
//
//go:noescape
func makeMoves(out *byte, p *movePlan)

// shiftMoves makes the other moves. 64 bytes of output lie before them.
//
//go:noescape
func shiftMoves(out *byte, p *movePlan, l *lanes)

// decode continues dst[:start] with the tags of up to that many windows.
func (p *movePlan) decode(dst, tags []byte, start, windows int) {
	p.used, p.added = 0, 0
	windows = min(len(tags)/windowSize-1, windows) // a tag may end in the window after its own
	if windows <= 0 || start < longestCopy {
		return
	}
	// A literal is read at its distance from the output. So neither buffer may be on a stack, which can move.
	distance := int(uintptr(unsafe.Pointer(&tags[0])) - uintptr(unsafe.Pointer(&dst[start])))
	if max(distance, -distance) > math.MaxInt32/2 {
		return
	}
	findTags(p, &tags[0], windows*windowSize, laneTables())
	measureTags(p, &tags[0], windows*windowSize, laneTables())
	planMoves(p, &tags[0], windows*windowSize, distance, min(start, math.MaxUint16), len(dst)-start, laneTables())
	if p.plainMoves > 0 {
		// A move leaves what it reads of the output as it was, so repeating the last one does no harm.
		for i := p.moves; i%moveGroup != 0; i++ {
			p.from[i], p.to[i] = p.from[i-1], p.to[i-1]
		}
		makeMoves(&dst[start], p)
	}
	if p.plainMoves < p.moves {
		p.to[p.moves] = uint16(p.added)
		shiftMoves(&dst[start], p, laneTables())
	}
}

// decodeByMoves is decodeSome. Where planning fails, decodeTags takes a stretch of the input, and a longer one each time.
func decodeByMoves(dst, tags []byte, start int) (end, used int) {
	const trialWindows, shortestStretch = 8, 4 * windowSize
	var plan movePlan
	end = start
	for windows, stretch := trialWindows, shortestStretch; end < len(dst); {
		plan.decode(dst, tags[used:], end, windows)
		end += plan.added
		used += plan.used
		if plan.used >= windows*windowSize {
			windows, stretch = plannedWindows, shortestStretch
			continue
		}
		limit := min(used+stretch, len(tags))
		var more int
		end, more = decodeTags(dst, tags[used:limit], end, tagTables())
		used += more
		if limit == len(tags) {
			break
		}
		windows, stretch = trialWindows, 2*stretch
	}
	return end, used
}
